sources += files('convex.c')
kernels += files('cast.c', 'epa.c', 'gjk.c', 'point_depth.c', 'support.c')
