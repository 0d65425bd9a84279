/* The order and the cost of visiting the many triangles under one body. */
#include "lib/step/collide/pieces.h"

#include "lib/world/world.h"
#include "tests/step/yard.h"

enum {
    SIDE = 401,
    TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1),
};

typedef struct tour {
    const convex *shape;
    uint64_t last;
    uint32_t touching;
} tour;

static bool count_touching(void *context, const body_piece *found)
{
    tour *t = context;
    t->touching += STILL_ISA_PICK(still_convex_touch)(t->shape, &found->shape);
    return true;
}

static bool follow(void *context, const body_piece *found)
{
    tour *t = context;
    uint64_t place = ((uint64_t)found->element.part << 32 | found->element.triangle) + 1;
    assert_true(place > t->last);
    t->last = place;
    return count_touching(context, found);
}

/* Flat, in cells of 1 cm. */
static const still_geometry *fine_ground(void)
{
    static const float heights[SIDE * SIDE];
    return still_heightfield_create(&(still_heightfield_desc){.heights = heights,
                                                              .count_x = SIDE,
                                                              .count_z = SIDE,
                                                              .spacing_x = 0.01f,
                                                              .spacing_z = 0.01f},
                                    NULL);
}

/* At 64 for each walk of the tree, these 190,000 would take half a minute. */
static void each_of_a_great_many_triangles_comes_once_and_in_order(void **state)
{
    still_world *world = *state;
    const still_geometry *ground = fine_ground();
    const still_part parts[] = {
        {still_instance(ground), POSE_IDENTITY},
        {yard_cube(0.1f), {{2, 0, 2}, QUAT_IDENTITY}},
        {still_scaled_instance(ground, V(-1, 1, 1)), {{4, 0, 0}, QUAT_IDENTITY}}};
    const still_geometry *layers =
        still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 3}, NULL);
    still_body body = yard_body(world, STILL_STATIC, still_instance(layers), ZERO);
    still_geometry_release(layers);
    still_geometry_release(ground);

    still_shape slab = still_box(V(0.595f, 0.1f, 3));
    placed_shape placed = still_place(&slab, (still_pose){{2, 0, 2}, QUAT_IDENTITY});
    convex shape;
    still_convex_from_placed(&shape, &placed, NULL);
    tour t = {.shape = &shape};
    still_pieces_in_order(world_record(world, body.slot), &shape, 0, follow, &t);
    assert_int_equal(t.touching, 2 * (TRIANGLES / 400 * 120) + 1);
}

static void a_box_rests_on_thousands_of_triangles(void **state)
{
    still_world *world = *state;
    const still_geometry *ground = fine_ground();
    yard_body(world, STILL_STATIC, still_instance(ground), ZERO);
    still_geometry_release(ground);
    still_body box = yard_body(world, STILL_DYNAMIC, yard_cube(0.25f), V(2, 0.27f, 2));
    yard_run(world, 60);
    assert_vec3_near(yard_position(world, box), V(2, 0.25f, 2), 0.01);
    assert_near(yard_position(world, box).y, 0.25, 0.001);
    assert_true(yard_asleep(world, box));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(each_of_a_great_many_triangles_comes_once_and_in_order),
        yard_test(a_box_rests_on_thousands_of_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
