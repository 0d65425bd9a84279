#include "lib/shape/convex/support.h"

static dvec3 cloud_support(const convex *piece, dvec3 direction)
{
    dvec3 best = {0, 0, 0};
    for (uint32_t i = 1; i < piece->point_count; i++) {
        dvec3 point = dvec3_sub(piece->points[i], piece->points[0]);
        if (dvec3_dot(point, direction) > dvec3_dot(best, direction))
            best = point;
    }
    return best;
}

static dvec3 oval_support(const convex *piece, dvec3 direction)
{
    dvec3 point = dvec3_unit_or(direction, (dvec3){0, 0, 0});
    point.y += copysign(piece->oval_half_height, direction.y);
    return point;
}

dvec3 STILL_ISA_NAME(still_convex_rare_support)(const convex *piece, dvec3 direction)
{
    if (piece->core == CORE_CLOUD)
        return cloud_support(piece, direction);
    return affine_vector(&piece->frame,
                         oval_support(piece, affine_pull_back(&piece->frame, direction)));
}

dvec3 STILL_ISA_NAME(still_convex_support)(const convex *piece, dvec3 direction)
{
    dvec3 unit = dvec3_unit_or(direction, (dvec3){0, 0, 0});
    dvec3 point = dvec3_add(piece->frame.origin, core_support(piece, unit));
    return dvec3_add_scaled(point, unit, piece->radius);
}
