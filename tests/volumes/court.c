#include "tests/volumes/court.h"

#include <stdlib.h>

int court_create(void **state)
{
    court *c = calloc(1, sizeof *c);
    if (!c)
        return -1;
    c->world = still_world_create(NULL, NULL);
    *state = c;
    return c->world ? 0 : -1;
}

int court_destroy(void **state)
{
    court *c = *state;
    still_snapshot_release(c->snapshot);
    still_world_destroy(c->world);
    for (uint32_t i = 0; i < c->geometry_count; i++)
        still_geometry_release(c->geometry[i]);
    free(c);
    return 0;
}

still_body court_add_desc(court *c, still_body_desc desc)
{
    still_body body;
    desc.user = c->body_count++;
    assert_ok(still_world_add(c->world, &desc, &body));
    return body;
}

still_body court_add(court *c, still_shape shape, still_pose pose)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose = pose;
    return court_add_desc(c, desc);
}

still_shape court_keep(court *c, const still_geometry *geometry)
{
    assert_non_null(geometry);
    assert_true(c->geometry_count < COUNT(c->geometry));
    c->geometry[c->geometry_count++] = geometry;
    return still_instance(geometry);
}

still_shape court_mesh(court *c, const still_vec3 *vertices, size_t vertex_count,
                       const uint32_t *indices, size_t index_count)
{
    still_mesh_desc desc = {.vertices = vertices,
                            .vertex_count = vertex_count,
                            .indices = indices,
                            .triangle_count = index_count / 3};
    return court_keep(c, still_mesh_create(&desc, NULL));
}

still_shape court_hull(court *c, const still_vec3 *points, size_t count)
{
    still_hull_desc desc = {.points = points, .point_count = count};
    return court_keep(c, still_hull_create(&desc, NULL));
}

still_shape court_compound(court *c, const still_part *parts, size_t count)
{
    still_compound_desc desc = {.parts = parts, .part_count = count};
    return court_keep(c, still_compound_create(&desc, NULL));
}

static void box_corners(still_vec3 half, still_vec3 corners[8])
{
    for (int i = 0; i < 8; i++)
        corners[i] = vec3_mul(half, V(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
}

still_shape court_box_mesh(court *c, still_vec3 half)
{
    static const uint32_t indices[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    still_vec3 corners[8];
    box_corners(half, corners);
    return court_mesh(c, corners, 8, indices, COUNT(indices));
}

still_shape court_box_hull(court *c, still_vec3 half)
{
    still_vec3 corners[8];
    box_corners(half, corners);
    return court_hull(c, corners, 8);
}

still_shape court_ground(court *c, uint32_t cells)
{
    float *heights = calloc((size_t)(cells + 1) * (cells + 1), sizeof *heights);
    still_heightfield_desc desc = {.heights = heights,
                                   .count_x = cells + 1,
                                   .count_z = cells + 1,
                                   .spacing_x = 1,
                                   .spacing_z = 1};
    const still_geometry *ground = still_heightfield_create(&desc, NULL);
    free(heights);
    return court_keep(c, ground);
}

const still_snapshot *court_snapshot(court *c)
{
    still_snapshot_release(c->snapshot);
    c->snapshot = still_capture(c->world);
    assert_non_null(c->snapshot);
    return c->snapshot;
}

uint64_t court_overlap(court *c, still_shape shape, still_pose pose, const still_filter *filter)
{
    still_match matches[64];
    size_t count;
    uint64_t bodies = 0;
    assert_ok(still_overlap(court_snapshot(c), shape, pose, filter, matches, 64, &count));
    for (size_t i = 0; i < count; i++) {
        assert_true(bodies >> matches[i].user == 0);
        bodies |= (uint64_t)1 << matches[i].user;
    }
    return bodies;
}

still_hit court_sweep(court *c, still_shape shape, still_pose pose, still_vec3 direction,
                      float reach, uint32_t flags)
{
    still_sweep sweep = {shape, pose, direction, reach, {0, 0}};
    still_hit hit;
    assert_ok(still_shapecast(court_snapshot(c), &sweep, &(still_filter){.flags = flags}, &hit));
    return hit;
}

still_hit court_nearest(court *c, still_vec3 point, float reach, uint32_t flags)
{
    still_hit hit;
    assert_ok(
        still_nearest(court_snapshot(c), point, reach, &(still_filter){.flags = flags}, &hit));
    return hit;
}
