#include "tools/cli/scene/bodies.h"

#include "tools/cli/base/buffer.h"
#include "tools/cli/base/space.h"

#include <stdlib.h>

body_list list_bodies(const still_snapshot *snapshot)
{
    size_t count = still_snapshot_body_count(snapshot);
    still_owner *owners = allocate(count, sizeof *owners);
    body_list bodies = {.at = allocate(count, sizeof *bodies.at)};
    must(still_snapshot_bodies(snapshot, owners, count, &bodies.count), "list the bodies");
    for (size_t i = 0; i < bodies.count; i++)
        must(still_snapshot_body(snapshot, owners[i], &bodies.at[i]), "read a body");
    free(owners);
    return bodies;
}

const char *shape_name(still_shape shape)
{
    static const char *const kinds[] = {
        [STILL_SHAPE_NONE] = "none",
        [STILL_SHAPE_SPHERE] = "sphere",
        [STILL_SHAPE_BOX] = "box",
        [STILL_SHAPE_CAPSULE] = "capsule",
        [STILL_SHAPE_CYLINDER] = "cylinder",
        [STILL_SHAPE_CONE] = "cone",
        [STILL_SHAPE_HULL] = "hull",
        [STILL_SHAPE_MESH] = "mesh",
        [STILL_SHAPE_HEIGHTFIELD] = "heightfield",
        [STILL_SHAPE_COMPOUND] = "compound",
    };
    return kinds[shape.kind];
}

still_pose offset_of(still_shape shape)
{
    still_quat turn = shape.offset.rotation;
    bool none = turn.x == 0 && turn.y == 0 && turn.z == 0 && turn.w == 0;
    return (still_pose){shape.offset.position, none ? NO_ROTATION : turn};
}

still_part *parts_of(const still_geometry *compound, size_t *count)
{
    *count = still_compound_parts(compound, NULL, 0);
    still_part *parts = allocate(*count, sizeof *parts);
    still_compound_parts(compound, parts, *count);
    return parts;
}

static triangles make_room(size_t vertex_count, size_t count)
{
    return (triangles){allocate(vertex_count, sizeof(still_vec3)), vertex_count,
                       allocate(count, 3 * sizeof(uint32_t)), count};
}

static triangles triangles_of_heightfield(const still_geometry *field)
{
    still_heightfield_info info = still_heightfield_get_info(field);
    uint32_t width = info.count_x;
    size_t cell_count = (size_t)(width - 1) * (info.count_z - 1);
    triangles mesh = make_room((size_t)width * info.count_z, 2 * cell_count);
    float *heights = allocate(mesh.vertex_count, sizeof *heights);
    uint8_t *holes = allocate(cell_count, 1);
    still_heightfield_heights(field, heights, mesh.vertex_count);
    still_heightfield_holes(field, holes, cell_count);

    mesh.count = 0;
    for (uint32_t at = 0; at < mesh.vertex_count; at++) {
        uint32_t x = at % width, z = at / width;
        mesh.vertices[at] = vec((float)x * info.spacing_x, heights[at], (float)z * info.spacing_z);
        if (x + 1 == width || z + 1 == info.count_z || holes[at - z])
            continue;
        const uint32_t corners[] = {at, at + width, at + width + 1, at, at + width + 1, at + 1};
        memcpy(&mesh.indices[3 * mesh.count], corners, sizeof corners);
        mesh.count += 2;
    }
    free(heights);
    free(holes);
    return mesh;
}

triangles triangles_of(const still_geometry *geometry)
{
    if (still_geometry_kind(geometry) == STILL_SHAPE_HEIGHTFIELD)
        return triangles_of_heightfield(geometry);
    bool hull = still_geometry_kind(geometry) == STILL_SHAPE_HULL;
    size_t (*read_vertices)(const still_geometry *, still_vec3 *, size_t) =
        hull ? still_hull_points : still_mesh_vertices;
    size_t (*read_triangles)(const still_geometry *, uint32_t *, size_t) =
        hull ? still_hull_triangles : still_mesh_triangles;
    triangles mesh = make_room(read_vertices(geometry, NULL, 0), read_triangles(geometry, NULL, 0));
    read_vertices(geometry, mesh.vertices, mesh.vertex_count);
    read_triangles(geometry, mesh.indices, mesh.count);
    return mesh;
}

static uint64_t count_heightfield_triangles(const still_geometry *field)
{
    still_heightfield_info info = still_heightfield_get_info(field);
    size_t cell_count = (size_t)(info.count_x - 1) * (info.count_z - 1);
    uint8_t *holes = allocate(cell_count, 1);
    still_heightfield_holes(field, holes, cell_count);
    uint64_t count = 0;
    for (size_t i = 0; i < cell_count; i++)
        count += holes[i] ? 0 : 2;
    free(holes);
    return count;
}

static uint64_t count_triangles(still_shape shape)
{
    if (shape.kind == STILL_SHAPE_HEIGHTFIELD)
        return count_heightfield_triangles(shape.geometry);
    if (shape.kind != STILL_SHAPE_COMPOUND)
        return still_mesh_triangles(shape.geometry, NULL, 0);
    size_t part_count;
    still_part *parts = parts_of(shape.geometry, &part_count);
    uint64_t count = 0;
    for (size_t i = 0; i < part_count; i++)
        count += count_triangles(parts[i].shape);
    free(parts);
    return count;
}

uint64_t count_placed_triangles(const still_snapshot *snapshot)
{
    body_list bodies = list_bodies(snapshot);
    uint64_t count = 0;
    for (size_t i = 0; i < bodies.count; i++)
        count += bodies.at[i].enabled ? count_triangles(bodies.at[i].shape) : 0;
    free(bodies.at);
    return count;
}

static still_bounds widen_by_body(still_bounds box, const still_body_info *body)
{
    still_bounds loose = widen(widen(box, body->bounds.min), body->bounds.max);
    if (body->shape.kind != STILL_SHAPE_MESH || memcmp(&loose, &box, sizeof box) == 0)
        return loose;
    triangles mesh = triangles_of(body->shape.geometry);
    still_pose offset = offset_of(body->shape);
    for (size_t i = 0; i < 3 * mesh.count; i++) {
        still_vec3 scaled = multiply(mesh.vertices[mesh.indices[i]], body->shape.size);
        box = widen(box, place(body->pose, place(offset, scaled)));
    }
    triangles_free(&mesh);
    return box;
}

still_bounds tight_bounds(const still_snapshot *snapshot)
{
    body_list bodies = list_bodies(snapshot);
    still_bounds box = EMPTY_BOUNDS;
    for (size_t i = 0; i < bodies.count; i++) {
        if (bodies.at[i].enabled && !is_empty(bodies.at[i].bounds))
            box = widen_by_body(box, &bodies.at[i]);
    }
    free(bodies.at);
    return box;
}
