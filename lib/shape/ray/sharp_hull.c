/* Checks a ray's entry into a sharp hull. Where two planes meet at a small angle, pushing them out
 * by a few ulps moves their edge by as many ulps over that angle: centimetres, for a blade. */
#include "lib/shape/convex/support.h"
#include "lib/shape/ray/hull.h"

/* Twice as far as a face can lie below its plane as that is evaluated: by the slack of merging
 * triangles into faces, by the push, and by rounding. */
STILL_INLINE float plane_doubt(const hull_geometry *hull)
{
    return 0x1p-19f * (hull->geometry.radius + hull->outer_radius);
}

/* A point that is close to one plane at most is as close to the hull itself. */
STILL_INLINE bool is_clear_of_edges(const hull_geometry *hull, lanes3 point)
{
    lanes deep = lanes_splat(-plane_doubt(hull));
    uint32_t close_count = 0;
    for (uint32_t first = 0; first < hull->face_count; first += LANE_COUNT) {
        lanes is_face = lanes_int_less(lanes_numbers(), lanes_int_splat(hull->face_count - first));
        lanes height = plane_heights(&hull->planes[first / LANE_COUNT], point);
        close_count += count_bits(lanes_bits(lanes_and(is_face, lanes_less(deep, height))));
    }
    return close_count <= 1;
}

/* A face at a point of the surface, and if it can be, one that faces the ray. */
static uint32_t face_at(const hull_geometry *hull, still_vec3 point, still_vec3 direction)
{
    highest best = {lanes_splat(-INFINITY), lanes_zero()};
    for (uint32_t block = 0; block < hull_block_count(hull->face_count); block++) {
        const hull_plane_block *planes = &hull->planes[block];
        lanes slope = lanes3_dot(lanes3_load(planes->normal), lanes3_splat(direction));
        lanes bonus = lanes_and(lanes_less(slope, lanes_zero()), lanes_splat(plane_doubt(hull)));
        highest_add(&best, lanes_add(plane_heights(planes, lanes3_splat(point)), bonus), block);
    }
    return highest_number(&best);
}

/* Casts the ray as a point, which reads the vertices and so does not care how sharp they are. */
static STILL_NOINLINE hull_entry enter_by_vertices(const hull_geometry *hull, const hull_clip *clip)
{
    dvec3 direction = vec3_widen(clip->direction);
    double speed = dvec3_length(direction);
    convex start, own;
    convex_from_point(&start, dvec3_add_scaled(vec3_widen(clip->origin), direction, clip->first));
    convex_from_hull(&own, hull, (dvec3){0, 0, 0});
    convex_contact contact;
    if (!STILL_ISA_NAME(still_convex_cast)(&start, dvec3_scale(direction, 1 / speed), &own,
                                           INFINITY, &contact))
        return (hull_entry){0};
    double farther = contact.distance / speed;
    dvec3 point = dvec3_add_scaled(start.frame.origin, direction, farther);
    return (hull_entry){true, (float)((double)clip->moved + clip->first + farther),
                        face_at(hull, dvec3_narrow(point), clip->direction)};
}

hull_entry STILL_ISA_NAME(still_enter_sharp_hull)(const hull_geometry *hull, const hull_clip *clip)
{
    still_vec3 entered = vec3_add_scaled(clip->origin, clip->direction, clip->at);
    return is_clear_of_edges(hull, lanes3_splat(entered)) ? clip->entry
                                                          : enter_by_vertices(hull, clip);
}
