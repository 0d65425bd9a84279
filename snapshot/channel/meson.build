sources += files('publish.c', 'read.c')
