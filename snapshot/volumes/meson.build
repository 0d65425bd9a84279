sources += files('batch.c', 'overlap.c', 'point.c', 'sweep.c')
