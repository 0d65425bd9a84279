/* Makes a convex piece of a placed shape. */
#ifndef LIB_SHAPE_CONVEX_FROM_PLACED_H
#define LIB_SHAPE_CONVEX_FROM_PLACED_H

#include "lib/shape/convex/convex.h"

/* How much a map stretches every direction, or a negative number if it is no similarity. */
static inline double uniform_scale(const affine *map)
{
    double squared = dvec3_dot(map->axis[0], map->axis[0]), worst = 0;
    for (int i = 0; i < 3; i++) {
        worst = double_max(worst, fabs(dvec3_dot(map->axis[i], map->axis[i]) - squared));
        worst = double_max(worst, fabs(dvec3_dot(map->axis[i], map->axis[(i + 1) % 3])));
    }
    return worst <= 0x1p-44 * squared ? sqrt(squared) : -1;
}

/* A sphere or a capsule, whose ends stay round only under a similarity. */
STILL_INLINE void make_round(convex *piece, float radius, float half_height, double scale)
{
    if (scale < 0 && radius > 0) {
        piece->core = CORE_OVAL;
        piece->oval_half_height = (double)half_height / radius;
        affine_stretch(&piece->frame, (still_vec3){radius, radius, radius});
        piece->extent = dvec3_max_abs(affine_cube_extent(&piece->frame)) +
                        dvec3_max_abs(piece->frame.axis[1]) * piece->oval_half_height;
        return;
    }
    piece->core = half_height > 0 ? CORE_SEGMENT : CORE_POINT;
    piece->radius = radius * fabs(scale);
    affine_stretch(&piece->frame, (still_vec3){0, half_height, 0});
    piece->extent = dvec3_max_abs(piece->frame.axis[1]) + piece->radius;
}

STILL_INLINE void make_stretched(convex *piece, convex_core core, still_vec3 size, double reach)
{
    piece->core = core;
    affine_stretch(&piece->frame, size);
    piece->extent = dvec3_max_abs(affine_cube_extent(&piece->frame)) * reach;
}

/* still_convex_from_placed, for the paths that cannot afford a call. */
STILL_INLINE void convex_from_placed(convex *piece, const placed_shape *placed, const affine *outer)
{
    still_vec3 size = placed->size;
    if (!outer && placed->kind == STILL_SHAPE_SPHERE) {
        convex_from_point(piece, vec3_widen(placed->position));
        piece->radius = piece->extent = size.x;
        return;
    }
    affine frame = affine_from_pose(placed->position, placed->rotation);
    piece->frame = outer ? affine_compose(outer, &frame) : frame;
    double scale = outer ? uniform_scale(outer) : 1;
    piece->skewed = scale < 0;
    piece->radius = 0;
    piece->point_count = 0;
    piece->hull = NULL;
    switch (placed->kind) {
    case STILL_SHAPE_BOX:
        make_stretched(piece, CORE_BOX, size, 1);
        break;
    case STILL_SHAPE_CYLINDER:
        make_stretched(piece, CORE_CYLINDER, (still_vec3){size.x, size.y, size.x}, 1);
        break;
    case STILL_SHAPE_CONE:
        make_stretched(piece, CORE_CONE, (still_vec3){size.x, size.y, size.x}, 1);
        break;
    case STILL_SHAPE_HULL:
        piece->hull = as_hull(placed->geometry);
        piece->skewed |= fabsf(size.x) != fabsf(size.y) || fabsf(size.x) != fabsf(size.z);
        make_stretched(piece, CORE_HULL, size, piece->hull->outer_radius);
        piece->frame.origin = affine_point(&piece->frame, vec3_widen(piece->hull->centre));
        break;
    default:
        make_round(piece, size.x, size.y, scale);
    }
}

#endif
