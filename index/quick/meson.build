sources += files('quick.c')
kernels += files('edit.c', 'fit.c', 'plan.c')
