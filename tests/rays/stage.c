#include "tests/rays/stage.h"

#include <stdlib.h>

enum {
    /* Enough for a batch to take both its walks. */
    REPEATS = 85
};

int stage_setup(void **state)
{
    stage *s = calloc(1, sizeof *s);
    *state = s;
    return s && (s->world = still_world_create(NULL, NULL)) ? 0 : -1;
}

int stage_teardown(void **state)
{
    stage *s = *state;
    still_snapshot_release(s->snapshot);
    still_world_destroy(s->world);
    free(s);
    return 0;
}

still_body stage_add_desc(stage *s, still_body_desc desc)
{
    still_body body;
    assert_ok(still_world_add(s->world, &desc, &body));
    still_geometry_release(desc.shape.geometry);
    return body;
}

still_body stage_add_posed(stage *s, still_shape shape, still_pose pose)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose = pose;
    return stage_add_desc(s, desc);
}

still_body stage_add(stage *s, still_shape shape, float x, float y, float z)
{
    return stage_add_posed(s, shape, (still_pose){{x, y, z}, QUAT_IDENTITY});
}

const still_snapshot *stage_capture(stage *s)
{
    still_snapshot_release(s->snapshot);
    s->snapshot = still_capture(s->world);
    assert_non_null(s->snapshot);
    return s->snapshot;
}

const still_geometry *make_mesh(const still_vec3 *vertices, size_t vertex_count,
                                const uint32_t *indices, size_t triangle_count)
{
    still_mesh_desc desc = {.vertices = vertices,
                            .vertex_count = vertex_count,
                            .indices = indices,
                            .triangle_count = triangle_count};
    const still_geometry *mesh = still_mesh_create(&desc, NULL);
    assert_non_null(mesh);
    return mesh;
}

const still_geometry *make_square(float half_side)
{
    float h = half_side;
    still_vec3 vertices[] = {{-h, 0, -h}, {-h, 0, h}, {h, 0, h}, {h, 0, -h}};
    return make_mesh(vertices, 4, (const uint32_t[]){0, 1, 2, 0, 2, 3}, 2);
}

const still_geometry *make_cube_hull(float half_side)
{
    still_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = (still_vec3){i & 1 ? half_side : -half_side, i & 2 ? half_side : -half_side,
                                  i & 4 ? half_side : -half_side};
    const still_geometry *hull =
        still_hull_create(&(still_hull_desc){.points = corners, .point_count = 8}, NULL);
    assert_non_null(hull);
    return hull;
}

still_ray ray_from(float x, float y, float z, float dx, float dy, float dz)
{
    return (still_ray){.origin = {x, y, z}, .direction = {dx, dy, dz}, .reach = INFINITY};
}

static still_filter with_linear_scan(const still_filter *filter)
{
    still_filter linear = filter ? *filter : (still_filter){0};
    linear.flags |= STILL_LINEAR_SCAN;
    return linear;
}

static void assert_same_hit(const still_hit *a, const still_hit *b, const still_ray *ray,
                            const char *path)
{
    if (memcmp((const char *)a, (const char *)b, sizeof *a) != 0)
        fail_msg("%s on %s: (%a, %a, %a) + (%a, %a, %a) hits %u/%u at %a, not %u/%u at %a", path,
                 still_isa(), ray->origin.x, ray->origin.y, ray->origin.z, ray->direction.x,
                 ray->direction.y, ray->direction.z, a->owner.source_slot, a->triangle, a->distance,
                 b->owner.source_slot, b->triangle, b->distance);
}

void cast_everywhere(const still_snapshot *snapshot, const still_ray *rays, size_t count,
                     const still_filter *filter, still_hit *hits)
{
    still_filter linear = with_linear_scan(filter);
    assert_ok(still_raycast_batch(snapshot, rays, count, &linear, hits));
    still_hit *batch = test_malloc(count * sizeof *batch);
    for (int isa = 0; use_isa(isa); isa++) {
        memset(batch, 0xff, count * sizeof *batch);
        assert_ok(still_raycast_batch(snapshot, rays, count, filter, batch));
        for (size_t i = 0; i < count; i++) {
            assert_same_hit(&batch[i], &hits[i], &rays[i], "the batch");
            assert_ok(still_raycast(snapshot, &rays[i], filter, &batch[i]));
            assert_same_hit(&batch[i], &hits[i], &rays[i], "the single call");
        }
        assert_ok(still_raycast(snapshot, &rays[0], &linear, &batch[0]));
        assert_same_hit(&batch[0], &hits[0], &rays[0], "the linear scan");
    }
    test_free(batch);
}

void see_everywhere(const still_snapshot *snapshot, const still_line *lines, size_t count,
                    const still_filter *filter, bool *visible)
{
    still_filter linear = with_linear_scan(filter);
    assert_ok(still_sight_batch(snapshot, lines, count, &linear, visible));
    bool *batch = test_malloc(count * sizeof *batch);
    for (int isa = 0; use_isa(isa); isa++) {
        assert_ok(still_sight_batch(snapshot, lines, count, filter, batch));
        assert_memory_equal(batch, visible, count * sizeof *batch);
        for (size_t i = 0; i < count; i++)
            assert_ok(still_sight(snapshot, &lines[i], filter, &batch[i]));
        assert_memory_equal(batch, visible, count * sizeof *batch);
    }
    test_free(batch);
}

still_status cast_all_everywhere(const still_snapshot *snapshot, still_ray ray,
                                 const still_filter *filter, still_hit *hits, size_t capacity,
                                 size_t *written)
{
    still_filter linear = with_linear_scan(filter);
    still_status status = still_raycast_all(snapshot, &ray, &linear, hits, capacity, written);
    still_hit *indexed = test_malloc((capacity + 1) * sizeof *indexed);
    for (int isa = 0; use_isa(isa); isa++) {
        size_t count;
        assert_status(still_raycast_all(snapshot, &ray, filter, indexed, capacity, &count), status);
        assert_int_equal(count, *written);
        for (size_t i = 0; i < count; i++)
            assert_same_hit(&indexed[i], &hits[i], &ray, "the list of all hits");
    }
    test_free(indexed);
    return status;
}

still_hit stage_cast(stage *s, still_ray ray, const still_filter *filter)
{
    still_ray rays[REPEATS];
    still_hit hits[REPEATS];
    for (size_t i = 0; i < REPEATS; i++)
        rays[i] = ray;
    cast_everywhere(stage_capture(s), rays, REPEATS, filter, hits);
    return hits[0];
}

bool stage_sees(stage *s, still_line line, const still_filter *filter)
{
    still_line lines[REPEATS];
    bool visible[REPEATS];
    for (size_t i = 0; i < REPEATS; i++)
        lines[i] = line;
    see_everywhere(stage_capture(s), lines, REPEATS, filter, visible);
    return visible[0];
}
