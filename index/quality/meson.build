sources += files('box_index.c', 'collapse.c', 'quality.c')
kernels += files('box_walks.c', 'split.c')
