sources += files(
  'camera.c', 'eye.c', 'frustum.c', 'images.c', 'looking.c', 'pick.c', 'select.c', 'vision.c',
)
