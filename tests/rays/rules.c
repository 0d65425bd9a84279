/* The rules that hold for any shape: reach, ties, filters, batches and bad input. */
#include "tests/rays/stage.h"
#include "tests/support/executor.h"

#define DOWN ray_from(0.25f, 10, 0.5f, 0, -1, 0)

static still_body add_slab(stage *s, float top, uint32_t layers, bool sensor)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = still_box((still_vec3){4, 0.25f, 4});
    desc.pose.position.y = top - 0.25f;
    desc.layers = layers;
    desc.sensor = sensor;
    desc.user = desc.material.id = 100 + (uint32_t)top;
    return stage_add_desc(s, desc);
}

static void an_empty_or_disabled_world_finds_nothing(void **state)
{
    stage *s = *state;
    assert_false(stage_cast(s, DOWN, NULL).found);
    assert_ok(still_world_set_enabled(s->world, add_slab(s, 1, 1, false), false));
    assert_false(stage_cast(s, DOWN, NULL).found);
    assert_true(stage_sees(s, (still_line){.from = {0, 5, 0}}, NULL));
}

static void reach_is_inclusive_for_solids_and_surfaces(void **state)
{
    stage *s = *state;
    still_shape floors[] = {still_box((still_vec3){2, 0, 2}), still_instance(make_square(2))};
    for (int i = 0; i < 2; i++) {
        still_body floor = stage_add(s, floors[i], 0, 0, 0);
        still_ray ray = DOWN;
        ray.reach = ray.min_distance = 10;
        assert_true(stage_cast(s, ray, NULL).found);
        ray.min_distance = -0.0f;
        ray.reach = nextafterf(10, 0);
        assert_false(stage_cast(s, ray, NULL).found);
        ray.origin.y = 0;
        ray.reach = -0.0f;
        assert_true(stage_cast(s, ray, NULL).found);
        ray.reach = -1e-30f;
        assert_false(stage_cast(s, ray, NULL).found);
        assert_ok(still_world_remove(s->world, floor));
    }
}

static void a_direction_may_have_any_length(void **state)
{
    stage *s = *state;
    add_slab(s, 6, 1, false);
    stage_add(s, still_instance(make_square(20)), 0, 0, 0);
    const float lengths[] = {0x1p-149f, 0x1p-70f, 0x1p-21f, 0x1p21f, 0x1p70f, 0x1p125f};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        float k = lengths[i];
        assert_near(stage_cast(s, ray_from(0, 10, 0, 3 * k, -4 * k, 0), NULL).distance, 5, 1e-6);
        assert_near(stage_cast(s, ray_from(0, 4, 0, 3 * k, -4 * k, 0), NULL).distance, 5, 1e-6);
    }
}

static void ties_go_to_a_surface_then_the_lower_slot_then_the_lower_triangle(void **state)
{
    stage *s = *state;
    for (int i = 0; i < 40; i++)
        add_slab(s, 0, 1, false);
    assert_int_equal(stage_cast(s, DOWN, NULL).owner.source_slot, 0);
    for (int i = 0; i < 20; i++)
        stage_add(s, still_instance(make_square(2 + (float)i)), 0, 0, 0);
    still_hit hit = stage_cast(s, ray_from(1, 10, 1, 0, -1, 0), NULL);
    assert_int_equal(hit.owner.source_slot, 40);
    assert_int_equal(hit.triangle, 0);
}

static void layers_sensors_and_ignored_bodies_choose_the_hit(void **state)
{
    stage *s = *state;
    add_slab(s, 4, 1, true);
    still_body third = add_slab(s, 3, 1 | 2, false);
    still_body second = add_slab(s, 2, 4, false);
    add_slab(s, 1, 0, false);
    assert_int_equal(stage_cast(s, DOWN, NULL).user, 103);
    assert_int_equal(stage_cast(s, DOWN, &(still_filter){.flags = STILL_INCLUDE_SENSORS}).user,
                     104);
    assert_int_equal(stage_cast(s, DOWN, &(still_filter){.layers = 4 | 8}).user, 102);
    assert_int_equal(stage_cast(s, DOWN, &(still_filter){.exclude_layers = 2 | 4}).user, 101);
    assert_false(stage_cast(s, DOWN, &(still_filter){.layers = 1, .exclude_layers = 2}).found);

    still_body both[] = {second, third};
    assert_int_equal(stage_cast(s, DOWN, &(still_filter){.ignore = both, .ignore_count = 2}).user,
                     101);
    still_ray ray = DOWN;
    ray.ignore = third;
    assert_int_equal(stage_cast(s, ray, NULL).user, 102);
    ray.ignore.generation++;
    assert_int_equal(stage_cast(s, ray, NULL).user, 103);
}

static void a_level_can_be_filtered_like_any_body(void **state)
{
    stage *s = *state;
    still_body level = stage_add(s, still_instance(make_square(9)), 0, 0, 0);
    still_body roof = stage_add(s, still_instance(make_square(1)), 0, 1, 0);
    add_slab(s, -1, 2, false);
    still_ray ray = DOWN;
    ray.ignore = roof;
    assert_near(stage_cast(s, ray, NULL).distance, 10, 0);
    assert_near(stage_cast(s, DOWN, &(still_filter){.layers = 2}).distance, 11, 0);
    ray.ignore = level;
    assert_near(stage_cast(s, ray, &(still_filter){.ignore = &roof, .ignore_count = 1}).distance,
                11, 0);
    assert_true(stage_sees(s, (still_line){{0, 2, 0}, {0, -0.5f, 0}, roof, level}, NULL));
}

/* Query i accepts only the slab whose top is at i % 3. */
static bool accept_own_slab(void *context, const still_candidate *candidate)
{
    assert_ok(still_snapshot_check_owner(context, candidate->owner));
    return candidate->material_id == 100 + candidate->query_index % 3 &&
           candidate->user == candidate->material_id && candidate->layers == 8;
}

static bool accept_own_slab_on_any_thread(void *context, const still_candidate *candidate)
{
    (void)context;
    return candidate->material_id == 100 + candidate->query_index % 3;
}

static void the_callback_sees_each_query_by_its_place_in_the_whole_batch(void **state)
{
    enum {
        COUNT = 3001
    };
    stage *s = *state;
    for (int top = 0; top < 3; top++)
        add_slab(s, (float)top, 8, false);
    static still_ray rays[COUNT];
    static still_hit hits[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        rays[i] = DOWN;
    rays[COUNT - 1].reach = NAN;

    test_pool pool;
    test_pool_init(&pool, 3);
    const still_snapshot *snapshot = stage_capture(s);
    still_query_stats stats = {0};
    still_filter filters[] = {
        {.accept = accept_own_slab, .context = (void *)snapshot, .stats = &stats},
        {.accept = accept_own_slab_on_any_thread, .stats = &stats, .executor = &pool.executor}};
    for (size_t k = 0; k < 2; k++) {
        assert_status(still_raycast_batch(snapshot, rays, COUNT, &filters[k], hits),
                      STILL_INVALID_ARGUMENT);
        for (size_t i = 0; i < COUNT - 1; i++)
            assert_int_equal(hits[i].user, 100 + i % 3);
        assert_false(hits[COUNT - 1].found);
        assert_int_equal(stats.queries, (k + 1) * (COUNT - 1));
    }
    assert_true(pool.tasks_run > 1);
}

static void a_line_ends_just_short_and_spares_its_viewer_and_target(void **state)
{
    stage *s = *state;
    add_slab(s, 0, 1, false);
    assert_true(stage_sees(s, (still_line){.from = {0, 10, 0}, .to = {1, 0, 1}}, NULL));
    assert_true(stage_sees(s, (still_line){.from = {0, 10, 0}, .to = {0, -0.0009f, 0}}, NULL));
    assert_false(stage_sees(s, (still_line){.from = {0, 10, 0}, .to = {0, -0.0011f, 0}}, NULL));
    assert_true(stage_sees(s, (still_line){.from = {0, -0.1f, 0}, .to = {0, -0.1f, 0}}, NULL));
    assert_false(stage_sees(s, (still_line){.from = {0, 0, 0}, .to = {1e-30f, 0, 0}}, NULL));

    still_line line = {.from = {-2, 1, 0}, .to = {2, 1, 0}};
    line.viewer = stage_add(s, still_sphere(0.5f), -2, 1, 0);
    still_body target = stage_add(s, still_sphere(0.5f), 2, 1, 0);
    assert_false(stage_sees(s, line, NULL));
    line.target = target;
    assert_true(stage_sees(s, line, NULL));
}

static void a_short_line_far_away_ends_four_ulps_short(void **state)
{
    stage *s = *state;
    const float ulp = 0x1p-10f;
    stage_add(s, still_instance(make_square(1)), 0, 10000, 0);
    assert_true(
        stage_sees(s, (still_line){.from = {0, 10001, 0}, .to = {0, 10000 - 3 * ulp, 0}}, NULL));
    assert_false(
        stage_sees(s, (still_line){.from = {0, 10001, 0}, .to = {0, 10000 - 5 * ulp, 0}}, NULL));
}

static void all_hits_come_nearest_first_and_the_nearest_are_kept(void **state)
{
    stage *s = *state;
    const float tops[] = {2, 5, 1, 4, 3};
    for (int i = 0; i < 5; i++)
        add_slab(s, tops[i], 1, false);
    stage_add(s, still_instance(make_square(2)), 0, 0, 0);
    still_ray on_the_diagonal = ray_from(1, 10, 1, 0, -1, 0);
    still_hit hits[7];
    size_t written;
    for (size_t capacity = 0; capacity <= 7; capacity++) {
        assert_status(
            cast_all_everywhere(stage_capture(s), on_the_diagonal, NULL, hits, capacity, &written),
            capacity < 6 ? STILL_TRUNCATED : STILL_OK);
        assert_int_equal(written, capacity < 6 ? capacity : 6);
        for (size_t i = 0; i < written; i++)
            assert_near(hits[i].distance, 5 + (double)i, 0);
    }
    assert_int_equal(hits[5].triangle, 0);
}

static void statistics_tell_the_path_that_a_ray_took(void **state)
{
    stage *s = *state;
    for (int i = 0; i < 500; i++)
        stage_add(s, still_sphere(0.4f), (float)i, 0, 0);
    const still_snapshot *snapshot = stage_capture(s);
    still_ray rays[] = {ray_from(7, 5, 0, 0, -1, -0.0f), ray_from(7, 5, 0, 0.01f, -1, 0)};
    still_hit hit;
    for (uint64_t general = 0; general < 2; general++) {
        still_query_stats stats = {0};
        assert_ok(still_raycast(snapshot, &rays[general], &(still_filter){.stats = &stats}, &hit));
        assert_int_equal(stats.admitted, 1);
        assert_int_equal(stats.axis_admitted, 1 - general);
        assert_in_range(stats.nodes_visited, 3, 8);
        assert_int_equal(stats.shapes_tested, 1);
    }
    still_query_stats stats = {0};
    still_filter linear = {.flags = STILL_LINEAR_SCAN, .stats = &stats};
    assert_ok(still_raycast(snapshot, &rays[0], &linear, &hit));
    assert_memory_equal(&stats, (&(still_query_stats){.queries = 1, .shapes_tested = 500}),
                        sizeof stats);
}

static void assert_ray_refused(stage *s, still_ray bad, const still_filter *filter,
                               still_status status, const char *cause)
{
    still_error error;
    assert_status(still_ray_explain(&bad, filter, &error), status);
    assert_mentions(error.message, cause);

    still_ray rays[20];
    still_hit hits[20];
    for (size_t i = 0; i < 20; i++)
        rays[i] = i == 11 ? bad : DOWN;
    assert_status(still_raycast_batch(s->snapshot, rays, 20, filter, hits), status);
    for (size_t i = 0; i < 20; i++)
        assert_int_equal(hits[i].found, i != 11 && !filter);
    assert_status(still_raycast(s->snapshot, &bad, filter, &hits[0]), status);
    assert_false(hits[0].found);
    size_t written = 9;
    assert_status(still_raycast_all(s->snapshot, &bad, filter, hits, 20, &written), status);
    assert_int_equal(written, 0);
}

static void a_bad_ray_finds_nothing_and_its_cause_is_named(void **state)
{
    stage *s = *state;
    add_slab(s, 0, 1, false);
    stage_capture(s);
    const still_status invalid = STILL_INVALID_ARGUMENT;
    assert_ray_refused(s, ray_from(0, NAN, 0, 0, -1, 0), NULL, invalid, "origin");
    assert_ray_refused(s, ray_from(0, 0, INFINITY, 0, -1, 0), NULL, invalid, "origin");
    assert_ray_refused(s, ray_from(0, 2e12f, 0, 0, -1, 0), NULL, STILL_OVER_LIMIT, "limit");
    assert_ray_refused(s, ray_from(0, 1, 0, 0, -0.0f, 0), NULL, invalid, "no length");
    assert_ray_refused(s, ray_from(0, 1, 0, NAN, -1, 0), NULL, invalid, "direction");
    assert_ray_refused(s, ray_from(0, 1, 0, 0, -INFINITY, 0), NULL, invalid, "direction");
    const float starts[] = {-1, NAN, INFINITY, 2e12f};
    for (int i = 0; i < 4; i++) {
        still_ray ray = DOWN;
        ray.min_distance = starts[i];
        assert_ray_refused(s, ray, NULL, i < 3 ? invalid : STILL_OVER_LIMIT, "min_distance");
    }
    still_ray ray = DOWN;
    ray.reach = NAN;
    assert_ray_refused(s, ray, NULL, invalid, "reach");

    assert_ray_refused(s, DOWN, &(still_filter){.flags = 1u << 31}, invalid, "0x80000000");
    assert_ray_refused(s, DOWN, &(still_filter){.ignore_count = 2}, invalid, "ignore list");
    assert_ray_refused(s, DOWN, &(still_filter){.executor = &(still_executor){0}}, invalid,
                       "executor");
}

static void a_bad_ray_changes_no_bit_of_its_neighbours_hits(void **state)
{
    stage *s = *state;
    add_slab(s, 0, 1, false);
    still_ray rays[24];
    still_hit hits[24];
    for (size_t i = 0; i < 24; i++)
        rays[i] = ray_from(0, -0.1f, 0, i == 3 ? NAN : 0, -1, 0x1p-149f);
    assert_status(still_raycast_batch(stage_capture(s), rays, 24, NULL, hits),
                  STILL_INVALID_ARGUMENT);
    assert_memory_equal(&hits[2], &hits[0], sizeof *hits);
}

static void a_bad_line_is_not_visible_and_its_cause_is_named(void **state)
{
    stage *s = *state;
    add_slab(s, -5, 1, false);
    still_line lines[20] = {0};
    bool visible[20];
    lines[3].to.z = 3e12f;
    lines[9].from.x = NAN;
    assert_status(still_sight_batch(stage_capture(s), lines, 20, NULL, visible), STILL_OVER_LIMIT);
    for (size_t i = 0; i < 20; i++)
        assert_int_equal(visible[i], i != 3 && i != 9);
    assert_status(still_sight(s->snapshot, &lines[9], NULL, &visible[0]), STILL_INVALID_ARGUMENT);
    assert_false(visible[0]);

    still_error error;
    assert_status(still_line_explain(&lines[3], NULL, &error), STILL_OVER_LIMIT);
    assert_mentions(error.message, "the line's end");
    assert_ok(still_line_explain(&lines[0], NULL, &error));
    assert_string_equal(error.message, "");
}

static void null_pointers_are_refused_and_outputs_emptied(void **state)
{
    const still_snapshot *snapshot = stage_capture(*state);
    still_ray ray = DOWN;
    still_line line = {0};
    still_hit hits[2] = {{.found = true}, {.found = true}};
    bool visible[2] = {true, true};
    size_t written;
    const still_status statuses[] = {
        still_raycast(NULL, &ray, NULL, &hits[0]),
        still_raycast(snapshot, &ray, NULL, NULL),
        still_raycast_batch(snapshot, NULL, 1, NULL, &hits[1]),
        still_raycast_all(snapshot, &ray, NULL, NULL, 1, &written),
        still_raycast_all(snapshot, &ray, NULL, hits, 1, NULL),
        still_sight(snapshot, NULL, NULL, &visible[0]),
        still_sight_batch(NULL, &line, 1, NULL, &visible[1]),
        still_sight_batch(snapshot, &line, 1, NULL, NULL),
        still_ray_explain(NULL, NULL, NULL),
        still_line_explain(NULL, NULL, NULL),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++)
        assert_status(statuses[i], STILL_INVALID_ARGUMENT);
    assert_false(hits[0].found || hits[1].found || visible[0] || visible[1]);
    assert_ok(still_raycast_batch(snapshot, NULL, 0, NULL, NULL));
    assert_ok(still_sight_batch(snapshot, NULL, 0, NULL, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(an_empty_or_disabled_world_finds_nothing),
        stage_test(reach_is_inclusive_for_solids_and_surfaces),
        stage_test(a_direction_may_have_any_length),
        stage_test(ties_go_to_a_surface_then_the_lower_slot_then_the_lower_triangle),
        stage_test(layers_sensors_and_ignored_bodies_choose_the_hit),
        stage_test(a_level_can_be_filtered_like_any_body),
        stage_test(the_callback_sees_each_query_by_its_place_in_the_whole_batch),
        stage_test(a_line_ends_just_short_and_spares_its_viewer_and_target),
        stage_test(a_short_line_far_away_ends_four_ulps_short),
        stage_test(all_hits_come_nearest_first_and_the_nearest_are_kept),
        stage_test(statistics_tell_the_path_that_a_ray_took),
        stage_test(a_bad_ray_finds_nothing_and_its_cause_is_named),
        stage_test(a_bad_line_is_not_visible_and_its_cause_is_named),
        stage_test(a_bad_ray_changes_no_bit_of_its_neighbours_hits),
        stage_test(null_pointers_are_refused_and_outputs_emptied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
