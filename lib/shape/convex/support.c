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

static dvec3 curved_support(const convex *piece, dvec3 direction)
{
    const dvec3 none = {0, 0, 0};
    if (piece->core == CORE_OVAL) {
        dvec3 point = dvec3_unit_or(direction, none);
        point.y += copysign(piece->oval_half_height, direction.y);
        return point;
    }
    dvec3 rim = dvec3_unit_or((dvec3){direction.x, 0, direction.z}, none);
    rim.y = piece->core == CORE_CYLINDER ? copysign(1, direction.y) : -1;
    bool apex_wins = piece->core == CORE_CONE && direction.y > dvec3_dot(rim, direction);
    return apex_wins ? (dvec3){0, 1, 0} : rim;
}

dvec3 STILL_ISA_NAME(still_convex_rare_support)(const convex *piece, dvec3 direction)
{
    if (piece->core == CORE_CLOUD)
        return cloud_support(piece, direction);
    return affine_vector(&piece->frame,
                         curved_support(piece, affine_pull_back(&piece->frame, direction)));
}

dvec3 STILL_ISA_NAME(still_convex_support)(const convex *piece, dvec3 direction)
{
    dvec3 unit = dvec3_unit_or(direction, (dvec3){0, 0, 0});
    dvec3 point = dvec3_add(piece->frame.origin, core_support(piece, unit));
    return dvec3_add_scaled(point, unit, piece->radius);
}
