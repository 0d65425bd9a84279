/* The quality builder over triangles. A leaf holds up to eight, and its box is padded for their
 * coordinates. A triangle may be clipped, and then be in several leaves.
 *
 * Plan and write as in quality.h. The order has eight ids for each leaf, and STILL_NO_INDEX in the
 * spare places at the end of one. */
#ifndef INDEX_QUALITY_TRIANGLES_H
#define INDEX_QUALITY_TRIANGLES_H

#include "index/quality/quality.h"

typedef struct quality_triangles {
    const still_vec3 *vertices;
    const uint32_t *indices;
    uint32_t count;    /* of the triangles that will be items */
    uint32_t capacity; /* how many items clipping may make of them */
    uint32_t leaf_kind;
} quality_triangles;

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

/* As still_quality_plan with no limit, to the same tree. `executor` may be NULL. */
void still_quality_plan_spread(quality_build *build, const still_executor *executor);

/* After planning. */
uint32_t still_quality_leaf_count(const quality_build *build);

#endif
