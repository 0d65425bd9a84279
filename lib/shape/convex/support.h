/* Support mappings of the cores. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_SUPPORT_H
#define LIB_SHAPE_CONVEX_SUPPORT_H

#include "index/lanes.h"
#include "lib/shape/convex/convex.h"

/* The number of the vertex farthest along `direction`, to 2^-22 of the hull's radius. */
STILL_INLINE uint32_t hull_farthest(const hull_geometry *hull, still_vec3 direction)
{
    lanes3 along = lanes3_splat(direction), centre = lanes3_splat(hull->centre);
    lanes best = lanes_splat(-INFINITY), best_block = lanes_zero();
    for (uint32_t block = 0; block < hull_block_count(hull->vertex_count); block++) {
        lanes height =
            lanes3_dot(lanes3_sub(lanes3_load(hull->vertices[block].position), centre), along);
        best_block = lanes_select(lanes_less(best, height), lanes_int_splat(block), best_block);
        best = lanes_max(height, best);
    }
    uint32_t blocks[LANE_COUNT];
    lanes_store(blocks, best_block);
    uint32_t lane = lowest_bit(lanes_bits(lanes_equal(best, lanes_splat(lanes_greatest(best)))));
    return blocks[lane] * LANE_COUNT + lane;
}

/* Scales by a power of two, so that no length of direction leaves the range of a float. */
STILL_INLINE still_vec3 narrow_direction(dvec3 direction)
{
    double factor = dvec3_max_abs(direction);
    uint64_t bits;
    memcpy(&bits, &factor, sizeof bits);
    bits = ((uint64_t)2046 - (bits >> 52)) << 52;
    memcpy(&factor, &bits, sizeof factor);
    return dvec3_narrow(dvec3_scale(direction, factor));
}

STILL_INLINE dvec3 hull_support(const hull_geometry *hull, dvec3 direction)
{
    still_vec3 vertex = hull_vertex(hull, hull_farthest(hull, narrow_direction(direction)));
    return dvec3_sub(vec3_widen(vertex), vec3_widen(hull->centre));
}

STILL_INLINE dvec3 triangle_support(const affine *frame, dvec3 direction)
{
    double second = dvec3_dot(frame->axis[1], direction);
    double third = dvec3_dot(frame->axis[2], direction);
    return frame->axis[(size_t)(double_max(second, third) > 0) << (third > second)];
}

/* Of the cores that are rare enough to be called. */
typedef dvec3 rare_support_function(const convex *piece, dvec3 direction);
STILL_ISA_DECLARE(rare_support_function, still_convex_rare_support);

/* Measured from the piece's origin. */
STILL_INLINE dvec3 core_support(const convex *piece, dvec3 direction)
{
    const affine *frame = &piece->frame;
    if (piece->core == CORE_POINT)
        return (dvec3){0, 0, 0};
    if (piece->core == CORE_SEGMENT)
        return dvec3_scale(frame->axis[1], copysign(1, dvec3_dot(frame->axis[1], direction)));
    if (piece->core == CORE_TRIANGLE)
        return triangle_support(frame, direction);
    if (piece->core == CORE_HULL)
        return affine_vector(frame, hull_support(piece->hull, affine_pull_back(frame, direction)));
    if (piece->core != CORE_BOX)
        return STILL_ISA_NAME(still_convex_rare_support)(piece, direction);
    dvec3 local = affine_pull_back(frame, direction);
    return affine_vector(frame,
                         (dvec3){copysign(1, local.x), copysign(1, local.y), copysign(1, local.z)});
}

#endif
