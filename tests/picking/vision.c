#include "tests/picking/yard.h"
#include "tests/support/executor.h"

/* At the origin, looking along -z. */
static still_eye eye_of(double field_of_view, float range)
{
    return (still_eye){
        .direction = {0, 0, -3}, .field_of_view = (float)field_of_view, .range = range};
}

/* One bit for each slot. */
static uint64_t seen(const yard *y, still_eye eye, const still_filter *wanted,
                     const still_filter *filter)
{
    still_match matches[64];
    size_t count;
    assert_ok(still_visible_bodies(y->snapshot, &eye, 0, wanted, filter, matches, 64, &count));
    uint64_t slots = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bit = (uint64_t)1 << matches[i].owner.source_slot;
        assert_true(bit > slots);
        slots |= bit;
    }
    return slots;
}

static float exposure(const yard *y, still_eye eye, still_body body, uint32_t samples)
{
    float share;
    assert_ok(still_exposure(y->snapshot, &eye, body, samples, NULL, &share));
    return share;
}

static void an_eye_sees_what_reaches_into_its_cone_and_range(void **state)
{
    yard *y = *state;
    yard_add(y, still_sphere(1), at(0, 0, -10));
    yard_add(y, still_sphere(1), at(10, 0, -10)); /* from 45 - 4.05 degrees */
    yard_add(y, still_sphere(1), at(0, 0, 10));
    still_body head = yard_add(y, still_sphere(0.2f), at(0, 0, 0));
    yard_capture(y);
    assert_int_equal(seen(y, eye_of(STILL_ALL_ROUND, INFINITY), NULL, NULL), 8);

    const struct {
        double degrees;
        float range;
        uint64_t slots;
    } views[] = {{1, 9.01f, 1}, {1, 8.99f, 0},      {81, 99, 1},  {84, 99, 3}, {340, 99, 3},
                 {355, 99, 7},  {360, INFINITY, 7}, {360, 13, 5}, {360, -1, 0}};
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        still_eye eye = eye_of(views[i].degrees * HALF_TURN / 180, views[i].range);
        eye.body = head;
        assert_int_equal(seen(y, eye, NULL, NULL), views[i].slots);
    }
}

static void a_body_that_peeks_out_is_seen_and_a_hidden_one_is_not(void **state)
{
    yard *y = *state;
    still_body wall = yard_add_sheet(y, 2, (still_vec3){5, 5, 1}, at(0, -5, -5));
    yard_add(y, still_capsule(0.3f, 0.6f), at(-2, -0.7f, -10)); /* the top 20 cm show */
    yard_add(y, still_capsule(0.3f, 0.6f), at(2, -0.91f, -10));
    yard_add(y, still_capsule(1e-4f, 50), (still_pose){{0, 3, -30}, {0, 0, 0.6f, 0.8f}});
    yard_capture(y);
    still_eye eye = eye_of(2, 100);
    assert_int_equal(seen(y, eye, NULL, NULL), 11);
    still_filter no_wall = {.ignore = &wall, .ignore_count = 1};
    assert_int_equal(seen(y, eye, &no_wall, NULL), 10);
    assert_int_equal(seen(y, eye, NULL, &no_wall), 15);
    still_filter refusing = {.accept = refuse_slot, .context = &wall.slot};
    assert_int_equal(seen(y, eye, &refusing, &refusing), 14);

    still_match first;
    size_t count;
    assert_status(still_visible_bodies(y->snapshot, &eye, 0, NULL, NULL, &first, 1, &count),
                  STILL_TRUNCATED);
    assert_true(count == 1 && first.user == 100);
}

static void the_ground_is_seen_although_its_nearest_point_is_out_of_view(void **state)
{
    yard *y = *state;
    yard_add(y, still_box((still_vec3){1000, 1, 1000}), at(0, -3, 0));
    yard_add(y, still_box((still_vec3){0.5f, 2, 0.1f}), at(0, 0, -1.5f));
    yard_capture(y);
    assert_int_equal(seen(y, eye_of(1, 50), NULL, NULL), 3);
    assert_int_equal(seen(y, eye_of(0.5, 50), NULL, NULL), 2);
}

static void every_body_that_fills_many_pixels_is_seen(void **state)
{
    static uint32_t slots[200 * 200];
    yard *y = *state;
    rng r = {1};
    yard_scatter(y, &r, 64, 6);
    yard_capture(y);
    still_camera camera = square_camera(200, false);
    camera.near_depth = 1e-6f;
    camera.position.z = 12;
    assert_ok(still_render(y->snapshot, &camera, NULL, &(still_images){.slots = slots}));
    uint32_t pixels[65] = {0};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++)
        pixels[slots[i] < 64 ? slots[i] : 64]++;

    still_eye eye = eye_of(3, INFINITY);
    eye.position = camera.position;
    uint64_t found = seen(y, eye, NULL, NULL);
    for (uint32_t slot = 0; slot < 64; slot++)
        assert_true(pixels[slot] < 12 || (found >> slot & 1));
    assert_true(found != UINT64_MAX);
    still_filter linear = {.flags = STILL_LINEAR_SCAN};
    for (int isa = 0; use_isa(isa); isa++)
        assert_int_equal(seen(y, eye, &linear, &linear), found);
}

static void exposure_follows_the_area_of_a_circles_segment(void **state)
{
    yard *y = *state;
    still_body ball = yard_add(y, still_sphere(1), at(0, 0, -100));
    still_body wall = yard_add(y, still_box((still_vec3){9, 9, 1e-3f}), at(0, 0, -50));
    for (int step = -6; step <= 6; step++) {
        /* The wall's edge crosses the ball's disc at this height, at a slant. */
        double edge = step / 5.0, cut = double_clamp(edge, -1, 1);
        still_pose pose = {{0, 0, -50}, {0, 0, 0.28f, 0.96f}};
        pose.position = pose_apply(pose, (still_vec3){0, (float)edge / 2 - 9, 0});
        assert_ok(still_world_set_pose(y->world, wall, pose));
        yard_capture(y);
        double expected = (acos(cut) - cut * sqrt(1 - cut * cut)) / HALF_TURN;
        assert_near(exposure(y, eye_of(1, 200), ball, 0), expected, 0.5 / 16);
        assert_near(exposure(y, eye_of(1, 200), ball, 10000), expected, 0.5 / 100);
    }
}

static void exposure_counts_solid_angle_within_the_cone_and_range(void **state)
{
    yard *y = *state;
    still_body ball = yard_add(y, still_sphere(1), at(0, 0, -3));
    yard_capture(y);
    for (int near_by = 0; near_by < 2; near_by++) {
        double distance = near_by ? 1.25 : 3, half_angle = asin(1 / distance);
        still_eye eye = eye_of(half_angle, 99);
        eye.position.z = (float)distance - 3;
        assert_near(exposure(y, eye, ball, 4096), (1 - cos(half_angle / 2)) / (1 - cos(half_angle)),
                    0.008);
    }
    /* By the law of cosines, points within 2.2 m lie within this angle. */
    double cosine = (9 + 2.2 * 2.2 - 1) / (2 * 3 * 2.2);
    assert_near(exposure(y, eye_of(3, 2.2f), ball, 4096), (1 - cosine) / (1 - sqrt(8.0 / 9)),
                0.008);
}

static void exposure_copes_with_poles_points_and_insides(void **state)
{
    yard *y = *state;
    still_body pole =
        yard_add(y, still_capsule(1e-3f, 5), (still_pose){{0, 0, -40}, {0, 0, 0.6f, 0.8f}});
    still_body point = yard_add(y, still_sphere(0), at(1, 0, -30));
    still_body hidden = yard_add(y, still_sphere(0), at(-1, 0, -30));
    still_body disabled = yard_add(y, still_sphere(1), at(5, 0, -5));
    yard_add(y, still_box((still_vec3){9, 9, 0.1f}), at(-9, 0, -20));
    assert_ok(still_world_set_enabled(y->world, disabled, false));
    yard_capture(y);
    still_eye eye = eye_of(STILL_ALL_ROUND, 99);
    assert_near(exposure(y, eye, pole, 0), 0.5, 0.02);
    assert_near(exposure(y, eye, point, 0), 1, 0);
    assert_near(exposure(y, eye, hidden, 0), 0, 0);
    assert_near(exposure(y, eye, disabled, 0), 0, 0);
    eye.position = (still_vec3){0, 0, -40};
    assert_near(exposure(y, eye, pole, 0), 1, 0);
}

enum {
    EYES = 37,
    TARGETS = 130,
    ROW = STILL_SIGHT_ROW_WORDS(TARGETS),
};

static bool blocks_even_pairs(void *context, const still_candidate *candidate)
{
    (void)context;
    return candidate->query_index % 2 == 0;
}

static bool is_in_cone(const still_eye *eye, still_vec3 point)
{
    dvec3 to = dvec3_sub(vec3_widen(point), vec3_widen(eye->position));
    dvec3 axis = vec3_widen(eye->direction);
    return dvec3_length(to) <= eye->range &&
           2 * atan2(dvec3_length(dvec3_cross(to, axis)), dvec3_dot(to, axis)) <=
               eye->field_of_view;
}

static void each_bit_of_the_matrix_is_one_cone_test_and_one_line(void **state)
{
    yard *y = *state;
    rng r = {2};
    still_eye eyes[EYES];
    still_target targets[TARGETS];
    for (int i = 0; i < TARGETS; i++) {
        still_pose pose = random_pose(&r, 10);
        targets[i] = (still_target){pose.position, yard_add(y, still_capsule(0.3f, 0.6f), pose)};
    }
    for (int i = 0; i < EYES; i++) {
        eyes[i] = (still_eye){targets[i].point, random_direction(&r), STILL_ALL_ROUND, 18,
                              targets[i].body};
        if (i % 3)
            eyes[i].field_of_view = random_between(&r, 0.1f, 6);
    }
    yard_scatter(y, &r, 100, 10);
    yard_capture(y);
    test_pool pool;
    test_pool_init(&pool, 3);
    uint64_t bits[EYES][ROW], spread[EYES][ROW];
    memset(bits, 0xff, sizeof bits);
    still_filter filter = {.accept = blocks_even_pairs, .executor = &pool.executor};
    assert_ok(still_sight_matrix(y->snapshot, eyes, EYES, targets, TARGETS, NULL, bits[0]));
    assert_ok(still_sight_matrix(y->snapshot, eyes, EYES, targets, TARGETS, &filter, spread[0]));
    assert_true(pool.tasks_run > 1);

    int blocked = 0, clear = 0;
    for (size_t i = 0; i < EYES; i++) {
        assert_int_equal(bits[i][ROW - 1] >> TARGETS % 64, 0);
        for (size_t j = 0; j < TARGETS; j++) {
            still_line line = {eyes[i].position, targets[j].point, eyes[i].body, targets[j].body};
            bool visible, in_cone = i == j || is_in_cone(&eyes[i], line.to);
            assert_ok(still_sight(y->snapshot, &line, NULL, &visible));
            assert_int_equal(bits[i][j / 64] >> j % 64 & 1, in_cone && visible);
            assert_int_equal(spread[i][j / 64] >> j % 64 & 1, in_cone && (visible || j % 2));
            blocked += in_cone && !visible;
            clear += in_cone && visible;
        }
    }
    assert_true(blocked > 200 && clear > 200);
}

static void an_invalid_eye_or_target_spoils_only_its_own_bits(void **state)
{
    const still_snapshot *snapshot = yard_capture(*state);
    still_eye eyes[] = {eye_of(90, 9), eye_of(HALF_TURN / 2, INFINITY)};
    still_target targets[] = {
        {.point = {NAN, 0, 0}}, {.point = {1, 0, -1}}, {.point = {0, 0, -2e12f}}};
    uint64_t bits[2];
    still_error error;
    assert_status(still_sight_matrix(snapshot, eyes, 2, targets, 3, NULL, bits),
                  STILL_INVALID_ARGUMENT);
    assert_true(bits[0] == 0 && bits[1] == 2);
    assert_status(still_sight_matrix_explain(eyes, 2, targets, 3, NULL, &error),
                  STILL_INVALID_ARGUMENT);
    assert_mentions(error.message, "eye 0");
    assert_status(still_sight_matrix_explain(eyes + 1, 1, targets + 1, 2, NULL, &error),
                  STILL_OVER_LIMIT);
    assert_mentions(error.message, "target 1");

    assert_ok(still_sight_matrix(snapshot, NULL, 0, NULL, 0, NULL, NULL));
    assert_ok(still_sight_matrix(snapshot, eyes + 1, 1, NULL, 0, NULL, NULL));
    assert_status(still_sight_matrix(snapshot, eyes, 2, targets, 3, NULL, NULL),
                  STILL_INVALID_ARGUMENT);
    assert_status(still_sight_matrix(snapshot, eyes, SIZE_MAX, targets, 3, NULL, bits),
                  STILL_OVER_LIMIT);
    assert_status(still_sight_matrix(snapshot, NULL, 2, targets, 3, NULL, bits),
                  STILL_INVALID_ARGUMENT);
    assert_int_equal(bits[1], 0);
}

static void assert_eye_refused(const yard *y, const still_eye *eye, uint32_t samples,
                               still_status status, const char *words)
{
    still_error error;
    size_t count = 1;
    float share = 1;
    assert_status(still_eye_explain(eye, samples, NULL, &error), status);
    assert_mentions(error.message, words);
    assert_status(still_visible_bodies(y->snapshot, eye, samples, NULL, NULL, NULL, 0, &count),
                  status);
    assert_status(still_exposure(y->snapshot, eye, (still_body){0, 1}, samples, NULL, &share),
                  status);
    assert_true(count == 0 && share == 0);
}

static void senseless_eyes_are_refused_with_their_cause(void **state)
{
    yard *y = *state;
    yard_capture(y);
    still_eye eye = eye_of(0, 1);
    assert_eye_refused(y, NULL, 0, STILL_INVALID_ARGUMENT, "NULL");
    assert_eye_refused(y, &eye, 0, STILL_INVALID_ARGUMENT, "field of view");
    eye = eye_of(1, NAN);
    assert_eye_refused(y, &eye, 0, STILL_INVALID_ARGUMENT, "range");
    eye = (still_eye){.field_of_view = 1};
    assert_eye_refused(y, &eye, 0, STILL_INVALID_ARGUMENT, "direction");
    eye.field_of_view = STILL_ALL_ROUND;
    assert_eye_refused(y, &eye, STILL_MAX_VISION_SAMPLES + 1, STILL_OVER_LIMIT, "samples");
    float share;
    assert_status(still_exposure(y->snapshot, &eye, (still_body){0, 1}, 0, NULL, &share),
                  STILL_STALE_HANDLE);
    assert_status(still_exposure(y->snapshot, &eye, eye.body, 0, NULL, NULL),
                  STILL_INVALID_ARGUMENT);
    eye.position.y = 3e12f;
    assert_eye_refused(y, &eye, 0, STILL_OVER_LIMIT, "position");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(an_eye_sees_what_reaches_into_its_cone_and_range),
        yard_test(a_body_that_peeks_out_is_seen_and_a_hidden_one_is_not),
        yard_test(the_ground_is_seen_although_its_nearest_point_is_out_of_view),
        yard_test(every_body_that_fills_many_pixels_is_seen),
        yard_test(exposure_follows_the_area_of_a_circles_segment),
        yard_test(exposure_counts_solid_angle_within_the_cone_and_range),
        yard_test(exposure_copes_with_poles_points_and_insides),
        yard_test(each_bit_of_the_matrix_is_one_cone_test_and_one_line),
        yard_test(an_invalid_eye_or_target_spoils_only_its_own_bits),
        yard_test(senseless_eyes_are_refused_with_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
