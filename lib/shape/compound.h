/* A compound, as the kernels read it. */
#ifndef LIB_SHAPE_COMPOUND_H
#define LIB_SHAPE_COMPOUND_H

#include "lib/shape/geometry.h"

enum {
    /* Kernels recurse once for each level, the wrappers of offsets included. */
    COMPOUND_MAX_LEVELS = 10
};

/* The leaves of geometry.tree are the parts, which lie in the same block. A part's `tag` is its
 * number, and the wrapper of an offset has one part whose tag is STILL_NO_INDEX. A hit reports the
 * outermost tag that is a number, and the innermost material that is given. */
typedef struct compound_geometry {
    still_geometry geometry;
    const placed_shape *parts; /* in the caller's order */
    uint32_t part_count;
    uint32_t levels; /* 1 if no part is a compound */
} compound_geometry;

STILL_INLINE const compound_geometry *as_compound(const still_geometry *geometry)
{
    return (const compound_geometry *)geometry;
}

#endif
