sources += files('quick.c')
kernels += files('edit.c', 'fit.c', 'gather.c', 'sort.c')
