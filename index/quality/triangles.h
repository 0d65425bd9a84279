/* The quality builder over triangles. A leaf holds up to eight, and its box is padded for their
 * coordinates. A triangle may be clipped, and then be in several leaves.
 *
 * Fill the items and write as in quality.h, but with no order: the last 32 bytes of each leaf
 * receive its eight ids, with STILL_NO_INDEX in the spare places at their end. */
#ifndef INDEX_QUALITY_TRIANGLES_H
#define INDEX_QUALITY_TRIANGLES_H

#include "index/quality/quality.h"

typedef struct quality_triangles {
    const still_vec3 *vertices;
    const uint32_t *indices;
    uint32_t count;    /* of items; it may be set any time before planning */
    uint32_t capacity; /* how many items clipping may make of them */
    uint32_t leaf_kind;
} quality_triangles;

STILL_INLINE void triangle_corners(const still_vec3 *vertices, const uint32_t *indices,
                                   uint32_t number, still_vec3 corners[3])
{
    for (size_t i = 0; i < 3; i++)
        corners[i] = vertices[indices[3 * (size_t)number + i]];
}

/* The box is not padded yet, so that triangles which only meet do not seem to overlap. The pad
 * travels in `kind`. */
STILL_INLINE quality_item quality_triangle_item(const still_vec3 corners[3], uint32_t number)
{
    still_bounds box = {corners[0], corners[0]};
    box = bounds_include(bounds_include(box, corners[1]), corners[2]);
    return quality_item_of(box, number, float_bits(tree_pad(bounds_largest_coordinate(box))));
}

/* `scratch` has still_quality_scratch_size(triangles->capacity) bytes. `triangles` is borrowed. */
quality_build *still_quality_begin_triangles(void *scratch, const quality_triangles *triangles);

/* Plans in one go, to the same tree with any executor or none. */
void still_quality_plan_triangles(quality_build *build, const still_executor *executor);

/* After planning. */
uint32_t still_quality_leaf_count(const quality_build *build);

#endif
