sources += files('grid_tree.c', 'heightfield.c', 'mesh.c', 'surface.c', 'triangle.c')
kernels += files('expand.c')
