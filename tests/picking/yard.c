#include "tests/picking/yard.h"

#include <stdlib.h>

int yard_open(void **state)
{
    yard *y = calloc(1, sizeof *y);
    assert_non_null(y);
    y->world = still_world_create(NULL, NULL);
    *state = y;
    return 0;
}

int yard_close(void **state)
{
    yard *y = *state;
    still_snapshot_release(y->snapshot);
    still_world_destroy(y->world);
    free(y);
    return 0;
}

still_pose at(float x, float y, float z)
{
    return (still_pose){{x, y, z}, QUAT_IDENTITY};
}

still_body yard_add(yard *y, still_shape shape, still_pose pose)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose = pose;
    still_body body;
    assert_ok(still_world_add(y->world, &desc, &body));
    assert_ok(still_world_set_user(y->world, body, 100 + body.slot));
    return body;
}

still_body yard_add_sheet(yard *y, uint32_t cells, still_vec3 scale, still_pose pose)
{
    size_t side = cells + 1, count = 0;
    still_vec3 *vertices = malloc(side * side * sizeof *vertices);
    uint32_t *indices = malloc(6 * side * side * sizeof *indices);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t column = i % (cells + 1), row = i / (cells + 1);
        vertices[i] = (still_vec3){2 * (float)column / (float)cells - 1,
                                   2 * (float)row / (float)cells - 1, 0};
        if (column == cells || row == cells)
            continue;
        const uint32_t corners[6] = {i, i + 1, i + cells + 2, i, i + cells + 2, i + cells + 1};
        memcpy(&indices[3 * count], corners, sizeof corners);
        count += 2;
    }
    const still_geometry *mesh = still_mesh_create(&(still_mesh_desc){.vertices = vertices,
                                                                      .vertex_count = side * side,
                                                                      .indices = indices,
                                                                      .triangle_count = count},
                                                   NULL);
    still_body body = yard_add(y, still_scaled_instance(mesh, scale), pose);
    still_geometry_release(mesh);
    free(vertices);
    free(indices);
    return body;
}

void yard_scatter(yard *y, rng *r, int count, float half_extent)
{
    still_vec3 points[12];
    for (int i = 0; i < 12; i++)
        points[i] = random_direction(r);
    const still_geometry *hull =
        still_hull_create(&(still_hull_desc){.points = points, .point_count = 12}, NULL);
    const still_part parts[] = {{still_sphere(0.4f), at(-0.7f, 0, 0)},
                                {still_instance(hull), at(1, 0, 0)}};
    const still_geometry *compound =
        still_compound_create(&(still_compound_desc){.parts = parts, .part_count = 2}, NULL);
    for (int i = 0; i < count; i++) {
        still_vec3 size = random_in_cube(r, 0.2f, 1);
        still_pose pose = random_pose(r, half_extent);
        const still_shape shapes[] = {still_sphere(size.x),
                                      still_box(size),
                                      still_capsule(size.x / 8, 2 * size.y),
                                      still_cylinder(size.x, size.y),
                                      still_cone(size.x, size.y),
                                      still_scaled_instance(hull, size),
                                      still_scaled_instance(compound, size)};
        if (i % 8 == 7)
            yard_add_sheet(y, 3, size, pose);
        else
            yard_add(y, shapes[i % 8], pose);
    }
    still_geometry_release(hull);
    still_geometry_release(compound);
}

const still_snapshot *yard_capture(yard *y)
{
    still_snapshot_release(y->snapshot);
    y->snapshot = still_capture(y->world);
    assert_non_null(y->snapshot);
    return y->snapshot;
}

still_camera square_camera(uint32_t side, bool flat)
{
    still_camera_desc desc = still_camera_desc_default();
    desc.projection = flat ? STILL_ORTHOGRAPHIC : STILL_PERSPECTIVE;
    desc.field_of_view = (float)(HALF_TURN / 2);
    desc.view_height = 20;
    desc.width = desc.height = side;
    still_camera camera;
    assert_ok(still_camera_look_at(&desc, &camera, NULL));
    return camera;
}

bool refuse_slot(void *context, const still_candidate *candidate)
{
    return candidate->owner.source_slot != *(const uint32_t *)context;
}
