sources += files('lathed.c', 'triangle.c')
