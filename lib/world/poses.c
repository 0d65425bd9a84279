/* Setting poses, which a mirror does for every body in every tick. */
#include "index/base/pose.h"
#include "lib/world/store.h"

enum {
    /* Fewer records than this stay in the cache wherever they lie. */
    FEW_POSES = 256,
    KNOWN_BYTES = sizeof(known_pose) + sizeof(uint32_t),
};

static bool is_at(const still_world *world, uint32_t slot, still_pose pose)
{
    pose.rotation = quat_normalise(pose.rotation);
    return placed_is_at(&world_record(world, slot)->placed, pose);
}

/* False if the body was there already. There is room on the stage. */
static bool move_one(still_world *world, uint32_t slot, const still_pose *pose)
{
    return STILL_ISA_PICK(still_move_bodies)(world, &slot, 0, pose, 1) > 0;
}

void still_world_write_poses(still_world *world, const uint32_t *slots, const still_pose *poses,
                             size_t count)
{
    STILL_ISA_PICK(still_move_bodies)(world, slots, 1, poses, count);
}

STILL_INLINE still_status check_move(still_world *world, still_body body, const still_pose *pose)
{
    if (STILL_UNLIKELY(!world_has(world, body)))
        return still_world_check_body(world, body);
    return pose_check(*pose, &world->error);
}

void still_world_forget_poses(still_world *world)
{
    still_deallocate(&world->allocator, world->store->known_poses, world->slot_capacity,
                     KNOWN_BYTES);
    world->store->known_poses = NULL;
}

/* Without the memory, setting poses is only slower. */
static void learn_poses(still_world *world)
{
    known_pose *known = still_allocate(&world->allocator, world->slot_capacity, KNOWN_BYTES);
    for (uint32_t slot = 0; known && slot < world->slot_count; slot++) {
        const placed_shape *placed = &world_record(world, slot)->placed;
        known[slot] =
            (known_pose){placed->position, world->slots[slot].generation, placed->rotation};
    }
    world->store->known_poses = known;
}

/* Whether the call sets more poses than are likely to change, as a mirror does. */
static bool exceeds_movers(const body_store *store, size_t count)
{
    return count > store->last_count + store->last_count / 4;
}

/* At least as many as the call will stage. Room for all of a mirror's would be a copy of the world.
 */
static size_t most_changes(still_world *world, const still_body *bodies, const still_pose *poses,
                           size_t count)
{
    if (!exceeds_movers(world->store, count) || count <= FEW_POSES + world->slot_count / 16)
        return count;
    size_t changes = 0;
    for (size_t i = 0; i < count; i++)
        changes += !is_at(world, bodies[i].slot, poses[i]);
    if (changes < count / 2 && !world->store->known_poses)
        learn_poses(world);
    return changes;
}

static void move_and_announce(still_world *world, uint32_t slot, const still_pose *pose)
{
    if (move_one(world, slot, pose))
        world_announce(world, slot, EDIT_MOVED);
}

/* One pass over the arrays, and then work only for the elements that are new. */
static still_status set_new_poses(still_world *world, const still_body *bodies,
                                  const still_pose *poses, size_t count, size_t *failed)
{
    known_pose *known = world->store->known_poses;
    uint32_t *listed = (uint32_t *)(known + world->slot_capacity);
    size_t length = STILL_ISA_PICK(still_list_new_poses)(known, world->slot_count, bodies, poses,
                                                         count, listed);
    for (size_t i = 0; i < length; i++) {
        still_status status = check_move(world, bodies[listed[i]], &poses[listed[i]]);
        if (status != STILL_OK) {
            *failed = listed[i];
            return status;
        }
    }
    still_status status = still_world_reserve(world, length);
    for (size_t i = 0; status == STILL_OK && i < length; i++)
        move_and_announce(world, bodies[listed[i]].slot, &poses[listed[i]]);
    return status;
}

/* Checks those from `first` on, eight at a time while it can. */
static still_status check_moves(still_world *world, const still_body *bodies,
                                const still_pose *poses, size_t first, size_t count, size_t *failed)
{
    size_t i = first + STILL_ISA_PICK(still_count_plain_moves)(world, bodies + first, poses + first,
                                                               count - first);
    for (; i < count; i++) {
        still_status status = check_move(world, bodies[i], &poses[i]);
        if (STILL_UNLIKELY(status != STILL_OK)) {
            *failed = i;
            return status;
        }
    }
    return STILL_OK;
}

/* Undoes the last `count` moves, which were in step. */
static void take_back(still_world *world, size_t count)
{
    body_store *store = world->store;
    for (size_t i = 0; i < count; i++) {
        const body_record *record = &store->stage->records[--store->stage->count];
        world->slots[record->slot].at = record->source;
        store->shelves[store->last_shelf].live++;
        store->boxed = store->boxed < store->stage->count ? store->boxed : store->stage->count;
    }
}

/* The first `done` have been made already. */
static still_status set_other_poses(still_world *world, const still_body *bodies,
                                    const still_pose *poses, size_t done, size_t count,
                                    size_t *failed)
{
    still_status status = check_moves(world, bodies, poses, done, count, failed);
    bodies += done;
    poses += done;
    count -= done;
    size_t changes = status == STILL_OK ? most_changes(world, bodies, poses, count) : 0;
    if (changes == 0 || (status = still_world_reserve(world, changes)) != STILL_OK)
        return status;
    if (!world->hooks)
        STILL_ISA_PICK(still_move_bodies)(world, &bodies->slot, HANDLE_STRIDE, poses, count);
    for (size_t i = 0; world->hooks && i < count; i++)
        move_and_announce(world, bodies[i].slot, &poses[i]);
    return STILL_OK;
}

still_status still_world_set_poses(still_world *world, const still_body *bodies,
                                   const still_pose *poses, size_t count, size_t *failed)
{
    size_t ignored;
    failed = failed ? failed : &ignored;
    *failed = count;
    if (!world || (count > 0 && (!bodies || !poses)))
        return world_refuse_null(world, bodies ? "the array of poses" : "the array of bodies");
    if (count == 0)
        return STILL_OK;
    body_store *store = world->store;
    bool is_mirror = exceeds_movers(store, count);
    if (store->known_poses && is_mirror && count <= world->slot_capacity)
        return set_new_poses(world, bodies, poses, count, failed);

    size_t done = 0;
    if (!is_mirror && !world->hooks && may_move_in_step(store)) {
        if (!store->stage && still_world_reserve(world, count) != STILL_OK)
            return STILL_OUT_OF_MEMORY;
        done = STILL_ISA_PICK(still_try_moves_in_step)(world, bodies, poses, count);
    }
    still_status status = set_other_poses(world, bodies, poses, done, count, failed);
    if (status != STILL_OK)
        take_back(world, done);
    return status;
}

static still_status prepare_move(still_world *world, still_body body, const still_pose *pose)
{
    still_status status = world ? check_move(world, body, pose) : STILL_INVALID_ARGUMENT;
    return status != STILL_OK ? status : still_world_reserve(world, 1);
}

still_status still_world_set_pose(still_world *world, still_body body, still_pose pose)
{
    still_status status = prepare_move(world, body, &pose);
    if (status == STILL_OK)
        move_and_announce(world, body.slot, &pose);
    return status;
}

still_status still_world_teleport(still_world *world, still_body body, still_pose pose)
{
    still_status status = prepare_move(world, body, &pose);
    /* An earlier edit may already have put it there since the last capture. */
    if (status != STILL_OK || (!move_one(world, body.slot, &pose) && !is_staged(world, body.slot)))
        return status;
    stage_move(world, body.slot)->jumps++;
    return world_announce(world, body.slot, EDIT_TELEPORTED);
}

still_status still_world_get_pose(const still_world *world, still_body body, still_pose *pose)
{
    if (!pose)
        return world_refuse_null(world, "the pose");
    still_status status = still_world_check_body(world, body);
    *pose =
        status == STILL_OK ? placed_pose(&world_record(world, body.slot)->placed) : (still_pose){0};
    return status;
}
