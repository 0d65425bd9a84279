sources += files('blend.c', 'capture.c', 'diff.c', 'inspect.c', 'revive.c')
