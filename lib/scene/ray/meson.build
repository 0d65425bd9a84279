sources += files('check.c', 'hits.c')
kernels += files('batch.c', 'nested.c', 'single.c')
