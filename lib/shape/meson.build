sources += files('bounds.c', 'cache.c', 'compound.c', 'geometry.c', 'material.c', 'shape.c')
