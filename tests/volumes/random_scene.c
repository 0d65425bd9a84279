#include "tests/volumes/random_scene.h"

#include "tests/support/check.h"

#include <stdlib.h>

static const still_vec3 unscaled = {1, 1, 1};

dvec3 plain_map_vector(const plain_map *map, dvec3 v)
{
    const dvec3 *a = map->axis;
    return (dvec3){a[0].x * v.x + a[1].x * v.y + a[2].x * v.z,
                   a[0].y * v.x + a[1].y * v.y + a[2].y * v.z,
                   a[0].z * v.x + a[1].z * v.y + a[2].z * v.z};
}

dvec3 plain_map_point(const plain_map *map, dvec3 p)
{
    return dvec3_add(plain_map_vector(map, p), map->origin);
}

/* q v q* / |q|^2 */
static dvec3 turn(still_quat q, dvec3 v)
{
    dvec3 u = {q.x, q.y, q.z};
    double w = q.w;
    dvec3 sum = dvec3_scale(v, w * w - dvec3_dot(u, u));
    sum = dvec3_add_scaled(sum, u, 2 * dvec3_dot(u, v));
    sum = dvec3_add_scaled(sum, dvec3_cross(u, v), 2 * w);
    return dvec3_scale(sum, 1 / (w * w + dvec3_dot(u, u)));
}

plain_map plain_map_of(still_pose pose, still_vec3 scale)
{
    still_quat q = pose.rotation;
    return (plain_map){{turn(q, (dvec3){scale.x, 0, 0}), turn(q, (dvec3){0, scale.y, 0}),
                        turn(q, (dvec3){0, 0, scale.z})},
                       vec3_widen(pose.position)};
}

/* Doubles the array whenever its count is a power of two. */
static void *room_for_one_more(void *items, size_t count, size_t size)
{
    if (count & (count - 1))
        return items;
    void *grown = realloc(items, (count ? 2 * count : 1) * size);
    assert_non_null(grown);
    return grown;
}

static plain_piece *add_piece(plain_shapes *shapes, int kind)
{
    shapes->pieces = room_for_one_more(shapes->pieces, shapes->piece_count, sizeof(plain_piece));
    plain_piece *piece = &shapes->pieces[shapes->piece_count++];
    *piece = (plain_piece){.kind = kind,
                           .map = plain_map_of(POSE_IDENTITY, unscaled),
                           .part = STILL_NO_INDEX,
                           .triangle = STILL_NO_INDEX};
    return piece;
}

static const still_geometry *keep(plain_shapes *shapes, const still_geometry *geometry)
{
    assert_non_null(geometry);
    shapes->geometry = room_for_one_more(shapes->geometry, shapes->geometry_count, sizeof(void *));
    return shapes->geometry[shapes->geometry_count++] = geometry;
}

static void move_pieces(plain_shapes *shapes, size_t first, still_pose pose, still_vec3 scale)
{
    plain_map outer = plain_map_of(pose, scale);
    for (size_t i = first; i < shapes->piece_count; i++) {
        plain_map *map = &shapes->pieces[i].map;
        for (int k = 0; k < 3; k++)
            map->axis[k] = plain_map_vector(&outer, map->axis[k]);
        map->origin = plain_map_point(&outer, map->origin);
    }
}

static still_shape make_primitive(rng *r, plain_shapes *shapes, int kind, float size)
{
    still_vec3 s = vec3_scale(random_in_cube(r, 0.2f, 0.8f), size);
    still_shape shape = kind == STILL_SHAPE_SPHERE     ? still_sphere(s.x)
                        : kind == STILL_SHAPE_BOX      ? still_box(s)
                        : kind == STILL_SHAPE_CAPSULE  ? still_capsule(s.x / 2, s.y)
                        : kind == STILL_SHAPE_CYLINDER ? still_cylinder(s.x, s.y)
                                                       : still_cone(s.x, s.y);
    add_piece(shapes, kind)->size = shape.size;
    return shape;
}

static const still_geometry *make_hull(rng *r, plain_shapes *shapes, float size)
{
    plain_piece *piece = add_piece(shapes, STILL_SHAPE_HULL);
    still_vec3 middle = vec3_scale(random_in_cube(r, -0.3f, 0.3f), size);
    piece->point_count = 6 + random_below(r, PLAIN_MOST_POINTS - 5);
    for (uint32_t i = 0; i < piece->point_count; i++)
        piece->points[i] = vec3_add_scaled(middle, random_direction(r), 0.8f * size);
    return still_hull_create(
        &(still_hull_desc){.points = piece->points, .point_count = piece->point_count}, NULL);
}

static void add_triangles(plain_shapes *shapes, const still_vec3 *vertices, const uint32_t *indices,
                          uint32_t first_number, uint32_t count, size_t closed_mesh)
{
    for (uint32_t i = 0; i < count; i++) {
        plain_piece *piece = add_piece(shapes, STILL_SHAPE_MESH);
        piece->point_count = 3;
        piece->triangle = first_number + i;
        piece->closed_mesh = closed_mesh;
        for (uint32_t k = 0; k < 3; k++)
            piece->points[k] = vertices[indices[3 * i + k]];
    }
}

static const still_geometry *make_mesh(plain_shapes *shapes, const still_vec3 *vertices,
                                       uint32_t vertex_count, const uint32_t *indices,
                                       uint32_t count, bool closed)
{
    add_triangles(shapes, vertices, indices, 0, count, closed ? shapes->piece_count + 1 : 0);
    still_mesh_desc desc = {.vertices = vertices,
                            .vertex_count = vertex_count,
                            .indices = indices,
                            .triangle_count = count};
    return still_mesh_create(&desc, NULL);
}

/* Two pyramids on a ring of eight, with dents: closed, but not convex. */
static const still_geometry *make_star(rng *r, plain_shapes *shapes, float size)
{
    static const float ring[8] = {1, 0.7f, 0, -0.7f, -1, -0.7f, 0, 0.7f};
    still_vec3 vertices[10] = {[8] = {0, 1, 0}, [9] = {0, -1, 0}};
    uint32_t indices[48];
    for (uint32_t i = 0; i < 8; i++) {
        vertices[i] = (still_vec3){ring[i], 0, ring[(i + 2) % 8]};
        memcpy(indices + (size_t)6 * i, (uint32_t[]){i, (i + 1) % 8, 8, (i + 1) % 8, i, 9},
               6 * sizeof *indices);
    }
    for (uint32_t i = 0; i < 10; i++)
        vertices[i] = vec3_scale(vertices[i], size * random_between(r, 0.4f, 1));
    return make_mesh(shapes, vertices, 10, indices, 16, true);
}

/* Loose triangles about `centre`. One in four is a sliver. */
static const still_geometry *make_soup(rng *r, plain_shapes *shapes, uint32_t count,
                                       still_vec3 centre, float spread, float size)
{
    still_vec3 vertices[3 * 64];
    uint32_t indices[3 * 64];
    for (uint32_t i = 0; i < 3 * count; i++) {
        indices[i] = i;
        still_vec3 step = random_direction(r);
        if (i % 3 == 0)
            vertices[i] = vec3_add_scaled(centre, random_in_cube(r, -1, 1), spread);
        else
            vertices[i] = vec3_add_scaled(vertices[i - 1], step, i % 12 == 2 ? size / 32 : size);
    }
    return make_mesh(shapes, vertices, 3 * count, indices, count, false);
}

static const still_geometry *make_heightfield(rng *r, plain_shapes *shapes, float size)
{
    enum {
        SIDE = 4,
        CELLS = (SIDE - 1) * (SIDE - 1)
    };
    float heights[SIDE * SIDE];
    uint8_t holes[CELLS];
    still_vec3 samples[SIDE * SIDE], spacing = vec3_scale(random_in_cube(r, 0.2f, 0.4f), size);
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t x = i % SIDE, z = i / SIDE;
        heights[i] = size * random_between(r, -0.3f, 0.3f);
        samples[i] = (still_vec3){(float)x * spacing.x, heights[i], (float)z * spacing.z};
    }
    for (uint32_t cell = 0; cell < CELLS; cell++) {
        uint32_t at = cell + cell / (SIDE - 1);
        uint32_t indices[6] = {at, at + SIDE, at + SIDE + 1, at, at + SIDE + 1, at + 1};
        holes[cell] = cell > 0 && random_below(r, 6) == 0;
        add_triangles(shapes, samples, indices, 2 * cell, holes[cell] ? 0 : 2, 0);
    }
    still_heightfield_desc desc = {.heights = heights,
                                   .count_x = SIDE,
                                   .count_z = SIDE,
                                   .spacing_x = spacing.x,
                                   .spacing_z = spacing.z,
                                   .holes = holes};
    return still_heightfield_create(&desc, NULL);
}

static still_shape make_shape(rng *r, plain_shapes *shapes, uint32_t kinds, uint32_t part_kinds,
                              float size, int depth);

static const still_geometry *make_compound(rng *r, plain_shapes *shapes, uint32_t kinds, float size,
                                           int depth)
{
    still_part parts[10];
    uint32_t count = depth == 0 && random_below(r, 8) == 0 ? 10 : 1 + random_below(r, 3);
    if (depth == 2)
        kinds &= ~(1u << STILL_SHAPE_COMPOUND);
    for (uint32_t i = 0; i < count; i++) {
        size_t first = shapes->piece_count;
        parts[i] =
            (still_part){.shape = make_shape(r, shapes, kinds, kinds, 0.6f * size, depth + 1)};
        parts[i].pose = random_pose(r, 0.5f * size);
        if (random_below(r, 4) == 0)
            parts[i].pose.rotation = QUAT_IDENTITY;
        move_pieces(shapes, first, parts[i].pose, unscaled);
        for (size_t k = first; k < shapes->piece_count; k++)
            shapes->pieces[k].part = i;
    }
    return still_compound_create(&(still_compound_desc){.parts = parts, .part_count = count}, NULL);
}

static still_vec3 random_scale(rng *r)
{
    uint32_t choice = random_below(r, 4), mirrors = random_below(r, 8);
    still_vec3 scale = random_in_cube(r, 0.5f, 1.5f);
    if (choice < 2)
        return unscaled;
    if (choice == 2)
        scale.y = scale.z = scale.x;
    return vec3_mul(scale,
                    (still_vec3){mirrors & 1 ? -1 : 1, mirrors & 2 ? -1 : 1, mirrors & 4 ? -1 : 1});
}

static const still_geometry *make_geometry(rng *r, plain_shapes *shapes, int kind,
                                           uint32_t part_kinds, float size, int depth)
{
    if (kind == STILL_SHAPE_HULL)
        return make_hull(r, shapes, size);
    if (kind == STILL_SHAPE_HEIGHTFIELD)
        return make_heightfield(r, shapes, size);
    if (kind == STILL_SHAPE_COMPOUND)
        return make_compound(r, shapes, part_kinds, size, depth);
    return random_below(r, 2) ? make_star(r, shapes, size)
                              : make_soup(r, shapes, 10, (still_vec3){0, 0, 0}, size / 2, size / 2);
}

static still_shape make_shape(rng *r, plain_shapes *shapes, uint32_t kinds, uint32_t part_kinds,
                              float size, int depth)
{
    int kind = 0;
    while (!(kinds >> kind & 1))
        kind = (int)random_below(r, STILL_SHAPE_COMPOUND + 1);
    size_t first = shapes->piece_count;
    still_shape shape;
    if (kind < STILL_SHAPE_HULL) {
        shape = make_primitive(r, shapes, kind, size);
    } else {
        const still_geometry *made = make_geometry(r, shapes, kind, part_kinds, size, depth);
        shape = still_scaled_instance(keep(shapes, made), random_scale(r));
        move_pieces(shapes, first, POSE_IDENTITY, shape.size);
    }
    if (random_below(r, 8) > 0)
        return shape;
    still_pose offset = random_pose(r, 0.3f * size);
    move_pieces(shapes, first, offset, unscaled);
    return still_offset(shape, offset);
}

still_shape random_shape(rng *r, plain_shapes *shapes, uint32_t kinds, uint32_t part_kinds,
                         float size, still_pose pose)
{
    size_t first = shapes->piece_count;
    still_shape shape = make_shape(r, shapes, kinds, part_kinds, size, 0);
    move_pieces(shapes, first, pose, unscaled);
    return shape;
}

void plain_shapes_free(plain_shapes *shapes)
{
    for (size_t i = 0; i < shapes->geometry_count; i++)
        still_geometry_release(shapes->geometry[i]);
    free((void *)shapes->geometry);
    free(shapes->pieces);
    *shapes = (plain_shapes){0};
}

still_pose random_scene_pose(const random_scene *in, rng *r)
{
    still_pose pose = random_pose(r, in->desc.spread);
    pose.position = vec3_add(pose.position, in->desc.centre);
    if (random_below(r, 4) == 0)
        pose.rotation = QUAT_IDENTITY;
    return pose;
}

/* Gives the pose at which the body ends up. A mover starts somewhere else. */
static still_pose add_body(random_scene *made, rng *r, still_world *world, uint32_t slot)
{
    const random_scene_desc *desc = &made->desc;
    still_body_desc body = still_body_desc_default();
    still_pose pose = POSE_IDENTITY;
    size_t first = made->shapes.piece_count;
    if (slot == 0 && desc->has_level) {
        body.shape =
            still_instance(keep(&made->shapes, make_soup(r, &made->shapes, 64, desc->centre,
                                                         desc->spread, desc->spread / 2)));
    } else {
        pose = random_scene_pose(made, r);
        float size = desc->size * random_between(r, 0.7f, 1.4f);
        body.shape = random_shape(r, &made->shapes, desc->kinds ? desc->kinds : KINDS_ALL,
                                  KINDS_ALL, size, pose);
    }
    for (size_t i = first; i < made->shapes.piece_count; i++)
        made->shapes.pieces[i].slot = slot;
    body.pose = slot % 3 == 2 ? random_scene_pose(made, r) : pose;
    made->is_convex[slot] =
        body.shape.kind <= STILL_SHAPE_HULL && vec3_within(body.shape.offset.position, 0);
    body.user = slot;
    body.layers = 1u << slot % 4;
    assert_ok(still_world_add(world, &body, &made->bodies[slot]));
    return pose;
}

void random_scene_create(random_scene *made, random_scene_desc desc)
{
    *made = (random_scene){.desc = desc, .bodies = calloc(desc.body_count + 1, sizeof(still_body))};
    made->is_convex = calloc(desc.body_count + 1, sizeof(bool));
    still_pose *poses = calloc(desc.body_count + 1, sizeof *poses);
    still_world *world = still_world_create(NULL, NULL);
    assert_true(made->bodies && made->is_convex && poses && world);
    rng r = {desc.seed};
    for (uint32_t slot = 0; poses && slot < desc.body_count; slot++)
        poses[slot] = add_body(made, &r, world, slot);
    still_snapshot_release(still_capture(world));
    assert_ok(still_world_set_poses(world, made->bodies, poses, desc.body_count, NULL));
    made->snapshot = still_capture(world);
    assert_non_null(made->snapshot);
    still_world_destroy(world);
    free(poses);
}

void random_scene_destroy(random_scene *made)
{
    still_snapshot_release(made->snapshot);
    plain_shapes_free(&made->shapes);
    free(made->bodies);
    free(made->is_convex);
}
