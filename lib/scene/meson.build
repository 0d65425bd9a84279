sources += files('pool.c', 'record.c', 'roster.c', 'tier.c')
kernels += files('boxes.c')
