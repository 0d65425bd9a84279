#include "tests/world/yard.h"

#include <stdlib.h>

int yard_setup(void **state)
{
    yard *y = calloc(1, sizeof *y);
    if (!y)
        return -1;
    test_heap_init(&y->heap);
    y->desc = still_world_desc_default();
    y->desc.allocator = &y->heap.allocator;
    y->world = still_world_create(&y->desc, NULL);
    *state = y;
    return y->world ? 0 : -1;
}

int yard_teardown(void **state)
{
    yard *y = *state;
    still_world_destroy(y->world);
    for (size_t i = 0; i < y->kept_count; i++)
        still_snapshot_release(y->kept[i]);
    size_t leaked = y->heap.live_bytes;
    free(y);
    return leaked == 0 ? 0 : -1;
}

still_pose pose_at(float x, float y, float z)
{
    return (still_pose){{x, y, z}, QUAT_IDENTITY};
}

still_body_desc ball_at(float x, float y, float z)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = still_sphere(0.5f);
    desc.pose = pose_at(x, y, z);
    return desc;
}

still_body add_ball(yard *y, float x, float y_position, float z)
{
    still_body_desc desc = ball_at(x, y_position, z);
    still_body body;
    assert_int_equal(still_world_add(y->world, &desc, &body), STILL_OK);
    return body;
}

still_pose scattered_pose(yard *y)
{
    return (still_pose){random_in_cube(&y->random, -100, 100), QUAT_IDENTITY};
}

void scatter_balls(yard *y, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        still_vec3 at = scattered_pose(y).position;
        add_ball(y, at.x, at.y, at.z);
    }
}

const still_geometry *yard_hull(yard *y, float half_side)
{
    still_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = vec3_scale(
            (still_vec3){i & 1 ? 1.f : -1.f, i & 2 ? 1.f : -1.f, i & 4 ? 1.f : -1.f}, half_side);
    still_hull_desc desc = {.points = corners, .point_count = 8, .allocator = &y->heap.allocator};
    const still_geometry *hull = still_hull_create(&desc, NULL);
    assert_non_null(hull);
    return hull;
}

const still_snapshot *keep(yard *y, const still_snapshot *snapshot)
{
    assert_non_null(snapshot);
    assert_true(y->kept_count < sizeof y->kept / sizeof y->kept[0]);
    return y->kept[y->kept_count++] = snapshot;
}

const still_snapshot *keep_capture(yard *y)
{
    return keep(y, still_capture(y->world));
}

uint64_t live_hash(yard *y)
{
    const still_snapshot *view = still_world_view(y->world);
    assert_non_null(view);
    return still_snapshot_hash(view);
}

still_body_info info_of(const still_snapshot *snapshot, still_body body)
{
    still_owner owner;
    still_body_info info;
    assert_int_equal(still_snapshot_find(snapshot, body, &owner), STILL_OK);
    assert_int_equal(still_snapshot_body(snapshot, owner, &info), STILL_OK);
    return info;
}

still_hit look_down(const still_snapshot *snapshot, float x, float z)
{
    still_ray ray = ray_from(x, 10, z, 0, -1, 0);
    still_hit hit;
    assert_ok(still_raycast(snapshot, &ray, NULL, &hit));
    return hit;
}
