sources += files('lathed.c', 'products.c')
