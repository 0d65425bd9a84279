kernels += files('single.c')
