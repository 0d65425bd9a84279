#include "tools/cli/model/triangles.h"

#include "tools/cli/base/buffer.h"
#include "tools/cli/base/random.h"

#include <stdlib.h>

static uint64_t hash_point(still_vec3 point)
{
    uint32_t bits[3];
    memcpy(bits, &point, sizeof bits);
    return scramble(scramble((uint64_t)bits[0] << 32 | bits[1]) ^ bits[2]);
}

triangles triangles_weld(const still_vec3 *corners, size_t count)
{
    triangles mesh = {
        .vertices = allocate(3 * count, sizeof *mesh.vertices),
        .indices = allocate(3 * count, sizeof *mesh.indices),
        .count = count,
    };
    size_t slot_count = 4;
    while (slot_count < 4 * count)
        slot_count *= 2;
    uint32_t *slots = allocate(slot_count, sizeof *slots); /* a vertex's number, plus one */

    for (size_t i = 0; i < 3 * count; i++) {
        still_vec3 point = add(corners[i], vec(0, 0, 0)); /* -0 becomes 0 */
        size_t at = hash_point(point) & (slot_count - 1);
        while (slots[at] && memcmp(&mesh.vertices[slots[at] - 1], &point, sizeof point) != 0)
            at = (at + 1) & (slot_count - 1);
        if (!slots[at]) {
            mesh.vertices[mesh.vertex_count++] = point;
            slots[at] = (uint32_t)mesh.vertex_count;
        }
        mesh.indices[i] = slots[at] - 1;
    }
    free(slots);
    return mesh;
}

const still_geometry *triangles_to_geometry(const triangles *mesh, const still_executor *executor,
                                            still_error *error)
{
    still_mesh_desc desc = {
        .vertices = mesh->vertices,
        .vertex_count = mesh->vertex_count,
        .indices = mesh->indices,
        .triangle_count = mesh->count,
        .executor = executor,
    };
    return still_mesh_create(&desc, error);
}

void triangles_free(triangles *mesh)
{
    free(mesh->vertices);
    free(mesh->indices);
}
