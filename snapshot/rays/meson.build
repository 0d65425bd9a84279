sources += files('rays.c')
