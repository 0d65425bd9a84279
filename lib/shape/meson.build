sources += files(
  'bounds.c', 'cache.c', 'compound.c', 'geometry.c', 'hull.c', 'hull_exact.c', 'hull_faces.c',
  'material.c', 'shape.c',
)
kernels += files('hull_bounds.c', 'hull_small.c')
