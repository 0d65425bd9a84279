kernels += files('bounds.c', 'closest.c', 'descend.c', 'inside.c', 'matches.c', 'overlap.c', 'parity.c',
  'penetration.c', 'ranking.c', 'scout.c', 'within.c')
