/* The built-in shapes and scenes. */
#include "bench/heap.h"
#include "bench/scene.h"
#include "tests/support/random.h"

static const still_pose origin = {{0, 0, 0}, {0, 0, 0, 1}};

static void add_triangle(asset *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    mesh->indices = room_for_one_more(mesh->indices, mesh->triangle_count, 3 * sizeof(uint32_t));
    uint32_t *corners = &mesh->indices[3 * mesh->triangle_count++];
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

/* Joins the last `side` by `side` vertices as a heightfield joins its samples. */
static void join_grid(asset *mesh, uint32_t side)
{
    uint32_t first = (uint32_t)mesh->vertex_count - side * side;
    for (uint32_t z = 0; z + 1 < side; z++) {
        for (uint32_t x = 0; x + 1 < side; x++) {
            uint32_t corner = first + z * side + x;
            add_triangle(mesh, corner, corner + side, corner + side + 1);
            add_triangle(mesh, corner, corner + side + 1, corner + 1);
        }
    }
}

static float hill_height(float x, float z)
{
    return 4 * sinf(x / 23) * cosf(z / 31) + sinf(x / 5 + z / 7) + 0.2f * sinf(x) * sinf(z * 1.3f);
}

static asset hills(uint32_t side, float spacing)
{
    asset mesh = {0};
    for (uint32_t z = 0; z < side; z++)
        for (uint32_t x = 0; x < side; x++)
            APPEND(mesh.vertices, mesh.vertex_count,
                   (still_vec3){(float)x * spacing, spacing * hill_height((float)x, (float)z),
                                (float)z * spacing});
    join_grid(&mesh, side);
    return mesh;
}

/* A closed lumpy ball of about 2 * side * side triangles. */
static void add_boulder(asset *mesh, uint32_t side, still_vec3 centre, still_vec3 half)
{
    const float step = 3.14159265f / (float)(side - 1);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t ring = i / side;
        float down = step * (float)ring, around = -2 * step * (float)(i % side % (side - 1));
        float width = ring == side - 1 ? 0 : sinf(down) * (1 + 0.15f * sinf(3 * around + 5 * down));
        still_vec3 point = {width * cosf(around), cosf(down), width * sinf(around)};
        APPEND(mesh->vertices, mesh->vertex_count, vec3_add(centre, vec3_mul(point, half)));
    }
    join_grid(mesh, side);
}

/* Four walls, without a roof. */
static void add_house(asset *mesh, still_pose pose, still_vec3 half)
{
    uint32_t first = (uint32_t)mesh->vertex_count;
    for (uint32_t i = 0; i < 8; i++) {
        still_vec3 corner = {(i + 2) & 4 ? 1 : -1, i & 1 ? 1 : -1, i & 4 ? 1 : -1};
        APPEND(mesh->vertices, mesh->vertex_count, pose_apply(pose, vec3_mul(corner, half)));
        add_triangle(mesh, first + i, first + (i + 1) % 8, first + (i + 2) % 8);
    }
}

static still_shape heightfield_shape(scene *s, uint32_t side, float spacing)
{
    asset field = hills(side, spacing);
    float *heights = NEW_ARRAY(float, field.vertex_count);
    for (size_t i = 0; i < field.vertex_count; i++)
        heights[i] = field.vertices[i].y;
    field.geometry =
        needed((void *)still_heightfield_create(&(still_heightfield_desc){.heights = heights,
                                                                          .count_x = side,
                                                                          .count_z = side,
                                                                          .spacing_x = spacing,
                                                                          .spacing_z = spacing},
                                                NULL));
    free(heights);
    return scene_keep(s, field);
}

static still_shape hull_shape(scene *s, still_vec3 half, rng *r)
{
    still_vec3 points[24];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = vec3_mul(random_direction(r), half);
    still_hull_desc desc = {.points = points, .point_count = COUNT_OF(points)};
    return scene_keep(s, (asset){.geometry = still_hull_create(&desc, NULL)});
}

static still_shape compound_shape(scene *s, float size, rng *r)
{
    still_part parts[6];
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        parts[i].shape = scene_shape(s, STILL_SHAPE_SPHERE + i % 3, size / 2, random_bits(r));
        parts[i].pose = random_pose(r, size / 3);
    }
    still_compound_desc desc = {.parts = parts, .part_count = COUNT_OF(parts)};
    return scene_keep(s, (asset){.geometry = still_compound_create(&desc, NULL)});
}

still_shape scene_shape(scene *s, still_shape_kind kind, float size, uint64_t seed)
{
    rng r = {seed};
    still_vec3 half = random_in_cube(&r, 0.3f * size, 0.7f * size);
    asset mesh = {0};
    switch (kind) {
    case STILL_SHAPE_SPHERE:
        return still_sphere(half.x);
    case STILL_SHAPE_CAPSULE:
        return still_capsule(0.6f * half.x, half.y);
    case STILL_SHAPE_CYLINDER:
        return still_cylinder(half.x, half.y);
    case STILL_SHAPE_CONE:
        return still_cone(half.x, half.y);
    case STILL_SHAPE_HULL:
        return hull_shape(s, half, &r);
    case STILL_SHAPE_MESH:
        add_boulder(&mesh, 16, origin.position, half);
        return scene_keep(s, mesh);
    case STILL_SHAPE_HEIGHTFIELD:
        return heightfield_shape(s, 16, size / 8);
    case STILL_SHAPE_COMPOUND:
        return compound_shape(s, size, &r);
    default:
        return still_box(half);
    }
}

/* Bodies of 48 shapes, of the kinds from `first` on, one to every 48 cubic metres. */
static void scatter(scene *s, size_t count, still_shape_kind first, size_t kinds, float size)
{
    rng r = {count};
    float half = sqrtf((float)count * 1.5f);
    s->region = (still_bounds){{-half, 0, -half}, {half, 8, half}};
    still_shape shapes[48];
    size_t shape_count = first == STILL_SHAPE_MESH ? 1 : COUNT_OF(shapes);
    for (size_t i = 0; i < shape_count; i++)
        shapes[i] = scene_shape(s, first + i % kinds, size, random_bits(&r));
    for (size_t i = 0; i < count; i++) {
        still_pose pose = {.rotation = random_rotation(&r)};
        pose.position = scene_place(s, random_bits(&r));
        scene_add_body(s, shapes[i % shape_count], pose, STILL_STATIC);
    }
}

void make_bodies(scene *s, const recipe *r)
{
    scatter(s, r->count, STILL_SHAPE_SPHERE, 3, 1.5f);
    s->moving_count = r->count * (size_t)r->variant / 100;
    for (size_t i = r->count - s->moving_count; i < r->count; i++)
        s->bodies[i].motion = STILL_KINEMATIC;
}

void make_alike(scene *s, const recipe *r)
{
    scatter(s, r->count, r->variant, 1, 2);
}

void make_giant(scene *s, const recipe *r)
{
    scatter(s, r->count, STILL_SHAPE_SPHERE, 3, 0.1f);
    float half = s->region.max.x;
    still_pose tilted = {{0, 0, 0}, quat_normalise((still_quat){0.02f, 0.4f, 0, 0.9163f})};
    scene_add_body(s, still_box((still_vec3){half, 0.5f, half}), tilted, STILL_STATIC);
}

void make_coincident(scene *s, const recipe *r)
{
    scatter(s, r->count, STILL_SHAPE_SPHERE, 3, 1.5f);
    for (size_t i = 0; i < r->count; i++)
        s->bodies[i].pose.position = origin.position;
    s->region = (still_bounds){{-3, -3, -3}, {3, 3, 3}};
    s->crowded = true;
}

void make_level(scene *s, const recipe *r)
{
    rng random = {r->count};
    uint32_t side = (uint32_t)sqrtf((float)r->count / 4);
    asset mesh = hills(side, 1);
    while (mesh.triangle_count < r->count) {
        still_vec3 ground = mesh.vertices[random_below(&random, (size_t)side * side)];
        still_vec3 half = random_in_cube(&random, 2, 6);
        float turn = random_below(&random, 2) ? 0 : random_between(&random, 0, 3);
        if (random_below(&random, 3) == 0)
            add_house(&mesh, (still_pose){ground, {0, sinf(turn), 0, cosf(turn)}}, half);
        else
            add_boulder(&mesh, 12, ground, vec3_scale(half, 0.3f));
    }

    still_shape shape = scene_keep(s, mesh);
    still_pose pose = origin;
    if (r->variant == LEVEL_ROTATED)
        pose = (still_pose){{70, 5, -30}, quat_normalise((still_quat){0.05f, 0.5f, 0, 0.8646f})};
    if (r->variant == LEVEL_SCALED)
        shape = still_scaled_instance(shape.geometry, (still_vec3){1.2f, 0.9f, -1.1f});
    scene_add_body(s, shape, pose, STILL_STATIC);
    if (r->variant == LEVEL_PEOPLED)
        scene_add_people(s, 2000);
}

void make_terrain(scene *s, const recipe *r)
{
    scene_add_body(s, heightfield_shape(s, (uint32_t)r->count, 1), origin, STILL_STATIC);
}

void make_slivers(scene *s, const recipe *r)
{
    rng random = {r->count};
    asset mesh = {0};
    for (uint32_t i = 0; i < r->count; i++) {
        still_vec3 start = random_in_cube(&random, -50, 50);
        APPEND(mesh.vertices, mesh.vertex_count, start);
        APPEND(mesh.vertices, mesh.vertex_count,
               vec3_add_scaled(start, random_direction(&random), 30));
        APPEND(mesh.vertices, mesh.vertex_count,
               vec3_add_scaled(start, random_direction(&random), 0.1f));
        add_triangle(&mesh, 3 * i, 3 * i + 1, 3 * i + 2);
    }
    scene_add_body(s, scene_keep(s, mesh), origin, STILL_STATIC);
}

static void add_floor(scene *s)
{
    s->stepped = true;
    scene_add_body(s, still_box((still_vec3){200, 1, 200}),
                   (still_pose){{0, -1, 0}, origin.rotation}, STILL_STATIC);
}

void make_pile(scene *s, const recipe *r)
{
    add_floor(s);
    rng random = {r->count};
    size_t side = (size_t)sqrtf((float)r->count / 8) + 1;
    for (size_t i = 0; i < r->count; i++) {
        size_t row = i / side % side, layer = i / side / side;
        still_vec3 cell = {(float)(i % side), (float)layer + 0.6f, (float)row};
        still_pose pose = random_pose(&random, 0.05f);
        pose.position = vec3_add_scaled(pose.position, cell, 1.7f);
        still_shape_kind kind = r->variant ? (size_t)r->variant : STILL_SHAPE_SPHERE + i % 3;
        /* Later bodies share the shapes of the first. */
        scene_add_body(s,
                       i < 24 ? scene_shape(s, kind, 0.9f, random_bits(&random))
                              : s->bodies[1 + i % 24].shape,
                       pose, STILL_DYNAMIC);
    }
}

void make_pyramid(scene *s, const recipe *r)
{
    add_floor(s);
    for (size_t row = 0; row < r->count; row++) {
        for (size_t i = 0; i < r->count - row; i++) {
            still_vec3 centre = {1.02f * ((float)i + (float)row / 2), (float)row + 0.5f, 0};
            scene_add_body(s, still_box((still_vec3){0.5f, 0.5f, 0.5f}),
                           (still_pose){centre, origin.rotation}, STILL_DYNAMIC);
        }
    }
}
