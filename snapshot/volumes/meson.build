sources += files('overlap.c', 'point.c', 'sweep.c')
