#include "tests/index/tree_check.h"
#include "tests/support/allocator.h"

enum {
    BOX_COUNT = 400
};

static still_bounds boxes[BOX_COUNT];

typedef struct visits {
    uint32_t count;
    bool seen[BOX_COUNT];
    float distance[BOX_COUNT];
    float nearest;
    float factor; /* the visitor returns this times the distance */
} visits;

static bool note(void *context, uint32_t box)
{
    visits *log = context;
    assert_false(log->seen[box]);
    log->seen[box] = true;
    log->count++;
    return !(log->factor < 0);
}

static float note_distance(void *context, uint32_t box, float distance, float reach)
{
    visits *log = context;
    assert_true(distance <= reach);
    log->distance[box] = distance;
    log->nearest = float_min(log->nearest, distance);
    return note(log, box) ? log->factor * distance : -1;
}

static visits going_on(void)
{
    return (visits){.nearest = INFINITY, .factor = NAN};
}

static still_index *index_of(size_t count)
{
    still_index *index = still_index_create(&(still_index_desc){boxes, count, NULL}, NULL);
    assert_non_null(index);
    return index;
}

static double gap_to(still_bounds box, dvec3 point)
{
    dvec3 gap =
        dvec3_max(dvec3_sub(vec3_widen(box.min), point), dvec3_sub(point, vec3_widen(box.max)));
    return dvec3_length(dvec3_max(gap, (dvec3){0, 0, 0}));
}

/* The first of the origin and the crossings of the six planes that lies in the box. */
static double first_touch(still_bounds box, dvec3 origin, dvec3 direction)
{
    direction = dvec3_scale(direction, 1 / dvec3_length(direction));
    double first = gap_to(box, origin) == 0 ? 0 : INFINITY;
    for (int plane = 0; plane < 6; plane++) {
        int axis = plane / 2;
        double at = vec3_axis(plane % 2 ? box.max : box.min, axis);
        double t = (at - dvec3_axis(origin, axis)) / dvec3_axis(direction, axis);
        if (!(t >= 0 && t < first))
            continue;
        dvec3 point = dvec3_add_scaled(origin, direction, t);
        *(axis == 0 ? &point.x : axis == 1 ? &point.y : &point.z) = at;
        first = gap_to(box, point) == 0 ? t : first;
    }
    return first;
}

static void assert_visited_if_within(const visits *log, uint32_t box, double distance, float reach)
{
    assert_int_equal(log->seen[box], distance < INFINITY && (float)distance <= reach);
    if (log->seen[box])
        assert_near(log->distance[box], distance, distance * 1e-6);
}

static uint32_t check_walks(const still_index *index, layout kind, uint32_t round, rng *r)
{
    /* Across sixty powers of two, doubles cannot tell a hit from a miss; so stay near the target.
     */
    uint32_t target = random_below(r, BOX_COUNT);
    still_bounds region = layout_box(kind, target, r);
    float size = bounds_largest_coordinate(region);
    still_vec3 origin = random_in_cube(r, -size, size);
    still_vec3 direction = vec3_sub(bounds_centre(boxes[target]), origin);
    direction = vec3_add(direction, random_in_cube(r, -size / 99, size / 99));
    direction.z *= (float)(round % 3);
    float reach = round % 2 ? INFINITY : size;
    visits along = going_on(), about = going_on(), within = going_on();
    assert_ok(still_index_walk_ray(index, origin, direction, reach, note_distance, &along, NULL));
    assert_ok(still_index_walk_near(index, origin, reach, note_distance, &about, NULL));
    assert_ok(still_index_walk_box(index, region, note, &within, NULL));
    for (uint32_t i = 0; i < BOX_COUNT; i++) {
        dvec3 from = vec3_widen(origin);
        assert_visited_if_within(&along, i, first_touch(boxes[i], from, vec3_widen(direction)),
                                 reach);
        assert_visited_if_within(&about, i, gap_to(boxes[i], from), reach);
        assert_int_equal(within.seen[i], bounds_touch(boxes[i], region));
    }

    visits shrinking = {.nearest = INFINITY, .factor = 1};
    assert_ok(still_index_walk_near(index, origin, reach, note_distance, &shrinking, NULL));
    assert_true(shrinking.nearest == about.nearest);
    assert_true(kind != LAYOUT_SCATTERED || shrinking.count < 20);
    shrinking = (visits){.nearest = INFINITY, .factor = 1};
    assert_ok(
        still_index_walk_ray(index, origin, direction, reach, note_distance, &shrinking, NULL));
    assert_true(shrinking.nearest == along.nearest);
    return along.count;
}

static void walks_visit_what_a_scan_finds_on_every_instruction_set(void **state)
{
    (void)state;
    rng r = {1};
    uint32_t hits = 0;
    for (layout kind = 0; kind < LAYOUT_COUNT; kind++) {
        for (uint32_t i = 0; i < BOX_COUNT; i++)
            boxes[i] = layout_box(kind, i, &r);
        still_index *index = index_of(BOX_COUNT);
        for (int isa = 0; use_isa(isa); isa++)
            for (uint32_t round = 0; round < 40; round++)
                hits += check_walks(index, kind, round, &r);
        still_index_destroy(index);
    }
    assert_true(hits > 1000);
}

static void touching_counts_and_one_ulp_away_does_not(void **state)
{
    (void)state;
    boxes[0] = BOUNDS_EMPTY;
    boxes[1] = (still_bounds){{3, 4, 0}, {5, 6, 0}};
    boxes[2] = (still_bounds){{1, 1, 1}, {9, 0, 9}};
    still_index *index = index_of(3);
    for (uint32_t touches = 0; touches < 2; touches++) {
        float four = touches ? 4 : nextafterf(4, 0), five = touches ? 5 : nextafterf(5, 0);
        visits logs[4] = {going_on(), going_on(), going_on(), going_on()};
        still_vec3 zero = {0, 0, 0}, edge = {0, four, 0};
        assert_ok(still_index_walk_ray(index, edge, (still_vec3){1e-40f, -0.f, 0}, 3, note_distance,
                                       &logs[0], NULL));
        assert_ok(
            still_index_walk_ray(index, zero, boxes[1].min, five, note_distance, &logs[1], NULL));
        assert_ok(still_index_walk_near(index, zero, five, note_distance, &logs[2], NULL));
        still_bounds below = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, four, INFINITY}};
        assert_ok(still_index_walk_box(index, below, note, &logs[3], NULL));
        for (int i = 0; i < 4; i++) {
            assert_int_equal(logs[i].count, touches);
            assert_int_equal(logs[i].seen[1], touches);
        }
    }
    still_index_destroy(index);
}

static void a_visitor_can_stop_the_walk_and_an_empty_index_visits_nothing(void **state)
{
    (void)state;
    for (uint32_t i = 0; i < BOX_COUNT; i++)
        boxes[i] = (still_bounds){{0, 0, 0}, {1, 1, 1}};
    for (size_t count = 0; count <= BOX_COUNT; count += BOX_COUNT) {
        still_index *index = index_of(count);
        visits near = {.factor = -1}, inside = near, unreached = near;
        assert_ok(still_index_walk_near(index, boxes[0].max, 1, note_distance, &near, NULL));
        assert_ok(still_index_walk_box(index, boxes[0], note, &inside, NULL));
        assert_ok(still_index_walk_near(index, boxes[0].max, -1, note_distance, &unreached, NULL));
        assert_ok(still_index_walk_box(index, BOUNDS_EMPTY, note, &unreached, NULL));
        assert_int_equal(near.count, count > 0);
        assert_int_equal(inside.count, count > 0);
        assert_int_equal(unreached.count, 0);
        still_index_destroy(index);
    }
}

static still_error error;

static void assert_cause(still_status status, still_status expected, const char *words)
{
    assert_status(status, expected);
    assert_status(error.status, expected);
    assert_mentions(error.message, words);
}

static still_status refusal(const still_index_desc *desc)
{
    assert_null(still_index_create(desc, &error));
    return error.status;
}

static void bad_boxes_are_refused_with_their_cause(void **state)
{
    (void)state;
    const still_status invalid = STILL_INVALID_ARGUMENT;
    assert_cause(refusal(NULL), invalid, "descriptor");
    assert_cause(refusal(&(still_index_desc){NULL, 1, NULL}), invalid, "boxes are NULL");
    assert_cause(refusal(&(still_index_desc){boxes, SIZE_MAX, NULL}), STILL_OVER_LIMIT, "limit");
    assert_cause(refusal(&(still_index_desc){NULL, 0, &(still_allocator){0}}), invalid,
                 "allocator");
    still_index_desc desc = {boxes, 2, NULL};
    boxes[0] = boxes[1] = (still_bounds){{0, 0, 0}, {1, 1, 1}};
    boxes[1].max.y = NAN;
    assert_cause(refusal(&desc), invalid, "box 1 has a NaN");
    boxes[1].max.y = INFINITY;
    assert_cause(refusal(&desc), invalid, "box 1 reaches");
    boxes[0].min.z = -2e12f;
    assert_cause(refusal(&desc), STILL_OVER_LIMIT, "box 0 reaches");
    still_index_destroy(NULL);
}

static void bad_walks_are_refused_with_their_cause(void **state)
{
    (void)state;
    const still_status invalid = STILL_INVALID_ARGUMENT;
    still_index *index = index_of(0);
    still_vec3 zero = {0, 0, 0}, far = {0, 2e12f, 0}, unknown = {NAN, 0, 0};
    still_bounds region = {unknown, far};
    assert_cause(still_index_walk_ray(NULL, zero, far, 1, note_distance, NULL, &error), invalid,
                 "index");
    assert_cause(still_index_walk_ray(index, zero, zero, 1, note_distance, NULL, &error), invalid,
                 "direction");
    assert_cause(still_index_walk_ray(index, far, far, 1, note_distance, NULL, &error),
                 STILL_OVER_LIMIT, "origin");
    assert_cause(still_index_walk_near(index, zero, 1, NULL, NULL, &error), invalid, "visitor");
    assert_cause(still_index_walk_near(index, zero, NAN, note_distance, NULL, &error), invalid,
                 "reach");
    assert_cause(still_index_walk_near(index, unknown, 1, note_distance, NULL, &error), invalid,
                 "point");
    assert_cause(still_index_walk_box(NULL, region, note, NULL, &error), invalid, "index");
    assert_cause(still_index_walk_box(index, region, NULL, NULL, &error), invalid, "visitor");
    assert_cause(still_index_walk_box(index, region, note, NULL, &error), invalid, "region");
    still_index_destroy(index);
}

static void each_failed_allocation_leaves_nothing_behind(void **state)
{
    (void)state;
    test_heap heap;
    test_heap_init(&heap);
    memset(boxes, 0, sizeof boxes);
    for (int for_ever = 0; for_ever < 2; for_ever++) {
        bool made = false;
        for (size_t successes = 0; !made; successes++) {
            test_heap_fail_after(&heap, successes, for_ever);
            still_index *index =
                still_index_create(&(still_index_desc){boxes, 50, &heap.allocator}, &error);
            made = index != NULL;
            assert_true(made == (heap.failures == 0));
            assert_status(error.status, made ? STILL_OK : STILL_OUT_OF_MEMORY);
            still_index_destroy(index);
            assert_int_equal(heap.live_bytes, 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_visit_what_a_scan_finds_on_every_instruction_set),
        cmocka_unit_test(touching_counts_and_one_ulp_away_does_not),
        cmocka_unit_test(a_visitor_can_stop_the_walk_and_an_empty_index_visits_nothing),
        cmocka_unit_test(bad_boxes_are_refused_with_their_cause),
        cmocka_unit_test(bad_walks_are_refused_with_their_cause),
        cmocka_unit_test(each_failed_allocation_leaves_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
