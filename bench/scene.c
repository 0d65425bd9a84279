/* What scenes are put together from. */
#include "bench/scene.h"

#include "bench/heap.h"
#include "index/bounds.h"
#include "tests/support/random.h"

const char *const shape_names[] = {
    [STILL_SHAPE_SPHERE] = "sphere",     [STILL_SHAPE_BOX] = "box",
    [STILL_SHAPE_CAPSULE] = "capsule",   [STILL_SHAPE_CYLINDER] = "cylinder",
    [STILL_SHAPE_CONE] = "cone",         [STILL_SHAPE_HULL] = "hull",
    [STILL_SHAPE_MESH] = "mesh",         [STILL_SHAPE_HEIGHTFIELD] = "heightfield",
    [STILL_SHAPE_COMPOUND] = "compound",
};

scene *scene_make(const recipe *r)
{
    scene *s = NEW_ARRAY(scene, 1);
    s->region = (still_bounds){{1, 1, 1}, {0, 0, 0}};
    s->unit = 1;
    r->make(s, r);
    return s;
}

void scene_free(scene *s)
{
    if (!s)
        return;
    for (size_t i = 0; i < s->asset_count; i++) {
        still_geometry_release(s->assets[i].geometry);
        free(s->assets[i].vertices);
        free(s->assets[i].indices);
    }
    free(s->assets);
    free(s->bodies);
    free(s);
}

const still_geometry *asset_build(const asset *mesh, const still_allocator *allocator,
                                  const still_executor *executor)
{
    still_mesh_desc desc = {.vertices = mesh->vertices,
                            .vertex_count = mesh->vertex_count,
                            .indices = mesh->indices,
                            .triangle_count = mesh->triangle_count,
                            .executor = executor,
                            .allocator = allocator};
    return needed((void *)still_mesh_create(&desc, NULL));
}

still_shape scene_keep(scene *s, asset made)
{
    if (!made.geometry && made.vertices)
        made.geometry = asset_build(&made, NULL, NULL);
    APPEND(s->assets, s->asset_count, made);
    return still_instance(needed((void *)made.geometry));
}

const asset *scene_asset(const scene *s, const still_geometry *geometry)
{
    for (size_t i = 0; geometry && i < s->asset_count; i++)
        if (s->assets[i].geometry == geometry)
            return &s->assets[i];
    return NULL;
}

void scene_add_body(scene *s, still_shape shape, still_pose pose, still_motion motion)
{
    still_body_desc body = still_body_desc_default();
    body.shape = shape;
    body.pose = pose;
    body.motion = motion;
    body.layers = 1u << s->body_count % 4;
    body.user = s->body_count;
    APPEND(s->bodies, s->body_count, body);

    const asset *owned = scene_asset(s, shape.geometry);
    s->primitive_count += owned && owned->triangle_count ? owned->triangle_count : 1;
    s->moving_count += motion != STILL_STATIC;
}

void scene_add_people(scene *s, size_t count)
{
    rng r = {count};
    still_pose *poses = NEW_ARRAY(still_pose, count);
    for (size_t i = 0; i < count; i++) {
        poses[i].position = scene_place(s, random_bits(&r));
        poses[i].rotation = random_rotation(&r);
    }
    for (size_t i = 0; i < count; i++)
        scene_add_body(s, scene_shape(s, STILL_SHAPE_SPHERE + i % 3, s->unit, random_bits(&r)),
                       poses[i], STILL_KINEMATIC);
    free(poses);
}

/* A place beside a random triangle of a static body. */
static still_vec3 place_near_surface(const scene *s, rng *r)
{
    const still_body_desc *body = &s->bodies[random_below(r, s->body_count - s->moving_count)];
    const asset *mesh = scene_asset(s, body->shape.geometry);
    const uint32_t *corners = &mesh->indices[3 * (size_t)random_below(r, mesh->triangle_count)];
    still_vec3 point = mesh->vertices[corners[0]];
    for (int i = 1; i < 3; i++)
        point = vec3_add_scaled(point, vec3_sub(mesh->vertices[corners[i]], point),
                                random_between(r, 0, 1));
    point = pose_apply(body->pose, vec3_mul(point, body->shape.size));

    still_vec3 away = random_direction(r);
    away.y = fabsf(away.y);
    return vec3_add_scaled(point, away, s->unit * random_between(r, 0.2f, 3));
}

still_vec3 scene_place(const scene *s, uint64_t seed)
{
    rng r = {seed};
    if (s->region.min.x > s->region.max.x)
        return place_near_surface(s, &r);
    return vec3_add(bounds_centre(s->region),
                    vec3_mul(bounds_half(s->region), random_in_cube(&r, -1, 1)));
}

still_pose scene_pose_at(const scene *s, size_t body, uint64_t tick)
{
    rng r = {body};
    still_vec3 heading = random_direction(&r);
    heading.y = 0;
    /* Up to 3 m/s at 60 Hz, and back after 20 m, so that the scene keeps its density. */
    float travel = 0.05f * (float)(400 - abs((int)(tick % 800) - 400));
    still_pose pose = s->bodies[body].pose;
    pose.position = vec3_add_scaled(pose.position, heading, travel * s->unit);
    float half_turn = travel / 4;
    pose.rotation =
        quat_multiply((still_quat){0, sinf(half_turn), 0, cosf(half_turn)}, pose.rotation);
    return pose;
}
