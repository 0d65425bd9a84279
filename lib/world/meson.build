sources += files(
  'edits.c', 'merge.c', 'poses.c', 'saved.c', 'schedule.c', 'seal.c', 'stage.c', 'timeline.c',
  'view.c', 'world.c',
)
kernels += files('move.c')
