/* The nearest face to a point inside a core. */
#include "lib/shape/convex/closed.h"

static bool box_depth(const affine *frame, dvec3 point, double *depth, dvec3 *normal)
{
    *depth = INFINITY;
    for (int i = 0; i < 3; i++) {
        double half = dvec3_length(frame->axis[i]);
        if (half == 0)
            return false;
        double along = dvec3_dot(point, frame->axis[i]) / half;
        if (half - fabs(along) < *depth) {
            *depth = half - fabs(along);
            *normal = dvec3_scale(frame->axis[i], copysign(1 / half, along));
        }
    }
    return true;
}

static void round_depth(const convex *round, dvec3 point, double *depth, dvec3 *normal)
{
    profile p = profile_of(round, point);
    dvec3 side, cap = {0, round->core == CORE_CONE ? -1 : copysign(1, p.point.y), 0};
    double in_side = -beyond_side(&p, round->core, &side);
    double in_cap = p.half_height - p.point.y * cap.y;
    *depth = double_min(in_side, in_cap);
    *normal = profile_vector(&p, in_side < in_cap ? side : cap);
}

static void hull_depth(const convex *piece, dvec3 point, double *depth, dvec3 *normal)
{
    uint32_t face = hull_highest_face(piece, point, depth);
    *normal = hull_face_normal(piece, face);
    *depth = dvec3_dot(*normal, dvec3_sub(hull_corner(piece, face, 0), point));
}

bool STILL_ISA_NAME(still_convex_point_depth)(const convex *piece, dvec3 point, double *depth,
                                              dvec3 *normal)
{
    if (piece->skewed)
        return false;
    if (piece->core == CORE_BOX)
        return box_depth(&piece->frame, point, depth, normal);
    if (piece->core == CORE_HULL)
        hull_depth(piece, point, depth, normal);
    else if (piece->core > CORE_TRIANGLE && has_point_gap(piece))
        round_depth(piece, point, depth, normal);
    else
        return false;
    return true;
}
