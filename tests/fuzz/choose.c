#include "tests/fuzz/choose.h"

#include <string.h>

enum {
    MOST_POINTS = 256,
    MOST_PARTS = 12,
};

#define CHOOSE_FROM(c, list) (list)[choose(c, sizeof(list) / sizeof *(list))]

uint32_t choose(chooser *c, uint32_t limit)
{
    return (c->next < c->end ? *c->next++ : random_below(&c->overflow, 256)) % limit;
}

chooser chooser_open(const uint8_t *data, size_t size)
{
    static const float units[] = {1, 1, 1, 0.1f, 1e-3f, 1e3f, 1e-10f, 1e-20f, 1e6f, 1e11f};
    static const float distances[] = {0, 0, 0, 100, 1e4f, 1e7f};
    static const uint32_t oddnesses[] = {0, 2, 8, 32};
    chooser c = {.next = data, .end = data + size};
    for (int i = 0; i < 8 && c.next < c.end; i++)
        c.overflow.state = c.overflow.state << 8 | *c.next++;
    c.unit = CHOOSE_FROM(&c, units);
    float distance = CHOOSE_FROM(&c, distances);
    c.home = vec3_scale(choose_vector(&c), float_min(distance * c.unit, 1e11f));
    c.oddness = CHOOSE_FROM(&c, oddnesses);
    return c;
}

void chooser_close(chooser *c)
{
    for (int i = 0; i < SHELF_SIZE; i++)
        still_geometry_release(c->shelf[i]);
}

float choose_number(chooser *c)
{
    static const float odd[] = {0,     FLT_TRUE_MIN, FLT_MIN,         1e-30f, 1e-19f,  1e-12f,
                                1e-6f, 1e-3f,        1 + FLT_EPSILON, 1e3f,   1e6f,    1e9f,
                                1e12f, 1e20f,        FLT_MAX,         NAN,    INFINITY};
    uint32_t style = choose(c, 256);
    if (style >= 256 - c->oddness)
        return (style & 1 ? -1.0f : 1.0f) * CHOOSE_FROM(c, odd);
    if (style & 1)
        return (float)choose(c, 9) - 4;
    return ((float)choose(c, 256) - 127.3f + (float)style / 256) / 32;
}

float choose_length(chooser *c)
{
    return fabsf(choose_number(c)) * c->unit;
}

still_vec3 choose_vector(chooser *c)
{
    float x = choose_number(c);
    float y = choose_number(c);
    return (still_vec3){x, y, choose_number(c)};
}

still_vec3 choose_point(chooser *c)
{
    return vec3_add(c->home, vec3_scale(choose_vector(c), 2 * c->unit));
}

static still_quat choose_rotation(chooser *c)
{
    if (choose(c, 3) == 0)
        return POSE_IDENTITY.rotation;
    still_vec3 axis = choose_vector(c);
    still_quat q = {axis.x, axis.y, axis.z, choose_number(c)};
    return quat_length_squared(q) > 0 ? quat_normalise(q) : q;
}

still_pose choose_pose(chooser *c)
{
    still_vec3 position = choose_point(c);
    return (still_pose){position, choose_rotation(c)};
}

static still_pose choose_offset(chooser *c)
{
    still_vec3 position = vec3_scale(choose_vector(c), c->unit);
    return (still_pose){position, choose_rotation(c)};
}

static still_shape choose_instance(chooser *c)
{
    const still_geometry *geometry = CHOOSE_FROM(c, c->shelf);
    still_vec3 scale = choose_vector(c);
    uint32_t style = choose(c, 3);
    if (style == 0)
        return still_instance(geometry);
    return still_scaled_instance(geometry,
                                 style == 1 ? scale : (still_vec3){scale.x, scale.x, scale.x});
}

static still_shape choose_centred_shape(chooser *c)
{
    float radius = choose_length(c) / 2;
    float height = choose_length(c) / 2;
    switch (choose(c, 9)) {
    case 0:
        return still_sphere(radius);
    case 1:
        return still_box((still_vec3){radius, height, choose_length(c)});
    case 2:
        return still_capsule(radius, height);
    case 3:
        return still_cylinder(radius, height);
    case 4:
        return still_cone(radius, height);
    default:
        return choose_instance(c);
    }
}

still_shape choose_shape(chooser *c)
{
    still_shape shape = choose_centred_shape(c);
    return choose(c, 4) == 3 ? still_offset(shape, choose_offset(c)) : shape;
}

/* A cloud that may be squashed, turned and far from its own origin. */
static void choose_cloud(chooser *c, still_vec3 *points, uint32_t count)
{
    static const float squashes[] = {1, 1, 1, 1, 1e-2f, 1e-4f, 1e-6f, 1e3f};
    still_vec3 stretch = {c->unit, c->unit, c->unit};
    stretch.x *= CHOOSE_FROM(c, squashes);
    stretch.y *= CHOOSE_FROM(c, squashes);
    still_quat turn = choose_rotation(c);
    still_vec3 centre = choose(c, 8) == 7 ? c->home : (still_vec3){0, 0, 0};
    for (uint32_t i = 0; i < count; i++)
        points[i] = pose_apply((still_pose){centre, turn}, vec3_mul(choose_vector(c), stretch));
}

static const still_geometry *choose_hull(chooser *c, uint32_t count, still_error *error)
{
    still_vec3 points[MOST_POINTS];
    choose_cloud(c, points, count);
    const still_geometry *hull =
        still_hull_create(&(still_hull_desc){.points = points, .point_count = count}, error);
    if (!hull)
        return NULL;
    size_t corners = still_hull_points(hull, points, MOST_POINTS);
    require(corners >= 4 && corners <= count);
    uint32_t indices[6 * MOST_POINTS];
    size_t triangles = still_hull_triangles(hull, indices, (size_t)2 * MOST_POINTS);
    require(triangles >= 4 && triangles <= 2 * corners - 4);
    for (size_t i = 0; i < 3 * triangles; i++)
        require(indices[i] < corners);

    still_hull_desc read_back = {.points = points, .point_count = corners};
    const still_geometry *again = still_hull_create(&read_back, NULL);
    require(again && still_geometry_hash(again).low == still_geometry_hash(hull).low);
    still_geometry_release(again);
    return hull;
}

static const still_geometry *choose_mesh(chooser *c, uint32_t count, still_error *error)
{
    still_vec3 points[2][MOST_POINTS];
    uint32_t indices[2][3 * MOST_POINTS];
    choose_cloud(c, points[0], count);
    size_t triangles = 1 + choose(c, count);
    for (size_t i = 0; i < 3 * triangles; i++)
        indices[0][i] = choose(c, count);
    indices[0][0] += choose(c, 16) == 15; /* perhaps past the end */
    if (choose(c, 4) == 3 && triangles >= 4) {
        static const uint32_t closed[] = {0, 1, 2, 0, 3, 1, 1, 3, 2, 2, 3, 0};
        memcpy(indices[0], closed, sizeof closed);
        triangles = 4;
    }
    still_mesh_desc desc = {points[0], count, indices[0], .triangle_count = triangles};
    const still_geometry *mesh = still_mesh_create(&desc, error);
    if (!mesh)
        return NULL;
    require(still_mesh_vertices(mesh, points[1], MOST_POINTS) == count);
    require(still_mesh_triangles(mesh, indices[1], MOST_POINTS) == triangles);
    for (size_t i = 0; i < 3 * triangles; i++) {
        require(indices[1][i] == indices[0][i]);
        require(vec3_max_abs(vec3_sub(points[0][indices[0][i]], points[1][indices[0][i]])) == 0);
    }
    return mesh;
}

static const still_geometry *choose_heightfield(chooser *c, uint32_t count, still_error *error)
{
    float heights[2][MOST_POINTS];
    uint8_t holes[MOST_POINTS];
    for (uint32_t i = 0; i < count; i++) {
        heights[0][i] = choose_number(c) * c->unit;
        holes[i] = choose(c, 8) == 7;
    }
    still_heightfield_desc desc = {.heights = heights[0], .holes = choose(c, 2) ? holes : NULL};
    desc.count_x = 1 + choose(c, count / 2);
    desc.count_z = count / desc.count_x;
    desc.spacing_x = choose_length(c);
    desc.spacing_z = choose_length(c);
    const still_geometry *field = still_heightfield_create(&desc, error);
    if (!field)
        return NULL;
    size_t samples = still_heightfield_heights(field, heights[1], MOST_POINTS);
    require(samples == (size_t)desc.count_x * desc.count_z);
    for (size_t i = 0; i < samples; i++)
        require(heights[1][i] == heights[0][i]);
    return field;
}

static const still_geometry *choose_compound(chooser *c, still_error *error)
{
    still_part parts[MOST_PARTS];
    size_t count = 1 + choose(c, choose(c, 2) ? 3 : MOST_PARTS);
    for (size_t i = 0; i < count; i++) {
        parts[i].shape = choose_shape(c);
        if (parts[i].shape.kind == STILL_SHAPE_NONE)
            parts[i].shape = still_sphere(c->unit);
        parts[i].pose = choose_offset(c);
    }
    still_compound_desc desc = {.parts = parts, .part_count = count};
    const still_geometry *compound = still_compound_create(&desc, error);
    require(!compound || still_compound_parts(compound, parts, MOST_PARTS) == count);
    return compound;
}

const still_geometry *choose_geometry(chooser *c, uint32_t most)
{
    uint32_t count = 4 + choose(c, choose(c, 2) ? 8 : most - 3);
    uint32_t kind = choose(c, 4);
    still_error error;
    const still_geometry *made = kind == 0   ? choose_hull(c, count, &error)
                                 : kind == 1 ? choose_mesh(c, count, &error)
                                 : kind == 2 ? choose_heightfield(c, count, &error)
                                             : choose_compound(c, &error);
    require(made ? error.status == STILL_OK : error.status != STILL_OK && error.message[0]);
    if (made) {
        still_geometry_release(c->shelf[SHELF_SIZE - 1]);
        memmove((void *)(c->shelf + 1), (void *)c->shelf, sizeof c->shelf - sizeof *c->shelf);
        c->shelf[0] = made;
    }
    return made;
}
