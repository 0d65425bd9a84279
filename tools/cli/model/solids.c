#include "tools/cli/model/solids.h"

#include "tools/cli/base/buffer.h"
#include "tools/cli/base/space.h"

#include <stdlib.h>

enum {
    SIDES = 24,
    CAP_RINGS = SIDES / 4,
};

typedef struct ring {
    float radius, y;
} ring;

static void add_triangle(buffer *corners, still_vec3 a, still_vec3 b, still_vec3 c)
{
    buffer_add(corners, (still_vec3[]){a, b, c}, 3 * sizeof a);
}

/* Joins rings, from the bottom up, whose corners lie in these directions from the y axis. */
static triangles turn_rings(const ring *rings, size_t ring_count, const still_vec3 *around,
                            size_t side_count)
{
    buffer corners = {0};
    for (size_t i = 0; i + 1 < ring_count; i++) {
        ring low = rings[i], high = rings[i + 1];
        for (size_t k = 0; k < side_count; k++) {
            still_vec3 left = around[k], right = around[(k + 1) % side_count];
            still_vec3 a = along(vec(0, low.y, 0), left, low.radius);
            still_vec3 b = along(vec(0, low.y, 0), right, low.radius);
            still_vec3 c = along(vec(0, high.y, 0), right, high.radius);
            still_vec3 d = along(vec(0, high.y, 0), left, high.radius);
            if (low.radius > 0 || i > 0)
                add_triangle(&corners, a, b, c);
            if (high.radius > 0)
                add_triangle(&corners, a, c, d);
        }
    }
    triangles mesh = triangles_weld(corners.data, corners.size / (3 * sizeof(still_vec3)));
    free(corners.data);
    return mesh;
}

static size_t round_rings(float radius, float half_height, ring *rings)
{
    size_t count = 0;
    for (int i = -CAP_RINGS; i <= CAP_RINGS; i++) {
        float angle = PI / 2 * (float)i / CAP_RINGS;
        float width = abs(i) == CAP_RINGS ? 0 : radius * cosf(angle);
        if (i <= 0)
            rings[count++] = (ring){width, radius * sinf(angle) - half_height};
        if (i > 0 || (i == 0 && half_height > 0))
            rings[count++] = (ring){width, radius * sinf(angle) + half_height};
    }
    return count;
}

triangles triangles_of_solid(still_shape shape)
{
    float x = shape.size.x, y = shape.size.y, z = shape.size.z;
    if (shape.kind == STILL_SHAPE_BOX) {
        const ring rings[] = {{0, -y}, {1, -y}, {1, y}, {0, y}};
        const still_vec3 around[] = {{x, 0, z}, {x, 0, -z}, {-x, 0, -z}, {-x, 0, z}};
        return turn_rings(rings, LENGTH_OF(rings), around, LENGTH_OF(around));
    }
    still_vec3 around[SIDES];
    for (int i = 0; i < SIDES; i++)
        around[i] = vec(sinf(2 * PI * (float)i / SIDES), 0, cosf(2 * PI * (float)i / SIDES));
    if (shape.kind == STILL_SHAPE_CYLINDER)
        return turn_rings((ring[]){{0, -y}, {x, -y}, {x, y}, {0, y}}, 4, around, SIDES);
    if (shape.kind == STILL_SHAPE_CONE)
        return turn_rings((ring[]){{0, -y}, {x, -y}, {0, y}}, 3, around, SIDES);
    ring rings[2 * CAP_RINGS + 2];
    return turn_rings(rings, round_rings(x, y, rings), around, SIDES);
}
