sources += files('lathed.c', 'triangle.c')
kernels += files('sharp_hull.c')
