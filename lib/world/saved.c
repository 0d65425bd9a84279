/* Saving a world, and rolling it back. A restore is an edit of the slots that differ, so the next
 * capture still shares all the rest with the snapshots before it. */
#include "lib/world/store.h"

#include <stillframe/geometry.h>

struct still_saved_world {
    still_allocator allocator;
    size_t bytes;
    uint64_t world, token;
    still_stamp stamp;
    uint32_t slot_count, free_count;
    size_t abandoned_count;
    const world_hooks *hooks;
    void *extension;
    body_record *records;
    token_span *abandoned;
    body_dynamics *dynamics; /* NULL if the world had none */
    uint32_t *free_slots;
    uint8_t *motions;
};

/* Copies to `*cursor`, and moves that on. `from` may be NULL when there are no bytes. */
static void *append(char **cursor, const void *from, size_t bytes)
{
    void *start = *cursor;
    copy_bytes(start, from, bytes);
    *cursor += bytes;
    return start;
}

static still_saved_world *copy_world(const still_world *world)
{
    const uint32_t count = world->slot_count;
    size_t header = round_up(sizeof(still_saved_world), CACHE_LINE);
    size_t abandoned_bytes = world->timeline.count * sizeof(token_span);
    size_t dynamics_bytes = world->dynamics ? count * sizeof(body_dynamics) : 0;
    size_t free_bytes = world->free_count * sizeof(uint32_t);
    size_t bytes = header + count * sizeof(body_record) + abandoned_bytes + dynamics_bytes +
                   free_bytes + count;
    still_saved_world *saved = still_allocate(&world->allocator, bytes, 1);
    if (!saved)
        return NULL;
    *saved = (still_saved_world){.allocator = world->allocator,
                                 .bytes = bytes,
                                 .world = world->id,
                                 .token = still_next_token(),
                                 .stamp = world->stamp,
                                 .slot_count = count,
                                 .free_count = world->free_count,
                                 .abandoned_count = world->timeline.count,
                                 .records = (body_record *)((char *)saved + header)};
    for (uint32_t slot = 0; slot < count; slot++) {
        record_copy(&saved->records[slot], world_record(world, slot));
        still_geometry_retain(saved->records[slot].placed.geometry);
    }
    char *cursor = (char *)(saved->records + count);
    saved->abandoned = append(&cursor, world->timeline.abandoned, abandoned_bytes);
    saved->dynamics = world->dynamics ? append(&cursor, world->dynamics, dynamics_bytes) : NULL;
    saved->free_slots = append(&cursor, world->free_slots, free_bytes);
    saved->motions = append(&cursor, world->motions, count);
    return saved;
}

still_saved_world *still_world_save(still_world *world)
{
    if (!world)
        return NULL;
    still_saved_world *saved = copy_world(world);
    if (saved && world->hooks) {
        saved->hooks = world->hooks;
        saved->extension = world->hooks->save(world);
    }
    if (!saved || (world->hooks && !saved->extension)) {
        still_saved_world_destroy(saved);
        (void)still_fail_out_of_memory(&world->error);
        return NULL;
    }
    return saved;
}

void still_saved_world_destroy(still_saved_world *saved)
{
    if (!saved)
        return;
    still_allocator allocator = saved->allocator;
    if (saved->extension)
        saved->hooks->release_saved(saved->extension, &allocator);
    for (uint32_t slot = 0; slot < saved->slot_count; slot++)
        still_geometry_release(saved->records[slot].placed.geometry);
    still_deallocate(&allocator, saved, saved->bytes, 1);
}

/* Takes all the memory that a restore needs, and then restores the extension. */
static bool prepare_restore(still_world *world, const still_saved_world *saved)
{
    uint32_t shared = saved->slot_count < world->slot_count ? saved->slot_count : world->slot_count;
    size_t changes = (saved->slot_count - shared) + (world->slot_count - shared);
    for (uint32_t slot = 0; slot < shared; slot++)
        changes += !still_world_holds(world, &saved->records[slot]);
    timeline *line = &world->timeline;
    return still_world_reserve(world, changes) == STILL_OK &&
           still_reserve(&world->allocator, &line->abandoned, &line->capacity, line->count,
                         saved->abandoned_count + 1, sizeof(token_span)) &&
           (!world->hooks || world->hooks->restore(world, saved->extension));
}

/* The past is that of the saved state, and all that was captured since is abandoned. */
static void restore_timeline(still_world *world, const still_saved_world *saved)
{
    timeline *line = &world->timeline;
    /* When the list is full, its two oldest spans become one, with the tokens between them. */
    size_t dropped = saved->abandoned_count > STILL_REMEMBERED_ROLLBACKS;
    line->count = saved->abandoned_count - dropped;
    copy_bytes(line->abandoned, saved->abandoned + dropped, line->count * sizeof(token_span));
    if (dropped)
        line->abandoned[0].saved = saved->abandoned[0].saved;
    token_span *newest = &line->abandoned[line->count++];
    *newest = (token_span){saved->token, UINT64_MAX};
    world->observer->rolled_back(world);
    newest->restored = still_next_token();
    world->store->view_is_current = false; /* its token may be abandoned */
}

still_status still_world_restore(still_world *world, const still_saved_world *saved)
{
    if (!world || !saved)
        return world_refuse_null(world, "the saved state");
    if (saved->world != world->id)
        return still_fail(&world->error, STILL_INVALID_ARGUMENT,
                          "the state was saved by another world");
    if (!prepare_restore(world, saved))
        return still_fail_out_of_memory(&world->error);

    /* These cannot fail now: the world has had all these slots, and the stage has room. */
    (void)still_world_set_slot_count(world, saved->slot_count);
    for (uint32_t slot = 0; slot < saved->slot_count; slot++) {
        (void)still_world_put(world, &saved->records[slot]);
        if (world->dynamics)
            world->dynamics[slot] = saved->dynamics ? saved->dynamics[slot] : DYNAMICS_DEFAULT;
    }
    copy_bytes(world->motions, saved->motions, saved->slot_count);
    copy_bytes(world->free_slots, saved->free_slots, saved->free_count * sizeof(uint32_t));
    world->free_count = saved->free_count;
    world->stamp = saved->stamp;
    restore_timeline(world, saved);
    return STILL_OK;
}
