/* Every query against every shape, in seeded scenes, against the oracle. */
#include "tests/volumes/court.h"
#include "tests/volumes/oracle.h"

#include <stdlib.h>

enum {
    BODIES = 24,
    QUERIES = 16
};

/* Size of a body, size of a query, and distance from the origin. */
static const struct scale {
    float body, query, away;
} scales[] = {{1, 1, 0},       {1, 0.1f, 0},     {1, 1, 1e4f}, {1e-3f, 1e-3f, 0},
              {1e4f, 1e4f, 0}, {1e2f, 1e-2f, 0}, {1e-2f, 1, 0}};

/* One query in one scene. */
typedef struct trial {
    random_scene scene;
    rng random;
    plain_shapes own;
    still_shape shape;
    still_pose pose;
    double tolerance;
} trial;

/* NOLINTBEGIN(bugprone-macro-parentheses): `piece` is a name that it declares */
#define FOR_PIECES(piece, shapes)                    \
    for (const plain_piece *piece = (shapes).pieces; \
         piece != (shapes).pieces + (shapes).piece_count; piece++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void run_round(size_t round, uint32_t kinds, void (*check)(trial *t))
{
    struct scale scale = scales[round % (sizeof scales / sizeof *scales)];
    float larger = float_max(scale.body, scale.query);
    trial t = {.random = {round + 1000}, .tolerance = 2e-6 * larger + 4e-7 * scale.away};
    random_scene_create(&t.scene,
                        (random_scene_desc){.seed = round,
                                            .body_count = BODIES,
                                            .centre = {0.6f * scale.away, 0, -0.8f * scale.away},
                                            .spread = 1.4f * larger,
                                            .size = scale.body,
                                            .has_level = round % 2});
    for (int i = 0; i < QUERIES; i++) {
        t.pose = random_scene_pose(&t.scene, &t.random);
        t.shape = random_shape(&t.random, &t.own, kinds, KINDS_SOLID, scale.query, t.pose);
        check(&t);
        plain_shapes_free(&t.own);
    }
    random_scene_destroy(&t.scene);
}

/* STILL_TEST_ROUNDS repeats each property with more seeds. */
static void run_trials(uint32_t kinds, void (*check)(trial *t))
{
    const char *asked = getenv("STILL_TEST_ROUNDS");
    size_t rounds = (asked ? strtoul(asked, NULL, 10) : 3) * (sizeof scales / sizeof *scales);
    for (size_t round = 0; round < rounds; round++)
        run_round(round, kinds, check);
}

static oracle_gap gap_between(const trial *t, oracle_shape a, const plain_piece *b, double enough)
{
    return oracle_distance(a, b, t->tolerance / 16, enough);
}

static bool is_reported_by(const plain_piece *piece, const still_hit *hit)
{
    return piece->slot == hit->user && piece->part == hit->part && piece->triangle == hit->triangle;
}

static bool surely_touches(const trial *t, oracle_shape a, uint64_t slot)
{
    FOR_PIECES(piece, t->scene.shapes)
    {
        if (piece->slot == slot && oracle_surely_overlaps(a, piece, t->tolerance))
            return true;
    }
    return false;
}

static double least_gap(const trial *t, oracle_shape a, uint64_t slot, double enough)
{
    double least = INFINITY;
    FOR_PIECES(piece, t->scene.shapes)
    {
        if (piece->slot == slot)
            least = double_min(least, gap_between(t, a, piece, double_min(least, enough)).high);
    }
    return least;
}

static void check_overlap(trial *t)
{
    still_match matches[BODIES];
    size_t count, next = 0;
    bool any;
    assert_ok(still_overlap(t->scene.snapshot, t->shape, t->pose, NULL, matches, BODIES, &count));
    assert_ok(still_overlap_any(t->scene.snapshot, t->shape, t->pose, NULL, &any));
    assert_int_equal(any, count > 0);
    for (uint32_t slot = 0; slot < BODIES; slot++) {
        bool listed = next < count && matches[next].user == slot;
        double least = INFINITY;
        FOR_PIECES(own, t->own)
        {
            if (listed)
                least = double_min(least,
                                   least_gap(t, (oracle_shape){.piece = own}, slot, t->tolerance));
            else
                assert_false(surely_touches(t, (oracle_shape){.piece = own}, slot));
        }
        if (listed)
            assert_near(least, 0, t->tolerance);
        next += listed;
    }
    assert_int_equal(next, count);
}

static void overlaps_agree_with_the_oracle(void **state)
{
    (void)state;
    run_trials(KINDS_SOLID, check_overlap);
}

/* The widest gap between the box and the body's own, along the world's axes. */
static double gap_between_bounds(const trial *t, uint32_t slot, still_bounds box)
{
    plain_piece low = oracle_point(box.min), high = oracle_point(box.max);
    double widest = -INFINITY;
    for (int side = 0; side < 6; side++) {
        double sign = side < 3 ? 1 : -1, gap = INFINITY;
        dvec3 axis = dvec3_scale((dvec3){side % 3 == 0, side % 3 == 1, side % 3 == 2}, sign);
        FOR_PIECES(piece, t->scene.shapes)
        {
            if (piece->slot == slot)
                gap = double_min(
                    gap, -oracle_depth_along((oracle_shape){.piece = side < 3 ? &low : &high},
                                             piece, axis));
        }
        widest = double_max(widest, gap);
    }
    return widest;
}

static void check_bounds(trial *t)
{
    still_vec3 size = random_in_cube(&t->random, 0, t->scene.desc.spread);
    still_bounds box = {t->pose.position, vec3_add(t->pose.position, size)};
    still_match matches[BODIES];
    size_t count, next = 0;
    assert_ok(still_overlap_bounds(t->scene.snapshot, box, NULL, matches, BODIES, &count));
    for (uint32_t slot = 0; slot < BODIES; slot++) {
        bool listed = next < count && matches[next].user == slot;
        double gap = gap_between_bounds(t, slot, box);
        bool is_tight = t->scene.is_convex[slot];
        assert_true(listed ? !is_tight || gap <= t->tolerance : gap >= -t->tolerance);
        next += listed;
    }
}

static void bounds_hold_every_body_and_fit_the_convex_ones(void **state)
{
    (void)state;
    run_trials(1 << STILL_SHAPE_SPHERE, check_bounds);
}

/* How far from true it is that the hit's point and normal are where `a` touches `b` from `gap`. */
static double contact_error(const trial *t, oracle_shape a, const plain_piece *b,
                            const still_hit *hit, double gap)
{
    dvec3 normal = vec3_widen(hit->normal);
    plain_piece point = oracle_point(hit->point);
    oracle_shape on_b = {.piece = &point};
    oracle_shape on_a = {&point, dvec3_sub(dvec3_scale(normal, gap), a.shift), {0, 0, 0}};
    assert_near(dvec3_length(normal), 1, 1e-6);
    double worst = fabs(oracle_depth_along(a, b, normal) + gap);
    worst = double_max(worst, gap_between(t, on_b, b, INFINITY).high);
    /* An error in the direction of a depth costs only its square in the depth. */
    return double_max(worst, gap_between(t, on_a, a.piece, INFINITY).high - 0.03 * fabs(gap));
}

static void check_weights(const trial *t, const plain_piece *triangle, const still_hit *hit)
{
    const still_vec3 *c = triangle->points;
    dvec3 local = dvec3_scale(vec3_widen(c[0]), 1 - (double)hit->u - hit->v);
    local = dvec3_add_scaled(dvec3_add_scaled(local, vec3_widen(c[1]), hit->u), vec3_widen(c[2]),
                             hit->v);
    assert_vec3_near(dvec3_narrow(plain_map_point(&triangle->map, local)), hit->point,
                     2 * t->tolerance);
}

/* Nested parts share a number, so any piece that fits the hit will do. */
static void check_contact(const trial *t, const plain_shapes *own, dvec3 shift,
                          const still_hit *hit, double gap)
{
    const plain_piece *best = NULL;
    double least = INFINITY;
    FOR_PIECES(piece, t->scene.shapes)
    {
        FOR_PIECES(mine, *own)
        {
            double error =
                is_reported_by(piece, hit)
                    ? contact_error(t, (oracle_shape){mine, shift, {0, 0, 0}}, piece, hit, gap)
                    : INFINITY;
            best = error < least ? piece : best;
            least = double_min(least, error);
        }
    }
    assert_near(least, 0, 2 * t->tolerance);
    if (best && hit->triangle != STILL_NO_INDEX)
        check_weights(t, best, hit);
}

static void check_sweep(trial *t)
{
    still_sweep sweep = {.shape = t->shape, .pose = t->pose, .reach = 5 * t->scene.desc.spread};
    sweep.direction =
        random_below(&t->random, 4) ? random_direction(&t->random) : (still_vec3){0, -3, -0.0f};
    dvec3 direction = dvec3_unit_or(vec3_widen(sweep.direction), (dvec3){0, 0, 0});
    still_hit first, hits[BODIES];
    size_t count;
    assert_ok(still_shapecast(t->scene.snapshot, &sweep, NULL, &first));
    assert_ok(still_shapecast_all(t->scene.snapshot, &sweep, NULL, hits, BODIES, &count));
    assert_int_equal(first.found, count > 0);
    if (count > 0)
        assert_memory_equal(&first, hits, sizeof first);

    double clear[BODIES];
    for (int slot = 0; slot < BODIES; slot++)
        clear[slot] = sweep.reach;
    for (size_t i = 0; i < count; i++) {
        assert_true(i == 0 || hits[i - 1].distance <= hits[i].distance);
        oracle_shape moved = {t->own.pieces, dvec3_scale(direction, hits[i].distance), {0, 0, 0}};
        clear[hits[i].user] = hits[i].distance;
        assert_near(least_gap(t, moved, hits[i].user, t->tolerance), 0, t->tolerance);
        if (hits[i].distance > 0) {
            assert_true(dvec3_dot(vec3_widen(hits[i].normal), direction) < 1e-3);
            check_contact(t, &t->own, moved.shift, &hits[i], 0);
        }
    }
    for (uint32_t slot = 0; slot < BODIES; slot++) {
        oracle_shape path = {t->own.pieces, {0, 0, 0}, dvec3_scale(direction, clear[slot])};
        assert_false(clear[slot] > 0 && surely_touches(t, path, slot));
    }
}

static void sweeps_agree_with_the_oracle(void **state)
{
    (void)state;
    run_trials(KINDS_CONVEX, check_sweep);
}

/* In these scenes a sweep ends on a simplex with two corners that differ only by rounding. */
static void sweep_onto_the_side_of_a_cone_gives_a_point_on_both_shapes(void **state)
{
    (void)state;
    run_round(404, KINDS_CONVEX, check_sweep);
    run_round(1172, KINDS_CONVEX, check_sweep);
}

/* In this one a capsule's last step takes it to another edge of a hull, at almost the same angle.
 */
static void rounded_sweep_gives_a_normal_that_parts_the_shapes(void **state)
{
    (void)state;
    run_round(780, KINDS_CONVEX, check_sweep);
}

/* In this one the simplex is a sliver along the side of a cone, with the origin in line with it. */
static void sweep_past_the_side_of_a_cone_is_not_stopped_by_a_sliver(void **state)
{
    (void)state;
    run_round(1913, KINDS_CONVEX, check_sweep);
}

static void check_nearest(trial *t)
{
    plain_piece point = oracle_point(t->pose.position);
    still_hit first, few[3], hits[BODIES];
    size_t count;
    const still_snapshot *snapshot = t->scene.snapshot;
    assert_ok(still_nearest(snapshot, t->pose.position, INFINITY, NULL, &first));
    assert_ok(still_nearest_k(snapshot, t->pose.position, INFINITY, NULL, few, 3, &count));
    assert_int_equal(count, 3);
    assert_ok(still_nearest_k(snapshot, t->pose.position, INFINITY, NULL, hits, BODIES, &count));
    assert_int_equal(count, BODIES);
    assert_memory_equal(&first, hits, sizeof first);
    assert_memory_equal(few, hits, sizeof few);
    for (size_t i = 0; i < count; i++) {
        assert_true(i == 0 || hits[i - 1].distance <= hits[i].distance);
        assert_near(hits[i].distance,
                    least_gap(t, (oracle_shape){.piece = &point}, hits[i].user, INFINITY),
                    t->tolerance);
        if (hits[i].distance > 0)
            check_contact(t, &(plain_shapes){.pieces = &point, .piece_count = 1}, (dvec3){0, 0, 0},
                          &hits[i], hits[i].distance);
    }
}

static void nearest_points_agree_with_the_oracle(void **state)
{
    (void)state;
    run_trials(1 << STILL_SHAPE_SPHERE, check_nearest);
}

/* The greatest depth of any pair of pieces, from above. */
static double deepest_in(const trial *t, const plain_shapes *own, uint64_t slot)
{
    double deepest = 0;
    FOR_PIECES(piece, t->scene.shapes)
    {
        FOR_PIECES(mine, *own)
        {
            oracle_shape a = {.piece = mine};
            if (piece->slot == slot && gap_between(t, a, piece, t->tolerance).low <= t->tolerance)
                deepest = double_max(deepest, oracle_depth(a, piece));
        }
    }
    return deepest;
}

static void check_penetration(trial *t)
{
    still_hit hits[BODIES];
    still_match matches[BODIES];
    size_t count, overlaps;
    assert_ok(still_penetration(t->scene.snapshot, t->shape, t->pose, NULL, hits, BODIES, &count));
    assert_ok(
        still_overlap(t->scene.snapshot, t->shape, t->pose, NULL, matches, BODIES, &overlaps));
    assert_int_equal(count, overlaps);
    for (size_t i = 0; i < count; i++) {
        assert_true(hits[i].distance <= 0 && (i == 0 || hits[i - 1].distance <= hits[i].distance));
        check_contact(t, &t->own, (dvec3){0, 0, 0}, &hits[i], hits[i].distance);
        double known = deepest_in(t, &t->own, hits[i].user);
        assert_near(double_max(-hits[i].distance, known), known, t->tolerance + 1e-3 * known);
    }
}

static void depths_are_the_shortest_way_out(void **state)
{
    (void)state;
    run_trials(KINDS_SOLID, check_penetration);
}

/* Slender, flat and squat, and one in four within a few degrees of upright or less. */
static plain_piece random_solid(rng *r, int kind, still_shape *shape, still_pose *pose)
{
    still_vec3 size = random_in_cube(r, 0.2f, 1.2f);
    size = vec3_mul(size, size);
    *shape = kind == STILL_SHAPE_BOX       ? still_box(size)
             : kind == STILL_SHAPE_CAPSULE ? still_capsule(size.x / 4, size.y)
                                           : still_cylinder(size.x, size.y);
    *pose = random_pose(r, 0.6f);
    if (random_below(r, 4) == 0)
        pose->rotation.w = (float)(16 << random_below(r, 12));
    pose->rotation = quat_normalise(pose->rotation);
    return (plain_piece){.kind = kind, .size = shape->size, .map = plain_map_of(*pose, V(1, 1, 1))};
}

static void check_cylinder_depth(court *c, still_body body, rng *r, int kind, int own_kind)
{
    still_shape shape;
    still_pose pose;
    plain_piece piece = random_solid(r, kind, &shape, &pose);
    assert_ok(still_world_set_shape(c->world, body, shape));
    assert_ok(still_world_set_pose(c->world, body, pose));
    plain_piece own = random_solid(r, own_kind, &shape, &pose);
    still_hit hit;
    size_t count;
    assert_ok(still_penetration(court_snapshot(c), shape, pose, NULL, &hit, 1, &count));
    oracle_shape a = {.piece = &own};
    if (count == 0) {
        assert_false(oracle_surely_overlaps(a, &piece, 1e-5));
        return;
    }
    assert_near(oracle_depth_along(a, &piece, vec3_widen(hit.normal)), -hit.distance, 2e-6);
    assert_true(-hit.distance <= oracle_depth(a, &piece) + 2e-6);
    plain_piece point = oracle_point(hit.point);
    assert_true(oracle_distance((oracle_shape){.piece = &point}, &piece, 1e-6, 1).low <= 1e-5);
}

static void cylinders_of_any_build_leave_by_the_shortest_way(void **state)
{
    court *c = *state;
    still_body body = court_add(c, still_sphere(1), AT(0, 0, 0));
    rng r = {1};
    static const int others[] = {STILL_SHAPE_BOX, STILL_SHAPE_CAPSULE, STILL_SHAPE_CYLINDER};
    for (int i = 0; i < 600; i++) {
        check_cylinder_depth(c, body, &r, STILL_SHAPE_CYLINDER, others[i % 3]);
        check_cylinder_depth(c, body, &r, others[i % 3], STILL_SHAPE_CYLINDER);
    }
}

static bool in_closed_mesh(const trial *t, uint64_t slot)
{
    FOR_PIECES(piece, t->scene.shapes)
    {
        if (piece->slot == slot && piece->closed_mesh && piece->triangle == 0 &&
            fabs(oracle_winding(&t->scene.shapes, piece->closed_mesh, t->pose.position)) > 0.5)
            return true;
    }
    return false;
}

static void check_inside(trial *t)
{
    /* Near the middle of some piece, so that the point is often inside. */
    const plain_shapes *all = &t->scene.shapes;
    dvec3 middle = all->pieces[random_below(&t->random, all->piece_count)].map.origin;
    still_vec3 at =
        vec3_add_scaled(dvec3_narrow(middle), random_direction(&t->random), t->scene.desc.size / 4);
    t->pose.position = at;
    plain_piece point = oracle_point(at);
    oracle_shape a = {.piece = &point};
    still_match matches[BODIES];
    size_t count, next = 0;
    assert_ok(still_contains(t->scene.snapshot, at, NULL, matches, BODIES, &count));
    for (uint32_t slot = 0; slot < BODIES; slot++) {
        bool listed = next < count && matches[next].user == slot;
        double gap = least_gap(t, a, slot, t->tolerance);
        if (gap > t->tolerance)
            assert_int_equal(listed, in_closed_mesh(t, slot));
        assert_true(listed || !surely_touches(t, a, slot));
        next += listed;
    }
    still_hit hit, nearest;
    assert_ok(still_signed_distance(t->scene.snapshot, at, INFINITY, NULL, &hit));
    assert_ok(still_nearest(t->scene.snapshot, at, INFINITY, NULL, &nearest));
    assert_true(count > 0 ? hit.distance <= 0 : hit.distance == nearest.distance);
    assert_vec3_near(vec3_add_scaled(hit.point, hit.normal, hit.distance), at,
                     2 * t->tolerance + 0.03 * fabsf(hit.distance));
}

static void insides_agree_with_the_oracle(void **state)
{
    (void)state;
    run_trials(1 << STILL_SHAPE_SPHERE, check_inside);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlaps_agree_with_the_oracle),
        cmocka_unit_test(bounds_hold_every_body_and_fit_the_convex_ones),
        cmocka_unit_test(sweeps_agree_with_the_oracle),
        cmocka_unit_test(sweep_onto_the_side_of_a_cone_gives_a_point_on_both_shapes),
        cmocka_unit_test(rounded_sweep_gives_a_normal_that_parts_the_shapes),
        cmocka_unit_test(sweep_past_the_side_of_a_cone_is_not_stopped_by_a_sliver),
        cmocka_unit_test(nearest_points_agree_with_the_oracle),
        cmocka_unit_test(depths_are_the_shortest_way_out),
        court_test(cylinders_of_any_build_leave_by_the_shortest_way),
        cmocka_unit_test(insides_agree_with_the_oracle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
