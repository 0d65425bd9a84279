sources += files(
  'broad.c', 'burden.c', 'character.c', 'clock.c', 'continuous.c', 'draw.c', 'events.c', 'islands.c',
  'joint.c', 'mass.c', 'motion.c', 'narrow.c', 'operations.c', 'pairs.c', 'stats.c', 'step.c',
  'stepper.c', 'walk.c',
  'collide/manifold.c', 'collide/patch.c', 'collide/pieces.c',
  'solve/joints.c', 'solve/solver.c',
)
kernels += files('broad_query.c', 'collide/face.c', 'collide/near.c', 'solve/contacts.c')
