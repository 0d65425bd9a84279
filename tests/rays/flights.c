/* What a batch learns of its scene and its rays, and then does differently, changes no answer. */
#include "tests/rays/stage.h"

enum {
    RAYS = 203, /* so that the last few take off one by one */
    BALLS = 20,
    GROUND_LAYER = 2,
};

/* Its top is at y = 0, and the balls of radius 1 rest on it, 4 m apart along x. */
static still_body lay_ground_with_balls(stage *s, bool is_sensor)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = still_box((still_vec3){100, 1, 100});
    desc.pose.position.y = -1;
    desc.layers = GROUND_LAYER;
    desc.sensor = is_sensor;
    still_body ground = stage_add_desc(s, desc);
    for (int i = 0; i < BALLS; i++)
        stage_add(s, still_sphere(1), 4 * (float)i, 1, 0);
    return ground;
}

/* From 5 m up: even ones onto the top of a ball, and odd ones between two. */
static void rain(still_ray rays[RAYS], float lean)
{
    for (size_t i = 0; i < RAYS; i++) {
        float drop = i % 2 ? 5 : 3;
        rays[i] = ray_from(2 * (float)(i % BALLS), 5, -lean * drop, 0, -1, lean);
    }
}

static void the_ground_is_hit_unless_a_body_on_it_comes_first(void **state)
{
    stage *s = *state;
    lay_ground_with_balls(s, false);
    const still_snapshot *snapshot = stage_capture(s);
    for (int leaning = 0; leaning < 2; leaning++) {
        still_ray rays[RAYS];
        still_hit hits[RAYS];
        rain(rays, 0.75f * (float)leaning);
        cast_everywhere(snapshot, rays, RAYS, NULL, hits);
        for (size_t i = 0; i < RAYS; i++) {
            assert_int_equal(hits[i].owner.source_slot, i % 2 ? 0 : 1 + i % BALLS / 2);
            assert_near(hits[i].distance, (i % 2 ? 5 : 3) * (leaning ? 1.25 : 1), 1e-5);
            assert_near(hits[i].normal.y, 1, 1e-6);
        }
    }
}

static bool refuse_the_ground(void *context, const still_candidate *candidate)
{
    (void)context;
    return candidate->layers != GROUND_LAYER;
}

static void expect_ground(const still_snapshot *snapshot, const still_ray rays[RAYS],
                          const still_filter *filter, bool found)
{
    still_hit hits[RAYS];
    cast_everywhere(snapshot, rays, RAYS, filter, hits);
    for (size_t i = 0; i < RAYS; i++)
        assert_int_equal(hits[i].found, found || i % 2 == 0);
}

static void the_ground_obeys_every_kind_of_filter(void **state)
{
    stage *s = *state;
    still_body ground = lay_ground_with_balls(s, false);
    const still_snapshot *snapshot = stage_capture(s);
    still_ray rays[RAYS];
    rain(rays, 0);
    expect_ground(snapshot, rays, &(still_filter){.exclude_layers = 2 * GROUND_LAYER}, true);
    expect_ground(snapshot, rays, &(still_filter){.exclude_layers = GROUND_LAYER}, false);
    expect_ground(snapshot, rays, &(still_filter){.ignore = &ground, .ignore_count = 1}, false);
    expect_ground(snapshot, rays, &(still_filter){.accept = refuse_the_ground}, false);
    for (size_t i = 0; i < RAYS; i++)
        rays[i].ignore = ground;
    expect_ground(snapshot, rays, NULL, false);

    rain(rays, 0);
    for (size_t i = 0; i < RAYS; i++)
        rays[i].reach = nextafterf(5, 0);
    expect_ground(snapshot, rays, NULL, false);
    for (size_t i = 1; i < RAYS; i += 2) {
        rays[i].min_distance = 6;
        rays[i].reach = 6;
    }
    expect_ground(snapshot, rays, NULL, true);
    expect_ground(snapshot, rays, &(still_filter){.flags = STILL_SKIP_START_INSIDE}, false);

    rain(rays, 0);
    assert_ok(still_world_remove(s->world, ground));
    expect_ground(stage_capture(s), rays, NULL, false);
}

static void a_ground_that_is_a_sensor_is_found_only_on_request(void **state)
{
    stage *s = *state;
    lay_ground_with_balls(s, true);
    const still_snapshot *snapshot = stage_capture(s);
    still_ray rays[RAYS];
    rain(rays, 0);
    expect_ground(snapshot, rays, NULL, false);
    expect_ground(snapshot, rays, &(still_filter){.flags = STILL_INCLUDE_SENSORS}, true);
}

/* A square at y = 1 in its own frame, so that a scale along y moves it. */
static const still_geometry *make_shelf(void)
{
    static const still_vec3 corners[] = {{-1, 1, -1}, {-1, 1, 1}, {1, 1, 1}, {1, 1, -1}};
    return make_mesh(corners, 4, (const uint32_t[]){0, 1, 2, 0, 2, 3}, 2);
}

/* The rays stay on their axis in the first shelves, and the last one, which they meet late, takes
 * the flight off it while others are within theirs. */
static void rays_along_an_axis_may_enter_any_instance(void **state)
{
    stage *s = *state;
    static const struct {
        float scale;
        still_quat rotation;
        float height;
    } lasts[] = {
        {1, {0, 0, 0, 1}, 1},   {0.25f, {0, 0, 0, 1}, 0.25f}, {3, {0, 0, 0, 1}, 3},
        {-2, {0, 0, 0, 1}, -2}, {1, {1, 0, 0, 0}, -1},        {1, {0, 0.6f, 0, 0.8f}, 1},
    };
    for (int i = 0; i < 3; i++)
        stage_add(s, still_instance(make_shelf()), 4 + 4 * (float)i, 0, 0);
    for (size_t k = 0; k < sizeof lasts / sizeof *lasts; k++) {
        still_shape shape = still_instance(make_shelf());
        shape.size.y = lasts[k].scale;
        still_body last = stage_add_posed(s, shape, (still_pose){{16, 0, 0}, lasts[k].rotation});
        still_ray rays[RAYS];
        still_hit hits[RAYS];
        float distances[RAYS];
        for (size_t i = 0; i < RAYS; i++) {
            size_t shelf = i < RAYS / 2 ? i % 3 : i % 4;
            distances[i] = 5 - (shelf == 3 ? lasts[k].height : 1);
            rays[i] = ray_from(4.3f + 4 * (float)shelf, 5, 0.1f, 0, -1, 0);
            rays[i].min_distance = distances[i] - 0.01f;
            rays[i].reach = distances[i] + 0.01f;
        }
        cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);
        for (size_t i = 0; i < RAYS; i++)
            assert_near(hits[i].distance, distances[i], 1e-5);
        assert_ok(still_world_remove(s->world, last));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(the_ground_is_hit_unless_a_body_on_it_comes_first),
        stage_test(the_ground_obeys_every_kind_of_filter),
        stage_test(a_ground_that_is_a_sensor_is_found_only_on_request),
        stage_test(rays_along_an_axis_may_enter_any_instance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
