sources += files('collapse.c', 'quality.c')
kernels += files('split.c')
