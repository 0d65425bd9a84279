/* A compound, as the kernels read it. */
#ifndef LIB_SHAPE_COMPOUND_H
#define LIB_SHAPE_COMPOUND_H

#include "lib/shape/geometry.h"

enum {
    /* Kernels recurse once for each level, the wrappers of offsets included. */
    COMPOUND_MAX_LEVELS = 10,
    COMPOUND_BALLS = 8
};

/* The extremes among the magnitudes of products of scale factors. */
typedef struct scale_range {
    double least, greatest;
} scale_range;

/* The leaves of geometry.tree are the parts, which lie in the same block. A part's `tag` is its
 * number, and the wrapper of an offset has one part whose tag is STILL_NO_INDEX. A hit reports the
 * outermost tag that is a number, and the innermost material that is given. */
typedef struct compound_geometry {
    still_geometry geometry;
    const placed_shape *parts; /* in the caller's order */
    uint32_t part_count;
    uint32_t levels;     /* 1 if no part is a compound */
    uint32_t leaf_count; /* its parts, with each nested compound replaced by its own */
    scale_range scales;  /* on the way down to any of those */
    /* Balls that together hold it: one for each part, or one for all if there are too many. Spare
     * places repeat the last. */
    float ball_centres[3][COMPOUND_BALLS], ball_radii[COMPOUND_BALLS];
} compound_geometry;

STILL_INLINE const compound_geometry *as_compound(const still_geometry *geometry)
{
    return (const compound_geometry *)geometry;
}

/* Of an instance of any geometry. */
STILL_INLINE scale_range scale_range_of(const still_geometry *geometry, still_vec3 scale)
{
    scale_range inner = {1, 1};
    if (geometry->kind == STILL_SHAPE_COMPOUND)
        inner = as_compound(geometry)->scales;
    still_vec3 size = vec3_abs(scale);
    return (scale_range){inner.least * float_min(float_min(size.x, size.y), size.z),
                         inner.greatest * vec3_max_abs(size)};
}

/* Wraps a part, whose geometry it retains, in a compound of its own. NULL when out of memory. */
const still_geometry *still_offset_wrap(const placed_shape *part, const still_allocator *allocator);

#endif
