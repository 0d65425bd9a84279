/* The public index is one block: this header, the nodes, and the boxes as its leaves. */
#ifndef INDEX_QUALITY_BOX_INDEX_H
#define INDEX_QUALITY_BOX_INDEX_H

#include "index/base/isa.h"
#include "index/bounds.h"

#include <stillframe/index.h>

enum {
    LEAF_BOX = 1
};

/* The caller's exact box. Its padded copy in the parent only filters. */
typedef struct box_leaf {
    alignas(32) still_bounds box;
    uint32_t number;
} box_leaf;

struct still_index {
    const char *tree;
    tree_ref root;
    size_t bytes;
    still_allocator allocator;
};

/* A checked walk by distance: along a ray, or about a point if `direction` is NULL. */
typedef struct near_walk {
    still_vec3 origin;
    const still_vec3 *direction;
    float reach;
    still_index_near_visitor *visit;
    void *context;
} near_walk;

typedef void near_walk_function(const still_index *index, const near_walk *walk);
STILL_ISA_DECLARE(near_walk_function, still_box_index_near);

typedef void region_walk_function(const still_index *index, const still_bounds *region,
                                  still_index_visitor *visit, void *context);
STILL_ISA_DECLARE(region_walk_function, still_box_index_region);

#endif
