/* How much of a body an eye sees.
 *
 * Rays are cast at the body alone, to find points on the side that faces the eye, and then lines to
 * those points are tested in the whole scene. */
#include "snapshot/capture/snapshot.h"
#include "snapshot/picking/eye.h"

enum {
    BATCH = 64,
    VISIBILITY_SAMPLES = 64,
    EXPOSURE_SAMPLES = 256,
};

/* A scene of one body. It points into itself, so it cannot be moved. */
typedef struct lone_body {
    tree_node node;
    body_record record;
    scene_tier tier;
    scene scene;
    relay relay;
} lone_body;

static void isolate(lone_body *lone, const search *wanted, const body_record *record)
{
    record_copy(&lone->record, record);
    for (uint32_t lane = 1; lane < TREE_WIDTH; lane++)
        node_set_child(&lone->node, lane, BOUNDS_EMPTY, TREE_END);
    node_set_child(&lone->node, 0, still_placed_tree_bounds(&record->placed),
                   offsetof(lone_body, record) | placed_leaf_kind(&record->placed));
    lone->tier = (scene_tier){.tree = (const char *)lone,
                              .root = offsetof(lone_body, node),
                              .record_count = 1,
                              .records = &lone->record};
    lone->scene = *wanted->scene;
    lone->scene.tier_count = 1;
    lone->scene.tiers = &lone->tier;
    still_relay_begin(&lone->relay, &(search){&lone->scene, wanted->filter, 0}, NULL);
}

/* Directions to sample: a cone about axis[2], or a window that lies across it at a distance of 1.
 */
typedef struct aim {
    affine frame; /* of unit axes */
    bool is_window;
    double least_cosine;
    double left, width, bottom, height;
} aim;

/* A frame whose first axis leans towards `side`, if it can. */
static affine frame_about(dvec3 axis, dvec3 side)
{
    dvec3 other = fabs(axis.x) < 0.5 ? (dvec3){1, 0, 0} : (dvec3){0, 1, 0};
    dvec3 second = dvec3_cross(axis, dvec3_unit_or(side, other));
    if (dvec3_length(second) < 1e-6)
        second = dvec3_cross(axis, other);
    second = dvec3_unit_or(second, other);
    return (affine){.axis = {dvec3_cross(second, axis), second, axis}};
}

static aim aim_within(dvec3 axis, double least_cosine)
{
    return (aim){.frame = frame_about(axis, axis), .least_cosine = least_cosine};
}

/* The body's own box, as the image of the cube from -1 to 1. */
static affine box_of(const placed_shape *placed)
{
    placed_shape unmoved = *placed;
    unmoved.position = (still_vec3){0, 0, 0};
    unmoved.rotation = QUAT_IDENTITY;
    still_bounds local = still_placed_bounds(&unmoved);
    affine box = affine_from_pose(placed->position, placed->rotation);
    box.origin = affine_point(&box, vec3_widen(bounds_centre(local)));
    affine_stretch(&box, bounds_half(local));
    return box;
}

/* The window through which the box appears, turned along its longest side so that it fits a slanted
 * pole. For a box too near to fit a window, every direction. */
static aim aim_at(const affine *box, dvec3 eye)
{
    const double widest_tangent = 2;
    dvec3 middle = dvec3_sub(box->origin, eye), longest = {0, 0, 0};
    dvec3 axis = dvec3_unit_or(middle, (dvec3){0, 0, 1});
    for (int i = 0; i < 3; i++)
        if (dvec3_length(dvec3_cross(box->axis[i], axis)) >
            dvec3_length(dvec3_cross(longest, axis)))
            longest = box->axis[i];

    affine frame = frame_about(axis, longest);
    dvec3 low = {0, 0, 0}, high = low;
    for (int i = 0; i < 8; i++) {
        dvec3 corner = affine_vector(box, (dvec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1});
        corner = affine_pull_back(&frame, dvec3_add(middle, corner));
        if (corner.z * widest_tangent <= double_max(fabs(corner.x), fabs(corner.y)))
            return aim_within(axis, -1);
        low = dvec3_min(low, dvec3_scale(corner, 1 / corner.z));
        high = dvec3_max(high, dvec3_scale(corner, 1 / corner.z));
    }
    return (aim){frame, true, -1, low.x, high.x - low.x, low.y, high.y - low.y};
}

/* At least the true one. */
static double solid_angle(const aim *a)
{
    return a->is_window ? a->width * a->height : 2 * PI * (1 - a->least_cosine);
}

/* A unit vector from a Fibonacci lattice, and a weight in proportion to its solid angle. */
static dvec3 sample(const aim *a, uint32_t index, uint32_t count, double *weight)
{
    const uint32_t golden = 0x9e3779b9; /* 2^32 over the golden ratio */
    double along = (index + 0.5) / count, across = (double)((index + 1) * golden) * 0x1p-32;
    if (a->is_window) {
        dvec3 local = {a->left + a->width * along, a->bottom + a->height * across, 1};
        double cosine = 1 / dvec3_length(local);
        *weight = cosine * cosine * cosine;
        return affine_vector(&a->frame, dvec3_scale(local, cosine));
    }
    double cosine = 1 - (1 - a->least_cosine) * along, sine = sqrt(1 - cosine * cosine);
    turn around = still_turn_of(PI * (2 * across - 1));
    *weight = 1;
    return affine_vector(&a->frame, (dvec3){sine * around.cosine, sine * around.sine, cosine});
}

typedef struct watcher {
    const still_eye *eye;
    gaze gaze;
    uint32_t samples;
    search wanted;
    relay blockers;
    result_list list;
} watcher;

static still_line line_to(const watcher *w, const lone_body *lone, still_vec3 point)
{
    return (still_line){w->eye->position, point, w->eye->body, record_body(&lone->record)};
}

/* Weights of samples. */
typedef struct tally {
    double on_body, seen;
} tally;

/* Takes every `stride`-th sample from `first`, so that each batch is spread over the whole body. */
static void tally_batch(const watcher *w, const lone_body *lone, const aim *a, uint32_t first,
                        uint32_t stride, tally *total)
{
    still_ray rays[BATCH];
    double weights[BATCH] = {0};
    size_t count = 0;
    for (uint32_t i = first; i < w->samples; i += stride, count++)
        rays[count] =
            (still_ray){.origin = w->eye->position,
                        .direction = dvec3_narrow(sample(a, i, w->samples, &weights[count])),
                        .reach = INFINITY};
    still_hit hits[BATCH];
    (void)STILL_ISA_PICK(still_cast_many)(&lone->relay.search, rays, count, hits);

    still_line lines[BATCH];
    size_t line_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!hits[i].found)
            continue;
        total->on_body += weights[i];
        lines[line_count] = line_to(w, lone, hits[i].point);
        weights[line_count] = weights[i];
        line_count += gaze_covers(&w->gaze, hits[i].point);
    }
    bool visible[BATCH];
    if (line_count > 0)
        (void)STILL_ISA_PICK(still_see_many)(&w->blockers.search, lines, line_count, visible);
    for (size_t i = 0; i < line_count; i++)
        total->seen += visible[i] ? weights[i] : 0;
}

static tally tally_samples(const watcher *w, const lone_body *lone, const aim *a, bool any_will_do)
{
    tally total = {0, 0};
    uint32_t batches = (w->samples + BATCH - 1) / BATCH;
    for (uint32_t i = 0; i < batches && !(any_will_do && total.seen > 0); i++)
        tally_batch(w, lone, a, i, batches, &total);
    return total;
}

static still_hit nearest_point(const lone_body *lone, still_vec3 from)
{
    still_hit hit;
    STILL_ISA_PICK(still_search_nearest)
    (&(volume_request){.search = &lone->relay.search}, &from, INFINITY, &hit);
    return hit;
}

static bool sees_hit(const watcher *w, const lone_body *lone, const still_hit *hit)
{
    still_line line = line_to(w, lone, hit->point);
    bool visible = false;
    if (hit->found && gaze_covers(&w->gaze, hit->point))
        (void)STILL_ISA_PICK(still_see_one)(&w->blockers.search, &line, 0, &visible);
    return visible;
}

static bool sees_body(const watcher *w, const body_record *record)
{
    lone_body lone;
    isolate(&lone, &w->wanted, record);
    still_hit nearest = nearest_point(&lone, w->eye->position);
    if (!nearest.found || nearest.distance > w->gaze.range)
        return false;
    if (sees_hit(w, &lone, &nearest))
        return true;

    affine box = box_of(&record->placed);
    double ahead = dvec3_dot(dvec3_sub(box.origin, w->gaze.position), w->gaze.axis);
    ahead = double_clamp(ahead, nearest.distance, double_min(w->gaze.range, STILL_MAX_COORDINATE));
    nearest =
        nearest_point(&lone, dvec3_narrow(dvec3_add_scaled(w->gaze.position, w->gaze.axis, ahead)));
    if (sees_hit(w, &lone, &nearest))
        return true;

    aim at_body = aim_at(&box, w->gaze.position);
    aim at_view = aim_within(w->gaze.axis, w->gaze.half_angle.cosine);
    const aim *narrower = solid_angle(&at_view) < solid_angle(&at_body) ? &at_view : &at_body;
    return tally_samples(w, &lone, narrower, true).seen > 0;
}

/* Tests the ball around the box. A box's ball need not hold the ball of a box inside it, but what
 * any of them rules out has no point in the cone. */
static bool box_is_in_view(void *context, still_bounds box)
{
    const gaze *g = &((const watcher *)context)->gaze;
    dvec3 low = vec3_widen(box.min), half = dvec3_scale(dvec3_sub(vec3_widen(box.max), low), 0.5);
    dvec3 offset = dvec3_sub(dvec3_add(low, half), g->position);
    double distance = dvec3_length(offset), radius = dvec3_length(half) + distance * 0x1p-16;
    if (distance - radius > g->range)
        return false;
    if (distance <= radius || gaze_faces(g, offset))
        return true;
    double ahead = dvec3_dot(offset, g->axis), aside = dvec3_length(dvec3_cross(offset, g->axis));
    return ahead * g->half_angle.cosine + aside * g->half_angle.sine >= 0 &&
           aside * g->half_angle.cosine - ahead * g->half_angle.sine <= radius;
}

static bool offer_body(void *context, const body_record *record)
{
    watcher *w = context;
    if (!record_is(record, w->eye->body) && sees_body(w, record))
        still_list_body(&w->list, w->wanted.scene, record);
    return true;
}

/* Sets all but `wanted` and `list`. */
static still_status watch_begin(watcher *w, const still_snapshot *snapshot, const still_eye *eye,
                                uint32_t samples, const still_filter *filter)
{
    search blockers;
    still_status status = search_begin(&blockers, snapshot, filter);
    if (status == STILL_OK)
        status = still_eye_explain(eye, samples, NULL, NULL);
    if (status != STILL_OK)
        return status;
    w->eye = eye;
    w->gaze = still_gaze_of(eye);
    w->samples = samples;
    still_relay_begin(&w->blockers, &blockers, NULL);
    return STILL_OK;
}

still_status still_visible_bodies(const still_snapshot *snapshot, const still_eye *eye,
                                  uint32_t samples, const still_filter *wanted,
                                  const still_filter *filter, still_match *matches, size_t capacity,
                                  size_t *written)
{
    watcher w = {.list = {.items = matches, .capacity = capacity}};
    still_status status = list_begin(&w.wanted, snapshot, wanted, &w.list, written);
    if (status == STILL_OK)
        status = watch_begin(&w, snapshot, eye, samples ? samples : VISIBILITY_SAMPLES, filter);
    if (status != STILL_OK)
        return status;
    still_bodies_where(&w.wanted, box_is_in_view, offer_body, &w);
    still_list_sort(&w.list);
    return list_end(&w.list, written);
}

still_status still_exposure(const still_snapshot *snapshot, const still_eye *eye, still_body body,
                            uint32_t samples, const still_filter *filter, float *share)
{
    if (!share)
        return STILL_INVALID_ARGUMENT;
    *share = 0;
    watcher w;
    still_owner owner;
    still_status status =
        watch_begin(&w, snapshot, eye, samples ? samples : EXPOSURE_SAMPLES, filter);
    if (status == STILL_OK)
        status = still_snapshot_find(snapshot, body, &owner);
    if (status != STILL_OK)
        return status;

    const still_filter any_body = {.flags = STILL_INCLUDE_SENSORS};
    lone_body lone;
    isolate(&lone, &(search){snapshot_scene(snapshot), &any_body, 0},
            still_snapshot_record(snapshot, body.slot));
    affine box = box_of(&lone.record.placed);
    aim at_body = aim_at(&box, w.gaze.position);
    tally total = tally_samples(&w, &lone, &at_body, false);
    if (total.on_body > 0) {
        *share = (float)(total.seen / total.on_body);
    } else {
        /* A point, a wire or a sheet seen edge on fills no angle that a ray could find. */
        still_hit nearest = nearest_point(&lone, eye->position);
        *share = sees_hit(&w, &lone, &nearest) ? 1 : 0;
    }
    return STILL_OK;
}
