sources += files('check.c', 'hits.c')
kernels += files('batch.c', 'crossing.c', 'nested.c', 'packet.c', 'single.c')
