#include "tests/volumes/yard.h"

#include <stdlib.h>

int yard_create(void **state)
{
    yard *y = calloc(1, sizeof *y);
    if (!y)
        return -1;
    y->world = still_world_create(NULL, NULL);
    *state = y;
    return y->world ? 0 : -1;
}

int yard_destroy(void **state)
{
    yard *y = *state;
    still_snapshot_release(y->snapshot);
    still_world_destroy(y->world);
    for (uint32_t i = 0; i < y->geometry_count; i++)
        still_geometry_release(y->geometry[i]);
    free(y);
    return 0;
}

still_body yard_add_desc(yard *y, still_body_desc desc)
{
    still_body body;
    desc.user = y->body_count++;
    assert_ok(still_world_add(y->world, &desc, &body));
    return body;
}

still_body yard_add(yard *y, still_shape shape, still_pose pose)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose = pose;
    return yard_add_desc(y, desc);
}

still_shape yard_keep(yard *y, const still_geometry *geometry)
{
    assert_non_null(geometry);
    assert_true(y->geometry_count < COUNT(y->geometry));
    y->geometry[y->geometry_count++] = geometry;
    return still_instance(geometry);
}

still_shape yard_mesh(yard *y, const still_vec3 *vertices, size_t vertex_count,
                      const uint32_t *indices, size_t index_count)
{
    still_mesh_desc desc = {.vertices = vertices,
                            .vertex_count = vertex_count,
                            .indices = indices,
                            .triangle_count = index_count / 3};
    return yard_keep(y, still_mesh_create(&desc, NULL));
}

still_shape yard_hull(yard *y, const still_vec3 *points, size_t count)
{
    still_hull_desc desc = {.points = points, .point_count = count};
    return yard_keep(y, still_hull_create(&desc, NULL));
}

still_shape yard_compound(yard *y, const still_part *parts, size_t count)
{
    still_compound_desc desc = {.parts = parts, .part_count = count};
    return yard_keep(y, still_compound_create(&desc, NULL));
}

static void box_corners(still_vec3 half, still_vec3 corners[8])
{
    for (int i = 0; i < 8; i++)
        corners[i] = vec3_mul(half, V(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
}

still_shape yard_box_mesh(yard *y, still_vec3 half)
{
    static const uint32_t indices[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                       2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
    still_vec3 corners[8];
    box_corners(half, corners);
    return yard_mesh(y, corners, 8, indices, COUNT(indices));
}

still_shape yard_box_hull(yard *y, still_vec3 half)
{
    still_vec3 corners[8];
    box_corners(half, corners);
    return yard_hull(y, corners, 8);
}

still_shape yard_ground(yard *y, uint32_t cells)
{
    float *heights = calloc((size_t)(cells + 1) * (cells + 1), sizeof *heights);
    still_heightfield_desc desc = {.heights = heights,
                                   .count_x = cells + 1,
                                   .count_z = cells + 1,
                                   .spacing_x = 1,
                                   .spacing_z = 1};
    const still_geometry *ground = still_heightfield_create(&desc, NULL);
    free(heights);
    return yard_keep(y, ground);
}

const still_snapshot *yard_snapshot(yard *y)
{
    still_snapshot_release(y->snapshot);
    y->snapshot = still_capture(y->world);
    assert_non_null(y->snapshot);
    return y->snapshot;
}

uint64_t yard_overlap(yard *y, still_shape shape, still_pose pose, const still_filter *filter)
{
    still_match matches[64];
    size_t count;
    uint64_t bodies = 0;
    assert_ok(still_overlap(yard_snapshot(y), shape, pose, filter, matches, 64, &count));
    for (size_t i = 0; i < count; i++) {
        assert_true(bodies >> matches[i].user == 0);
        bodies |= (uint64_t)1 << matches[i].user;
    }
    return bodies;
}

still_hit yard_sweep(yard *y, still_shape shape, still_pose pose, still_vec3 direction, float reach,
                     uint32_t flags)
{
    still_sweep sweep = {shape, pose, direction, reach, {0, 0}};
    still_hit hit;
    assert_ok(still_shapecast(yard_snapshot(y), &sweep, &(still_filter){.flags = flags}, &hit));
    return hit;
}

still_hit yard_nearest(yard *y, still_vec3 point, float reach, uint32_t flags)
{
    still_hit hit;
    assert_ok(still_nearest(yard_snapshot(y), point, reach, &(still_filter){.flags = flags}, &hit));
    return hit;
}
