/* Rays at edges: those on another triangle, those as sharp as a knife's, and those of no face. */
#include "tests/step/yard.h"

static void an_edge_on_another_triangles_face_is_a_crossing_of_its_own(void **state)
{
    still_world *world = *state;
    static const still_vec3 corners[] = {{-4, 0, -4}, {0, 0, 4}, {4, 0, -4},
                                         {-1, 0, 0},  {0, 0, 1}, {1, 0, 0}};
    static const uint32_t orders[2][6] = {{0, 1, 2, 3, 4, 5}, {3, 4, 5, 0, 1, 2}};
    for (int order = 0; order < 2; order++) {
        const still_geometry *mesh = still_mesh_create(
            &(still_mesh_desc){corners, 6, orders[order], .triangle_count = 2}, NULL);
        still_body body = yard_body(world, STILL_STATIC, still_instance(mesh), ZERO);
        still_ray ray = {{0, 3, 0}, {0, -1, 0}, .reach = 9};
        for (int isa = 0; use_isa(isa); isa++) {
            still_hit hits[3];
            size_t count;
            assert_ok(still_raycast_all(still_world_view(world), &ray, NULL, hits, 3, &count));
            assert_int_equal(count, 2);
            assert_true(hits[0].triangle == 0 && hits[1].triangle == 1);
        }
        assert_ok(still_world_remove(world, body));
        still_geometry_release(mesh);
    }
}

/* A blade whose edge is its box's side at x = 1, tilted so that its planes must be rounded. */
static const still_geometry *make_blade(float slope, float thickness)
{
    still_vec3 points[6];
    for (int i = 0; i < 6; i++) {
        float x = i < 2 ? 1 : -1;
        points[i] = V(x, slope * x + (i < 4 ? 0 : thickness), i % 2 ? 1 : -1);
    }
    return still_hull_create(&(still_hull_desc){points, .point_count = 6}, NULL);
}

/* Rounding two planes that nearly coincide moves their edge far more than it moves either. */
static void the_index_keeps_every_hit_at_a_knifes_edge(void **state)
{
    still_world *world = *state;
    yard_body(world, STILL_STATIC, still_sphere(1), V(0, 0, 9)); /* or no tree would be walked */
    rng r = {8};
    size_t found = 0, missed = 0;
    for (int blade = 0; blade < 40; blade++) {
        const still_geometry *hull = make_blade(random_between(&r, 0.2f, 0.9f), 1e-4f);
        /* An offset makes it a part, whose box comes from other code than a body's. */
        still_pose offset = {V(0, blade % 2 ? 0.5f : 0, 0), QUAT_IDENTITY};
        still_shape shape = still_offset(still_instance(hull), offset);
        still_body body = yard_body(world, STILL_STATIC, shape, ZERO);
        const still_snapshot *view = still_world_view(world);
        for (int i = 0; i < 100; i++) {
            float x = 1 + random_between(&r, -0.05f, 0.05f);
            still_ray ray = {{x, 3, random_between(&r, -1, 1)}, {0, -1, 0}, .reach = 9};
            still_hit indexed, scanned;
            assert_ok(still_raycast(view, &ray, NULL, &indexed));
            assert_ok(
                still_raycast(view, &ray, &(still_filter){.flags = STILL_LINEAR_SCAN}, &scanned));
            assert_int_equal(indexed.found, scanned.found);
            assert_near(indexed.distance, scanned.distance, 0);
            ++*(scanned.found ? &found : &missed);
        }
        assert_ok(still_world_remove(world, body));
        still_geometry_release(hull);
    }
    assert_true(found > 1000 && missed > 500);
}

static void a_mesh_of_no_area_hides_nothing_behind_it_from_a_batch(void **state)
{
    enum {
        RAYS = 40
    };
    still_world *world = *state;
    static const still_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}};
    const still_geometry *mesh = still_mesh_create(
        &(still_mesh_desc){corners, 3, (const uint32_t[]){0, 1, 2}, .triangle_count = 1}, NULL);
    yard_body(world, STILL_STATIC, still_instance(mesh), V(0, 2, 0));
    yard_body(world, STILL_STATIC, still_sphere(1), ZERO);
    yard_body(world, STILL_STATIC, still_instance(mesh), V(0, 3, 0));
    still_geometry_release(mesh);

    still_ray rays[RAYS];
    still_line lines[RAYS];
    for (int i = 0; i < RAYS; i++) {
        rays[i] = (still_ray){{0, 5, 0}, {0, -1, 0}, .reach = 9};
        lines[i] = (still_line){{0, 5, 0}, .to = {0, -5, 0}};
    }
    for (int isa = 0; use_isa(isa); isa++) {
        still_hit hits[RAYS];
        bool visible[RAYS];
        assert_ok(still_raycast_batch(still_world_view(world), rays, RAYS, NULL, hits));
        assert_ok(still_sight_batch(still_world_view(world), lines, RAYS, NULL, visible));
        for (int i = 0; i < RAYS; i++) {
            assert_near(hits[i].distance, 4, 1e-6);
            assert_false(visible[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        space_test(an_edge_on_another_triangles_face_is_a_crossing_of_its_own),
        space_test(the_index_keeps_every_hit_at_a_knifes_edge),
        space_test(a_mesh_of_no_area_hides_nothing_behind_it_from_a_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
