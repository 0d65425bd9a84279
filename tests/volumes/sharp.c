/* Hulls with knife edges and needle tips, which magnify any error in the planes of their faces. */
#include "tests/volumes/court.h"
#include "tests/volumes/oracle.h"

#include <math.h>

enum {
    QUERIES = 96
};

/* Of hulls about 2 m long, within 5 m of the origin. */
#define TOLERANCE 1e-5

typedef struct blade {
    court *court;
    rng random;
    plain_piece piece;
    float thickness;
} blade;

typedef struct outline {
    uint32_t count;
    still_vec3 points[8];
    still_vec3 thin; /* 1 along the axes that shrink to the thickness */
} outline;

static const outline outlines[] = {
    /* A knife, a lens, a plate, a needle, and the point of a sword. */
    {6, {{1, 0, -1}, {1, 0, 1}, {-1, -1, -1}, {-1, -1, 1}, {-1, 1, -1}, {-1, 1, 1}}, {0, 1, 0}},
    {7,
     {{1, 0, 0},
      {0.3f, 0, 1},
      {-0.8f, 0, 0.6f},
      {-0.8f, 0, -0.6f},
      {0.3f, 0, -1},
      {0, 1, 0},
      {0, -1, 0}},
     {0, 1, 0}},
    {6, {{1, -1, 0}, {-1, -1, 1}, {-1, -1, -1}, {1, 1, 0}, {-1, 1, 1}, {-1, 1, -1}}, {0, 1, 0}},
    {4, {{1, 0, 0}, {-1, 1, 0}, {-1, -1, 1}, {-1, -1, -1}}, {0, 1, 1}},
    {5, {{1, 0, 0}, {-1, 1, 0}, {-1, -1, 0}, {-1, 0, 0.1f}, {-1, 0, -0.1f}}, {0, 1, 0}},
};

/* Round by round: as it is, turned in its own frame, posed, and posed and scaled. */
static void blade_add(blade *b, const outline *shape, int round)
{
    plain_piece *piece = &b->piece;
    *piece = (plain_piece){.kind = STILL_SHAPE_HULL, .point_count = shape->count};
    still_vec3 squash =
        vec3_add_scaled(vec3_sub(V(1, 1, 1), shape->thin), shape->thin, b->thickness / 2);
    still_quat baked = round == 1 ? random_rotation(&b->random) : QUAT_IDENTITY;
    for (uint32_t i = 0; i < shape->count; i++)
        piece->points[i] = vec3_rotate(baked, vec3_mul(shape->points[i], squash));
    still_shape hull = court_hull(b->court, piece->points, shape->count);
    still_pose pose = round >= 2 ? random_pose(&b->random, 1) : POSE_IDENTITY;
    if (round == 3)
        hull.size = V(-1.2f, 2, 0.7f);
    piece->map = plain_map_of(pose, hull.size);
    court_add(b->court, hull, pose);
}

static void for_each_blade(void (*check)(blade *b))
{
    static const float thicknesses[] = {0.2f, 0.01f, 1e-4f, 2e-5f};
    for (size_t i = 0; i < COUNT(outlines) * COUNT(thicknesses) * 4; i++) {
        void *state;
        court_create(&state);
        blade b = {
            .court = state, .random = {i}, .thickness = thicknesses[i / 4 % COUNT(thicknesses)]};
        blade_add(&b, &outlines[i / 4 / COUNT(thicknesses)], (int)(i % 4));
        check(&b);
        court_destroy(&state);
    }
}

static dvec3 any_corner(blade *b)
{
    uint32_t corner = random_below(&b->random, b->piece.point_count);
    return plain_map_point(&b->piece.map, vec3_widen(b->piece.points[corner]));
}

static dvec3 middle_of(const blade *b)
{
    dvec3 sum = {0, 0, 0};
    for (uint32_t i = 0; i < b->piece.point_count; i++)
        sum = dvec3_add(sum, vec3_widen(b->piece.points[i]));
    return plain_map_point(&b->piece.map, dvec3_scale(sum, 1.0 / b->piece.point_count));
}

/* From the middle to a corner, or to a point between two. */
static dvec3 any_spoke(blade *b)
{
    dvec3 from = any_corner(b), to = any_corner(b);
    double along = double_max(random_between(&b->random, -0.5f, 1), 0);
    return dvec3_sub(dvec3_add_scaled(from, dvec3_sub(to, from), along), middle_of(b));
}

/* A spoke's end, moved on by a millionth to a sixteenth of it. */
static still_vec3 past_the_end(blade *b, dvec3 spoke)
{
    double past = ldexp(1, -4 - (int)random_below(&b->random, 17));
    return dvec3_narrow(dvec3_add_scaled(middle_of(b), spoke, 1 + past));
}

static oracle_gap gap_at(const blade *b, still_vec3 point)
{
    plain_piece at = oracle_point(point);
    return oracle_distance((oracle_shape){.piece = &at}, &b->piece, TOLERANCE / 10, INFINITY);
}

/* Across the blade, along a spoke, or from a start just past the edge. */
static still_ray ray_through(blade *b, still_vec3 target, dvec3 spoke, int number)
{
    still_vec3 direction = number % 2
                               ? dvec3_narrow(dvec3_unit_or(dvec3_negate(spoke), (dvec3){1, 0, 0}))
                               : random_direction(&b->random);
    return (still_ray){.origin = vec3_add_scaled(target, direction, number % 8 < 2 ? 0 : -2),
                       .direction = direction,
                       .reach = 10};
}

static void check_on_surface(const blade *b, const still_ray *ray, const still_hit *hit)
{
    still_vec3 at = vec3_add_scaled(ray->origin, ray->direction, hit->distance);
    assert_near(fmax(gap_at(b, at).low, 0), 0, TOLERANCE);
    if (hit->started_inside)
        return;
    plain_piece point = oracle_point(at);
    assert_near(
        oracle_depth_along((oracle_shape){.piece = &point}, &b->piece, vec3_widen(hit->normal)), 0,
        TOLERANCE);
    assert_true(vec3_dot(hit->normal, ray->direction) < 1e-6f);
}

static void check_rays_past_edges(blade *b)
{
    const still_snapshot *snapshot = court_snapshot(b->court);
    still_ray rays[QUERIES];
    still_hit hits[QUERIES], single;
    for (int i = 0; i < QUERIES; i++) {
        dvec3 spoke = any_spoke(b);
        rays[i] = ray_through(b, past_the_end(b, spoke), spoke, i);
    }
    assert_ok(still_raycast_batch(snapshot, rays, QUERIES, NULL, hits));
    for (int i = 0; i < QUERIES; i++)
        if (hits[i].found)
            check_on_surface(b, &rays[i], &hits[i]);
    for (int isa = 0; use_isa(isa); isa++) {
        for (int i = 0; i < QUERIES; i++) {
            still_filter filter = {.flags = i % 3 ? 0 : STILL_LINEAR_SCAN};
            assert_ok(still_raycast(snapshot, &rays[i], &filter, &single));
            assert_memory_equal(&single, &hits[i], sizeof single);
        }
    }
}

static void rays_hit_nothing_past_an_edge_or_a_tip(void **state)
{
    (void)state;
    for_each_blade(check_rays_past_edges);
}

static void check_rays_within_edges(blade *b)
{
    const still_snapshot *snapshot = court_snapshot(b->court);
    for (int i = 2; i < QUERIES; i++) {
        /* The target is about a micrometre deep, which rounding the ray cannot undo. */
        dvec3 spoke = any_spoke(b);
        double within = double_min(1e-5 / b->thickness, 0.5);
        still_ray ray = ray_through(
            b, dvec3_narrow(dvec3_add_scaled(middle_of(b), spoke, 1 - within)), spoke, i);
        still_hit hit;
        assert_ok(still_raycast(snapshot, &ray, NULL, &hit));
        assert_true(hit.found && hit.distance <= (i % 8 < 2 ? 0 : 2) + TOLERANCE);
        check_on_surface(b, &ray, &hit);
    }
}

static void rays_do_not_slip_through_just_within_an_edge(void **state)
{
    (void)state;
    for_each_blade(check_rays_within_edges);
}

static void check_volumes(blade *b)
{
    const still_snapshot *snapshot = court_snapshot(b->court);
    for (int i = 0; i < QUERIES / 2; i++) {
        dvec3 spoke = any_spoke(b);
        still_pose at = {past_the_end(b, spoke), QUAT_IDENTITY};
        oracle_gap gap = gap_at(b, at.position);
        still_hit hit = court_nearest(b->court, at.position, INFINITY, 0);
        assert_true(hit.distance >= gap.low - TOLERANCE && hit.distance <= gap.high + TOLERANCE);
        assert_ok(still_signed_distance(snapshot, at.position, INFINITY, NULL, &hit));
        assert_true(hit.distance <= gap.high + TOLERANCE &&
                    fmax(hit.distance, 0) >= gap.low - TOLERANCE);
        float clear = (float)(gap.low - TOLERANCE);
        if (clear > 0) {
            assert_int_equal(court_overlap(b->court, still_sphere(clear), at, NULL), 0);
            assert_int_equal(
                court_overlap(b->court, still_box(V(clear / 2, clear / 2, clear / 2)), at, NULL),
                0);
        }
        assert_int_equal(
            court_overlap(b->court, still_sphere((float)(gap.high + TOLERANCE)), at, NULL), 1);

        still_ray path = ray_through(b, at.position, spoke, i);
        hit = court_sweep(b->court, still_sphere(0), (still_pose){path.origin, QUAT_IDENTITY},
                          path.direction, 10, 0);
        if (hit.found)
            check_on_surface(b, &path, &hit);
    }
}

static void volumes_find_edges_and_tips_where_they_are(void **state)
{
    (void)state;
    for_each_blade(check_volumes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rays_hit_nothing_past_an_edge_or_a_tip),
        cmocka_unit_test(rays_do_not_slip_through_just_within_an_edge),
        cmocka_unit_test(volumes_find_edges_and_tips_where_they_are),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
