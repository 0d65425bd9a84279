sources += files('capture.c', 'inspect.c')
