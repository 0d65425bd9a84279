sources += files('box_index.c', 'collapse.c', 'quality.c', 'reinsert.c')
kernels += files('box_walks.c', 'cut.c', 'cut_search.c', 'price.c', 'split.c')
