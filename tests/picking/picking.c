/* Picks and selections. With square_camera(200, ...), a metre at a depth of 10 m is ten pixels in
 * either projection, and the middle of the image is (100, 100). */
#include "tests/picking/yard.h"

enum {
    MOST = 3000
};

static still_hit pick(const yard *y, bool flat, float x, float py, float tolerance,
                      const still_filter *filter)
{
    still_camera camera = square_camera(200, flat);
    still_hit hit;
    assert_ok(still_pick(y->snapshot, &camera, x, py, tolerance, filter, &hit));
    return hit;
}

static void a_wire_thinner_than_a_pixel_wins_over_the_wall_behind(void **state)
{
    yard *y = *state;
    yard_add(y, still_box((still_vec3){50, 50, 1}), at(0, 0, -12));
    yard_add(y, still_capsule(1e-4f, 5), at(2.03f, 0, -10));
    yard_add(y, still_capsule(0, 5), at(2.53f, 0, -10));
    yard_capture(y);
    for (int flat = 0; flat < 2; flat++) {
        assert_int_equal(pick(y, flat, 118, 90, 0, NULL).user, 100);
        assert_int_equal(pick(y, flat, 118, 90, 2.2f, NULL).user, 100);
        still_hit hit = pick(y, flat, 118, 90, 2.4f, NULL);
        assert_int_equal(hit.user, 101);
        assert_vec3_near(hit.point, (still_vec3){2.03f, 1, -10}, 0.25);
        assert_near(hit.point.x, 2.03, 2e-4);
        assert_near(hit.distance, flat ? 10 : vec3_length(hit.point), 1e-3);
        assert_near(vec3_length(hit.normal), 1, 1e-6);
        assert_false(hit.started_inside);

        assert_int_equal(pick(y, flat, 122.5f, 90, 4, NULL).user, 101);
        assert_int_equal(pick(y, flat, 123.1f, 90, 4, NULL).user, 102);
        assert_int_equal(pick(y, flat, 120.3f, 90, 8, NULL).user, 101);
        still_filter filter = {.accept = refuse_slot, .context = &(uint32_t){1}};
        assert_int_equal(pick(y, flat, 122.5f, 90, 4, &filter).user, 102);
    }
}

static void a_hidden_wire_is_not_picked(void **state)
{
    yard *y = *state;
    still_body wall = yard_add_sheet(y, 4, (still_vec3){50, 50, 1}, at(0, 0, -9));
    yard_add(y, still_capsule(1e-3f, 5), at(0.1f, 0, -10));
    yard_capture(y);
    assert_int_equal(pick(y, false, 100, 100, 3, NULL).user, 100);
    still_filter filter = {.ignore = &wall, .ignore_count = 1};
    assert_int_equal(pick(y, false, 100, 100, 3, &filter).user, 101);
    assert_false(pick(y, false, 90, 100, 3, &filter).found);
}

static void a_direct_hit_is_not_stolen_by_a_broad_neighbour(void **state)
{
    yard *y = *state;
    yard_add(y, still_box((still_vec3){3, 3, 0.1f}), at(-3, 0, -10));
    yard_add(y, still_box((still_vec3){3, 3, 0.1f}), at(3, 0, -8));
    yard_capture(y);
    assert_int_equal(pick(y, false, 99, 100, 5, NULL).user, 100);
    assert_int_equal(pick(y, false, 101, 100, 5, NULL).user, 101);
    /* With nothing under the cursor, a broad body near it will do. */
    assert_int_equal(pick(y, true, 70, 67, 5, NULL).user, 100);
    assert_false(pick(y, true, 70, 64, 5, NULL).found);
}

static void a_sliver_of_a_mesh_gives_its_triangle_and_obeys_the_flags(void **state)
{
    yard *y = *state;
    yard_add_sheet(y, 4, (still_vec3){1e-3f, 4, 1}, at(0.1f, 0, -10));
    yard_add_sheet(y, 4, (still_vec3){1e-3f, 4, 1}, (still_pose){{5.1f, 0, -10}, {0, 1, 0, 0}});
    yard_add(y, still_sphere(1), at(0, 0, 0));
    yard_capture(y);
    assert_true(pick(y, false, 100, 70, 2, NULL).started_inside);

    still_filter filter = {.flags = STILL_SKIP_START_INSIDE};
    still_hit hit = pick(y, false, 100, 70, 2, &filter);
    assert_int_equal(hit.user, 100);
    assert_in_range(hit.triangle, 24, 25);
    assert_vec3_near(hit.normal, (still_vec3){0, 0, 1}, 0.5);
    assert_true(pick(y, false, 150, 70, 2, &filter).back_face);
    filter.flags |= STILL_SKIP_BACK_FACES;
    assert_true(pick(y, false, 100, 70, 2, &filter).found);
    assert_false(pick(y, false, 150, 70, 2, &filter).found);
}

static void a_pick_finds_whatever_a_ray_within_its_tolerance_finds(void **state)
{
    yard *y = *state;
    rng r = {1};
    yard_scatter(y, &r, 200, 20);
    yard_capture(y);
    int rescued = 0;
    for (int trial = 0; trial < 400; trial++) {
        bool flat = trial % 2;
        still_vec3 cursor = random_in_cube(&r, 0, 200), nudge = random_in_cube(&r, -3, 3);
        still_hit hit = pick(y, flat, cursor.x, cursor.y, 3, NULL);
        assert_true(hit.found ||
                    !pick(y, flat, cursor.x + nudge.x, cursor.y + nudge.y, 0, NULL).found);
        rescued += hit.found && !pick(y, flat, cursor.x, cursor.y, 0, NULL).found;
        for (int isa = 0; use_isa(isa); isa++) {
            still_filter filter = {.flags = isa == 0 ? STILL_LINEAR_SCAN : 0};
            still_hit again = pick(y, flat, cursor.x, cursor.y, 3, &filter);
            assert_memory_equal(&hit, &again, sizeof hit);
        }
        still_camera camera = square_camera(200, flat);
        still_projected shown;
        assert_ok(still_camera_project(&camera, hit.point, &shown));
        if (hit.found)
            assert_vec3_near(((still_vec3){shown.x, shown.y, cursor.z}), cursor, 3.01 * sqrt(2));
    }
    assert_true(rescued > 20);
}

static size_t select_into(const yard *y, bool flat, still_selection selection,
                          const still_filter *filter, still_match matches[MOST])
{
    still_camera camera = square_camera(200, flat);
    size_t count;
    assert_ok(still_select(y->snapshot, &camera, &selection, filter, matches, MOST, &count));
    for (size_t i = 1; i < count; i++)
        assert_true(matches[i - 1].owner.source_slot < matches[i].owner.source_slot);
    return count;
}

/* One bit for each slot. */
static uint64_t selected(const yard *y, bool flat, still_selection selection,
                         const still_filter *filter)
{
    static still_match matches[MOST];
    uint64_t slots = 0;
    for (size_t i = select_into(y, flat, selection, filter, matches); i-- > 0;) {
        assert_int_equal(matches[i].user, 100 + matches[i].owner.source_slot);
        slots |= (uint64_t)1 << matches[i].owner.source_slot;
    }
    return slots;
}

static void a_rectangle_meets_a_ball_and_not_its_box(void **state)
{
    yard *y = *state;
    yard_add(y, still_sphere(6), at(0, 0, -10));
    yard_capture(y);
    for (int flat = 0; flat < 2; flat++) {
        float radius = flat ? 60 : 75; /* 100 * 6 / sqrt(10^2 - 6^2) */
        float corner = 100 + radius / sqrtf(2), low = 100 - radius, high = 100 + radius;
        for (int is_in = 0; is_in < 2; is_in++) {
            float by = is_in ? 0.01f : -0.01f;
            still_selection touch = {200, 200, corner - by, corner - by, 0};
            still_selection around = {low - by, 0, high + by, 200, STILL_SELECT_INSIDE};
            assert_int_equal(selected(y, flat, touch, NULL), is_in);
            assert_int_equal(selected(y, flat, around, NULL), is_in);
        }
        assert_int_equal(selected(y, flat, (still_selection){90, 90, 90, 90, 0}, NULL), 1);
        assert_int_equal(selected(y, flat, (still_selection){-9, 0, -1, 200, 0}, NULL), 0);
    }
}

static void a_rectangle_between_the_parts_of_a_body_misses_it(void **state)
{
    yard *y = *state;
    const still_part parts[] = {{still_sphere(1), at(-4, 0, 0)}, {still_sphere(1), at(4, 0, 0)}};
    const still_geometry *pair =
        still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 2}, NULL);
    yard_add(y, still_instance(pair), at(0, 0, -10));
    still_geometry_release(pair);
    yard_add_sheet(y, 8, (still_vec3){2, 2, 1}, at(0, 6, -10));
    yard_add(y, still_sphere(1), at(0, 0, 10));
    yard_capture(y);
    for (int flat = 0; flat < 2; flat++) {
        assert_int_equal(selected(y, flat, (still_selection){80, 80, 120, 120, 0}, NULL), 0);
        assert_int_equal(selected(y, flat, (still_selection){0, 59, 100, 120, 0}, NULL), 3);
        still_selection inside = {0, 19, 121, 120, STILL_SELECT_INSIDE};
        assert_int_equal(selected(y, flat, inside, NULL), 2);
        inside.to_x = 119;
        assert_int_equal(selected(y, flat, inside, NULL), 0);

        still_filter filter = {.accept = refuse_slot, .context = &(uint32_t){1}};
        for (uint32_t flags = 0; flags < 4; flags++) {
            assert_int_equal(selected(y, flat, (still_selection){0, 0, 200, 200, flags}, &filter),
                             1);
            assert_int_equal(selected(y, flat, (still_selection){0, 21, 200, 80, flags}, &filter),
                             0);
        }
    }
}

/* A mesh at the origin, neither turned nor scaled, is kept apart from the trees. */
static void a_level_is_picked_and_selected_like_any_body(void **state)
{
    yard *y = *state;
    yard_add_sheet(y, 16, (still_vec3){1, 1, 1}, POSE_IDENTITY);
    yard_capture(y);
    still_camera camera = square_camera(200, false);
    camera.position.z = 10;
    still_hit hit;
    assert_ok(still_pick(y->snapshot, &camera, 112, 100, 3, NULL, &hit));
    assert_true(hit.found);
    assert_near(hit.point.x, 1, 0.01);
    still_selection around = {89, 89, 111, 111, STILL_SELECT_INSIDE};
    still_match match;
    size_t count;
    assert_ok(still_select(y->snapshot, &camera, &around, NULL, &match, 1, &count));
    assert_int_equal(count, 1);
}

static void only_visible_leaves_out_what_is_hidden(void **state)
{
    yard *y = *state;
    yard_add(y, still_box((still_vec3){3, 3, 0.1f}), at(0, 0, -5));
    yard_add(y, still_sphere(1), at(0, 0, -10));
    yard_add(y, still_sphere(1), at(8, 0, -10));
    yard_capture(y);
    still_selection wide = {90, 80, 200, 120, 0};
    assert_int_equal(selected(y, false, wide, NULL), 7);
    wide.flags = STILL_SELECT_VISIBLE;
    assert_int_equal(selected(y, false, wide, NULL), 5);
    wide.flags |= STILL_SELECT_INSIDE;
    assert_int_equal(selected(y, false, wide, NULL), 4);
    still_selection speck = {100.1f, 100.1f, 100.2f, 100.2f, STILL_SELECT_VISIBLE};
    assert_int_equal(selected(y, false, speck, NULL), 1);
}

static void selections_nest_and_match_the_linear_scan(void **state)
{
    yard *y = *state;
    rng r = {2};
    yard_scatter(y, &r, 64, 8);
    yard_capture(y);
    uint64_t ever_inside = 0;
    for (int trial = 0; trial < 100; trial++) {
        still_vec3 from = random_in_cube(&r, 0, 200), to = random_in_cube(&r, 0, 200);
        uint64_t sets[4];
        for (uint32_t flags = 0; flags < 4; flags++) {
            still_selection selection = {from.x, from.y, to.x, to.y, flags};
            sets[flags] = selected(y, trial % 2, selection, NULL);
            if (flags < STILL_SELECT_VISIBLE)
                assert_int_equal(
                    sets[flags],
                    selected(y, trial % 2, selection, &(still_filter){.flags = STILL_LINEAR_SCAN}));
        }
        assert_int_equal((sets[1] | sets[2]) & ~sets[0], 0);
        assert_int_equal(sets[3], sets[1] & sets[2]);
        ever_inside |= sets[3];
    }
    assert_true(count_bits((uint32_t)ever_inside) > 8);
}

static void a_long_list_keeps_the_lowest_slots(void **state)
{
    static still_match matches[MOST];
    yard *y = *state;
    for (uint32_t i = 0; i < 1600; i++) {
        uint32_t place = i * 997 % 1600, row = place / 40;
        yard_add(y, still_sphere(0.2f),
                 at((float)(place % 40) / 2 - 9.75f, (float)row / 2 - 9.75f, -5));
    }
    yard_capture(y);
    still_camera camera = square_camera(200, true);
    for (uint32_t flags = 0; flags < 4; flags++) {
        still_selection all = {0, 0, 200, 200, flags};
        assert_int_equal(select_into(y, true, all, NULL, matches), 1600);
        size_t count;
        assert_status(still_select(y->snapshot, &camera, &all, NULL, matches, 700, &count),
                      STILL_TRUNCATED);
        assert_int_equal(count, 700);
        for (size_t i = 0; i < count; i++)
            assert_int_equal(matches[i].user, 100 + i);
        assert_status(still_select(y->snapshot, &camera, &all, NULL, NULL, 0, &count),
                      STILL_TRUNCATED);
    }
}

static void bad_input_finds_nothing_and_is_explained(void **state)
{
    yard *y = *state;
    yard_add(y, still_sphere(5), at(0, 0, -10));
    const still_snapshot *snapshot = yard_capture(y);
    still_camera camera = square_camera(200, false);
    still_error error;
    still_hit hit = {.found = true};
    assert_status(still_pick(snapshot, &camera, 100, 100, -1, NULL, &hit), STILL_INVALID_ARGUMENT);
    assert_false(hit.found);
    assert_status(still_pick(snapshot, &camera, 100, 100, 300, NULL, &hit), STILL_OVER_LIMIT);
    assert_status(still_pick(NULL, &camera, 100, 100, 1, NULL, &hit), STILL_INVALID_ARGUMENT);
    assert_status(still_pick_explain(&camera, 1, 1, NAN, NULL, &error), STILL_INVALID_ARGUMENT);
    assert_mentions(error.message, "tolerance");

    size_t count = 1;
    still_selection bad = {0, 0, INFINITY, 9, 0};
    assert_status(still_select(snapshot, &camera, &bad, NULL, NULL, 0, &count),
                  STILL_INVALID_ARGUMENT);
    assert_int_equal(count, 0);
    assert_status(still_select(snapshot, NULL, &bad, NULL, NULL, 0, &count),
                  STILL_INVALID_ARGUMENT);
    assert_status(still_select_explain(&camera, NULL, NULL, NULL), STILL_INVALID_ARGUMENT);
    bad.flags = 4;
    assert_status(still_select_explain(&camera, &bad, NULL, &error), STILL_INVALID_ARGUMENT);
    assert_mentions(error.message, "flags");
}

static void what_lies_before_the_near_plane_hides_no_wire(void **state)
{
    yard *y = *state;
    yard_add(y, still_box((still_vec3){5, 5, 0.1f}), at(0, 0, -1));
    still_body wire = yard_add(y, still_capsule(0, 5), at(0.4f, 0, -10));
    still_camera camera = square_camera(100, false);
    for (int past_the_pane = 0; past_the_pane < 2; past_the_pane++) {
        camera.near_depth = past_the_pane ? 2 : 0.5f;
        still_hit hit;
        assert_ok(still_pick(yard_capture(y), &camera, 50, 50, 4, NULL, &hit));
        assert_true(hit.found);
        assert_int_equal(hit.owner.source_slot == wire.slot, past_the_pane);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(what_lies_before_the_near_plane_hides_no_wire),
        yard_test(a_wire_thinner_than_a_pixel_wins_over_the_wall_behind),
        yard_test(a_hidden_wire_is_not_picked),
        yard_test(a_direct_hit_is_not_stolen_by_a_broad_neighbour),
        yard_test(a_sliver_of_a_mesh_gives_its_triangle_and_obeys_the_flags),
        yard_test(a_pick_finds_whatever_a_ray_within_its_tolerance_finds),
        yard_test(a_rectangle_meets_a_ball_and_not_its_box),
        yard_test(a_rectangle_between_the_parts_of_a_body_misses_it),
        yard_test(a_level_is_picked_and_selected_like_any_body),
        yard_test(only_visible_leaves_out_what_is_hidden),
        yard_test(selections_nest_and_match_the_linear_scan),
        yard_test(a_long_list_keeps_the_lowest_slots),
        yard_test(bad_input_finds_nothing_and_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
