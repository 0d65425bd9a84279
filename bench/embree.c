/* Embree at its fastest: one thread, trees of the highest quality, and no robust mode, so it is not
 * watertight. It has no solids, so for those its tree runs the tests below. */
#include "bench/engine.h"
#include "bench/heap.h"
#include "index/base/pose.h"
#include "index/bounds.h"

#include <embree4/rtcore.h>
#include <string.h>

/* The widest packet that is native. Embree walks a wider one ray by ray. */
#if defined(__AVX512F__)
#define PACKET 16
#define FOR_PACKET(name) name##16
#elif defined(__AVX__)
#define PACKET 8
#define FOR_PACKET(name) name##8
#else
#define PACKET 4
#define FOR_PACKET(name) name##4
#endif

/* One for the whole run, so that no build pays for starting it. */
static RTCDevice device;
static ssize_t device_bytes;

typedef struct solid {
    still_pose pose;
    still_vec3 size;
    int kind;
} solid;

typedef struct embree {
    const scene *scene;
    RTCScene resting, moving; /* NULL if empty */
    RTCGeometry movers;
    solid *solids;
    size_t solid_count;
    ssize_t bytes;
} embree;

/* Each of these takes a ray in the solid's frame, and returns where it enters: a negative number
 * from inside, and infinity for a miss. */

static float enter_ball(still_vec3 from, still_vec3 along, float radius)
{
    float closest = -vec3_dot(from, along);
    still_vec3 miss = vec3_add_scaled(from, along, closest);
    float squared = radius * radius - vec3_dot(miss, miss);
    return squared < 0 || closest + sqrtf(squared) < 0 ? INFINITY : closest - sqrtf(squared);
}

static float enter_box(still_vec3 from, still_vec3 along, still_vec3 half)
{
    still_vec3 inverse = vec3_div((still_vec3){1, 1, 1}, along);
    still_vec3 middle = vec3_mul(vec3_negate(from), inverse);
    still_vec3 spread = vec3_mul(half, vec3_abs(inverse));
    still_vec3 in = vec3_sub(middle, spread), out = vec3_add(middle, spread);
    float enter = float_max(float_max(in.x, in.y), in.z);
    return float_max(enter, 0) <= float_min(float_min(out.x, out.y), out.z) ? enter : INFINITY;
}

/* A ray that enters the endless cylinder beyond an end can only enter that end's ball. */
static float enter_capsule(still_vec3 from, still_vec3 along, float radius, float half_height)
{
    float a = along.x * along.x + along.z * along.z, b = from.x * along.x + from.z * along.z;
    float squared = b * b - a * (from.x * from.x + from.z * from.z - radius * radius);
    if (squared < 0 || sqrtf(squared) < b)
        return INFINITY;
    float enter = float_max((-b - sqrtf(squared)) / a, 0), y = from.y + enter * along.y;
    if (fabsf(y) <= half_height)
        return enter;
    from.y -= copysignf(half_height, y);
    return enter_ball(from, along, radius);
}

static float enter_solid(const solid *s, const struct RTCRay *ray)
{
    still_vec3 from = vec3_sub((still_vec3){ray->org_x, ray->org_y, ray->org_z}, s->pose.position);
    still_vec3 along = {ray->dir_x, ray->dir_y, ray->dir_z};
    if (s->kind == STILL_SHAPE_SPHERE)
        return enter_ball(from, along, s->size.x);
    from = vec3_unrotate(s->pose.rotation, from);
    along = vec3_unrotate(s->pose.rotation, along);
    return s->kind == STILL_SHAPE_BOX ? enter_box(from, along, s->size)
                                      : enter_capsule(from, along, s->size.x, s->size.y);
}

static void intersect_solid(const struct RTCIntersectFunctionNArguments *call)
{
    struct RTCRayHit *both = (struct RTCRayHit *)call->rayhit;
    float distance = enter_solid((const solid *)call->geometryUserPtr + call->primID, &both->ray);
    if (distance < both->ray.tfar) {
        both->ray.tfar = float_max(distance, 0);
        both->hit.geomID = call->geomID;
        both->hit.primID = call->primID;
    }
}

static void occlude_solid(const struct RTCOccludedFunctionNArguments *call)
{
    struct RTCRay *ray = (struct RTCRay *)call->ray;
    if (enter_solid((const solid *)call->geometryUserPtr + call->primID, ray) < ray->tfar)
        ray->tfar = -INFINITY;
}

static still_vec3 turned_axis(still_quat rotation, int axis, still_vec3 size)
{
    return vec3_rotate(rotation, vec3_mul((still_vec3){axis == 0, axis == 1, axis == 2}, size));
}

static void bound_solid(const struct RTCBoundsFunctionArguments *call)
{
    const solid *s = (const solid *)call->geometryUserPtr + call->primID;
    float radius = s->kind == STILL_SHAPE_BOX ? 0 : s->size.x;
    still_vec3 half = {radius, radius, radius};
    for (int axis = 0; axis < 3; axis++)
        if (s->kind == STILL_SHAPE_BOX || (s->kind == STILL_SHAPE_CAPSULE && axis == 1))
            half = vec3_add(half, vec3_abs(turned_axis(s->pose.rotation, axis, s->size)));
    still_bounds box = bounds_around(s->pose.position, half);
    *call->bounds_o =
        (struct RTCBounds){box.min.x, box.min.y, box.min.z, 0, box.max.x, box.max.y, box.max.z, 0};
}

static RTCScene new_scene(enum RTCBuildQuality quality)
{
    RTCScene made = rtcNewScene(device);
    rtcSetSceneBuildQuality(made, quality);
    return made;
}

static void attach(RTCScene to, RTCGeometry geometry)
{
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(to, geometry);
    rtcReleaseGeometry(geometry);
}

static RTCGeometry attach_solids(embree *e, RTCScene to, size_t first, size_t count,
                                 enum RTCBuildQuality quality)
{
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER);
    rtcSetGeometryUserPrimitiveCount(geometry, (unsigned)count);
    rtcSetGeometryUserData(geometry, e->solids + first);
    rtcSetGeometryBoundsFunction(geometry, bound_solid, NULL);
    rtcSetGeometryIntersectFunction(geometry, intersect_solid);
    rtcSetGeometryOccludedFunction(geometry, occlude_solid);
    rtcSetGeometryBuildQuality(geometry, quality);
    attach(to, geometry);
    return geometry;
}

static void attach_mesh(RTCScene to, const asset *mesh)
{
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12,
                                   mesh->vertex_count),
           mesh->vertices, 12 * mesh->vertex_count);
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12,
                                   mesh->triangle_count),
           mesh->indices, 12 * mesh->triangle_count);
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_HIGH);
    attach(to, geometry);
}

/* A mesh that stands where it was made goes straight into the scene, which is faster. */
static void attach_body(embree *e, const still_body_desc *body, RTCScene *prototypes)
{
    const asset *mesh = scene_asset(e->scene, body->shape.geometry);
    still_vec3 scale = body->shape.size;
    if (quat_is_identity(body->pose.rotation) && vec3_max_abs(body->pose.position) == 0 &&
        scale.x == 1 && scale.y == 1 && scale.z == 1) {
        attach_mesh(e->resting, mesh);
        return;
    }

    RTCScene *prototype = &prototypes[mesh - e->scene->assets];
    if (!*prototype) {
        *prototype = new_scene(RTC_BUILD_QUALITY_HIGH);
        attach_mesh(*prototype, mesh);
        rtcCommitScene(*prototype);
    }
    still_vec3 columns[4] = {[3] = body->pose.position};
    for (int axis = 0; axis < 3; axis++)
        columns[axis] = turned_axis(body->pose.rotation, axis, scale);
    RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, *prototype);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    attach(e->resting, instance);
}

static bool count_bytes(void *total, ssize_t bytes, bool after)
{
    (void)after;
    *(ssize_t *)total += bytes;
    return true;
}

static void *open_world(const scene *s)
{
    if (!device) {
        device = needed(rtcNewDevice("threads=1"));
        rtcSetDeviceMemoryMonitorFunction(device, count_bytes, &device_bytes);
    }
    embree *e = NEW_ARRAY(embree, 1);
    *e = (embree){.scene = s, .bytes = -device_bytes};
    e->solids = NEW_ARRAY(solid, s->body_count);
    if (s->moving_count < s->body_count)
        e->resting = new_scene(RTC_BUILD_QUALITY_HIGH);

    RTCScene *prototypes = NEW_ARRAY(RTCScene, s->asset_count);
    for (const still_body_desc *body = s->bodies; body < s->bodies + s->body_count; body++) {
        if (body->shape.geometry)
            attach_body(e, body, prototypes);
        else
            e->solids[e->solid_count++] = (solid){body->pose, body->shape.size, body->shape.kind};
    }
    for (size_t i = 0; i < s->asset_count; i++)
        if (prototypes[i])
            rtcReleaseScene(prototypes[i]);
    free(prototypes);

    size_t resting_solids = e->solid_count - s->moving_count;
    if (resting_solids)
        attach_solids(e, e->resting, 0, resting_solids, RTC_BUILD_QUALITY_HIGH);
    if (e->resting)
        rtcCommitScene(e->resting);
    if (s->moving_count) {
        e->moving = new_scene(RTC_BUILD_QUALITY_LOW);
        rtcSetSceneFlags(e->moving, RTC_SCENE_FLAG_DYNAMIC);
        e->movers =
            attach_solids(e, e->moving, resting_solids, s->moving_count, RTC_BUILD_QUALITY_REFIT);
        rtcCommitScene(e->moving);
    }
    e->bytes += device_bytes;
    return e;
}

static void close_world(void *world)
{
    embree *e = world;
    if (e->resting)
        rtcReleaseScene(e->resting);
    if (e->moving)
        rtcReleaseScene(e->moving);
    free(e->solids);
    free(e);
}

static void move(void *world, const still_pose *poses)
{
    embree *e = world;
    solid *movers = e->solids + e->solid_count - e->scene->moving_count;
    for (size_t i = 0; i < e->scene->moving_count; i++)
        movers[i].pose = poses[i];
    rtcCommitGeometry(e->movers);
    rtcCommitScene(e->moving);
}

static float answer_one(const embree *e, const pass *p, size_t i)
{
    still_ray r = p->rays[i];
    struct RTCRayHit both = {
        .ray = {r.origin.x, r.origin.y, r.origin.z, 0, r.direction.x, r.direction.y, r.direction.z,
                0, r.reach, UINT32_MAX, 0, 0},
        .hit.geomID = RTC_INVALID_GEOMETRY_ID,
    };
    if (p->verb == SIGHT) {
        if (e->resting)
            rtcOccluded1(e->resting, &both.ray, NULL);
        if (e->moving && both.ray.tfar >= 0)
            rtcOccluded1(e->moving, &both.ray, NULL);
        return both.ray.tfar >= 0;
    }
    if (e->resting)
        rtcIntersect1(e->resting, &both, NULL);
    if (e->moving)
        rtcIntersect1(e->moving, &both, NULL);
    return both.hit.geomID == RTC_INVALID_GEOMETRY_ID ? -1 : both.ray.tfar;
}

static void answer_packet(const embree *e, const pass *p, size_t first, float *answers)
{
    _Alignas(64) int valid[PACKET];
    struct FOR_PACKET(RTCRayHit) both;
    for (size_t i = 0; i < PACKET; i++) {
        valid[i] = first + i < p->count ? -1 : 0;
        still_ray r = p->rays[valid[i] ? first + i : first];
        both.ray.org_x[i] = r.origin.x, both.ray.dir_x[i] = r.direction.x;
        both.ray.org_y[i] = r.origin.y, both.ray.dir_y[i] = r.direction.y;
        both.ray.org_z[i] = r.origin.z, both.ray.dir_z[i] = r.direction.z;
        both.ray.tnear[i] = both.ray.time[i] = 0, both.ray.tfar[i] = r.reach;
        both.ray.mask[i] = UINT32_MAX, both.ray.flags[i] = 0;
        both.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
    }

    struct RTCIntersectArguments intersect;
    struct RTCOccludedArguments occlude;
    rtcInitIntersectArguments(&intersect);
    rtcInitOccludedArguments(&occlude);
    if (p->coherent)
        intersect.flags = occlude.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    if (p->verb == SIGHT)
        FOR_PACKET(rtcOccluded)(valid, e->resting, &both.ray, &occlude);
    else
        FOR_PACKET(rtcIntersect)(valid, e->resting, &both, &intersect);

    for (size_t i = 0; i < PACKET && valid[i]; i++) {
        float distance = both.hit.geomID[i] == RTC_INVALID_GEOMETRY_ID ? -1 : both.ray.tfar[i];
        answers[first + i] = p->verb == SIGHT ? both.ray.tfar[i] >= 0 : distance;
    }
}

/* The tests of solids take one ray, so only scenes of triangles get packets. */
static void answer(void *world, const pass *p, float *answers)
{
    const embree *e = world;
    if (p->batch && e->solid_count == 0)
        for (size_t first = 0; first < p->count; first += PACKET)
            answer_packet(e, p, first, answers);
    else
        for (size_t i = 0; i < p->count; i++)
            answers[i] = answer_one(e, p, i);
}

static size_t bytes(void *world)
{
    const embree *e = world;
    return (size_t)e->bytes + e->solid_count * sizeof(solid);
}

const engine embree_engine = {
    .name = "embree",
    .verbs = 1 << SIGHT | 1 << RAY,
    .batch_verbs = 1 << SIGHT | 1 << RAY,
    .shapes = 1 << STILL_SHAPE_SPHERE | 1 << STILL_SHAPE_BOX | 1 << STILL_SHAPE_CAPSULE |
              1 << STILL_SHAPE_MESH | 1 << STILL_SHAPE_HEIGHTFIELD,
    .open = open_world,
    .close = close_world,
    .answer = answer,
    .move = move,
    .bytes = bytes,
};
