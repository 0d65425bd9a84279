/* No ray leaks out of a closed mesh or through a seam, and none is lost to a box or a full stack.
 */
#include "tests/rays/stage.h"

enum {
    RINGS = 14,
    SPOKES = 20,
    BALL_VERTICES = 2 + RINGS * SPOKES,
    BALL_TRIANGLES = 2 * RINGS * SPOKES,
    RAYS = 1024,
};

typedef struct ball {
    still_vec3 vertices[BALL_VERTICES];
    uint32_t indices[3 * BALL_TRIANGLES];
} ball;

/* Ring -1 and ring RINGS are the poles. */
static uint32_t ball_vertex(int ring, int spoke)
{
    if (ring < 0 || ring == RINGS)
        return ring < 0 ? 0 : 1;
    return (uint32_t)(2 + ring * SPOKES + spoke % SPOKES);
}

/* A bumpy ball of radius 10, with slivers at its poles. */
static void make_ball(ball *b, rng *r, still_vec3 centre)
{
    uint32_t *index = b->indices;
    for (int ring = -1; ring <= RINGS; ring++) {
        for (int spoke = 0; spoke < SPOKES; spoke++) {
            double tilt = 3.14159265 * (ring + 1) / (RINGS + 1);
            double turn = 6.2831853 * spoke / SPOKES;
            dvec3 outward = {sin(tilt) * cos(turn), cos(tilt), sin(tilt) * sin(turn)};
            b->vertices[ball_vertex(ring, spoke)] =
                vec3_add_scaled(centre, dvec3_narrow(outward), random_between(r, 9.9f, 10.1f));
            for (int side = -1; side <= 1 && ring >= 0 && ring < RINGS; side += 2) {
                *index++ = ball_vertex(ring, spoke + (side < 0));
                *index++ = ball_vertex(ring, spoke + (side > 0));
                *index++ = ball_vertex(ring + side, spoke + (side > 0));
            }
        }
    }
}

static still_vec3 on_a_seam(const ball *b, rng *r)
{
    const uint32_t *corners = &b->indices[(size_t)3 * random_below(r, BALL_TRIANGLES)];
    uint32_t first = random_below(r, 3);
    still_vec3 from = b->vertices[corners[first]];
    float along = random_below(r, 2) ? random_between(r, 0, 1) : 0;
    return vec3_add_scaled(from, vec3_sub(b->vertices[corners[(first + 1) % 3]], from), along);
}

static void assert_nothing_leaves(stage *s, still_vec3 baked, still_pose pose, still_vec3 scale)
{
    static ball b;
    static still_ray rays[RAYS];
    static still_line lines[RAYS];
    static still_hit hits[RAYS];
    static bool visible[RAYS];
    rng r = {7};
    make_ball(&b, &r, baked);
    const still_geometry *mesh = make_mesh(b.vertices, BALL_VERTICES, b.indices, BALL_TRIANGLES);
    still_body body = stage_add_posed(s, still_scaled_instance(mesh, scale), pose);

    for (size_t i = 0; i < RAYS; i++) {
        still_vec3 from = vec3_add(baked, random_in_cube(&r, -3, 3));
        from = pose_apply(pose, vec3_mul(i % 8 ? from : baked, scale));
        still_vec3 to = pose_apply(pose, vec3_mul(on_a_seam(&b, &r), scale));
        rays[i] = (still_ray){.origin = from, .direction = vec3_sub(to, from), .reach = 1e3f};
        lines[i] = (still_line){.from = from, .to = vec3_add_scaled(from, rays[i].direction, 2)};
    }
    /* Beams, a few ulps wide, about a seam. */
    for (size_t i = RAYS / 2; i < RAYS; i++) {
        rays[i] = rays[i / 64];
        rays[i].direction = vec3_add(rays[i].direction, random_in_cube(&r, -2e-6f, 2e-6f));
        lines[i] = lines[i / 64];
        lines[i].to = vec3_add(lines[i].to, random_in_cube(&r, -4e-6f, 4e-6f));
    }

    cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);
    see_everywhere(s->snapshot, lines, RAYS, NULL, visible);
    for (size_t i = 0; i < RAYS; i++) {
        assert_true(hits[i].found && hits[i].back_face);
        assert_near(hits[i].distance, vec3_length(rays[i].direction), 0.01);
        assert_false(visible[i]);
    }
    for (size_t i = 0; i < 100; i++) {
        size_t crossings;
        assert_ok(cast_all_everywhere(s->snapshot, rays[i], NULL, hits, 8, &crossings));
        assert_int_equal(crossings, 1);
    }
    assert_ok(still_world_remove(s->world, body));
}

static void no_ray_leaves_a_closed_mesh_through_an_edge_or_a_vertex(void **state)
{
    const still_vec3 far = {6000, 4800, 6400};
    const still_vec3 none = {0, 0, 0};
    const still_vec3 same = {1, 1, 1};
    rng r = {3};
    assert_nothing_leaves(*state, none, POSE_IDENTITY, same);
    assert_nothing_leaves(*state, far, POSE_IDENTITY, same);
    assert_nothing_leaves(*state, none, (still_pose){far, QUAT_IDENTITY}, same);
    assert_nothing_leaves(*state, none, (still_pose){far, random_rotation(&r)}, same);
    assert_nothing_leaves(*state, none, random_pose(&r, 5), (still_vec3){-2, 0.7f, 1.3f});
}

static void no_ray_slips_between_tiles_that_abut(void **state)
{
    stage *s = *state;
    for (int x = 0; x < 6; x++) {
        for (int z = 0; z < 6; z++)
            stage_add(s, still_instance(make_square(16)), 32 * (float)x, 1, 32 * (float)z);
    }
    static still_ray rays[RAYS];
    static still_hit hits[RAYS];
    rng r = {11};
    for (size_t i = 0; i < RAYS; i++) {
        still_vec3 seam = {16 + 32 * (float)random_below(&r, 5), 1, 16};
        seam.z += i % 2 ? random_between(&r, 0, 128) : 32 * (float)random_below(&r, 5);
        still_vec3 from = random_in_cube(&r, 1.5f, 90);
        rays[i] = (still_ray){.origin = from, .direction = vec3_sub(seam, from), .reach = 1e3f};
    }
    cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);
    for (size_t i = 0; i < RAYS; i++)
        assert_near(hits[i].distance, vec3_length(rays[i].direction), 1e-4);
}

static void no_ray_slips_through_the_grid_lines_of_a_heightfield(void **state)
{
    enum {
        SIDE = 23
    };
    stage *s = *state;
    rng r = {5};
    float heights[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        heights[i] = random_between(&r, 0, 0.2f);
    still_heightfield_desc desc = {
        .heights = heights, .count_x = SIDE, .count_z = SIDE, .spacing_x = 0.7f, .spacing_z = 1.3f};
    stage_add(s, still_instance(still_heightfield_create(&desc, NULL)), 0, 0, 0);

    static still_ray rays[RAYS];
    static still_hit hits[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        uint32_t x = 1 + random_below(&r, SIDE - 2);
        uint32_t z = 1 + random_below(&r, SIDE - 2);
        still_vec3 sample = {(float)x * 0.7f, heights[z * SIDE + x], (float)z * 1.3f};
        still_vec3 up = i % 2 ? random_in_cube(&r, -4, 4) : (still_vec3){0, 0, 0};
        up.y = 5;
        rays[i] =
            (still_ray){.origin = vec3_add(sample, up), .direction = vec3_negate(up), .reach = 9};
    }
    cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);
    for (size_t i = 0; i < RAYS; i++)
        assert_near(hits[i].distance, vec3_length(rays[i].direction), 1e-5);
}

static void a_ray_almost_in_a_triangles_plane_hits_it_within_its_box(void **state)
{
    stage *s = *state;
    const still_vec3 corners[] = {{3, 1, 0}, {9, 3, 7}, {12, 4, -5}};
    stage_add(s, still_instance(make_mesh(corners, 3, (const uint32_t[]){0, 1, 2}, 1)), 0, 0, 0);
    static still_ray rays[RAYS];
    static still_hit hits[RAYS];
    rng r = {9};
    for (size_t i = 0; i < RAYS; i++) {
        /* From a hair above the plane y = x / 3, to points that are exactly in it. */
        float x = 0.75f * (float)(8 + random_below(&r, 4));
        rays[i] =
            ray_from(0, ldexpf(1, -26 - (int)(i / 64)), 0, x, x / 3, random_between(&r, -1, 1));
        rays[i].direction.y -= i % 2 ? 0x1p-22f : 0;
    }
    cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);
    for (size_t i = 0; i < RAYS; i++)
        assert_false(hits[i].found); /* parallel to the plane, or through it before the triangle */

    for (size_t i = 0; i < RAYS; i++) {
        /* Along x at a slope of 2^-40, through the plane y = 0 at x = 1. */
        rays[i] = ray_from(-7, 0x1p-37f, random_between(&r, -1, 1), 1, -0x1p-40f, 0);
        rays[i].origin.z = i < RAYS / 2 ? rays[i].origin.z - 20 : -20;
    }
    stage_add(s, still_instance(make_square(2)), 0, 0, -20);
    cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);
    for (size_t i = 0; i < RAYS; i++)
        assert_near(hits[i].distance, 8, 1e-5);
}

static void a_small_sphere_is_told_from_its_surroundings_a_kilometre_away(void **state)
{
    stage *s = *state;
    rng r = {13};
    still_vec3 centre = vec3_scale(random_direction(&r), 1000);
    stage_add(s, still_sphere(0.01f), centre.x, centre.y, centre.z);
    static still_ray rays[RAYS];
    static still_hit hits[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        still_vec3 from = random_in_cube(&r, -1, 1);
        still_vec3 to = vec3_add(centre, random_in_cube(&r, -0.015f, 0.015f));
        rays[i] = (still_ray){.origin = from, .direction = vec3_sub(to, from), .reach = 2e3f};
    }
    cast_everywhere(stage_capture(s), rays, RAYS, NULL, hits);
    for (size_t i = 0; i < RAYS; i++) {
        dvec3 direction = vec3_widen(rays[i].direction);
        dvec3 to_centre = dvec3_sub(vec3_widen(centre), vec3_widen(rays[i].origin));
        double miss = dvec3_length(dvec3_cross(to_centre, direction)) / dvec3_length(direction);
        if (fabs(miss - 0.01) > 3e-4)
            assert_int_equal(hits[i].found, miss < 0.01);
    }
}

/* Every box is touched and few shapes are, so stacks grow past a ray's share in a batch. */
static void a_ray_that_touches_every_box_still_finds_the_nearest(void **state)
{
    enum {
        RODS = 700,
        FEW_RAYS = 40
    };
    stage *s = *state;
    static still_vec3 vertices[3 * RODS];
    static uint32_t indices[3 * RODS];
    rng r = {17};
    for (uint32_t i = 0; i < 3 * RODS; i++) {
        vertices[i] = i % 3 == 0   ? vec3_scale(random_direction(&r), 9)
                      : i % 3 == 1 ? vec3_negate(vertices[i - 1])
                                   : vec3_add(vertices[i - 1], random_in_cube(&r, -0.02f, 0.02f));
        indices[i] = i;
    }
    const still_geometry *urchin = make_mesh(vertices, (size_t)3 * RODS, indices, RODS);
    stage_add_posed(s, still_instance(urchin), random_pose(&r, 0));
    for (int i = 0; i < 8 * RODS; i++)
        stage_add_posed(s, still_capsule(1e-4f, 9), random_pose(&r, 0));

    still_ray rays[FEW_RAYS];
    still_hit hits[FEW_RAYS];
    for (size_t i = 0; i < FEW_RAYS; i++) {
        still_vec3 from = random_in_cube(&r, -0.5f, 0.5f);
        rays[i] = (still_ray){.origin = from, .direction = random_direction(&r), .reach = 20};
    }
    cast_everywhere(stage_capture(s), rays, FEW_RAYS, NULL, hits);
    size_t found = 0;
    for (size_t i = 0; i < FEW_RAYS; i++)
        found += hits[i].found;
    assert_in_range(found, 3, FEW_RAYS - 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(no_ray_leaves_a_closed_mesh_through_an_edge_or_a_vertex),
        stage_test(no_ray_slips_between_tiles_that_abut),
        stage_test(no_ray_slips_through_the_grid_lines_of_a_heightfield),
        stage_test(a_ray_almost_in_a_triangles_plane_hits_it_within_its_box),
        stage_test(a_small_sphere_is_told_from_its_surroundings_a_kilometre_away),
        stage_test(a_ray_that_touches_every_box_still_finds_the_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
