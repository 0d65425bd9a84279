/* Kinds of fault that users have met in other engines, one small scene for each. */
#include "tests/volumes/court.h"

/* For normals, the weights of corners, and where a sweep touches. */
#define LOOSE 0.002

static still_hit cast(court *c, still_vec3 origin, still_vec3 direction, float reach)
{
    still_hit hit;
    still_ray ray = {.origin = origin, .direction = direction, .reach = reach};
    assert_ok(still_raycast(court_snapshot(c), &ray, NULL, &hit));
    return hit;
}

static void ray_does_not_slip_through_a_shared_edge(void **state)
{
    court *c = *state;
    static const still_vec3 points[] = {
        {-1.3f, 0.4f, 0.7f}, {1.9f, 0.9f, -0.5f}, {0.6f, 0.1f, 1.8f}, {-0.2f, 0.3f, -1.7f}};
    static const uint32_t indices[] = {2, 1, 0, 3, 0, 1};
    court_add(c, court_mesh(c, points, COUNT(points), indices, COUNT(indices)), AT(0, 0, 0));
    still_hit hit = cast(c, V(0.8f, 4.1f, 1.3f), V(-0.82f, -3.5f, -1.08f), 20);
    assert_hit(hit, 0, 3.753505, 0.0001);
    assert_vec3_near(hit.point, V(-0.02f, 0.6f, 0.22f), 0.0001);
}

static void ray_with_negative_zeros_finds_the_upper_triangle(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(1, 1, 1)), AT(0, -5, 0));
    court_add(c, still_sphere(1), AT(5, 4, 0));
    static const still_vec3 points[] = {{0, 0, 0},  {4, 1, 0},  {0, 0.5f, 4},
                                        {0, -3, 0}, {4, -3, 0}, {0, -3, 4}};
    static const uint32_t indices[] = {3, 5, 4, 0, 2, 1};
    court_add(c, court_mesh(c, points, COUNT(points), indices, COUNT(indices)), AT(-1, 2, -1));
    still_hit hit = cast(c, V(0, 7, 0.5f), V(-0.0f, -2, -0.0f), 50);
    assert_hit(hit, 2, 4.5625, 0.0001);
    assert_int_equal(hit.triangle, 1);
    assert_vec3_near(hit.point, V(0, 2.4375f, 0.5f), 0.0001);
    assert_vec3_near(hit.normal, V(-0.24077f, 0.96309f, -0.12039f), LOOSE);
    assert_near(hit.u, 0.375, LOOSE);
    assert_near(hit.v, 0.25, LOOSE);
}

static void ray_in_the_plane_of_a_box_face_touches_its_edge(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(1, 0.5f, 2)), AT(3, 1.5f, -1));
    still_hit hit = cast(c, V(-2, 2, -0.25f), V(1, 0, 0), 20);
    assert_hit(hit, 0, 4, 0.0001);
    assert_vec3_near(hit.point, V(2, 2, -0.25f), 0.0001);
}

static void far_ray_tells_small_spheres_apart(void **state)
{
    court *c = *state;
    court_add(c, still_sphere(0.25f), AT(-1.75f, 3.167f, -6));
    court_add(c, still_sphere(0.25f), AT(0.1f, 0.05f, 0.2f));
    still_hit hit = cast(c, V(-2000, 3000, -6000), V(2, -3, 6), 10000);
    assert_hit(hit, 1, 6999.9739, 0.005);
    assert_vec3_near(hit.point, V(-0.0075f, 0.0112f, -0.0224f), 0.005);
}

static void tiny_triangle_stops_a_ray(void **state)
{
    court *c = *state;
    static const still_vec3 points[] = {
        {1e-05f, 0, 2e-05f}, {8e-05f, 1e-05f, 1e-05f}, {3e-05f, 2e-05f, 9e-05f}};
    static const uint32_t indices[] = {0, 2, 1};
    court_add(c, court_mesh(c, points, COUNT(points), indices, COUNT(indices)), AT(0, 0, 0));
    court_add(c, still_box(V(1, 0.25f, 1)), AT(0, -1, 0));
    still_hit hit = cast(c, V(0.00105f, 0.00401f, -0.00047f), V(-2, -8, 1), 5);
    assert_hit(hit, 0, 0.004153932, 1e-06);
    assert_int_equal(hit.triangle, 0);
    assert_vec3_near(hit.point, V(4.9851e-05f, 9.403e-06f, 3.0075e-05f), 1e-06);
    assert_vec3_near(hit.normal, V(-0.1693f, 0.95937f, -0.22573f), LOOSE);
    assert_near(hit.u, 0.21642, LOOSE);
    assert_near(hit.v, 0.50746, LOOSE);
}

static void ray_from_inside_a_cylinder_hits_at_once(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(2, 0.5f, 2)), AT(1, -2, -3));
    court_add(c, still_cylinder(0.75f, 1.25f), AT(1, 2, -3));
    still_hit hit = cast(c, V(1, 2.5f, -3), V(0, -1, 0), 10);
    assert_hit(hit, 1, 0, 1e-06);
}

static void ray_on_a_grid_line_meets_the_ground(void **state)
{
    court *c = *state;
    static const float heights[] = {0.2f, 0.9f, 1.4f, 0.3f, 0.6f, 0.1f,
                                    0.5f, 1.1f, 1.3f, 0.8f, 0.2f, 0.7f};
    still_heightfield_desc ground = {
        .heights = heights, .count_x = 4, .count_z = 3, .spacing_x = 0.7f, .spacing_z = 1.3f};
    court_add(c, court_keep(c, still_heightfield_create(&ground, NULL)), AT(0, 0, 0));
    still_hit hit = cast(c, V(1.4f, 6, 0.9f), V(0, -1, 0), 20);
    assert_hit(hit, 0, 5.223077, 0.0001);
    assert_vec3_near(hit.point, V(1.4f, 0.776923f, 0.9f), 0.0001);
}

static void ray_on_a_turned_part_gets_its_number_and_normal(void **state)
{
    court *c = *state;
    still_part parts[] = {
        {.shape = still_sphere(0.5f), .pose = AT(-2, 0, 0)},
        {.shape = still_box(V(1.5f, 0.25f, 0.5f)), .pose = TURNED(2, 1, 0, 0, 0, 0.28f, 0.96f)},
        {.shape = still_capsule(0.3f, 0.8f), .pose = TURNED(0, -1, 1, 0.6f, 0, 0, 0.8f)}};
    court_add(c, court_compound(c, parts, COUNT(parts)), TURNED(4, 1, -2, 0, 0.6f, 0, 0.8f));
    still_hit hit = cast(c, V(3.5f, 7, -3), V(1.3f, -4.3f, -1.7f), 20);
    assert_hit(hit, 0, 4.702497, 0.0001);
    assert_int_equal(hit.part, 1);
    assert_vec3_near(hit.point, V(4.772764f, 2.790086f, -4.664384f), 0.0001);
    assert_vec3_near(hit.normal, V(-0.15053f, 0.8432f, 0.5161f), LOOSE);
}

static void hull_of_redundant_points_keeps_its_slope(void **state)
{
    court *c = *state;
    static const still_vec3 points[] = {
        {0, 2, 0},   {0, 2, 0}, {1, 2, 1},    {-1, 2, 1},      {1, 2, -1},
        {-1, 2, -1}, {1, 2, 0}, {1.5f, 1, 0}, {1.5f, 1, 1.5f}, {1.5f, 1, -0.5f},
        {0, 1, 0},   {2, 0, 2}, {-2, 0, 2},   {2, 0, -2},      {-2, 0, -2},
        {2, 0, 0},   {0, 0, 0}, {2, 0, 2},    {1, 2, -1}};
    court_add(c, court_hull(c, points, COUNT(points)), AT(1, -1, 3));
    still_hit hit = cast(c, V(7, 2, 5), V(-4.25f, -2.5f, -0.5f), 20);
    assert_hit(hit, 0, 4.956057, 0.0001);
    assert_vec3_near(hit.point, V(2.75f, -0.5f, 4.5f), 0.0001);
    assert_vec3_near(hit.normal, V(0.89443f, 0.44721f, 0), LOOSE);
}

static void crossings_on_diagonals_count_once(void **state)
{
    court *c = *state;
    court_add(c, still_sphere(1), AT(1.5f, 2.25f, 8));
    court_add(c, court_box_mesh(c, V(2, 1, 1.5f)), AT(1, 2, 1));
    still_ray ray = {.origin = {1.5f, 2.25f, -4}, .direction = {0, 0, 1}, .reach = 30};
    still_hit hits[8];
    size_t count;
    assert_ok(still_raycast_all(court_snapshot(c), &ray, NULL, hits, 8, &count));
    assert_int_equal(count, 3);
    assert_hit(hits[0], 1, 3.5, 0.0001);
    assert_vec3_near(hits[0].point, V(1.5f, 2.25f, -0.5f), 0.0001);
    assert_hit(hits[1], 1, 6.5, 0.0001);
    assert_vec3_near(hits[1].point, V(1.5f, 2.25f, 2.5f), 0.0001);
    assert_hit(hits[2], 0, 11, 0.0001);
    assert_vec3_near(hits[2].point, V(1.5f, 2.25f, 7), 0.0001);
    assert_vec3_near(hits[2].normal, V(0, 0, -1), LOOSE);
}

static void exact_touch_overlaps_and_a_small_gap_does_not(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(0.5f, 0.5f, 0.5f)), AT(3.5f, 1.25f, 0));
    court_add(c, still_box(V(0.5f, 0.5f, 0.5f)), AT(0.498f, 1, 0));
    court_add(c, still_sphere(0.75f), AT(2.25f, 2.25f, 0.5f));
    court_add(c, still_box(V(0.25f, 0.25f, 0.25f)), AT(3.25f, 0.25f, 1.75f));
    assert_int_equal(court_overlap(c, still_box(V(1, 0.5f, 1.5f)), AT(2, 1, 0), NULL),
                     1 << 0 | 1 << 2 | 1 << 3);
}

static void parallel_capsules_overlap_only_when_they_reach(void **state)
{
    court *c = *state;
    court_add(c, still_capsule(0.5f, 2), TURNED(0.7328f, 2.8696f, 3, 0, 0, 0.6f, 0.8f));
    court_add(c, still_capsule(0.5f, 2), TURNED(0.3128f, 1.4296f, 3, 0, 0, 0.6f, 0.8f));
    court_add(c, still_capsule(0.5f, 0.5f), TURNED(-1.1504f, 2.6272f, 3, 0, 0, 0.6f, 0.8f));
    court_add(c, still_capsule(0.5f, 0.5f), TURNED(3.1696f, 1.3672f, 3, 0, 0, 0.6f, 0.8f));
    assert_int_equal(
        court_overlap(c, still_capsule(0.25f, 1), TURNED(1, 2, 3, 0, 0, 0.6f, 0.8f), NULL),
        1 << 1 | 1 << 2);
}

static void resting_box_swept_into_its_floor_hits_at_once(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(4, 0.5f, 4)), AT(0, -0.5f, 0));
    still_hit hit = court_sweep(c, still_box(V(0.5f, 0.25f, 0.75f)), AT(1.25f, 0.25f, -0.5f),
                                V(3, -4, 0), 2, 0);
    assert_hit(hit, 0, 0, 0.0001);
}

static void swept_sphere_stops_at_a_thin_triangles_edge(void **state)
{
    court *c = *state;
    static const still_vec3 points[] = {{-4, 0, 0}, {0, 0, 0.5f}, {4, 0, 0}};
    static const uint32_t indices[] = {0, 1, 2};
    court_add(c, court_mesh(c, points, COUNT(points), indices, COUNT(indices)), AT(0, 0, 0));
    still_hit hit =
        court_sweep(c, still_sphere(0.5f), AT(4, 1.2f, 1.3f), V(-4, -1.2f, -0.55f), 10, 0);
    assert_hit(hit, 0, 3.414513, 0.0001);
    assert_int_equal(hit.triangle, 0);
    assert_vec3_near(hit.point, V(0.702248f, 0, 0.412219f), LOOSE);
}

static void long_shallow_sweep_stops_on_a_thin_plate(void **state)
{
    court *c = *state;
    court_add(c, still_box(V(60, 0.02f, 8)), AT(0, 0, 0));
    still_hit hit =
        court_sweep(c, still_capsule(0.25f, 0.5f), AT(-1200, 241, 3), V(5, -1, 0), 5000, 0);
    assert_hit(hit, 0, 1224.9375, 0.005);
    assert_vec3_near(hit.normal, V(0, 1, 0), LOOSE);
}

static void nearest_passes_over_triangles_of_no_area(void **state)
{
    court *c = *state;
    static const still_vec3 points[] = {{0, 2, 0},   {1, 2, 1},  {2, 2, 2},
                                        {-1, 0, -1}, {-1, 0, 5}, {5, 0, -1}};
    static const uint32_t indices[] = {0, 2, 2, 0, 1, 2, 3, 4, 5};
    court_add(c, court_mesh(c, points, COUNT(points), indices, COUNT(indices)), AT(0, 0, 0));
    still_hit hit = court_nearest(c, V(1, 1.75f, 0.5f), 10, 0);
    assert_hit(hit, 0, 1.75, 0.0001);
    assert_int_equal(hit.triangle, 2);
    assert_vec3_near(hit.point, V(1, 0, 0.5f), 0.0001);
    assert_vec3_near(hit.normal, V(0, 1, 0), LOOSE);
    assert_near(hit.u, 0.25, LOOSE);
    assert_near(hit.v, 0.33333, LOOSE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        court_test(ray_does_not_slip_through_a_shared_edge),
        court_test(ray_with_negative_zeros_finds_the_upper_triangle),
        court_test(ray_in_the_plane_of_a_box_face_touches_its_edge),
        court_test(far_ray_tells_small_spheres_apart),
        court_test(tiny_triangle_stops_a_ray),
        court_test(ray_from_inside_a_cylinder_hits_at_once),
        court_test(ray_on_a_grid_line_meets_the_ground),
        court_test(ray_on_a_turned_part_gets_its_number_and_normal),
        court_test(hull_of_redundant_points_keeps_its_slope),
        court_test(crossings_on_diagonals_count_once),
        court_test(exact_touch_overlaps_and_a_small_gap_does_not),
        court_test(parallel_capsules_overlap_only_when_they_reach),
        court_test(resting_box_swept_into_its_floor_hits_at_once),
        court_test(swept_sphere_stops_at_a_thin_triangles_edge),
        court_test(long_shallow_sweep_stops_on_a_thin_plate),
        court_test(nearest_passes_over_triangles_of_no_area),
    };
    int failures = 0;
    for (int isa = 0; use_isa(isa); isa++)
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    return failures;
}
