#include "tests/step/yard.h"

enum {
    CELLS = 32,
    SIDE = CELLS + 1,
};

still_world *yard_world(void)
{
    still_world *world = still_world_create(NULL, NULL);
    assert_non_null(world);
    return world;
}

int yard_setup(void **state)
{
    *state = yard_world();
    return 0;
}

int space_setup(void **state)
{
    still_world_desc desc = still_world_desc_default();
    desc.gravity = ZERO;
    *state = still_world_create(&desc, NULL);
    return *state == NULL;
}

int yard_teardown(void **state)
{
    still_world_destroy(*state);
    return 0;
}

still_body_desc yard_desc(still_motion motion, still_shape shape, still_vec3 position)
{
    still_body_desc desc = still_body_desc_default();
    desc.motion = motion;
    desc.shape = shape;
    desc.pose.position = position;
    return desc;
}

still_body yard_add(still_world *world, still_body_desc desc)
{
    still_body body;
    assert_ok(still_world_add(world, &desc, &body));
    return body;
}

still_body yard_body(still_world *world, still_motion motion, still_shape shape,
                     still_vec3 position)
{
    return yard_add(world, yard_desc(motion, shape, position));
}

static const still_geometry *grid_mesh(void)
{
    static still_vec3 vertices[SIDE * SIDE];
    static uint32_t indices[6 * CELLS * CELLS];
    for (uint32_t z = 0; z < SIDE; z++)
        for (uint32_t x = 0; x < SIDE; x++)
            vertices[z * SIDE + x] = V(0.5f * x, 0, 0.5f * z);
    for (uint32_t cell = 0; cell < CELLS * CELLS; cell++) {
        uint32_t c = cell + cell / CELLS;
        const uint32_t corners[6] = {c, c + SIDE, c + 1, c + 1, c + SIDE, c + SIDE + 1};
        memcpy(&indices[6 * cell], corners, sizeof corners);
    }
    return still_mesh_create(&(still_mesh_desc){.vertices = vertices,
                                                .vertex_count = SIDE * SIDE,
                                                .indices = indices,
                                                .triangle_count = 2 * CELLS * CELLS},
                             NULL);
}

static const still_geometry *floor_geometry(floor_kind kind)
{
    static const float heights[SIDE * SIDE];
    static still_part tiles[CELLS * CELLS];
    if (kind == FLOOR_MESH)
        return grid_mesh();
    if (kind == FLOOR_HEIGHTFIELD)
        return still_heightfield_create(&(still_heightfield_desc){.heights = heights,
                                                                  .count_x = SIDE,
                                                                  .count_z = SIDE,
                                                                  .spacing_x = 0.5f,
                                                                  .spacing_z = 0.5f},
                                        NULL);
    for (int z = 0; z < CELLS; z++)
        for (int x = 0; x < CELLS; x++)
            tiles[z * CELLS + x] = (still_part){
                yard_cube(0.25f), {{0.5f * x + 0.25f, -0.25f, 0.5f * z + 0.25f}, QUAT_IDENTITY}};
    return still_compound_create(
        &(still_compound_desc){.parts = tiles, .part_count = CELLS * CELLS}, NULL);
}

still_body yard_floor(still_world *world, floor_kind kind)
{
    if (kind == FLOOR_BOX)
        return yard_body(world, STILL_STATIC, still_box(V(8, 0.5f, 8)), V(0, -0.5f, 0));
    const still_geometry *geometry = floor_geometry(kind);
    still_body body = yard_body(world, STILL_STATIC, still_instance(geometry), V(-8, 0, -8));
    still_geometry_release(geometry);
    return body;
}

still_shape yard_sheet(still_vec3 half_u, still_vec3 half_v)
{
    still_vec3 sum = vec3_add(half_u, half_v), difference = vec3_sub(half_u, half_v);
    const still_vec3 vertices[] = {sum, difference, vec3_negate(sum), vec3_negate(difference)};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    return still_instance(still_mesh_create(
        &(still_mesh_desc){
            .vertices = vertices, .vertex_count = 4, .indices = indices, .triangle_count = 2},
        NULL));
}

still_shape yard_solid(int kind)
{
    const still_shape primitives[] = {
        still_sphere(0.3f),
        still_box(V(0.4f, 0.2f, 0.3f)),
        still_capsule(0.2f, 0.3f),
        still_cylinder(0.3f, 0.25f),
        still_cone(0.35f, 0.3f),
        still_offset(yard_cube(0.2f), (still_pose){{0.2f, 0, 0}, QUAT_IDENTITY})};
    if (kind < 6)
        return primitives[kind];
    if (kind == 6) {
        rng r = {7};
        still_vec3 points[20];
        for (int i = 0; i < 20; i++)
            points[i] = vec3_scale(random_direction(&r), 0.4f);
        return still_scaled_instance(
            still_hull_create(&(still_hull_desc){.points = points, .point_count = 20}, NULL),
            V(1, -0.7f, 1.2f));
    }
    const still_part parts[] = {{still_sphere(0.2f), {{-0.3f, 0, 0}, QUAT_IDENTITY}},
                                {still_capsule(0.1f, 0.25f), {{0, 0, 0}, {0.6f, 0, 0, 0.8f}}},
                                {yard_cube(0.2f), {{0.25f, 0, 0}, QUAT_IDENTITY}}};
    return still_scaled_instance(
        still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 3}, NULL),
        kind == 7 ? V(1, 1, 1) : V(1, 0.7f, 1.1f));
}

still_shape yard_cube(float half)
{
    return still_box(V(half, half, half));
}

still_quat yard_turn(still_vec3 axis, double angle)
{
    still_vec3 part = vec3_scale(axis, (float)sin(angle / 2));
    return (still_quat){part.x, part.y, part.z, (float)cos(angle / 2)};
}

void yard_run(still_world *world, int steps)
{
    for (int i = 0; i < steps; i++)
        assert_ok(still_world_step(world, DT));
}

still_pose yard_pose(const still_world *world, still_body body)
{
    still_pose pose;
    assert_ok(still_world_get_pose(world, body, &pose));
    return pose;
}

still_vec3 yard_position(const still_world *world, still_body body)
{
    return yard_pose(world, body).position;
}

still_vec3 yard_velocity(const still_world *world, still_body body)
{
    still_vec3 velocity;
    assert_ok(still_world_get_velocity(world, body, &velocity, NULL));
    return velocity;
}

still_vec3 yard_spin(const still_world *world, still_body body)
{
    still_vec3 spin;
    assert_ok(still_world_get_velocity(world, body, NULL, &spin));
    return spin;
}

bool yard_asleep(const still_world *world, still_body body)
{
    bool asleep;
    assert_ok(still_world_is_asleep(world, body, &asleep));
    return asleep;
}

uint64_t yard_hash(still_world *world)
{
    const still_snapshot *snapshot = still_capture(world);
    assert_non_null(snapshot);
    uint64_t hash = still_snapshot_hash(snapshot);
    still_snapshot_release(snapshot);
    return hash;
}

still_step_stats yard_stats(const still_world *world)
{
    still_step_stats stats;
    assert_int_equal(still_world_step_stats(world, &stats, 1), 1);
    return stats;
}

size_t yard_count_events(const still_world *world, still_event_kind kind)
{
    size_t count, found = 0;
    const still_event *events = still_world_events(world, &count);
    for (size_t i = 0; i < count; i++)
        found += events[i].kind == kind;
    return found;
}
