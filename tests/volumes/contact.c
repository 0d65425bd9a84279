/* Touching, grazing, parallel and contained shapes, whose answers are known exactly. */
#include "tests/support/random.h"
#include "tests/volumes/court.h"

enum {
    SOLID_KINDS = 6,
    ALL_KINDS = 8
};

/* Each reaches exactly `size` above and below its origin, on the y axis. */
static still_shape upright_shape(court *c, int kind, float size)
{
    still_vec3 half = {size, size, size};
    if (c->geometry_count == 0) {
        court_box_hull(c, V(1, 1, 1));
        court_box_mesh(c, V(1, 1, 1));
        court_compound(c, &(still_part){.shape = still_sphere(0.5f), .pose = AT(0, 0.5f, 0)}, 1);
    }
    if (kind >= SOLID_KINDS - 1)
        return still_scaled_instance(c->geometry[kind - SOLID_KINDS + 1], V(-3 * size, size, size));
    still_shape primitives[] = {still_sphere(size), still_box(half),
                                still_capsule(size / 2, size / 2), still_cylinder(size, size),
                                still_cone(size, size)};
    return primitives[kind];
}

typedef struct stack {
    still_shape upper;
    still_vec3 touching; /* where the upper one's origin is when it rests on the lower */
    float size, lower_size;
} stack;

static still_pose above(const stack *s, float sideways, float up)
{
    return AT(s->touching.x + sideways, s->touching.y + up, s->touching.z);
}

/* Every convex shape on every shape, in powers of two from 1 mm to 8 km, and 10 km away. */
static void for_each_stack(court *c, void (*check)(court *c, const stack *s))
{
    static const float scales[][3] = {{1, 1, 0},     {0x1p-10f, 0x1p-10f, 0}, {0x1p13f, 0x1p13f, 0},
                                      {1, 1, 10000}, {0x1p7f, 0x1p-3f, 0},    {0x1p-3f, 0x1p7f, 0}};
    still_body lower = court_add(c, still_sphere(1), POSE_IDENTITY);
    for (size_t i = 0; i < COUNT(scales) * ALL_KINDS * SOLID_KINDS; i++) {
        const float *scale = scales[i / ALL_KINDS / SOLID_KINDS];
        int lower_kind = (int)(i % ALL_KINDS), upper_kind = (int)(i / ALL_KINDS % SOLID_KINDS);
        assert_ok(still_world_set_shape(c->world, lower, upright_shape(c, lower_kind, scale[0])));
        assert_ok(still_world_set_pose(c->world, lower, AT(scale[2], -scale[0], -scale[2])));
        check(c, &(stack){upright_shape(c, upper_kind, scale[1]),
                          {scale[2], scale[1], -scale[2]},
                          scale[1],
                          scale[0]});
    }
}

static void check_touch(court *c, const stack *s)
{
    float gap = 0x1p-17f * float_max(s->size, s->lower_size);
    assert_int_equal(court_overlap(c, s->upper, above(s, 0, 0), NULL), 1);
    assert_int_equal(court_overlap(c, s->upper, above(s, 0, gap), NULL), 0);
}

static void every_pair_overlaps_exactly_when_it_touches(void **state)
{
    for_each_stack(*state, check_touch);
}

static void check_drop(court *c, const stack *s)
{
    float height = 4 * s->size, tolerance = 1e-6f * (s->size + s->lower_size);
    still_hit hit = court_sweep(c, s->upper, above(s, 0, height), V(-0.0f, -2, 0), height, 0);
    assert_hit(hit, 0, height, tolerance);
    /* The side of a mesh may win the tie, and where two edges meet many normals are right. */
    assert_near(hit.normal.y, 1, hit.triangle == STILL_NO_INDEX ? 2e-6 : 1);
    assert_near(hit.point.y, 0, tolerance);
    assert_false(hit.started_inside);
    assert_false(
        court_sweep(c, s->upper, above(s, 0, height), V(0, -1, 0), 0.999f * height, 0).found);
}

static void every_pair_is_hit_at_the_very_end_of_the_reach(void **state)
{
    for_each_stack(*state, check_drop);
}

static void check_graze(court *c, const stack *s)
{
    float away = 4 * (s->size + s->lower_size);
    still_hit hit = court_sweep(c, s->upper, above(s, -away, 0), V(1, 0, 0), INFINITY, 0);
    assert_true(hit.found);
    assert_true(hit.distance > 0 && hit.distance <= away);
    assert_false(
        court_sweep(c, s->upper, above(s, -away, away * 0x1p-17f), V(1, 0, 0), INFINITY, 0).found);
    assert_false(
        court_sweep(c, s->upper, above(s, -away, 0), V(1, 0, 0), INFINITY, STILL_SKIP_RESTING)
            .found);
}

static void every_pair_counts_a_graze_unless_told_not_to(void **state)
{
    for_each_stack(*state, check_graze);
}

static void check_rest(court *c, const stack *s)
{
    still_pose resting = above(s, 0, 0);
    still_hit hit = court_sweep(c, s->upper, resting, V(0, 1, 0), 1, 0);
    assert_hit(hit, 0, 0, 0);
    assert_true(hit.normal.y > 0.44f);
    assert_false(court_sweep(c, s->upper, resting, V(0, 1, 0), 1, STILL_SKIP_RESTING).found);
    assert_false(court_sweep(c, s->upper, resting, V(1, 0, 2), 1, STILL_SKIP_RESTING).found);
    assert_hit(court_sweep(c, s->upper, resting, V(0.1f, -1, 0), 1, STILL_SKIP_RESTING), 0, 0, 0);
}

static void every_resting_pair_is_skipped_unless_it_moves_in(void **state)
{
    for_each_stack(*state, check_rest);
}

static void check_depth(court *c, const stack *s)
{
    float depth = float_min(s->size, s->lower_size) / 8;
    still_hit hit;
    size_t count;
    assert_ok(
        still_penetration(court_snapshot(c), s->upper, above(s, 0, -depth), NULL, &hit, 1, &count));
    assert_int_equal(count, 1);
    assert_true(-hit.distance <= depth * 1.001f && -hit.distance >= depth * 0.44f);
    still_pose out = above(s, 0, -depth);
    out.position = vec3_add_scaled(out.position, hit.normal, -1.02f * hit.distance);
    assert_int_equal(court_overlap(c, s->upper, out, NULL), 0);
}

static void every_pair_is_parted_by_its_depth(void **state)
{
    for_each_stack(*state, check_depth);
}

static void millimetre_gap_shows_above_a_ten_kilometre_box(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(1e4f, 1e4f, 1e4f)), AT(0, -1e4f, 0));
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        still_shape speck = upright_shape(c, kind, 1e-3f);
        assert_int_equal(court_overlap(c, speck, AT(7000, 1e-3f, -3), NULL), 1);
        assert_int_equal(court_overlap(c, speck, AT(7000, 1.1e-3f, -3), NULL), 0);
        assert_hit(court_sweep(c, speck, AT(7000, 3e-3f, -3), V(3, -4, 0), 1, 0), 0, 2.5e-3, 1e-6);
    }
    assert_hit(court_nearest(c, V(9999, 1e-3f, 9999), 1, 0), 0, 1e-3, 1e-8);
}

static void concentric_shapes_get_a_depth_and_a_unit_normal(void **state)
{
    court *c = *state;
    /* The least width of each shape about its origin; the cone's is to its slope. */
    static const double inner[SOLID_KINDS] = {1, 1, 0.5, 1, 0.4472136, 1};
    still_body body = court_add(c, still_sphere(1), AT(1, 2, 3));
    for (int kind = 0; kind < SOLID_KINDS; kind++) {
        assert_ok(still_world_set_shape(c->world, body, upright_shape(c, kind, 1)));
        for (int own = 0; own < SOLID_KINDS; own++) {
            still_hit hit;
            size_t count;
            assert_ok(still_penetration(court_snapshot(c), upright_shape(c, own, 0.25f),
                                        AT(1, 2, 3), NULL, &hit, 1, &count));
            assert_near(vec3_length(hit.normal), 1, 1e-6);
            assert_true(-hit.distance >= inner[kind] + 0.2499 * inner[own]);
            assert_true(-hit.distance <= inner[kind] + 0.25 * 1.34165);
        }
        still_hit hit;
        assert_ok(still_signed_distance(c->snapshot, V(1, 2, 3), 0, NULL, &hit));
        assert_hit(hit, 0, -inner[kind], 1e-5);
    }
}

static size_t count_bounds(court *c, still_vec3 min)
{
    still_match match;
    size_t count;
    assert_ok(still_overlap_bounds(court_snapshot(c), (still_bounds){min, V(9, 9, 9)}, NULL, &match,
                                   1, &count));
    return count;
}

/* Balls on a diagonal, turned onto the x axis. Their turned box would reach 2.8 m along y. */
static void bounds_of_a_turned_compound_leave_out_its_empty_corners(void **state)
{
    court *c = *state;
    still_body body =
        court_add(c, still_sphere(1), TURNED(0, 0, 0, 0, 0, -0.38268343f, 0.92387953f));
    still_part parts[12];
    for (size_t count = 2; count <= COUNT(parts); count++) {
        for (size_t i = 0; i < count; i++) {
            float along = 2 * (float)i / (float)(count - 1) - 1;
            parts[i] = (still_part){still_sphere(1), AT(along, along, 0)};
        }
        assert_ok(still_world_set_shape(c->world, body, court_compound(c, parts, count)));
        assert_int_equal(count_bounds(c, V(2.41f, 0.99f, 0.99f)), 1);
        assert_int_equal(count_bounds(c, V(2.42f, 0, 0)), 0);
        assert_int_equal(count_bounds(c, V(0, count <= 8 ? 1.01f : 2.42f, 0)), 0);
        assert_int_equal(court_overlap(c, still_sphere(0), AT(2.41f, 0, 0), NULL), 1);
    }
}

static void shapes_of_no_size_still_touch(void **state)
{
    court *c = *state;
    still_shape flat[] = {still_sphere(0),     still_box(V(0, 0, 0)), still_box(V(1, 0, 1)),
                          still_capsule(0, 1), still_cylinder(1, 0),  still_cylinder(0, 1),
                          still_cone(0, 0),    still_box(V(1, 0, 0))};
    for (size_t i = 0; i < COUNT(flat); i++)
        court_add(c, flat[i], AT(1, 2, 3));
    for (size_t i = 0; i < COUNT(flat); i++) {
        still_hit hits[COUNT(flat)];
        size_t count;
        assert_int_equal(court_overlap(c, flat[i], AT(1, 2, 3), NULL), 255);
        assert_ok(
            still_penetration(c->snapshot, flat[i], AT(1, 2, 3), NULL, hits, COUNT(flat), &count));
        assert_int_equal(count, COUNT(flat));
        for (size_t k = 0; k < count; k++)
            assert_near(vec3_length(hits[k].normal), 1, 1e-6);
        still_sweep sweep = {flat[i], AT(1, 2, 9), {0, 0, -1}, 6, {0, 0}};
        assert_ok(still_shapecast_all(c->snapshot, &sweep, NULL, hits, COUNT(flat), &count));
        assert_int_equal(count, COUNT(flat));
    }
}

static void parallel_capsules_meet_side_on_and_end_on(void **state)
{
    court *c = *state;
    rng r = {5};
    still_body body = court_add(c, still_capsule(0.5f, 2), POSE_IDENTITY);
    for (int i = 0; i < 50; i++) {
        still_pose pose = random_pose(&r, 3), side = pose, end = pose;
        assert_ok(still_world_set_pose(c->world, body, pose));
        side.position = pose_apply(pose, V(3, random_between(&r, -2.9f, 2.9f), 0));
        end.position = pose_apply(pose, V(0, 8, 0));
        still_vec3 across = vec3_rotate(pose.rotation, V(-1, 0, 0));
        still_vec3 along = vec3_rotate(pose.rotation, V(0, -1, 0));
        assert_hit(court_sweep(c, still_capsule(0.25f, 1), side, across, 9, 0), 0, 2.25, 1e-5);
        assert_hit(court_sweep(c, still_capsule(0.25f, 1), end, along, 9, 0), 0, 4.25, 1e-5);
        assert_false(court_sweep(c, still_capsule(0.25f, 1), side, along, 9, 0).found);
    }
}

typedef struct box_answers {
    still_hit depth, cast;
} box_answers;

static box_answers ask_on_layer(const still_snapshot *snapshot, const still_sweep *sweep,
                                uint32_t layer)
{
    box_answers got = {0};
    still_filter filter = {.layers = layer};
    size_t count;
    assert_ok(
        still_penetration(snapshot, sweep->shape, sweep->pose, &filter, &got.depth, 1, &count));
    assert_ok(still_shapecast(snapshot, sweep, &filter, &got.cast));
    return got;
}

/* A box has closed forms, and the same box as a hull goes through GJK and EPA. The lattice puts the
 * capsule's axis in the planes of faces, along edges and through corners. */
static void capsule_in_line_with_a_box_meets_it_as_it_meets_its_hull(void **state)
{
    court *c = *state;
    still_body_desc desc = still_body_desc_default();
    for (desc.layers = 1; desc.layers <= 2; desc.layers++) {
        desc.shape = desc.layers == 1 ? still_box(V(1, 0.5f, 2)) : court_box_hull(c, V(1, 0.5f, 2));
        court_add_desc(c, desc);
    }
    const still_snapshot *snapshot = court_snapshot(c);
    static const still_quat turns[] = {
        {0, 0, 0, 1}, {0.5f, 0.5f, 0.5f, 0.5f}, {0, 0, 0.38268343f, 0.9238795f}, {1e-7f, 0, 0, 1}};
    static const still_vec3 directions[] = {{-1, 0, 0}, {0, -1, 0}, {-1, 0, -1}, {-2, -1, -4}};
    for (int i = 0; i < 6 * 6 * 7 * 16; i++) {
        int column = i % 6, row = i / 6 % 6, layer = i / 36 % 7, variant = i / 252;
        still_pose pose = {vec3_scale(V((float)column, (float)row, (float)layer), 0.5f),
                           turns[variant % 4]};
        still_sweep sweep = {still_capsule(0.3f, 1), pose, directions[variant / 4], 9, {0, 0}};
        box_answers box = ask_on_layer(snapshot, &sweep, 1),
                    hull = ask_on_layer(snapshot, &sweep, 2);
        assert_int_equal(box.depth.found, hull.depth.found);
        assert_near(box.depth.distance, hull.depth.distance, 4e-6);
        assert_int_equal(box.cast.found, hull.cast.found);
        assert_near(box.cast.distance, hull.cast.distance, 4e-6);
        if (box.cast.distance > 0)
            assert_vec3_near(box.cast.normal, hull.cast.normal, 2e-3);
    }
}

static void shapes_slide_over_the_seams_of_a_floor_and_stop_at_a_wall(void **state)
{
    court *c = *state;
    rng r = {6};
    still_body floor = court_add(c, court_ground(c, 16), POSE_IDENTITY);
    still_body wall = court_add(c, still_box(V(1, 1, 1)), POSE_IDENTITY);
    still_shape sliders[] = {still_sphere(0.5f), still_box(V(0.5f, 0.5f, 0.5f)),
                             still_cylinder(0.5f, 0.5f), still_capsule(0.5f, 0),
                             court_box_hull(c, V(0.5f, 0.5f, 0.5f))};
    for (size_t i = 0; i < 40; i++) {
        still_pose slope = i < COUNT(sliders) ? POSE_IDENTITY : random_pose(&r, 20);
        assert_ok(still_world_set_pose(c->world, floor, slope));
        assert_ok(still_world_set_pose(c->world, wall, pose_compose(slope, AT(14, 1, 8))));
        still_hit hit =
            court_sweep(c, sliders[i % COUNT(sliders)], pose_compose(slope, AT(1.5f, 0.5f, 8.25f)),
                        vec3_rotate(slope.rotation, V(1, 0, 0)), 20, STILL_SKIP_RESTING);
        assert_hit(hit, 1, 11, 1e-4);
    }
}

static void long_sweeps_never_pass_through_a_thin_plate(void **state)
{
    court *c = *state;
    rng r = {7};
    court_add(c, still_box(V(60, 0.001f, 60)), POSE_IDENTITY);
    for (int i = 0; i < 120; i++) {
        still_vec3 from = vec3_scale(random_direction(&r), 10000);
        from.y = fabsf(from.y) + 500;
        still_hit hit = court_sweep(c, upright_shape(c, i % SOLID_KINDS, 0.25f),
                                    AT(from.x, from.y, from.z), vec3_negate(from), INFINITY, 0);
        assert_hit(hit, 0, dvec3_length(vec3_widen(from)) * (1 - 0.251 / from.y), 2e-3);
        assert_vec3_near(hit.normal, V(0, 1, 0), 1e-3);
    }
}

static void sweep_straight_at_a_corner_gets_its_exact_distance(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(1, 1, 1)), AT(0, 0, 0));
    court_add(c, court_box_hull(c, V(1, 1, 1)), AT(20, 0, 0));
    court_add(c, court_box_mesh(c, V(1, 1, 1)), AT(40, 0, 0));
    for (uint32_t i = 0; i < 3; i++) {
        float x = 20 * (float)i;
        still_hit hit = court_sweep(c, still_sphere(0.5f), AT(x + 3, 3, 3), V(-1, -1, -1), 9, 0);
        assert_hit(hit, i, 2 * sqrt(3) - 0.5, 2e-6);
        assert_vec3_near(hit.point, V(x + 1, 1, 1), 1e-5);
        /* Along an edge, exactly one radius off it: the first touch is level with the corner. */
        assert_hit(court_sweep(c, still_sphere(1.25f), AT(x + 1.75f, 2, 5), V(0, 0, -1), 9, 0), i,
                   4, 2e-3);
    }
}

static void point_in_line_with_edges_and_corners_is_judged_rightly(void **state)
{
    court *c = *state;
    static const still_vec3 tips[] = {{2, 0, 0},  {0, 2, 0},  {0, 0, 2},
                                      {-2, 0, 0}, {0, -2, 0}, {0, 0, -2}};
    /* An octahedron whose triangles are wound every which way. */
    static const uint32_t faces[] = {0, 1, 2, 0, 1, 5, 0, 4, 2, 0, 4, 5,
                                     3, 1, 2, 3, 1, 5, 3, 4, 2, 3, 4, 5};
    court_add(c, court_mesh(c, tips, COUNT(tips), faces, COUNT(faces)), POSE_IDENTITY);
    const still_snapshot *snapshot = court_snapshot(c);
    for (int i = 0; i < 9 * 9 * 9; i++) {
        int column = i % 9 - 4, row = i / 9 % 9 - 4, layer = i / 81 - 4;
        still_vec3 point = vec3_scale(V((float)column, (float)row, (float)layer), 0.5f);
        float sum = fabsf(point.x) + fabsf(point.y) + fabsf(point.z);
        still_match match;
        still_hit hit;
        size_t count;
        assert_ok(still_contains(snapshot, point, NULL, &match, 1, &count));
        assert_int_equal(count, sum <= 2);
        assert_ok(still_signed_distance(snapshot, point, 9, NULL, &hit));
        if (sum <= 2)
            assert_hit(hit, 0, (sum - 2) / sqrt(3), 1e-6);
        else
            assert_true(hit.distance > 0.28f);
    }
}

static void hundreds_of_nested_shells_alternate_inside_and_outside(void **state)
{
    court *c = *state;
    enum {
        SHELLS = 300
    };
    static const uint32_t faces[12] = {0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2};
    static const still_vec3 tips[4] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
    static still_vec3 points[4 * SHELLS];
    static uint32_t indices[12 * SHELLS];
    for (uint32_t i = 0; i < 12 * SHELLS; i++) {
        uint32_t shell = i / 12;
        indices[i] = 4 * shell + faces[i % 12];
        points[indices[i]] = vec3_scale(tips[faces[i % 12]], (float)(shell * 7 % SHELLS + 1));
    }
    court_add(c, court_mesh(c, points, COUNT(points), indices, COUNT(indices)), POSE_IDENTITY);
    const still_snapshot *snapshot = court_snapshot(c);
    for (int i = 0; i <= SHELLS; i += 43) {
        still_match match;
        size_t count;
        assert_ok(still_contains(snapshot, V((float)i + 0.5f, 0.1f, 0), NULL, &match, 1, &count));
        assert_int_equal(count, (SHELLS - i) % 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        court_test(every_pair_overlaps_exactly_when_it_touches),
        court_test(every_pair_is_hit_at_the_very_end_of_the_reach),
        court_test(every_pair_counts_a_graze_unless_told_not_to),
        court_test(every_resting_pair_is_skipped_unless_it_moves_in),
        court_test(every_pair_is_parted_by_its_depth),
        court_test(millimetre_gap_shows_above_a_ten_kilometre_box),
        court_test(concentric_shapes_get_a_depth_and_a_unit_normal),
        court_test(bounds_of_a_turned_compound_leave_out_its_empty_corners),
        court_test(shapes_of_no_size_still_touch),
        court_test(parallel_capsules_meet_side_on_and_end_on),
        court_test(capsule_in_line_with_a_box_meets_it_as_it_meets_its_hull),
        court_test(shapes_slide_over_the_seams_of_a_floor_and_stop_at_a_wall),
        court_test(long_sweeps_never_pass_through_a_thin_plate),
        court_test(sweep_straight_at_a_corner_gets_its_exact_distance),
        court_test(point_in_line_with_edges_and_corners_is_judged_rightly),
        court_test(hundreds_of_nested_shells_alternate_inside_and_outside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
