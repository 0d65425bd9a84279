/* Support mappings of the cores. Kernels only. */
#ifndef LIB_SHAPE_CONVEX_SUPPORT_H
#define LIB_SHAPE_CONVEX_SUPPORT_H

#include "index/lanes.h"
#include "lib/shape/convex/convex.h"

/* The greatest of some heights, which come eight at a time. */
typedef struct highest {
    lanes height, block;
} highest;

STILL_INLINE void highest_add(highest *best, lanes height, uint32_t block)
{
    best->block =
        lanes_select(lanes_less(best->height, height), lanes_int_splat(block), best->block);
    best->height = lanes_max(height, best->height);
}

STILL_INLINE uint32_t highest_number(const highest *best)
{
    uint32_t blocks[LANE_COUNT];
    lanes_store(blocks, best->block);
    lanes top = lanes_splat(lanes_greatest(best->height));
    uint32_t lane = lowest_bit(lanes_bits(lanes_equal(best->height, top)));
    return blocks[lane] * LANE_COUNT + lane;
}

STILL_INLINE dvec3 hull_offset(const hull_geometry *hull, uint32_t vertex)
{
    return dvec3_sub(vec3_widen(hull_vertex(hull, vertex)), vec3_widen(hull->centre));
}

STILL_INLINE dvec3 face_corner(const hull_geometry *hull, uint32_t face, uint32_t corner)
{
    return hull_offset(hull, hull->corners[hull->face_start[face] + corner]);
}

/* Right to 2^-22 of the hull's radius. `direction` is a unit vector or a distance. */
STILL_INLINE dvec3 hull_support(const hull_geometry *hull, dvec3 direction)
{
    lanes3 along = lanes3_splat(dvec3_narrow(direction)), centre = lanes3_splat(hull->centre);
    highest best = {lanes_splat(-INFINITY), lanes_zero()};
    for (uint32_t block = 0; block < hull_block_count(hull->vertex_count); block++) {
        lanes3 vertices = lanes3_sub(lanes3_load(hull->vertices[block].position), centre);
        highest_add(&best, lanes3_dot(vertices, along), block);
    }
    return hull_offset(hull, highest_number(&best));
}

/* Of the scale of a hull that is not skewed. */
STILL_INLINE double hull_inverse_square(const convex *piece)
{
    return 1 / dvec3_dot(piece->frame.axis[0], piece->frame.axis[0]);
}

/* Takes a vector into such a hull's own coordinates, given that inverse square. */
STILL_INLINE lanes3 hull_local(const convex *piece, dvec3 v, double inverse)
{
    return lanes3_splat(dvec3_narrow(dvec3_scale(affine_pull_back(&piece->frame, v), inverse)));
}

/* Of a point, given from the hull's centre. */
STILL_INLINE lanes plane_heights(const hull_plane_block *planes, lanes3 local)
{
    return lanes_sub(lanes3_dot(lanes3_load(planes->normal), local), lanes_load(planes->offset));
}

/* The face whose plane a point, given from the hull's centre, is highest above, and about that
 * height. */
STILL_INLINE uint32_t highest_plane(const hull_geometry *hull, lanes3 local, float *height)
{
    highest best = {lanes_splat(-INFINITY), lanes_zero()};
    for (uint32_t block = 0; block < hull_block_count(hull->face_count); block++)
        highest_add(&best, plane_heights(&hull->planes[block], local), block);
    *height = lanes_greatest(best.height);
    return highest_number(&best);
}

/* The same for a hull that is not skewed, in the world's metres and from the piece's origin. */
STILL_INLINE uint32_t hull_highest_face(const convex *piece, dvec3 point, double *height)
{
    float own;
    uint32_t face =
        highest_plane(piece->hull, hull_local(piece, point, hull_inverse_square(piece)), &own);
    *height = own * dvec3_length(piece->frame.axis[0]);
    return face;
}

#define ANY_DIRECTION ((dvec3){0, 1, 0})

STILL_INLINE dvec3 hull_face_normal(const convex *piece, uint32_t face)
{
    return dvec3_unit_or(affine_vector(&piece->frame, vec3_widen(hull_normal(piece->hull, face))),
                         ANY_DIRECTION);
}

/* Measured from the piece's origin. */
STILL_INLINE dvec3 hull_corner(const convex *piece, uint32_t face, uint32_t corner)
{
    return affine_vector(&piece->frame, face_corner(piece->hull, face, corner));
}

STILL_INLINE dvec3 triangle_support(const affine *frame, dvec3 direction)
{
    double second = dvec3_dot(frame->axis[1], direction);
    double third = dvec3_dot(frame->axis[2], direction);
    return frame->axis[(size_t)(double_max(second, third) > 0) << (third > second)];
}

STILL_INLINE bool has_rim(const convex *piece)
{
    return piece->core == CORE_CYLINDER || piece->core == CORE_CONE;
}

/* Which end wins is too even a bet for a branch. */
STILL_INLINE dvec3 rim_support(const convex *piece, dvec3 direction)
{
    const dvec3 *axis = piece->frame.axis;
    dvec3 local = affine_pull_back(&piece->frame, direction);
    double across = sqrt(local.x * local.x + local.z * local.z + DBL_MIN);
    double taper = piece->core == CORE_CONE ? 0.5 : 0;
    double end = copysign(1, local.y - taper * across);
    dvec3 outwards = dvec3_add_scaled(dvec3_scale(axis[0], local.x), axis[2], local.z);
    return dvec3_add_scaled(dvec3_scale(axis[1], end), outwards,
                            (1 - taper - taper * end) / across);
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
    if (has_rim(piece))
        return rim_support(piece, direction);
    if (piece->core != CORE_BOX)
        return STILL_ISA_NAME(still_convex_rare_support)(piece, direction);
    return affine_vector(frame, dvec3_signs(affine_pull_back(frame, direction)));
}

#endif
