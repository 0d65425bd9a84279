/* Rays against each shape, with answers worked out by hand. */
#include "tests/rays/stage.h"

static void assert_hit(still_hit hit, float distance, still_vec3 normal)
{
    assert_true(hit.found);
    assert_near(hit.distance, distance, 2e-6 * distance);
    assert_vec3_near(hit.normal, normal, 2e-6);
}

static void a_sphere_is_hit_off_centre_and_at_a_tangent(void **state)
{
    stage *s = *state;
    stage_add(s, still_sphere(5), 10, 0, 0);
    still_hit hit = stage_cast(s, ray_from(0, 3, 0, 2, 0, 0), NULL);
    assert_hit(hit, 6, (still_vec3){-0.8f, 0.6f, 0});
    assert_vec3_near(hit.point, (still_vec3){6, 3, 0}, 1e-6);
    assert_int_equal(hit.triangle, STILL_NO_INDEX);
    assert_int_equal(hit.part, STILL_NO_INDEX);

    assert_hit(stage_cast(s, ray_from(0, 5, 0, 1, 0, 0), NULL), 10, (still_vec3){0, 1, 0});
    assert_false(stage_cast(s, ray_from(0, 5.00001f, 0, 1, 0, 0), NULL).found);
    assert_false(stage_cast(s, ray_from(0, 3, 0, -1, 0, 0), NULL).found);
}

static void a_capsule_is_hit_on_its_side_its_cap_and_along_its_axis(void **state)
{
    stage *s = *state;
    stage_add(s, still_capsule(5, 2), 0, 0, 0);
    assert_hit(stage_cast(s, ray_from(-9, 1, 3, 1, 0, 0), NULL), 5, (still_vec3){-0.8f, 0, 0.6f});
    assert_hit(stage_cast(s, ray_from(-9, 5, 0, 1, 0, 0), NULL), 5, (still_vec3){-0.8f, 0.6f, 0});
    assert_hit(stage_cast(s, ray_from(3, -9, 0, 0, 1, 0), NULL), 3, (still_vec3){0.6f, -0.8f, 0});
    assert_hit(stage_cast(s, ray_from(5, 9, 0, 0, -1, 0), NULL), 7, (still_vec3){1, 0, 0});
    assert_false(stage_cast(s, ray_from(3, 9, 0, 0, 1, 0), NULL).found);
}

static void a_box_and_its_hull_are_touched_in_a_face_plane_and_at_an_edge(void **state)
{
    stage *s = *state;
    still_shape cubes[] = {still_box((still_vec3){1, 1, 1}), still_instance(make_cube_hull(1))};
    for (int i = 0; i < 2; i++) {
        still_body cube = stage_add(s, cubes[i], 4, 5, 0);
        assert_hit(stage_cast(s, ray_from(4, 5, -3, 0, 0, 1), NULL), 2, (still_vec3){0, 0, -1});
        assert_hit(stage_cast(s, ray_from(0, 6, 1, 1, -0.0f, 0), NULL), 3, (still_vec3){-1, 0, 0});
        assert_near(stage_cast(s, ray_from(0, 2, 0, 3, 4, 0), NULL).distance, 5, 1e-5);
        assert_false(stage_cast(s, ray_from(0, 6.0001f, 0, 1, 0, 0), NULL).found);
        assert_ok(still_world_remove(s->world, cube));
    }
}

static void a_cylinder_is_hit_on_its_side_its_cap_and_its_rim(void **state)
{
    stage *s = *state;
    stage_add(s, still_cylinder(5, 2), 0, 0, 0);
    assert_hit(stage_cast(s, ray_from(-9, 1, 3, 1, 0, 0), NULL), 5, (still_vec3){-0.8f, 0, 0.6f});
    assert_hit(stage_cast(s, ray_from(-9, 1, 0, 1, 0, 0), NULL), 4, (still_vec3){-1, 0, 0});
    assert_hit(stage_cast(s, ray_from(1, -9, 1, 0, 3, 0), NULL), 7, (still_vec3){0, -1, 0});
    assert_near(stage_cast(s, ray_from(3, 9, 4, 0, -1, 0), NULL).distance, 7, 0);
    assert_near(stage_cast(s, ray_from(-9, 2, 0, 1, 0, 0), NULL).distance, 4, 0);
    assert_false(stage_cast(s, ray_from(4, 9, 4, 0, -1, 0), NULL).found);
}

static void a_cone_is_hit_on_its_side_its_base_and_its_apex(void **state)
{
    stage *s = *state;
    stage_add(s, still_cone(3, 2), 0, 0, 0);
    assert_hit(stage_cast(s, ray_from(-9, 0, 0, 1, 0, 0), NULL), 7.5f,
               (still_vec3){-0.8f, 0.6f, 0});
    assert_hit(stage_cast(s, ray_from(0, 9, 1.5f, 0, -1, 0), NULL), 9, (still_vec3){0, 0.6f, 0.8f});
    assert_hit(stage_cast(s, ray_from(1, -9, 1, 0, 1, 0), NULL), 7, (still_vec3){0, -1, 0});
    assert_hit(stage_cast(s, ray_from(0, 9, 0, 0, -1, 0), NULL), 7, (still_vec3){0, 1, 0});
    assert_near(stage_cast(s, ray_from(-9, 2, 0, 1, 0, 0), NULL).distance, 9, 1e-6);
    assert_near(stage_cast(s, ray_from(-3, 6, 0, 3, -4, 0), NULL).distance, 5, 1e-6);
    assert_false(stage_cast(s, ray_from(-9, 3, 0, 1, 0, 0), NULL).found); /* the mirror nappe */
}

static void a_triangle_reports_its_number_weights_and_side(void **state)
{
    stage *s = *state;
    stage_add(s, still_instance(make_square(2)), 0, 0, 0);
    still_hit above = stage_cast(s, ray_from(1, 3, 0, 0, -1, 0), NULL);
    assert_hit(above, 3, (still_vec3){0, 1, 0});
    assert_int_equal(above.triangle, 1);
    assert_near(above.u, 0.5, 0);
    assert_near(above.v, 0.25, 0);
    assert_false(above.back_face);

    still_hit below = stage_cast(s, ray_from(-3, -4, 1, 3, 4, 0), NULL);
    assert_hit(below, 5, (still_vec3){0, -1, 0});
    assert_true(below.back_face);
    still_filter fronts = {.flags = STILL_SKIP_BACK_FACES};
    assert_false(stage_cast(s, ray_from(-3, -4, 1, 3, 4, 0), &fronts).found);
    assert_true(stage_cast(s, ray_from(1, 3, 0, 0, -1, 0), &fronts).found);
}

static void a_slanted_triangle_is_touched_exactly_and_missed_in_its_plane(void **state)
{
    stage *s = *state;
    still_vec3 corners[] = {{3, 1, 0}, {9, 3, 7}, {12, 4, -5}};
    stage_add(s, still_instance(make_mesh(corners, 3, (const uint32_t[]){0, 1, 2}, 1)), 0, 0, 0);
    assert_false(stage_cast(s, ray_from(0, 0, 0, 3, 1, 0), NULL).found);
    assert_false(stage_cast(s, ray_from(6, 2, -9, 0, 0, 1), NULL).found);
    assert_near(stage_cast(s, ray_from(1, -2, -6, 2, 3, 6), NULL).distance, 7, 1e-6);
    assert_near(stage_cast(s, ray_from(4, -1, -2.5f, 2, 3, 6), NULL).distance, 7, 1e-6);

    still_hit from_on_it = stage_cast(s, ray_from(6, 2, 0.1f, 0.3f, -0.7f, 0.2f), NULL);
    assert_true(from_on_it.found);
    assert_near(from_on_it.distance, 0, 0);
    assert_false(from_on_it.started_inside);
}

static void a_mirrored_stretched_mesh_keeps_its_front(void **state)
{
    stage *s = *state;
    still_vec3 corners[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const still_geometry *mesh = make_mesh(corners, 3, (const uint32_t[]){0, 1, 2}, 1);
    stage_add(s, still_scaled_instance(mesh, (still_vec3){-2, 2, 1}), 0, 0, 0);
    still_hit hit = stage_cast(s, ray_from(-0.5f, 0.5f, 3, 0, 0, -1), NULL);
    assert_hit(hit, 2.5f, vec3_scale((still_vec3){-1, 1, 2}, 1 / sqrtf(6)));
    assert_false(hit.back_face);
}

static void a_stretched_hull_is_hit_at_its_stretched_face(void **state)
{
    stage *s = *state;
    stage_add(s, still_scaled_instance(make_cube_hull(1), (still_vec3){3, -0.5f, 1}), 0, 0, 0);
    assert_hit(stage_cast(s, ray_from(9, 0.4f, 0, -1, 0, 0), NULL), 6, (still_vec3){1, 0, 0});
    assert_hit(stage_cast(s, ray_from(2.9f, 4, 0, 0, -1, 0), NULL), 3.5f, (still_vec3){0, 1, 0});
}

static void a_nested_part_gives_the_outer_number_and_the_inner_material(void **state)
{
    stage *s = *state;
    still_part inner_parts[] = {{still_sphere(1), {{0, 0, 9}, QUAT_IDENTITY}},
                                {still_sphere(1), POSE_IDENTITY}};
    still_compound_desc inner_desc = {.parts = inner_parts,
                                      .part_count = 2,
                                      .materials = (still_material[]){{.id = 70}, {.id = 71}},
                                      .material_count = 2,
                                      .material_indices = (uint16_t[]){0, 1}};
    const still_geometry *inner = still_compound_create(&inner_desc, NULL);
    still_part parts[] = {{still_sphere(1), {{-9, 0, 0}, QUAT_IDENTITY}},
                          {still_sphere(1), {{9, 0, 0}, QUAT_IDENTITY}},
                          {still_scaled_instance(inner, (still_vec3){1, 3, 1}), POSE_IDENTITY}};
    const still_geometry *outer =
        still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 3}, NULL);
    still_geometry_release(inner);
    stage_add(s, still_instance(outer), 0, 1, 0);

    still_hit hit = stage_cast(s, ray_from(0, 9, 0, 0, -1, 0), NULL);
    assert_hit(hit, 5, (still_vec3){0, 1, 0});
    assert_int_equal(hit.part, 2);
    assert_int_equal(hit.material.id, 71);
}

static void an_offset_moves_the_shape_and_is_no_part(void **state)
{
    stage *s = *state;
    still_pose lying = {{0, 0, 4}, {0, 0, sqrtf(0.5f), sqrtf(0.5f)}};
    stage_add(s, still_offset(still_capsule(1, 3), lying), 0, 0, 0);
    still_hit hit = stage_cast(s, ray_from(2, 5, 4, 0, -1, 0), NULL);
    assert_hit(hit, 4, (still_vec3){0, 1, 0});
    assert_int_equal(hit.part, STILL_NO_INDEX);
}

static void every_solid_holds_a_start_in_it_or_on_it(void **state)
{
    stage *s = *state;
    still_shape solids[] = {still_sphere(1),
                            still_box((still_vec3){1, 1, 1}),
                            still_capsule(1, 0),
                            still_capsule(0.5f, 0.5f),
                            still_cylinder(1, 1),
                            still_cone(1, 1),
                            still_instance(make_cube_hull(1))};
    still_filter skip = {.flags = STILL_SKIP_START_INSIDE};
    for (size_t i = 0; i < sizeof solids / sizeof *solids; i++) {
        still_body solid = stage_add(s, solids[i], 0, 0, 0);
        still_ray rays[] = {ray_from(0.1f, 0, 0, 0, -2, 0), ray_from(0, -1, 0, 0, -2, 0)};
        for (int k = 0; k < 2; k++) {
            still_hit hit = stage_cast(s, rays[k], NULL);
            assert_hit(hit, 0, (still_vec3){0, 1, 0});
            assert_true(hit.started_inside);
            assert_vec3_near(hit.point, rays[k].origin, 0);
            assert_false(stage_cast(s, rays[k], &skip).found);
        }

        still_ray late = ray_from(0, 5, 0, 0, -1, 0);
        assert_false(stage_cast(s, late, &skip).started_inside);
        late.min_distance = 5.5f;
        assert_hit(stage_cast(s, late, NULL), 5.5f, (still_vec3){0, 1, 0});
        late.min_distance = 6.01f;
        assert_false(stage_cast(s, late, NULL).found);
        assert_ok(still_world_remove(s->world, solid));
    }
}

static void shapes_of_no_size_are_hit_head_on(void **state)
{
    stage *s = *state;
    still_shape points[] = {still_sphere(0),     still_box((still_vec3){0, 0, 0}),
                            still_capsule(0, 0), still_cylinder(0, 0),
                            still_cone(0, 0),    still_cone(1, 0)};
    for (size_t i = 0; i < sizeof points / sizeof *points; i++) {
        still_body point = stage_add(s, points[i], 1, 2, 3);
        assert_hit(stage_cast(s, ray_from(1, 6, 3, 0, -1, 0), NULL), 4, (still_vec3){0, 1, 0});
        assert_ok(still_world_remove(s->world, point));
    }
}

static void a_nearly_flat_cone_is_hit_only_within_its_radius(void **state)
{
    stage *s = *state;
    rng r = {21};
    for (int exponent = -10; exponent >= -140; exponent -= 10) {
        still_pose pose = random_pose(&r, 2);
        still_body cone = stage_add_posed(s, still_cone(1, ldexpf(1, exponent)), pose);
        for (int i = 0; i < 8; i++) {
            float across = i % 2 ? 0.6f : 0.85f; /* within the cone's box either way */
            still_ray ray = {.origin = pose_apply(pose, (still_vec3){(float)i, 8, -3}),
                             .reach = 99};
            ray.direction = vec3_sub(pose_apply(pose, (still_vec3){across, 0, across}), ray.origin);
            assert_int_equal(stage_cast(s, ray, NULL).found, i % 2);
        }
        assert_ok(still_world_remove(s->world, cone));
    }
}

static void a_needle_too_thin_for_a_normal_faces_the_ray(void **state)
{
    stage *s = *state;
    still_vec3 corners[] = {{6e9f, 4e9f, 5e9f}, {0, 0, 0}, {3e-10f, -2e-10f, 0}};
    stage_add(s, still_instance(make_mesh(corners, 3, (const uint32_t[]){0, 1, 2}, 1)), 0, 0, 0);
    assert_hit(stage_cast(s, ray_from(0, 0, 1e-9f, 0, 0, -1), NULL), 1e-9f, (still_vec3){0, 0, 1});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(a_sphere_is_hit_off_centre_and_at_a_tangent),
        stage_test(a_capsule_is_hit_on_its_side_its_cap_and_along_its_axis),
        stage_test(a_box_and_its_hull_are_touched_in_a_face_plane_and_at_an_edge),
        stage_test(a_cylinder_is_hit_on_its_side_its_cap_and_its_rim),
        stage_test(a_cone_is_hit_on_its_side_its_base_and_its_apex),
        stage_test(a_triangle_reports_its_number_weights_and_side),
        stage_test(a_slanted_triangle_is_touched_exactly_and_missed_in_its_plane),
        stage_test(a_mirrored_stretched_mesh_keeps_its_front),
        stage_test(a_stretched_hull_is_hit_at_its_stretched_face),
        stage_test(a_nested_part_gives_the_outer_number_and_the_inner_material),
        stage_test(an_offset_moves_the_shape_and_is_no_part),
        stage_test(every_solid_holds_a_start_in_it_or_on_it),
        stage_test(shapes_of_no_size_are_hit_head_on),
        stage_test(a_nearly_flat_cone_is_hit_only_within_its_radius),
        stage_test(a_needle_too_thin_for_a_normal_faces_the_ray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
