sources += files('convex.c')
kernels += files('cast.c', 'cylinder_depth.c', 'epa.c', 'gjk.c', 'point_depth.c', 'support.c')
