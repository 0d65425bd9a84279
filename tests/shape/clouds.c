#include "tests/shape/clouds.h"

#include <stdlib.h>

static still_vec3 cube_corner(size_t i)
{
    return (still_vec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
}

static still_vec3 cloud_point(rng *r, cloud_kind kind, size_t i, size_t count)
{
    still_vec3 point = random_in_cube(r, -1, 1);
    float turn = 6.2831853f * (float)(i - i % 2) / (float)count;
    float side = i % 2 ? 1 : -1;
    switch (kind) {
    case CLOUD_SPHERE:
        return random_direction(r);
    case CLOUD_LATTICE:
        point = (still_vec3){floorf(2 * point.x), floorf(2 * point.y), floorf(2 * point.z)};
        return vec3_scale(i < 8 ? cube_corner(i) : point, 0.5f);
    case CLOUD_BOX_FACES:
        point = vec3_scale(point, 1.5f / vec3_max_abs(point));
        return i < 8 ? cube_corner(i) : vec3_min(vec3_max(point, cube_corner(0)), cube_corner(7));
    case CLOUD_CYLINDER:
        return (still_vec3){cosf(turn), side, sinf(turn)};
    case CLOUD_CONE:
        turn = 6.2831853f * (float)i / (float)count;
        return i == 0 ? (still_vec3){0, 1, 0} : (still_vec3){cosf(turn), -1, sinf(turn)};
    case CLOUD_SKEW_ARCS:
        turn = turn / 4 - 0.8f;
        return (still_vec3){i % 2 ? sinf(turn) : 0, side * cosf(turn), i % 2 ? 0 : sinf(turn)};
    case CLOUD_SLAB:
        return vec3_mul(point, (still_vec3){1, 1e-3f, 1});
    default:
        return point;
    }
}

still_vec3 *make_cloud(rng *r, cloud_kind kind, size_t count, float size, still_pose pose)
{
    still_vec3 *points = malloc(count * sizeof *points);
    assert_non_null(points);
    for (size_t i = 0; i < count; i++)
        points[i] = pose_apply(pose, vec3_scale(cloud_point(r, kind, i, count), size));
    return points;
}

const still_geometry *make_hull(const still_vec3 *points, size_t count)
{
    still_error error;
    const still_geometry *hull =
        still_hull_create(&(still_hull_desc){.points = points, .point_count = count}, &error);
    assert_string_equal(error.message, "");
    assert_non_null(hull);
    return hull;
}
