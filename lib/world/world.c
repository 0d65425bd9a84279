/* A world's life, and its slots. */
#include "index/base/pose.h"
#include "index/base/tasks.h"
#include "lib/world/store.h"

#include <stillframe/geometry.h>

enum {
    DEFAULT_SUBSTEPS = 4,
    SLOT_STEP = 128, /* the least that the slots grow by */
    SLOT_BYTES = sizeof(slot_entry) + sizeof(uint32_t) + sizeof(uint8_t),
};

still_world_desc still_world_desc_default(void)
{
    return (still_world_desc){
        .gravity = {0, -9.81f, 0}, .allow_sleep = true, .substep_count = DEFAULT_SUBSTEPS};
}

static still_status check_desc(const still_world_desc *desc, still_error *error)
{
    if (desc->substep_count > STILL_MAX_SUBSTEPS)
        return still_fail(error, STILL_OVER_LIMIT, "%u substeps are more than the limit of %d",
                          (unsigned)desc->substep_count, STILL_MAX_SUBSTEPS);
    still_status status = point_check(desc->gravity, "the gravity", error);
    return status != STILL_OK ? status : executor_check(desc->executor, error);
}

still_world *still_world_make(const still_world_desc *desc, still_error *error)
{
    still_world_desc given = desc ? *desc : still_world_desc_default();
    still_allocator allocator;
    if (check_desc(&given, error) != STILL_OK ||
        still_allocator_adopt(given.allocator, &allocator, error) != STILL_OK)
        return NULL;
    still_world *world = still_allocate(&allocator, 1, sizeof *world);
    body_store *store = world ? still_allocate(&allocator, 1, sizeof *store) : NULL;
    if (!store) {
        still_deallocate(&allocator, world, 1, sizeof *world);
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    *store = (body_store){.pool = {.allocator = allocator, .keeps = true}, .serial = 1};
    *world =
        (still_world){.allocator = allocator,
                      .gravity = given.gravity,
                      .allow_sleep = given.allow_sleep,
                      .substep_count = given.substep_count ? given.substep_count : DEFAULT_SUBSTEPS,
                      .id = still_next_token(),
                      .store = store};
    if (given.executor) {
        world->executor_copy = *given.executor;
        world->executor = &world->executor_copy;
    }
    succeed(error);
    return world;
}

void still_world_free(still_world *world)
{
    if (world->hooks)
        world->hooks->destroy(world);
    body_store *store = world->store;
    still_stage_disown(world);
    still_world_forget_poses(world);
    for (uint32_t i = 0; i < store->merge_count; i++)
        still_merge_abandon(world, store->merges[i]);
    for (uint32_t number = 1; number < SHELF_COUNT; number++)
        still_shelf_clear(world, number);
    still_pool_give(&store->pool, store->scratch);
    still_roster_sweep(&store->pool, SIZE_MAX);
    still_pool_drain(&store->pool);

    still_allocator allocator = world->allocator;
    still_deallocate(&allocator, world->timeline.abandoned, world->timeline.capacity,
                     sizeof(token_span));
    still_deallocate(&allocator, world->dynamics, world->slot_capacity, sizeof(body_dynamics));
    still_deallocate(&allocator, world->slots, world->slot_capacity, SLOT_BYTES);
    still_deallocate(&allocator, store, 1, sizeof *store);
    still_deallocate(&allocator, world, 1, sizeof *world);
}

const char *still_world_error(const still_world *world)
{
    return world ? world->error.message : "the world is NULL";
}

void still_world_set_stamp(still_world *world, still_stamp stamp)
{
    if (world)
        world->stamp = stamp;
}

still_stamp still_world_stamp(const still_world *world)
{
    return world ? world->stamp : (still_stamp){0};
}

still_status still_world_check_body(const still_world *world, still_body body)
{
    if (!world)
        return STILL_INVALID_ARGUMENT;
    if (STILL_LIKELY(world_has(world, body)))
        return STILL_OK;
    return still_fail(world_error(world), STILL_STALE_HANDLE,
                      "the world has no body of generation %u in slot %u",
                      (unsigned)body.generation, (unsigned)body.slot);
}

still_status still_world_reserve_slots(still_world *world, size_t count)
{
    if (count > STILL_MAX_BODIES)
        return still_fail(&world->error, STILL_OVER_LIMIT, "a world holds at most %d bodies",
                          STILL_MAX_BODIES);
    size_t old_capacity = world->slot_capacity, used = world->known_slots;
    if (STILL_LIKELY(count <= old_capacity))
        return STILL_OK;
    size_t capacity = old_capacity + old_capacity / 2 + SLOT_STEP;
    capacity = count > capacity ? count : capacity;
    slot_entry *slots = still_allocate(&world->allocator, capacity, SLOT_BYTES);
    if (!slots || (world->dynamics &&
                   !still_reserve(&world->allocator, &world->dynamics, &(size_t){old_capacity},
                                  used, capacity, sizeof(body_dynamics)))) {
        still_deallocate(&world->allocator, slots, capacity, SLOT_BYTES);
        return still_fail_out_of_memory(&world->error);
    }
    still_world_forget_poses(world);
    uint32_t *free_slots = (uint32_t *)(slots + capacity);
    uint8_t *motions = (uint8_t *)(free_slots + capacity);
    copy_bytes(slots, world->slots, used * sizeof *slots);
    copy_bytes(free_slots, world->free_slots, world->free_count * sizeof *free_slots);
    copy_bytes(motions, world->motions, used);
    still_deallocate(&world->allocator, world->slots, old_capacity, SLOT_BYTES);
    world->slots = slots;
    world->free_slots = free_slots;
    world->motions = motions;
    world->slot_capacity = capacity;
    return STILL_OK;
}

still_status still_world_need_dynamics(still_world *world)
{
    if (world->dynamics)
        return STILL_OK;
    world->dynamics =
        still_allocate(&world->allocator, world->slot_capacity, sizeof(body_dynamics));
    if (!world->dynamics)
        return still_fail_out_of_memory(&world->error);
    for (uint32_t slot = 0; slot < world->known_slots; slot++)
        world->dynamics[slot] = DYNAMICS_DEFAULT;
    return STILL_OK;
}

void still_world_vacate(still_world *world, uint32_t slot, uint32_t generation)
{
    stage_state(world, &(body_record){.slot = slot, .generation = generation});
    world->motions[slot] = STILL_STATIC;
    if (world->dynamics)
        world->dynamics[slot] = DYNAMICS_DEFAULT;
}

still_status still_world_set_slot_count(still_world *world, uint32_t count)
{
    uint32_t first = count < world->slot_count ? count : world->slot_count;
    uint32_t end = count < world->slot_count ? world->slot_count : count;
    still_status status = still_world_reserve_slots(world, count);
    if (status == STILL_OK)
        status = still_stage_reserve(world, end - first,
                                     end > world->known_slots ? end : world->known_slots);
    if (status != STILL_OK)
        return status;
    /* A slot that is given up keeps a record, so that a diff finds the change. */
    for (uint32_t slot = first; slot < end; slot++)
        still_world_vacate(world, slot, 0);
    world->slot_count = count;
    return STILL_OK;
}

bool still_world_holds(const still_world *world, const body_record *state)
{
    const body_record *now = world_record(world, state->slot);
    if (!(state->flags & BODY_ALIVE))
        return !(now->flags & BODY_ALIVE) && now->generation == state->generation;
    return now->placed.geometry == state->placed.geometry && still_records_equal(now, state);
}

still_status still_world_put(still_world *world, const body_record *state)
{
    if (still_world_holds(world, state))
        return STILL_OK;
    still_status status = still_world_reserve(world, !is_staged(world, state->slot));
    if (status != STILL_OK)
        return status;
    if (state->flags & BODY_ALIVE) {
        still_geometry_retain(state->placed.geometry);
        stage_state(world, state);
    } else {
        still_world_vacate(world, state->slot, state->generation);
    }
    return STILL_OK;
}
