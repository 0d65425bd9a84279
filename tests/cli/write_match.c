/* Writes the recording that the command's tests question. Usage: write_match PATH [SLIP]
 *
 * Ticks run 100 to 105, then roll back and run 104 to 109: twelve frames. The door's centre is at
 * x = tick - 100, but 50 further on the abandoned ticks, and 0.5 further from tick SLIP on. */
#include <stillframe/stillframe.h>

#include <stdio.h>
#include <stdlib.h>

static still_world *world;
static still_recorder *recorder;

static void check(still_status status)
{
    if (status != STILL_OK) {
        fprintf(stderr, "%s: %s\n", still_status_name(status), still_world_error(world));
        exit(1);
    }
}

static still_pose at(float x, float y, float z)
{
    return (still_pose){{x, y, z}, {0, 0, 0, 1}};
}

static still_body add(const char *name, still_shape shape, still_pose pose)
{
    static uint64_t user = UINT64_MAX - 100;
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose = pose;
    desc.user = user++;
    still_body body;
    check(still_world_add(world, &desc, &body));
    check(still_recorder_set_name(recorder, desc.user, name, NULL));
    still_geometry_release(shape.geometry);
    return body;
}

/* One of each kind, along z = 15. */
static void add_exhibits(void)
{
    const still_quat quarter_turn = {0, 0, 0.70710678f, 0.70710678f};
    add("pill", still_capsule(0.5f, 1), (still_pose){{-16, 1, 15}, quarter_turn});
    add("drum", still_offset(still_cylinder(1, 0.5f), at(0, 2, 0)), at(-12, 0, 15));
    add("hat", still_cone(1, 1), at(-8, 1, 15));

    const still_vec3 corners[] = {{-1, 0, -1}, {1, 0, -1}, {0, 0, 2}, {0, 3, 0}};
    still_hull_desc hull = {.points = corners, .point_count = 4};
    add("rock", still_instance(still_hull_create(&hull, NULL)), at(-4, 0, 15));

    const float heights[] = {1, 2, 3, 2, 3, 5};
    still_heightfield_desc hill = {heights, 3, 2, 2, 2, .holes = (const uint8_t[]){1, 0}};
    const still_geometry *field = still_heightfield_create(&hill, NULL);
    const still_part parts[] = {{still_sphere(0.5f), at(0, 1, 0)},
                                {still_instance(field), at(1, 0, 0)}};
    still_compound_desc statue = {.parts = parts, .part_count = 2};
    add("statue",
        still_scaled_instance(still_compound_create(&statue, NULL), (still_vec3){2, 2, 2}),
        at(8, 0, 15));
    add("hill", still_instance(field), at(0, 0, 14));
}

int main(int argc, char **argv)
{
    uint64_t slip = argc > 2 ? strtoull(argv[2], NULL, 10) : UINT64_MAX;
    world = still_world_create(NULL, NULL);
    recorder = still_recorder_create(argv[1], NULL, NULL);
    add("floor", still_box((still_vec3){20, 1, 20}), at(0, -1, 0));
    still_body door = add("door", still_box((still_vec3){1.25f, 2, 0.25f}), at(0, 2, 0));
    still_body ball = add("=SUM(A1), \"ball\"", still_sphere(1), at(-10, 1, -10));
    check(still_world_set_layers(world, ball, 2));
    check(still_world_set_sensor(world, add("trap", still_sphere(1), at(10, 1, -10)), true));
    check(still_world_set_enabled(world, add("ghost", still_sphere(1), at(900, 0, 0)), false));
    add_exhibits();

    for (uint64_t frame = 0; frame < 12; frame++) {
        uint64_t tick = 100 + (frame < 6 ? frame : frame - 2);
        float x = (float)(tick - 100) + (frame == 4 || frame == 5 ? 50.0f : 0) +
                  (tick >= slip ? 0.5f : 0);
        check(still_world_set_pose(world, door, at(x, 2, 0)));
        if (tick == 109)
            check(still_world_remove(world, ball));
        still_world_set_stamp(world, (still_stamp){tick, (double)tick / 10});
        const still_snapshot *snapshot = still_capture(world);
        check(still_recorder_append(recorder, snapshot, NULL));
        still_snapshot_release(snapshot);
    }
    check(still_recorder_close(recorder, NULL));
    still_world_destroy(world);
    return 0;
}
