#include "snapshot/recording/playback.h"

#include "index/base/pose.h"
#include "lib/scene/record.h"
#include "lib/shape/material.h"
#include "lib/world/world.h"
#include "snapshot/recording/frame.h"

#include <stillframe/snapshot.h>

enum staleness {
    STALE_POSE = 1 << 0,
    STALE_REST = 1 << 1,
};

/* A body that only moves touches only the first of its two cache lines. */
struct stored_body {
    alignas(CACHE_LINE) uint32_t staleness;
    still_pose pose;
    uint32_t flags; /* stored_flags */
    uint32_t generation, jumps, layers;
    stored_shape shape;
    still_material material;
    uint64_t user;
};

/* The fields from `flags` on, which have no padding between them. */
#define REST_SIZE (offsetof(stored_body, user) + sizeof(uint64_t) - offsetof(stored_body, flags))

/* ---- From the file to the array */

static void take_identity(cursor *in, stored_body *body)
{
    body->generation = take_varint32(in);
    body->flags = (uint32_t)take_varint(in, STORED_FLAGS_ALL);
    body->jumps = take_varint32(in);
    if (body->flags & STORED_ALIVE ? body->generation == 0 : body->flags != 0)
        cursor_fail(in, "has a body that is neither alive nor freed");
    if (!(body->flags & STORED_ALIVE))
        *body = (stored_body){
            .staleness = body->staleness, .generation = body->generation, .jumps = body->jumps};
}

#define POSE_FIELDS (FIELD_POSITION | FIELD_ROTATION)

STILL_INLINE void take_pose(cursor *in, uint32_t fields, still_pose *pose)
{
    if (fields & FIELD_POSITION)
        take_words(in, &pose->position, sizeof(still_vec3));
    if (fields & FIELD_ROTATION)
        take_words(in, &pose->rotation, sizeof(still_quat));
}

/* Returns the staleness that they cause. */
static uint32_t take_fields(cursor *in, size_t geometry_count, stored_body *body)
{
    uint32_t fields = (uint32_t)take_varint(in, FIELDS_ALL);
    if (fields & FIELD_IDENTITY)
        take_identity(in, body);
    take_pose(in, fields, &body->pose);
    if (fields & FIELD_SHAPE)
        body->shape = still_take_shape(in, geometry_count);
    if (fields & FIELD_MATERIAL)
        take_words(in, &body->material, sizeof(still_material));
    if (fields & FIELD_LAYERS)
        body->layers = take_varint32(in);
    if (fields & FIELD_USER)
        body->user = take_varint(in, UINT64_MAX);

    if (!(body->flags & STORED_ALIVE)) {
        if (fields > FIELD_IDENTITY)
            cursor_fail(in, "changes a freed slot");
        return STALE_REST;
    }
    return fields & ~(uint32_t)POSE_FIELDS ? STALE_REST : STALE_POSE;
}

STILL_INLINE void mark_stale(playback *play, uint32_t slot, uint32_t staleness)
{
    stored_body *body = &play->bodies[slot];
    if (body->staleness == 0 && staleness != 0)
        play->stale[play->stale_count++] = slot;
    body->staleness |= staleness;
}

static bool know_another_slot(playback *play)
{
    const still_allocator *allocator = play->chunks->allocator;
    size_t needed = (size_t)play->known + 1;
    if (!still_reserve(allocator, &play->bodies, &play->capacity, play->known, needed,
                       sizeof(stored_body)) ||
        !still_reserve(allocator, &play->stale, &play->stale_capacity, play->stale_count, needed,
                       sizeof(uint32_t)))
        return false;
    play->bodies[play->known++] = (stored_body){0};
    return true;
}

/* In a whole frame most slots come back as the world has them already. False: out of memory. */
static bool take_new_slot(playback *play, cursor *in, size_t geometry_count)
{
    uint32_t slot = play->slot_count;
    if (slot == play->known && !know_another_slot(play))
        return false;
    stored_body *old = &play->bodies[slot];
    stored_body body = slot > 0 ? old[-1] : (stored_body){0};
    take_fields(in, geometry_count, &body);

    uint32_t staleness = same_bits(&old->pose, &body.pose, sizeof body.pose) ? 0 : STALE_POSE;
    if (slot >= play->world->slot_count ||
        !same_bits((char *)old + offsetof(stored_body, flags),
                   (char *)&body + offsetof(stored_body, flags), REST_SIZE))
        staleness = STALE_REST;
    body.staleness = old->staleness;
    *old = body;
    mark_stale(play, slot, staleness);
    play->slot_count++;
    return true;
}

/* Takes entries for as long as they only move bodies, which nearly all do, and returns the slot
 * after the last. Its cursor is a copy that can stay in registers. */
static uint32_t take_moves(playback *play, cursor *in, uint32_t expected)
{
    for (cursor ahead = *in; cursor_left(&ahead) >= 2 * MAX_VARINT_SIZE + sizeof(still_pose);
         in->at = ahead.at) {
        uint32_t slot = slot_after_step(expected, take_varint32(&ahead));
        uint64_t fields = take_varint(&ahead, FIELDS_ALL);
        if (ahead.fault || fields & ~(uint64_t)POSE_FIELDS || slot >= play->slot_count ||
            !(play->bodies[slot].flags & STORED_ALIVE))
            break;
        take_pose(&ahead, (uint32_t)fields, &play->bodies[slot].pose);
        mark_stale(play, slot, STALE_POSE);
        expected = slot + 1;
    }
    return expected;
}

still_status still_playback_decode(playback *play, size_t chunk_number, bool whole,
                                   still_error *error)
{
    cursor payload = {0};
    still_status status = still_reader_read(play->chunks, chunk_number, &payload, error);
    if (status != STILL_OK)
        return status;

    size_t geometry_count = still_geometry_count_before(play->geometry, chunk_number);
    play->slot_count = (uint32_t)take_varint(&payload, whole ? 0 : play->slot_count);
    for (uint32_t expected = 0; cursor_left(&payload) > 0;) {
        uint32_t slot = slot_after_step(expected, take_varint32(&payload));
        expected = slot + 1;
        if (slot < play->slot_count)
            mark_stale(play, slot, take_fields(&payload, geometry_count, &play->bodies[slot]));
        else if (slot > play->slot_count || slot == STILL_MAX_BODIES)
            cursor_fail(&payload, "has a slot out of range");
        else if (!take_new_slot(play, &payload, geometry_count))
            return still_fail_out_of_memory(error);
        expected = take_moves(play, &payload, expected);
    }
    return still_reader_check_decoded(play->chunks, chunk_number, &payload, error);
}

bool still_playback_is_current(const playback *play)
{
    return play->stale_count == 0 && play->slot_count == play->world->slot_count;
}

/* ---- From the array to the world. Each failure here leaves its cause in the world. */

static still_status check_body(const stored_body *body, const still_shape *shape,
                               still_error *cause)
{
    if (!material_is_valid(body->material))
        return still_fail(cause, STILL_INVALID_ARGUMENT,
                          "a material has a number that is negative or not finite");
    still_status status = pose_check(body->pose, cause);
    return status != STILL_OK ? status : still_shape_check(shape, cause);
}

static still_status put_body(playback *play, uint32_t slot, const still_geometry *geometry)
{
    const stored_body *body = &play->bodies[slot];
    body_record record = {
        .placed = {.position = body->pose.position, .tag = body->layers},
        .slot = slot,
        .generation = body->generation,
        .user = body->user,
        .material = body->material,
        .flags = (body->flags & STORED_ALIVE ? BODY_ALIVE : 0u) |
                 (body->flags & STORED_ENABLED ? BODY_ENABLED : 0u) |
                 (body->flags & STORED_SENSOR ? BODY_SENSOR : 0u),
        .jumps = body->jumps,
    };
    still_status status = STILL_OK;
    if (body->flags & STORED_ALIVE) {
        still_error *cause = &play->world->error;
        still_shape shape = shape_restored(&body->shape, geometry);
        status = check_body(body, &shape, cause);
        if (status == STILL_OK)
            status = still_placed_set_shape(&record.placed, &shape, play->chunks->allocator, cause);
        record.placed.rotation = quat_normalise(body->pose.rotation);
    }
    if (status == STILL_OK)
        status = still_world_put(play->world, &record);
    still_geometry_release(record.placed.geometry);
    return status;
}

enum {
    POSE_BATCH = 128
};

/* Brings `count` stale slots up to date, at most POSE_BATCH. */
static still_status update_slots(playback *play, const uint32_t *slots, size_t count,
                                 size_t chunk_number, still_error *error)
{
    uint32_t moved[POSE_BATCH];
    still_pose poses[POSE_BATCH];
    size_t moved_count = 0;
    for (size_t i = 0; i < count; i++) {
        const stored_body *body = &play->bodies[slots[i]];
        if (slots[i] >= play->slot_count)
            continue;
        if (body->staleness == STALE_POSE && pose_check(body->pose, NULL) == STILL_OK) {
            moved[moved_count] = slots[i];
            poses[moved_count++] = body->pose;
            continue;
        }
        const still_geometry *geometry = NULL;
        still_status status =
            still_geometry_load(play->geometry, body->shape.geometry, &geometry, error);
        if (status != STILL_OK)
            return status;
        if (put_body(play, slots[i], geometry) != STILL_OK)
            return still_reader_blame(play->chunks, chunk_number, &play->world->error, error);
    }
    still_world_write_poses(play->world, moved, poses, moved_count);
    return STILL_OK;
}

static still_status update_world(playback *play, size_t chunk_number, still_error *error)
{
    if (still_world_set_slot_count(play->world, play->slot_count) != STILL_OK ||
        still_world_reserve(play->world, play->stale_count) != STILL_OK)
        return still_fail_out_of_memory(error);
    for (size_t done = 0; done < play->stale_count; done += POSE_BATCH) {
        size_t left = play->stale_count - done;
        still_status status = update_slots(
            play, play->stale + done, left < POSE_BATCH ? left : POSE_BATCH, chunk_number, error);
        if (status != STILL_OK)
            return status;
    }
    for (size_t i = 0; i < play->stale_count; i++)
        play->bodies[play->stale[i]].staleness = 0;
    play->stale_count = 0;
    return STILL_OK;
}

const still_snapshot *still_playback_capture(playback *play, size_t chunk_number,
                                             still_error *error)
{
    if (update_world(play, chunk_number, error) != STILL_OK)
        return NULL;
    still_world_set_stamp(play->world, frame_stamp(&play->chunks->chunks[chunk_number]));
    const still_snapshot *frame = still_capture(play->world);
    if (!frame)
        (void)still_fail_out_of_memory(error);
    return frame;
}

void still_playback_free(playback *play)
{
    const still_allocator *allocator = play->chunks->allocator;
    still_world_destroy(play->world);
    still_deallocate(allocator, play->bodies, play->capacity, sizeof(stored_body));
    still_deallocate(allocator, play->stale, play->stale_capacity, sizeof(uint32_t));
}
