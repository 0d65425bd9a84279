sources += files('convex.c')
kernels += files('epa.c', 'gjk.c', 'support.c')
