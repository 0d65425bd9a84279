/* Seeded scenes of every kind of shape: all paths give the same bits, and those are right. */
#define _POSIX_C_SOURCE 200809L /* NOLINT: the C library's own switch */

#include "tests/rays/stage.h"
#include "tests/volumes/oracle.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <pthread.h>

enum {
    SCATTERED = 192,
    BEAM = 64,
    RAYS = SCATTERED + 3 * BEAM,
    MOST_HITS = 64,
};

static const random_scene_desc scenes[] = {
    {.seed = 1, .body_count = 60, .spread = 6, .size = 1, .has_level = true},
    {.seed = 2, .body_count = 150, .spread = 7, .size = 1, .kinds = KINDS_CONVEX},
    {.seed = 3,
     .body_count = 60,
     .spread = 6,
     .size = 1,
     .centre = {6000, 4800, -6400},
     .has_level = true},
    {.seed = 4, .body_count = 40, .spread = 4e-3f, .size = 1e-3f},
    {.seed = 5, .body_count = 40, .spread = 2e4f, .size = 5e3f, .has_level = true},
    {.seed = 6, .body_count = 25, .spread = 0, .size = 1},
    {.seed = 7, .body_count = 3, .spread = 1, .size = 1},
};

static const plain_piece *random_piece(const random_scene *in, rng *r)
{
    /* By body, so that meshes do not crowd out the solids. */
    uint32_t slot = random_below(r, in->desc.body_count);
    const plain_piece *first = in->shapes.pieces;
    const plain_piece *end = first + in->shapes.piece_count;
    while (first + 1 < end && first->slot < slot)
        first++;
    size_t count = 1;
    while (first + count < end && first[count].slot == slot)
        count++;
    return first + random_below(r, count);
}

/* A vertex, a point of an edge, or a point where a round solid touches its box. */
static still_vec3 delicate_point(const plain_piece *piece, rng *r, dvec3 *tangent)
{
    float along = random_below(r, 2) ? random_between(r, 0, 1) : 0;
    still_vec3 size = piece->size;
    still_vec3 local = {size.x, piece->kind == STILL_SHAPE_CONE ? -size.y : along * size.y, size.z};
    if (piece->point_count > 0) {
        uint32_t i = random_below(r, piece->point_count);
        still_vec3 next = piece->points[(i + 1) % piece->point_count];
        local = vec3_add_scaled(piece->points[i], vec3_sub(next, piece->points[i]), along);
    }
    *tangent = plain_map_vector(&piece->map, (dvec3){0, random_between(r, -1, 1), 1});
    return dvec3_narrow(plain_map_point(&piece->map, vec3_widen(local)));
}

static still_ray scattered_ray(const random_scene *in, rng *r, size_t kind)
{
    float size = in->desc.size;
    still_ray ray = {.origin = random_scene_pose(in, r).position, .reach = INFINITY};
    ray.origin = vec3_add(ray.origin, random_in_cube(r, -2 * size, 2 * size));
    float length = random_between(r, 0.1f, 9); /* apart: arguments have no order of evaluation */
    ray.direction = vec3_scale(random_direction(r), length);
    dvec3 tangent;
    still_vec3 aim = delicate_point(random_piece(in, r), r, &tangent);
    if (kind == 0) {
        ray.direction = vec3_sub(aim, ray.origin);
    } else if (kind == 1) {
        ray.direction = dvec3_narrow(dvec3_unit_or(tangent, (dvec3){1, 0, 0}));
        ray.origin = vec3_add_scaled(aim, ray.direction, -2 * size);
    } else if (kind == 2) {
        uint32_t axis = random_below(r, 3);
        ray.direction = vec3_scale((still_vec3){axis == 0, axis == 1, axis == 2},
                                   random_below(r, 2) ? 1 : -2); /* with zeros of either sign */
        ray.origin = vec3_add_scaled(aim, ray.direction, -size);
    } else if (kind == 3) {
        ray.min_distance = random_between(r, 0, 2 * size);
        ray.reach = random_between(r, 0, 8 * size);
    } else if (kind == 4) {
        ray.origin = aim;
    }
    return ray;
}

/* Unrelated rays, then rays straight down, then a wide and a narrow beam. */
static void make_rays(const random_scene *in, rng *r, still_ray rays[RAYS])
{
    for (size_t i = 0; i < SCATTERED + BEAM; i++) {
        rays[i] = scattered_ray(in, r, i < SCATTERED ? i % 6 : 5);
        rays[i].direction = i < SCATTERED ? rays[i].direction : (still_vec3){0, -1, -0.0f};
    }
    for (size_t first = SCATTERED + BEAM; first < RAYS; first += BEAM) {
        still_ray middle = scattered_ray(in, r, 0);
        float spread = vec3_length(middle.direction) * (first + BEAM < RAYS ? 0.04f : 1e-4f);
        for (size_t i = first; i < first + BEAM; i++) {
            rays[i] = middle;
            rays[i].direction = vec3_add(middle.direction, random_in_cube(r, -spread, spread));
            rays[i].min_distance = i % 5 == 0 ? in->desc.size : 0;
        }
    }
}

static still_line line_along(still_ray ray, float length)
{
    return (still_line){
        .from = ray.origin,
        .to = vec3_add_scaled(ray.origin, ray.direction, length / vec3_length(ray.direction))};
}

/* Whether the stretch crosses the triangle, clear of its edges. */
static bool surely_crosses(oracle_shape stretch, dvec3 from, const plain_piece *triangle,
                           double tolerance)
{
    dvec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] =
            dvec3_sub(plain_map_point(&triangle->map, vec3_widen(triangle->points[i])), from);
    dvec3 normal =
        dvec3_cross(dvec3_sub(corners[1], corners[0]), dvec3_sub(corners[2], corners[0]));
    normal = dvec3_unit_or(normal, (dvec3){0, 0, 0});
    double before = -dvec3_dot(corners[0], normal);
    double after = before + dvec3_dot(stretch.stretch, normal);
    if (before * after >= 0 || fmin(fabs(before), fabs(after)) < tolerance)
        return false;
    dvec3 crossing = dvec3_scale(stretch.stretch, before / (before - after));
    dvec3 unit = dvec3_unit_or(stretch.stretch, normal);
    for (int i = 0; i < 3; i++) {
        dvec3 edge = dvec3_unit_or(dvec3_sub(corners[(i + 1) % 3], corners[i]), normal);
        double inside = dvec3_dot(dvec3_cross(edge, dvec3_sub(crossing, corners[i])), normal);
        if (inside * fabs(dvec3_dot(unit, normal)) < tolerance)
            return false;
    }
    return true;
}

static bool is_piece_of(const plain_piece *piece, const still_hit *hit)
{
    return piece->slot == hit->owner.source_slot && piece->part == hit->part &&
           piece->triangle == hit->triangle;
}

/* The hit lies on what it names, and its normal is that of a plane which touches that there. */
static bool hit_is_on(const plain_piece *piece, oracle_shape at, const still_hit *hit,
                      double tolerance, double size)
{
    if (!is_piece_of(piece, hit) ||
        oracle_distance(at, piece, tolerance / 8, tolerance).low > tolerance)
        return false;
    return hit->started_inside || fabs(oracle_depth_along(at, piece, vec3_widen(hit->normal))) <=
                                      2 * tolerance + 1e-4 * size;
}

/* By backward error, which is all that a grazing ray allows: the ray is within the tolerance of the
 * hit, and before it goes no deeper than that into anything. */
static void assert_agrees_with_oracle(const random_scene *in, still_ray ray, const still_hit *hit)
{
    double size = in->desc.size;
    double extent = in->desc.spread + 8 * size;
    double tolerance = 1e-5 * size + 6 * FLT_EPSILON * (vec3_max_abs(in->desc.centre) + extent);
    dvec3 unit = dvec3_unit_or(vec3_widen(ray.direction), (dvec3){0, 0, 0});
    double end = hit->found ? hit->distance : fmin(ray.reach, 6 * extent);
    plain_piece origin = oracle_point(ray.origin);
    oracle_shape before = {&origin, dvec3_scale(unit, ray.min_distance),
                           dvec3_scale(unit, end - ray.min_distance)};
    oracle_shape at = {&origin, dvec3_scale(unit, end), {0, 0, 0}};
    dvec3 start = dvec3_add(vec3_widen(ray.origin), before.shift);

    bool confirmed = false;
    for (size_t i = 0; i < in->shapes.piece_count; i++) {
        const plain_piece *piece = &in->shapes.pieces[i];
        confirmed = confirmed || (hit->found && hit_is_on(piece, at, hit, tolerance, size));
        if (end > ray.min_distance)
            assert_false(piece->kind == STILL_SHAPE_MESH
                             ? surely_crosses(before, start, piece, tolerance)
                             : oracle_surely_overlaps(before, piece, tolerance));
    }
    assert_int_equal(confirmed, hit->found);
    if (!hit->found)
        return;
    assert_true(hit->distance >= ray.min_distance && hit->distance <= ray.reach);
    assert_vec3_near(hit->point, dvec3_narrow(dvec3_add(vec3_widen(ray.origin), at.shift)),
                     tolerance);
    assert_near(vec3_length(hit->normal), 1, 1e-6);
    assert_true(dvec3_dot(vec3_widen(hit->normal), unit) <= 1e-6);
}

static void every_path_gives_the_same_hits_and_the_oracle_agrees(void **state)
{
    (void)state;
    for (size_t k = 0; k < sizeof scenes / sizeof *scenes; k++) {
        random_scene in;
        random_scene_create(&in, scenes[k]);
        rng r = {100 + k};
        still_ray rays[RAYS];
        still_hit hits[RAYS];
        make_rays(&in, &r, rays);
        cast_everywhere(in.snapshot, rays, RAYS, NULL, hits);
        size_t found = 0;
        for (size_t i = 0; i < RAYS; i++) {
            if (i < SCATTERED || i % 8 == 0)
                assert_agrees_with_oracle(&in, rays[i], &hits[i]);
            found += hits[i].found && hits[i].distance > 0;
        }
        assert_in_range(found, RAYS / 10, RAYS - 1);

        cast_everywhere(in.snapshot, rays + SCATTERED, BEAM, NULL, hits);
        still_filter choosy = {.layers = 1 | 2 | 4,
                               .flags = STILL_SKIP_START_INSIDE | STILL_SKIP_BACK_FACES,
                               .ignore = in.bodies + 1,
                               .ignore_count = 2};
        cast_everywhere(in.snapshot, rays, RAYS, &choosy, hits);
        random_scene_destroy(&in);
    }
}

static void a_line_is_blocked_exactly_if_a_ray_along_it_hits_before_its_end(void **state)
{
    (void)state;
    for (size_t k = 0; k < sizeof scenes / sizeof *scenes; k++) {
        random_scene in;
        random_scene_create(&in, scenes[k]);
        rng r = {200 + k};
        still_ray rays[RAYS];
        still_line lines[RAYS];
        bool visible[RAYS];
        make_rays(&in, &r, rays);
        for (size_t i = 0; i < RAYS; i++)
            lines[i] = line_along(rays[i], in.desc.size * random_between(&r, 1, 6));
        see_everywhere(in.snapshot, lines + SCATTERED, BEAM, NULL, visible);
        see_everywhere(in.snapshot, lines, RAYS, NULL, visible);
        for (size_t i = 0; i < RAYS; i++) {
            still_ray ray = {
                lines[i].from, vec3_sub(lines[i].to, lines[i].from), 0, INFINITY, {0, 0}};
            still_hit hit;
            assert_ok(still_raycast(in.snapshot, &ray, NULL, &hit));
            float share = hit.found ? hit.distance / vec3_length(ray.direction) : INFINITY;
            if (share < 0.99f || share > 1)
                assert_int_equal(visible[i], share > 1);
        }
        random_scene_destroy(&in);
    }
}

static void all_hits_start_with_the_nearest_and_a_shorter_list_is_their_front(void **state)
{
    (void)state;
    for (size_t k = 0; k < sizeof scenes / sizeof *scenes; k++) {
        random_scene in;
        random_scene_create(&in, scenes[k]);
        rng r = {300 + k};
        for (size_t i = 0; i < 48; i++) {
            still_ray ray = scattered_ray(&in, &r, i % 6);
            still_hit all[MOST_HITS];
            still_hit few[2];
            size_t count;
            size_t kept;
            (void)cast_all_everywhere(in.snapshot, ray, NULL, all, MOST_HITS, &count);
            assert_status(cast_all_everywhere(in.snapshot, ray, NULL, few, 2, &kept),
                          count > 2 ? STILL_TRUNCATED : STILL_OK);
            assert_memory_equal(few, all, kept * sizeof *few);
            assert_ok(still_raycast(in.snapshot, &ray, NULL, few));
            assert_int_equal(few[0].found, count > 0);
            assert_memory_equal(few, all, count > 0 ? sizeof *few : 0);
            for (size_t n = 1; n < count; n++)
                assert_true(all[n - 1].distance <= all[n].distance);
        }
        random_scene_destroy(&in);
    }
}

static void a_beam_shares_its_nodes(void **state)
{
    (void)state;
    random_scene in;
    random_scene_create(&in, scenes[0]);
    still_ray rays[BEAM];
    still_hit hits[BEAM];
    for (size_t i = 0; i < BEAM; i++)
        rays[i] = ray_from(1, 9, 2, 0.1f + (float)(i % 8) / 256, -1, 0.1f + (float)(i >> 3) / 256);
    still_query_stats together = {0};
    still_query_stats apart = {0};
    assert_ok(
        still_raycast_batch(in.snapshot, rays, BEAM, &(still_filter){.stats = &together}, hits));
    assert_ok(
        still_raycast_batch(in.snapshot, rays, BEAM - 1, &(still_filter){.stats = &apart}, hits));
    assert_int_equal(together.queries, BEAM);
    assert_in_range(together.nodes_visited, 1, apart.nodes_visited / 2);
    random_scene_destroy(&in);
}

static void the_hits_are_the_same_bits_on_every_platform(void **state)
{
    (void)state;
    uint64_t hash = 0;
    for (size_t k = 0; k < sizeof scenes / sizeof *scenes; k++) {
        random_scene in;
        random_scene_create(&in, scenes[k]);
        rng r = {400 + k};
        still_ray rays[RAYS];
        still_hit hits[RAYS];
        make_rays(&in, &r, rays);
        assert_ok(still_raycast_batch(in.snapshot, rays, RAYS, NULL, hits));
        for (size_t i = 0; i < RAYS; i++)
            hits[i].owner.world = hits[i].owner.token = 0;
        hash = XXH3_64bits_withSeed(hits, sizeof hits, hash);
        random_scene_destroy(&in);
    }
    assert_int_equal(hash, 0x7e8891384936d8a6u);
}

typedef struct errand {
    const still_snapshot *snapshot;
    still_ray rays[RAYS];
    still_hit hits[RAYS];
} errand;

static void *cast_errand(void *argument)
{
    errand *e = argument;
    return still_raycast_batch(e->snapshot, e->rays, RAYS, NULL, e->hits) == STILL_OK ? e : NULL;
}

/* The thread's stack is painted and far larger than it may use, as some platforms demand. */
static void a_batch_through_the_deepest_compound_fits_a_fibers_stack(void **state)
{
#if defined(NDEBUG) && defined(__linux__)
    stage *s = *state;
    still_shape shape = still_instance(make_square(9));
    for (int depth = 0; depth < STILL_MAX_COMPOUND_DEPTH; depth++) {
        still_part parts[] = {{shape, POSE_IDENTITY},
                              {still_sphere(1), {{0, -5, 0}, QUAT_IDENTITY}}};
        const still_geometry *outer =
            still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 2}, NULL);
        still_geometry_release(shape.geometry);
        shape = still_instance(outer);
    }
    stage_add(s, shape, 0, 0, 0);
    static errand e;
    e.snapshot = stage_capture(s);
    for (size_t i = 0; i < RAYS; i++)
        e.rays[i] = ray_from(i < SCATTERED ? (float)i / 64 : 0, 4, 0, 0.1f, -1, 0.1f);

    static alignas(4096) unsigned char stack[1 << 18];
    memset(stack, 0x5a, sizeof stack);
    pthread_attr_t attributes;
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
    assert_int_equal(pthread_create(&thread, &attributes, cast_errand, &e), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_int_equal(pthread_attr_destroy(&attributes), 0);
    assert_true(result && e.hits[0].found && e.hits[RAYS - 1].found);

    size_t untouched = 0;
    while (stack[untouched] == 0x5a)
        untouched++;
    assert_in_range(sizeof stack - untouched, 1, 60 << 10);
#else
    (void)state;
    (void)cast_errand;
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_gives_the_same_hits_and_the_oracle_agrees),
        cmocka_unit_test(a_line_is_blocked_exactly_if_a_ray_along_it_hits_before_its_end),
        cmocka_unit_test(all_hits_start_with_the_nearest_and_a_shorter_list_is_their_front),
        cmocka_unit_test(a_beam_shares_its_nodes),
        cmocka_unit_test(the_hits_are_the_same_bits_on_every_platform),
        stage_test(a_batch_through_the_deepest_compound_fits_a_fibers_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
