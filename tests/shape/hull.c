#include "lib/shape/hull_draft.h"
#include "tests/shape/clouds.h"
#include "tests/support/allocator.h"

#include <stdlib.h>

static double height_over(const hull_geometry *hull, uint32_t face, still_vec3 point)
{
    dvec3 local = dvec3_sub(vec3_widen(point), vec3_widen(hull->centre));
    return dvec3_dot(vec3_widen(hull_normal(hull, face)), local) -
           hull->planes[face / TREE_WIDTH].offset[face % TREE_WIDTH];
}

static void assert_holds_cloud(const hull_geometry *hull, const still_vec3 *points, size_t count)
{
    double ulp = bounds_largest_coordinate(hull->geometry.bounds) * FLT_EPSILON;
    double highest = -INFINITY;
    for (size_t i = 0; i < count; i += 1 + count / 400) {
        for (uint32_t face = 0; face < hull->face_count; face++)
            highest = double_max(highest, height_over(hull, face, points[i]));
        dvec3 point = vec3_widen(points[i]);
        assert_true(dvec3_length(point) <= hull->geometry.radius + ulp);
        assert_true(dvec3_length(dvec3_sub(point, vec3_widen(hull->centre))) <=
                    hull->outer_radius + ulp);
    }
    assert_true(highest <= 4 * ulp);
}

/* The faces lie in their planes, and their areas as vectors cancel, as a closed surface's do. */
static void assert_closed(const hull_geometry *hull)
{
    double slack = hull_coplanar_slack(hull->geometry.bounds, hull->outer_radius);
    double reach = hull->outer_radius;
    dvec3 total = {0, 0, 0};
    for (uint32_t face = 0; face < hull->face_count; face++) {
        const uint16_t *corners = &hull->corners[hull->face_start[face]];
        uint32_t count = hull->face_start[face + 1] - hull->face_start[face];
        assert_true(count >= 3);
        dvec3 first = vec3_widen(hull_vertex(hull, corners[0])), area = {0, 0, 0};
        for (uint32_t i = 0; i < count; i++) {
            still_vec3 from = hull_vertex(hull, corners[i]);
            still_vec3 to = hull_vertex(hull, corners[(i + 1) % count]);
            assert_near(height_over(hull, face, from), 0, 1.5 * slack);
            area = dvec3_add(area, dvec3_cross(dvec3_sub(vec3_widen(from), first),
                                               dvec3_sub(vec3_widen(to), first)));
        }
        assert_true(dvec3_dot(area, vec3_widen(hull_normal(hull, face))) > -slack * reach);
        assert_near(vec3_length(hull_normal(hull, face)), 1, 4 * FLT_EPSILON);
        assert_true(-height_over(hull, face, hull->centre) >= hull->inner_radius);
        total = dvec3_add(total, area);
    }
    assert_near(dvec3_length(total), 0, 16 * slack * reach);
}

static void assert_same_hull(const still_geometry *a, const still_geometry *b)
{
    assert_memory_equal(a->content_hash, b->content_hash, sizeof a->content_hash);
    assert_int_equal(a->bytes, b->bytes);
    assert_memory_equal(&a->bounds, &b->bounds, sizeof a->bounds);
    assert_true(a->radius == b->radius && a->margin == b->margin);
    assert_memory_equal(&as_hull(a)->centre, &as_hull(b)->centre, sizeof(still_vec3));
    size_t header = (size_t)((const char *)as_hull(a)->planes - (const char *)a);
    assert_true(memcmp(as_hull(a)->planes, as_hull(b)->planes, a->bytes - header) == 0);
}

static void assert_reads_back(const still_geometry *hull)
{
    size_t count = still_hull_points(hull, NULL, 0);
    still_vec3 *corners = malloc(count * sizeof *corners);
    assert_int_equal(still_hull_points(hull, corners, count), count);
    const still_geometry *again = make_hull(corners, count);
    assert_same_hull(hull, again);
    still_geometry_release(again);
    free(corners);
}

static void check_cloud(still_vec3 *points, size_t count)
{
    const still_geometry *hull = make_hull(points, count);
    assert_holds_cloud(as_hull(hull), points, count);
    assert_closed(as_hull(hull));
    assert_reads_back(hull);
    for (int isa = 0; count < 200 && use_isa(isa); isa++) {
        const still_geometry *again = make_hull(points, count);
        assert_same_hull(hull, again);
        still_geometry_release(again);
    }
    still_geometry_release(hull);
    free(points);
}

static void any_cloud_gives_a_closed_hull_that_holds_it_and_reads_back(void **state)
{
    (void)state;
    static const float sizes[] = {1e-3f, 1, 1e4f, 1e-12f, 1e9f};
    rng r = {1};
    for (int trial = 0; trial < 1600; trial++) {
        cloud_kind kind = (cloud_kind)(trial % CLOUD_KINDS);
        size_t count = 8 + random_below(&r, trial % 7 == 0 ? 400 : 64);
        float size = sizes[random_below(&r, 5)];
        bool is_far = trial % 3 == 0 && kind != CLOUD_SLAB && size < 1e9f;
        still_pose pose = random_pose(&r, is_far ? 1e4f * size : size);
        if (trial % 5 == 0)
            pose = POSE_IDENTITY;
        check_cloud(make_cloud(&r, kind, count, size, pose), count);
    }
}

/* Points that are nearly the same, or nearly in one plane, are what can mislead the short path. */
static void a_jittered_lattice_gives_a_sound_hull(void **state)
{
    (void)state;
    rng r = {11};
    for (int trial = 0; trial < 3000; trial++) {
        size_t count = 8 + random_below(&r, 30);
        still_vec3 *points = make_cloud(&r, trial % 2 ? CLOUD_LATTICE : CLOUD_CYLINDER, count, 1,
                                        random_pose(&r, 1));
        float jitter = 1 / (float)(1 << (10 + trial % 13));
        for (size_t i = 0; i < count; i++)
            points[i] = vec3_add_scaled(points[i], random_direction(&r), jitter);
        check_cloud(points, count);
    }
}

static void thousands_of_points_on_a_curved_surface_give_a_sound_hull(void **state)
{
    (void)state;
    rng r = {2};
    for (int kind = 0; kind < CLOUD_KINDS; kind++) {
        check_cloud(make_cloud(&r, (cloud_kind)kind, 6000, 1, POSE_IDENTITY), 6000);
        check_cloud(make_cloud(&r, (cloud_kind)kind, 6000, 1, random_pose(&r, 10)), 6000);
    }
}

static void a_turned_cube_has_six_square_faces(void **state)
{
    (void)state;
    rng r = {3};
    for (int trial = 0; trial < 600; trial++) {
        size_t count = trial % 4 == 0 ? 200 : 8;
        still_pose pose = random_pose(&r, trial % 3 == 0 ? 1000 : 0);
        still_vec3 *points = make_cloud(&r, CLOUD_BOX_FACES, count, 1, pose);
        const still_geometry *hull = make_hull(points, count);
        /* Points on the faces may stand out of them by more than the corners do. */
        if (count == 8 || trial % 3 == 0) {
            assert_int_equal(as_hull(hull)->face_count, 6);
            assert_int_equal(still_hull_triangles(hull, NULL, 0), 12);
        }
        assert_in_range(as_hull(hull)->face_count, 6, 9);
        still_geometry_release(hull);
        free(points);
    }
}

static void a_cylinder_has_two_caps_and_flat_sides(void **state)
{
    (void)state;
    rng r = {4};
    still_vec3 *points = make_cloud(&r, CLOUD_CYLINDER, 400, 1, random_pose(&r, 0));
    const still_geometry *hull = make_hull(points, 400);
    assert_int_equal(as_hull(hull)->vertex_count, 400);
    assert_int_equal(as_hull(hull)->face_count, 202);
    still_geometry_release(hull);
    free(points);
}

static void only_corners_are_kept_in_the_order_of_the_cloud(void **state)
{
    (void)state;
    static const still_vec3 points[] = {{1, 0, 0},       {0, 0, 2}, {0.25f, 0.25f, 0.25f},
                                        {2, 0, 0},       {0, 0, 0}, {1, 1, 0},
                                        {0.5f, 0.5f, 0}, {0, 2, 0}, {0, 2, 0}};
    static const still_vec3 corners[] = {{0, 0, 2}, {2, 0, 0}, {0, 0, 0}, {0, 2, 0}};
    const still_geometry *hull = make_hull(points, sizeof points / sizeof *points);
    still_vec3 read[4] = {{0, 0, 0}};
    assert_int_equal(still_hull_points(hull, read, 3), 4);
    assert_memory_equal(read, corners, 3 * sizeof *read);
    assert_true(read[3].y == 0);

    uint32_t indices[4][3];
    assert_int_equal(still_hull_triangles(hull, indices[0], 4), 4);
    float volume = 0;
    for (int i = 0; i < 4; i++)
        volume += vec3_dot(corners[indices[i][0]],
                           vec3_cross(corners[indices[i][1]], corners[indices[i][2]]));
    assert_near(volume / 6, 8.0 / 6, 1e-6);
    assert_int_equal(still_hull_points(NULL, read, 4) + still_hull_triangles(NULL, NULL, 0), 0);
    still_geometry_release(hull);
}

static void a_slab_ten_kilometres_wide_may_be_a_millimetre_thick(void **state)
{
    (void)state;
    rng r = {5};
    still_vec3 *points = make_cloud(&r, CLOUD_BOX_FACES, 8, 1, POSE_IDENTITY);
    for (int i = 0; i < 8; i++)
        points[i] = vec3_mul(points[i], (still_vec3){5e3f, 5e-4f, 5e3f});
    check_cloud(points, 8);
}

/* A box 10 km wide and 1 mm thick, whose far end is `taper` times as thick. */
static void check_slab_margin(float taper, double growth)
{
    still_vec3 points[8];
    for (int i = 0; i < 8; i++)
        points[i] =
            (still_vec3){i & 1 ? 5e3f : -5e3f, (i & 2 ? 5e-4f : -5e-4f) * (i & 1 ? taper : 1),
                         i & 4 ? 5e3f : -5e3f};
    test_heap heap;
    test_heap_init(&heap);
    still_hull_desc desc = {points, 8, .allocator = &heap.allocator};
    const still_geometry *hull = NULL;
    for (size_t successes = 0; !hull; successes++) {
        assert_true(heap.live_bytes == 0 && successes < 99);
        test_heap_fail_after(&heap, successes, false);
        hull = still_hull_create(&desc, NULL);
    }
    double needed = growth * tree_pad(as_hull(hull)->outer_radius);
    assert_true(hull->margin >= needed && hull->margin < 4 * needed);
    still_geometry_release(hull);
}

static void a_thin_hulls_margin_is_about_as_far_as_its_corners_move(void **state)
{
    (void)state;
    check_slab_margin(1, sqrt(3));
    check_slab_margin(0.1f, sqrt(3));
    check_slab_margin(0, 1e4 / 5e-4); /* a knife's edge */
}

static bool takes_the_short_path(const still_vec3 *points, size_t count)
{
    const still_geometry *hull = make_hull(points, count);
    /* Only the short path shares its `face_start` between hulls. */
    const still_geometry *again = make_hull(points, count);
    bool shares = as_hull(hull)->face_start == as_hull(again)->face_start;
    still_geometry_release(again);
    still_geometry_release(hull);
    return shares;
}

static void most_small_clouds_take_the_short_path(void **state)
{
    (void)state;
    rng r = {6};
    int declined = 0;
    for (uint32_t trial = 0; trial < 610; trial++) {
        uint32_t count = 4 + trial % 61;
        still_vec3 *points = make_cloud(&r, CLOUD_SPHERE, count, 1, POSE_IDENTITY);
        for (uint32_t i = 0; i < count; i++)
            points[i].y *= trial % 2 ? 0.05f : 1;
        declined += !takes_the_short_path(points, count);
        free(points);
    }
    assert_in_range(declined, 0, 15);
}

/* The second highest point in a direction, from which a wrap may start, need not be a corner. */
static void inner_points_do_not_mislead_the_short_path(void **state)
{
    (void)state;
    enum {
        COUNT = SMALL_HULL_POINTS,
        FACES = 2 * COUNT
    };
    hull_plane_block planes[FACES / TREE_WIDTH];
    hull_vertex_block vertices[COUNT / TREE_WIDTH];
    uint16_t corners[3 * FACES];
    rng r = {12};
    int declined = 0;
    for (int trial = 0; trial < 300; trial++) {
        still_vec3 *points = make_cloud(&r, CLOUD_SOLID, COUNT, 1, POSE_IDENTITY);
        hull_draft draft = {.vertex_count = COUNT,
                            .face_count = hull_triangle_count(COUNT),
                            .planes = planes,
                            .vertices = vertices,
                            .corners = corners};
        declined += STILL_ISA_PICK(still_small_hull)(points, &draft, points) == 0;
        free(points);
    }
    assert_in_range(declined, 0, 6);
}

static void assert_refused(const still_vec3 *points, size_t count, still_status status,
                           const char *words)
{
    still_error error;
    still_hull_desc desc = {.points = points, .point_count = count};
    assert_null(still_hull_create(&desc, &error));
    assert_status(error.status, status);
    assert_mentions(error.message, words);
    assert_null(still_hull_create(&desc, NULL));
}

static void flat_clouds_are_refused(void **state)
{
    (void)state;
    still_vec3 points[100] = {{0, 0, 0}};
    assert_refused(points, 0, STILL_INVALID_ARGUMENT, "at least 4 points");
    assert_refused(points, 10, STILL_INVALID_ARGUMENT, "all the same");
    for (int i = 0; i < 100; i++)
        points[i] = (still_vec3){(float)i, (float)(2 * i), 5};
    assert_refused(points, 10, STILL_INVALID_ARGUMENT, "one line");
    points[3].x = 50;
    assert_refused(points, 100, STILL_INVALID_ARGUMENT, "one plane");
    points[4] = (still_vec3){0, 0, 0};
    for (int i = 0; i < 4; i++)
        points[i].z = i == 0 ? 1e-30f : 0;
    points[0].y = 9;
    assert_refused(points, 5, STILL_INVALID_ARGUMENT, "of its length");

    rng r = {7};
    for (size_t count = 4; count <= 100; count++) {
        still_pose pose = random_pose(&r, count % 2 ? 100 : 0);
        for (size_t i = 0; i < count; i++)
            points[i] = pose_apply(pose, vec3_mul(random_direction(&r), (still_vec3){1, 0, 1}));
        assert_refused(points, count, STILL_INVALID_ARGUMENT, "flat");
    }
}

static void bad_points_are_named(void **state)
{
    (void)state;
    rng r = {8};
    still_vec3 *points = make_cloud(&r, CLOUD_SPHERE, 20, 1, POSE_IDENTITY);
    points[19].z = 2e12f;
    assert_refused(points, 20, STILL_OVER_LIMIT, "point 19");
    points[19].z = -INFINITY;
    assert_refused(points, 20, STILL_INVALID_ARGUMENT, "point 19");
    points[7].y = NAN;
    assert_refused(points, 19, STILL_INVALID_ARGUMENT, "point 7");
    assert_refused(NULL, 20, STILL_INVALID_ARGUMENT, "NULL");
    assert_refused(points, STILL_MAX_HULL_POINTS + 1, STILL_OVER_LIMIT, "limit");
    assert_null(still_hull_create(NULL, NULL));
    assert_null(still_hull_create(
        &(still_hull_desc){.points = points, .point_count = 4, .allocator = &(still_allocator){0}},
        NULL));
    free(points);
}

static void too_many_corners_are_refused_but_inner_points_are_not_counted(void **state)
{
    (void)state;
    rng r = {9};
    still_vec3 *points = make_cloud(&r, CLOUD_SPHERE, 140000, 1, POSE_IDENTITY);
    assert_refused(points, 140000, STILL_OVER_LIMIT, "corners");
    assert_refused(points, 67000, STILL_OVER_LIMIT, "corners");
    free(points);
    check_cloud(make_cloud(&r, CLOUD_SOLID, 200000, 1, POSE_IDENTITY), 200000);
}

static void a_failed_allocation_leaks_nothing(void **state)
{
    (void)state;
    static const size_t counts[] = {20, 700};
    rng r = {10};
    for (int trial = 0; trial < 4 * CLOUD_KINDS; trial++) {
        test_heap heap;
        test_heap_init(&heap);
        size_t count = counts[trial % 2];
        still_vec3 *points = make_cloud(&r, (cloud_kind)(trial / 4), count, 1, POSE_IDENTITY);
        still_hull_desc desc = {
            .points = points, .point_count = count, .allocator = &heap.allocator};
        const still_geometry *hull = NULL;
        for (size_t successes = 0; !hull; successes++) {
            still_error error;
            test_heap_fail_after(&heap, successes, trial & 2);
            hull = still_hull_create(&desc, &error);
            assert_status(error.status, heap.failures ? STILL_OUT_OF_MEMORY : STILL_OK);
            assert_int_equal(heap.live_bytes, still_geometry_bytes(hull));
        }
        still_geometry_release(hull);
        assert_int_equal(heap.live_bytes, 0);
        free(points);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_cloud_gives_a_closed_hull_that_holds_it_and_reads_back),
        cmocka_unit_test(a_jittered_lattice_gives_a_sound_hull),
        cmocka_unit_test(thousands_of_points_on_a_curved_surface_give_a_sound_hull),
        cmocka_unit_test(a_turned_cube_has_six_square_faces),
        cmocka_unit_test(a_cylinder_has_two_caps_and_flat_sides),
        cmocka_unit_test(only_corners_are_kept_in_the_order_of_the_cloud),
        cmocka_unit_test(a_slab_ten_kilometres_wide_may_be_a_millimetre_thick),
        cmocka_unit_test(a_thin_hulls_margin_is_about_as_far_as_its_corners_move),
        cmocka_unit_test(most_small_clouds_take_the_short_path),
        cmocka_unit_test(inner_points_do_not_mislead_the_short_path),
        cmocka_unit_test(flat_clouds_are_refused),
        cmocka_unit_test(bad_points_are_named),
        cmocka_unit_test(too_many_corners_are_refused_but_inner_points_are_not_counted),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
