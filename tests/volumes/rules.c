/* Filters, ties, limits on results, and bad input. */
#include "tests/support/executor.h"
#include "tests/support/random.h"
#include "tests/volumes/court.h"

#include <stdlib.h>

static void filter_chooses_by_layer_list_and_sensor(void **state)
{
    court *c = *state;
    still_body bodies[5];
    for (uint32_t i = 0; i < 5; i++) {
        still_body_desc desc = still_body_desc_default();
        desc.shape = still_sphere(1);
        desc.pose = AT((float)i + 2, 0, 0);
        desc.layers = 1u << i;
        desc.sensor = i == 0;
        desc.enabled = i != 4;
        bodies[i] = court_add_desc(c, desc);
    }
    still_body stale = {bodies[2].slot, bodies[2].generation + 1}, list[] = {bodies[1], stale};
    const struct {
        still_filter filter;
        uint32_t seen, first;
    } rows[] = {{{0}, 0xe, 1},
                {{.flags = STILL_INCLUDE_SENSORS}, 0xf, 0},
                {{.layers = 0x1c}, 0xc, 2},
                {{.exclude_layers = 0x6}, 0x8, 3},
                {{.ignore = list, .ignore_count = 2}, 0xc, 2}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        const still_filter *filter = &rows[i].filter;
        still_hit hit;
        assert_int_equal(court_overlap(c, still_sphere(9), POSE_IDENTITY, filter), rows[i].seen);
        assert_ok(still_nearest(c->snapshot, V(0, 0, 0), 9, filter, &hit));
        assert_hit(hit, rows[i].first, rows[i].first + 1, 1e-6);
        assert_ok(still_snapshot_check_owner(c->snapshot, hit.owner));
        size_t count;
        assert_ok(still_nearest_k(c->snapshot, V(0, 0, 0), 9, filter, &hit, 1, &count));
        assert_hit(hit, rows[i].first, rows[i].first + 1, 1e-6);
        still_match matches[2];
        assert_ok(still_contains(c->snapshot, V(2.5f, 0, 0), filter, matches, 2, &count));
        assert_int_equal(count, count_bits(rows[i].seen & 3));
    }
    still_hit hit;
    still_sweep sweep = {still_sphere(0.5f), POSE_IDENTITY, {1, 0, 0}, 9, bodies[1]};
    assert_ok(still_shapecast(c->snapshot, &sweep, NULL, &hit));
    assert_hit(hit, 2, 2.5, 1e-6);
    assert_ok(still_nearest_batch(c->snapshot, &(still_vicinity){{0, 0, 0}, 9, bodies[1]}, 1, NULL,
                                  &hit));
    assert_hit(hit, 2, 3, 1e-6);
    still_shape pair = court_compound(
        c, (still_part[]){{still_sphere(2), AT(0, 0, 0)}, {still_sphere(1), AT(0, 9, 0)}}, 2);
    still_volume volumes[] = {{still_sphere(2), POSE_IDENTITY, bodies[1]},
                              {pair, POSE_IDENTITY, bodies[1]},
                              {pair, POSE_IDENTITY, bodies[2]}};
    bool found[3];
    assert_ok(still_overlap_any_batch(c->snapshot, volumes, 3, NULL, found));
    assert_true(!found[0] && !found[1] && found[2]);
}

static bool accept_material_of_query(void *context, const still_candidate *candidate)
{
    (void)context;
    return candidate->material_id == 10 + candidate->query_index % 2;
}

static void callback_sees_the_part_material_and_query(void **state)
{
    court *c = *state;
    still_part parts[] = {{still_sphere(1), AT(3, 0, 0)}, {still_box(V(1, 1, 1)), AT(6, 0, 0)}};
    still_compound_desc desc = {.parts = parts,
                                .part_count = 2,
                                .materials = (still_material[]){{.id = 10}, {.id = 11}},
                                .material_count = 2,
                                .material_indices = (uint16_t[]){0, 1}};
    court_add(c, still_offset(court_keep(c, still_compound_create(&desc, NULL)), AT(1, 0, 0)),
              POSE_IDENTITY);
    still_vicinity points[201];
    still_hit hits[COUNT(points)];
    for (size_t i = 0; i < COUNT(points); i++)
        points[i] = (still_vicinity){.reach = 9};
    test_pool pool;
    test_pool_init(&pool, 2);
    still_query_stats stats = {0};
    still_filter filter = {
        .accept = accept_material_of_query, .stats = &stats, .executor = &pool.executor};
    assert_ok(still_nearest_batch(court_snapshot(c), points, COUNT(points), &filter, hits));
    for (uint32_t i = 0; i < COUNT(points); i++) {
        assert_hit(hits[i], 0, 3 + 3 * (i % 2), 1e-6);
        assert_int_equal(hits[i].part, i % 2);
        assert_int_equal(hits[i].material.id, 10 + i % 2);
    }
    assert_int_equal(stats.queries, COUNT(points));
    assert_int_equal(stats.admitted, COUNT(points));
}

static void ties_go_to_a_surface_then_the_lower_slot_and_triangle(void **state)
{
    court *c = *state;
    for (int i = 0; i < 20; i++)
        court_add(c, still_box(V(1, 1, 1)), AT(2, -1, 2));
    for (uint32_t expected = 0; expected <= 20; expected += 20) {
        assert_hit(court_nearest(c, V(2, 3, 2), 3, 0), expected, 3, 0);
        assert_hit(court_nearest(c, V(2, 0, 2), 0, 0), expected, 0, 0);
        assert_hit(court_sweep(c, still_sphere(1), AT(2, 3, 2), V(0, -1, 0), 2, 0), expected, 2, 0);
        assert_hit(court_sweep(c, still_sphere(1), AT(2, 0, 2), V(0, -1, 0), 0, 0), expected, 0, 0);
        court_add(c, court_ground(c, 4), POSE_IDENTITY);
    }
    /* Six triangles share the sample (2, 2); the first is in the cell (1, 1). */
    assert_int_equal(court_nearest(c, V(2, 3, 2), 3, 0).triangle, 10);
}

static bool note_lowest_triangle(void *lowest, const still_candidate *candidate)
{
    if (candidate->triangle < *(uint32_t *)lowest)
        *(uint32_t *)lowest = candidate->triangle;
    return false;
}

/* The inner compound's parts share one number, and its solid is met before its surface. */
static void sweep_that_starts_in_many_triangles_gives_the_lowest(void **state)
{
    court *c = *state;
    still_part inner[] = {{still_box(V(30, 1, 30)), AT(0, 0.5f, 0)},
                          {court_ground(c, 24), AT(0, 0, 0)}};
    court_add(c, court_compound(c, &(still_part){court_compound(c, inner, 2), AT(0, 0, 0)}, 1),
              POSE_IDENTITY);
    rng r = {3};
    for (int i = 0; i < 60; i++) {
        still_shape shape = i % 2 ? still_sphere(3) : still_capsule(1, 3);
        still_pose pose = {{random_between(&r, 0, 24), 0.7f, random_between(&r, 0, 24)},
                           random_rotation(&r)};
        uint32_t lowest = STILL_NO_INDEX;
        still_filter noting = {
            .flags = STILL_LINEAR_SCAN, .accept = note_lowest_triangle, .context = &lowest};
        assert_int_equal(court_overlap(c, shape, pose, &noting), 0);
        assert_int_not_equal(lowest, STILL_NO_INDEX);
        still_hit hit = court_sweep(c, shape, pose, random_direction(&r), 5, 0);
        assert_hit(hit, 0, 0, 0);
        assert_int_equal(hit.triangle, lowest);
    }
}

static void back_faces_and_insides_can_be_skipped(void **state)
{
    court *c = *state;
    still_shape room = court_box_mesh(c, V(4, 4, 4));
    court_add(c, still_sphere(1), POSE_IDENTITY);
    court_add(c, still_scaled_instance(room.geometry, V(-1, 1, 1)), POSE_IDENTITY);
    still_shape ball = still_sphere(0.5f);
    assert_true(court_sweep(c, ball, POSE_IDENTITY, V(1, 0, 0), 9, 0).started_inside);
    still_hit inner = court_sweep(c, ball, POSE_IDENTITY, V(1, 0, 0), 9, STILL_SKIP_START_INSIDE);
    assert_hit(inner, 1, 3.5, 1e-6);
    assert_true(inner.back_face);
    assert_vec3_near(inner.normal, V(-1, 0, 0), 1e-6);
    assert_false(court_sweep(c, ball, AT(9, 0, 0), V(-1, 0, 0), 9, 0).back_face);

    uint32_t both = STILL_SKIP_START_INSIDE | STILL_SKIP_BACK_FACES;
    assert_false(court_sweep(c, ball, POSE_IDENTITY, V(1, 0, 0), 9, both).found);
    assert_false(court_nearest(c, V(0, 0, 0), 9, both).found);
    assert_hit(court_nearest(c, V(5, 0, 0), 9, both), 1, 1, 1e-6);
    assert_int_equal(court_overlap(c, ball, AT(3.75f, 0, 0), &(still_filter){.flags = both}), 0);
    assert_int_equal(court_overlap(c, ball, AT(4.25f, 0, 0), &(still_filter){.flags = both}), 2);

    still_hit within = court_nearest(c, V(0, 0.25f, 0), 0, 0);
    assert_true(within.started_inside);
    assert_vec3_near(within.point, V(0, 0.25f, 0), 0);
    assert_vec3_near(within.normal, V(0, 1, 0), 1e-6);
}

static void long_lists_keep_the_lowest_slots_and_the_nearest_hits(void **state)
{
    court *c = *state;
    enum {
        BODIES = 3000
    };
    for (uint32_t i = 0; i < BODIES; i++)
        court_add(c, still_sphere(0.25f), AT((float)(i * 7 % BODIES) + 1, 0, 0));
    const still_snapshot *snapshot = court_snapshot(c);
    static still_match matches[BODIES];
    static still_hit hits[BODIES];
    static const size_t capacities[] = {0, 1, 70, BODIES - 1, BODIES};
    for (size_t i = 0; i < COUNT(capacities); i++) {
        size_t room = capacities[i], count;
        still_status expected = room < BODIES ? STILL_TRUNCATED : STILL_OK;
        assert_status(still_overlap(snapshot, still_sphere(BODIES), POSE_IDENTITY, NULL,
                                    room ? matches : NULL, room, &count),
                      expected);
        assert_int_equal(count, room);
        still_sweep sweep = {still_sphere(0.25f), POSE_IDENTITY, {1, 0, 0}, INFINITY, {0, 0}};
        assert_status(still_shapecast_all(snapshot, &sweep, NULL, hits, room, &count), expected);
        assert_int_equal(count, room);
        for (size_t k = 0; k < count; k++) {
            assert_int_equal(matches[k].user, k);
            assert_near(hits[k].distance, (double)k + 0.5, 1e-3);
        }
        assert_ok(still_nearest_k(snapshot, V(0, 0, 0), INFINITY, NULL, hits, room, &count));
        assert_int_equal(count, room);
        assert_true(room == 0 || hits[room - 1].distance == (float)room - 0.25f);
    }
}

/* Every box is about as near as any other, so the walks outgrow their frontiers. */
static void point_amid_a_shell_finds_its_one_nearer_piece(void **state)
{
    enum {
        PIECES = 600,
        NEARER = 333
    };
    court *c = *state;
    static still_vec3 corners[3 * PIECES];
    static uint32_t indices[3 * PIECES];
    const still_vec3 middle = {100, 0, 0};
    rng r = {9};
    for (uint32_t i = 0; i < PIECES; i++) {
        still_pose out = {{0, 0, 0}, random_rotation(&r)};
        float away = i == NEARER ? 9.99f : 10;
        const still_vec3 flat[3] = {{-1, away, -1}, {1, away, -1}, {0, away, 1}};
        for (uint32_t k = 0; k < 3; k++) {
            corners[3 * i + k] = pose_apply(out, flat[k]);
            indices[3 * i + k] = 3 * i + k;
        }
        out.position = pose_apply(out, V(0, away + 1, 0));
        court_add(c, still_box(V(1, 1, 1)), out);
    }
    court_add(c, court_mesh(c, corners, COUNT(corners), indices, COUNT(indices)),
              (still_pose){middle, random_rotation(&r)});
    for (int isa = 0; use_isa(isa); isa++) {
        assert_hit(court_nearest(c, V(0, 0, 0), INFINITY, 0), NEARER, 9.99, 1e-5);
        still_hit hit = court_nearest(c, middle, INFINITY, 0);
        assert_hit(hit, PIECES, 9.99, 1e-5);
        assert_int_equal(hit.triangle, NEARER);
        assert_false(court_nearest(c, middle, 9.98f, 0).found);
        bool touches;
        assert_ok(
            still_overlap_any(c->snapshot, still_sphere(9.995f), AT(100, 0, 0), NULL, &touches));
        assert_true(touches);
        assert_ok(
            still_overlap_any(c->snapshot, still_sphere(9.985f), AT(100, 0, 0), NULL, &touches));
        assert_false(touches);
    }
}

static void index_tests_few_shapes_and_the_scan_all(void **state)
{
    court *c = *state;
    for (int i = 0; i < 1000; i++)
        court_add(c, still_sphere(0.25f), AT((float)i, 0, 0));
    still_query_stats indexed = {0}, linear = {0}, column = {0};
    assert_int_equal(
        court_overlap(c, still_sphere(1), AT(3, 0, 0), &(still_filter){.stats = &indexed}), 0x1c);
    assert_int_equal(court_overlap(c, still_sphere(1), AT(3, 0, 0),
                                   &(still_filter){.stats = &linear, .flags = STILL_LINEAR_SCAN}),
                     0x1c);
    assert_true(indexed.admitted == 1 && indexed.nodes_visited > 0 && indexed.shapes_tested == 3);
    assert_true(linear.admitted == 0 && linear.nodes_visited == 0 && linear.shapes_tested == 1000);

    still_match matches[4];
    size_t count;
    still_bounds tall = {{3.25f, 0.25f, 0.25f}, {4.7f, INFINITY, INFINITY}};
    assert_ok(still_overlap_bounds(c->snapshot, tall, &(still_filter){.stats = &column}, matches, 4,
                                   &count));
    assert_true(count == 2 && matches[0].user == 3 && matches[1].user == 4);
    assert_true(column.nodes_visited < 20);
    assert_ok(still_overlap_bounds(c->snapshot, (still_bounds){{5, 0, 0}, {4.9f, 0, 0}}, NULL,
                                   matches, 4, &count));
    assert_int_equal(count, 0);
    assert_ok(still_overlap_point(c->snapshot, V(3.25f, 0, 0), NULL, matches, 4, &count));
    assert_true(count == 1 && matches[0].user == 3);
}

static void negative_reach_and_empty_worlds_find_nothing(void **state)
{
    court *c = *state;
    assert_int_equal(court_overlap(c, still_sphere(1), POSE_IDENTITY, NULL), 0);
    assert_false(court_nearest(c, V(0, 0, 0), INFINITY, 0).found);
    court_add(c, still_sphere(1), POSE_IDENTITY);
    assert_false(court_nearest(c, V(0, 0, 0), -1e-30f, 0).found);
    assert_false(court_sweep(c, still_sphere(1), POSE_IDENTITY, V(1, 0, 0), -INFINITY, 0).found);
    assert_true(court_sweep(c, still_sphere(1), POSE_IDENTITY, V(1e-44f, 0, 0), -0.0f, 0).found);
    assert_hit(court_sweep(c, still_sphere(1), AT(-1e12f, 0, 0), V(3e38f, 0, 0), INFINITY, 0), 0,
               1e12f, 1e5);
    assert_hit(court_nearest(c, V(0, 1e12f, 0), INFINITY, 0), 0, 1e12f, 1e5);
}

static void bad_sweeps_and_volumes_are_refused_with_their_cause(void **state)
{
    court *c = *state;
    court_add(c, still_sphere(9), POSE_IDENTITY);
    const still_snapshot *snapshot = court_snapshot(c);
    still_shape ball = still_sphere(1), mesh = court_box_mesh(c, V(1, 1, 1));
    still_shape holder =
        court_compound(c, (still_part[]){{ball, AT(0, 0, 0)}, {mesh, AT(0, 0, 0)}}, 2);
    const struct {
        still_sweep sweep;
        const char *cause;
    } rows[] = {
        {{.shape = ball, .pose = AT(2e12f, 0, 0), .direction = {1, 0, 0}}, "beyond the limit"},
        {{.shape = still_sphere(-1), .pose = AT(0, 0, 0), .direction = {1, 0, 0}}, "radius"},
        {{.shape = mesh, .pose = AT(0, 0, 0), .direction = {1, 0, 0}}, "must be convex"},
        {{.shape = holder, .pose = AT(0, 0, 0), .direction = {1, 0, 0}}, "must be convex"},
        {{.shape = ball, .pose = AT(NAN, 0, 0), .direction = {1, 0, 0}}, "not finite"},
        {{.shape = ball, .direction = {1, 0, 0}}, "unit quaternion"},
        {{.shape = ball, .pose = AT(0, 0, 0)}, "no length"},
        {{.shape = ball, .pose = AT(0, 0, 0), .direction = {1, 0, 0}, .reach = NAN}, "reach"}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        const still_sweep *sweep = &rows[i].sweep;
        still_status expected = i == 0 ? STILL_OVER_LIMIT : STILL_INVALID_ARGUMENT;
        still_error error;
        still_hit hit = {.found = true};
        size_t count = 9;
        assert_status(still_sweep_explain(sweep, NULL, &error), expected);
        assert_mentions(error.message, rows[i].cause);
        assert_status(still_shapecast(snapshot, sweep, NULL, &hit), expected);
        assert_status(still_shapecast_all(snapshot, sweep, NULL, &hit, 1, &count), expected);
        assert_true(!hit.found && count == 0);

        bool found, is_valid = i >= COUNT(rows) - 2;
        expected = is_valid ? STILL_OK : expected;
        assert_status(still_overlap_explain(sweep->shape, sweep->pose, NULL, &error), expected);
        assert_mentions(error.message, is_valid ? "" : rows[i].cause);
        assert_status(still_overlap_any(snapshot, sweep->shape, sweep->pose, NULL, &found),
                      expected);
        assert_status(still_penetration(snapshot, sweep->shape, sweep->pose, NULL, &hit, 1, &count),
                      expected);
        assert_true(found == is_valid && count == is_valid);
    }
}

#define assert_invalid(call) assert_status(call, STILL_INVALID_ARGUMENT)

static void bad_points_filters_and_pointers_are_refused(void **state)
{
    court *c = *state;
    court_add(c, still_sphere(9), POSE_IDENTITY);
    const still_snapshot *s = court_snapshot(c);
    still_filter odd = {.flags = 1u << 31};
    still_vec3 zero = {0, 0, 0}, nan = {0, NAN, 0};
    still_hit hit = {.found = true};
    still_match match;
    still_error error;
    size_t count = 9;
    assert_invalid(still_nearest(s, nan, 1, NULL, &hit));
    assert_false(hit.found);
    assert_invalid(still_nearest(NULL, zero, 1, NULL, &hit));
    assert_invalid(still_nearest(s, zero, 1, NULL, NULL));
    assert_invalid(still_signed_distance(s, zero, NAN, NULL, &hit));
    assert_invalid(still_nearest_k(s, nan, 1, NULL, &hit, 1, &count));
    assert_int_equal(count, 0);
    assert_invalid(still_nearest_k(s, zero, 1, NULL, NULL, 1, &count));
    assert_invalid(still_contains(s, nan, NULL, &match, 1, &count));
    assert_invalid(still_contains(s, zero, NULL, &match, 1, NULL));
    assert_invalid(still_overlap_point(s, zero, &odd, &match, 1, &count));
    assert_invalid(still_overlap_bounds(s, (still_bounds){zero, nan}, NULL, &match, 1, &count));
    assert_invalid(still_overlap_bounds(s, (still_bounds){zero, zero}, &odd, &match, 1, &count));
    assert_invalid(still_overlap_any(s, still_sphere(1), POSE_IDENTITY, NULL, NULL));
    assert_invalid(still_shapecast(s, NULL, NULL, &hit));
    assert_invalid(still_shapecast(s, NULL, &odd, &hit));
    assert_invalid(still_shapecast_all(s, NULL, &odd, &hit, 1, &count));

    assert_invalid(still_point_explain(zero, NAN, NULL, &error));
    assert_mentions(error.message, "reach");
    assert_invalid(still_bounds_explain((still_bounds){nan, zero}, NULL, &error));
    assert_mentions(error.message, "NaN");
    assert_invalid(still_point_explain(zero, 1, &odd, NULL));
    assert_invalid(still_sweep_explain(NULL, &odd, NULL));
    assert_invalid(still_overlap_explain(still_sphere(1), POSE_IDENTITY, &odd, NULL));
    assert_invalid(still_bounds_explain((still_bounds){zero, zero}, &odd, &error));
    assert_mentions(error.message, "unknown flags");
    assert_ok(still_point_explain(zero, 1, NULL, &error));
    assert_string_equal(error.message, "");
}

static void batch_answers_its_valid_elements_and_reports_the_first_bad_one(void **state)
{
    court *c = *state;
    court_add(c, still_sphere(1), AT(0, 0, 0));
    court_add(c, still_sphere(1), AT(3, 0, 0));
    const still_snapshot *s = court_snapshot(c);
    still_volume volumes[] = {{.shape = still_sphere(9), .pose = AT(0, 0, 0)},
                              {.shape = still_sphere(1), .pose = AT(2e12f, 0, 0)},
                              {.shape = still_sphere(-1), .pose = AT(0, 0, 0)},
                              {.shape = still_sphere(1), .pose = AT(3, 0, 0)}};
    still_match matches[4];
    size_t counts[4];
    assert_status(still_overlap_batch(s, volumes, 1, NULL, NULL, 0, counts), STILL_TRUNCATED);
    assert_status(still_overlap_batch(s, volumes, 4, NULL, matches, 1, counts), STILL_OVER_LIMIT);
    assert_memory_equal(counts, ((size_t[]){1, 0, 0, 1}), sizeof counts);
    assert_true(matches[0].user == 0 && matches[3].user == 1);
    assert_invalid(still_overlap_batch(s, volumes, 4, NULL, NULL, 1, counts));
    assert_memory_equal(counts, ((size_t[]){0, 0, 0, 0}), sizeof counts);
    assert_invalid(still_overlap_batch(s, volumes, 4, NULL, matches, 1, NULL));

    still_hit hits[2] = {{.found = true}, {.found = true}};
    bool found = true;
    assert_invalid(still_shapecast_batch(s, NULL, 1, NULL, hits));
    assert_invalid(still_nearest_batch(s, NULL, 1, NULL, hits + 1));
    assert_invalid(still_overlap_any_batch(NULL, volumes, 1, NULL, &found));
    assert_false(hits[0].found || hits[1].found || found);
    assert_invalid(still_shapecast_batch(s, NULL, 1, NULL, NULL));
    assert_invalid(still_nearest_batch(s, NULL, 1, NULL, NULL));
    assert_ok(still_shapecast_batch(s, NULL, 0, NULL, NULL));
    assert_ok(still_nearest_batch(s, NULL, 0, NULL, NULL));
    assert_ok(still_overlap_batch(s, NULL, 0, NULL, NULL, 0, NULL));
    assert_ok(still_overlap_any_batch(s, NULL, 0, NULL, NULL));
}

/* Large enough for a batch to scout both the bodies and the level. */
static void batch_in_a_large_world_gives_the_single_answers_around_a_bad_point(void **state)
{
    enum {
        SIDE = 2100,
        BODIES = 70000,
        POINTS = 21,
        BAD = 10
    };
    court *c = *state;
    float *heights = calloc((size_t)SIDE * SIDE, sizeof *heights);
    still_heightfield_desc field = {
        .heights = heights, .count_x = SIDE, .count_z = SIDE, .spacing_x = 0.1f, .spacing_z = 0.1f};
    court_add(c, court_keep(c, still_heightfield_create(&field, NULL)), POSE_IDENTITY);
    free(heights);
    rng r = {8};
    for (int i = 0; i < BODIES; i++)
        court_add(c, still_sphere(0.5f), (still_pose){random_in_cube(&r, 0, 200), QUAT_IDENTITY});
    still_vicinity points[POINTS];
    for (int i = 0; i < POINTS; i++)
        points[i] =
            (still_vicinity){vec3_mul(random_in_cube(&r, 0, 200), V(1, 0.03f, 1)), 9, {0, 0}};
    points[BAD].point = V(NAN, INFINITY, 0);
    still_hit hits[POINTS];
    assert_int_equal(still_nearest_batch(court_snapshot(c), points, POINTS, NULL, hits),
                     STILL_INVALID_ARGUMENT);
    for (int i = 0; i < POINTS; i++) {
        still_hit single;
        still_nearest(c->snapshot, points[i].point, 9, NULL, &single);
        assert_int_equal(single.found, i != BAD);
        assert_memory_equal(&hits[i], &single, sizeof single);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        court_test(filter_chooses_by_layer_list_and_sensor),
        court_test(callback_sees_the_part_material_and_query),
        court_test(ties_go_to_a_surface_then_the_lower_slot_and_triangle),
        court_test(sweep_that_starts_in_many_triangles_gives_the_lowest),
        court_test(back_faces_and_insides_can_be_skipped),
        court_test(long_lists_keep_the_lowest_slots_and_the_nearest_hits),
        court_test(point_amid_a_shell_finds_its_one_nearer_piece),
        court_test(index_tests_few_shapes_and_the_scan_all),
        court_test(negative_reach_and_empty_worlds_find_nothing),
        court_test(bad_sweeps_and_volumes_are_refused_with_their_cause),
        court_test(bad_points_filters_and_pointers_are_refused),
        court_test(batch_answers_its_valid_elements_and_reports_the_first_bad_one),
        court_test(batch_in_a_large_world_gives_the_single_answers_around_a_bad_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
