/* Captures, their references, and the worlds that make them. */
#include "snapshot/capture/capture.h"

static capture_home *home_of(const still_world *world)
{
    return (capture_home *)world->observer;
}

static void leave_home(capture_home *home)
{
    if (reference_drop(&home->references)) {
        still_allocator allocator = home->direct.allocator;
        still_deallocate(&allocator, home, 1, sizeof *home);
    }
}

static void dispose(held_snapshot *held, block_pool *pool)
{
    capture_home *home = held->home;
    const still_snapshot *base = held->base;
    for (uint32_t i = borrowed_tiers(held); i < held->list.count; i++)
        still_tier_release(held->list.tiers[i], pool);
    still_pool_give(pool, held);
    still_snapshot_release(base);
    leave_home(home);
}

static void dispose_all(held_snapshot *returned, block_pool *pool)
{
    while (returned) {
        held_snapshot *next = returned->next_returned;
        dispose(returned, pool);
        returned = next;
    }
}

/* Takes the whole stack, unless it is closed. Acquire pairs with the release in push_returned. */
static held_snapshot *take_returned(capture_home *home, _Atomic(void *) *stack)
{
    void *top = atomic_load_explicit(stack, memory_order_relaxed);
    while (top && top != home) {
        if (atomic_compare_exchange_weak_explicit(stack, &top, NULL, memory_order_acquire,
                                                  memory_order_relaxed))
            return top;
    }
    return NULL;
}

/* False if the stack is closed. Nothing is ever popped singly, so a recycled address does no harm.
 */
static bool push_returned(held_snapshot *held, _Atomic(void *) *stack)
{
    const capture_home *closed = held->home;
    void *top = atomic_load_explicit(stack, memory_order_acquire);
    do {
        if (top == closed)
            return false;
        held->next_returned = top;
    } while (!atomic_compare_exchange_weak_explicit(stack, &top, held, memory_order_acq_rel,
                                                    memory_order_acquire));
    return true;
}

void still_home_free_blends(capture_home *home)
{
    dispose_all(take_returned(home, &home->returned_blends), &home->direct);
}

static void reclaim(still_world *world)
{
    capture_home *home = home_of(world);
    still_home_free_blends(home);
    held_snapshot *returned = take_returned(home, &home->returned_captures);
    for (held_snapshot *held = returned; held; held = held->next_returned) {
        *held->link = held->next;
        if (held->next)
            held->next->link = held->link;
    }
    dispose_all(returned, &world->store->pool);
}

static void flag_abandoned(still_world *world)
{
    for (held_snapshot *held = home_of(world)->captures; held; held = held->next)
        atomic_store(&held->abandoned,
                     still_timeline_abandons(&world->timeline, held->snapshot.scene.token));
}

still_world *still_world_create(const still_world_desc *desc, still_error *error)
{
    still_world *world = still_world_make(desc, error);
    if (!world)
        return NULL;
    capture_home *home = still_allocate(&world->allocator, 1, sizeof *home);
    if (!home) {
        still_world_free(world);
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    *home = (capture_home){.observer = {reclaim, flag_abandoned},
                           .direct = {.allocator = world->allocator}};
    atomic_init(&home->references, 1);
    world->observer = &home->observer;
    return world;
}

void still_world_destroy(still_world *world)
{
    if (!world)
        return;
    capture_home *home = home_of(world);
    still_world_free(world);
    /* From here on, whoever drops a last reference frees the snapshot. */
    dispose_all(atomic_exchange(&home->returned_blends, home), &home->direct);
    dispose_all(atomic_exchange(&home->returned_captures, home), &home->direct);
    leave_home(home);
}

static void describe(still_snapshot *snapshot, const still_world *world)
{
    snapshot->slot_count = world->slot_count;
    snapshot->body_count = world->body_count;
    snapshot->stamp = world->stamp;
}

still_snapshot *still_snapshot_begin(held_snapshot *held, capture_home *home, snapshot_kind kind)
{
    reference_add(&home->references);
    held->home = home;
    held->base = NULL;
    atomic_init(&held->abandoned, false);
    atomic_init(&held->references, 1);
    held->snapshot = (still_snapshot){.scene = held->list.scene, .list = &held->list, .kind = kind};
    return &held->snapshot;
}

const still_snapshot *still_capture(still_world *world)
{
    if (!world)
        return NULL;
    reclaim(world);
    held_snapshot *held = still_pool_take(&world->store->pool, sizeof *held);
    if (!held || !still_world_seal(world, &held->list)) {
        still_pool_give(&world->store->pool, held);
        (void)still_fail_out_of_memory(&world->error);
        return NULL;
    }
    for (uint32_t i = 0; i < held->list.count; i++)
        reference_add(&held->list.tiers[i]->references);

    capture_home *home = home_of(world);
    held->next = home->captures;
    held->link = &home->captures;
    if (held->next)
        held->next->link = &held->next;
    home->captures = held;
    describe(still_snapshot_begin(held, home, SNAPSHOT_CAPTURE), world);
    return &held->snapshot;
}

const still_snapshot *still_world_view(still_world *world)
{
    const scene *live = world ? still_world_scene(world) : NULL;
    if (!live)
        return NULL;
    still_snapshot *view = &home_of(world)->view;
    /* Other threads may still be reading a view that is current, so leave it unwritten. */
    if (view->scene.token != live->token) {
        *view = (still_snapshot){
            .scene = *live, .list = &world->store->view, .kind = SNAPSHOT_VIEW, .world = world};
        describe(view, world);
    }
    return view;
}

bool still_snapshot_is_view(const still_snapshot *snapshot)
{
    return snapshot->kind == SNAPSHOT_VIEW;
}

const still_snapshot *still_snapshot_retain(const still_snapshot *snapshot)
{
    if (!snapshot || snapshot->kind == SNAPSHOT_VIEW)
        return NULL;
    reference_add(&held_of(snapshot)->references);
    return snapshot;
}

void still_snapshot_release(const still_snapshot *snapshot)
{
    if (!snapshot || snapshot->kind == SNAPSHOT_VIEW)
        return;
    held_snapshot *held = held_of(snapshot);
    if (!reference_drop(&held->references))
        return;
    capture_home *home = held->home;
    if (!push_returned(held, held->base ? &home->returned_blends : &home->returned_captures))
        dispose(held, &home->direct);
}

still_status still_world_resolve(const still_world *world, still_owner owner, still_body *body)
{
    if (!body)
        return world_refuse_null(world, "the body");
    *body = (still_body){0};
    if (!world)
        return STILL_INVALID_ARGUMENT;
    if (owner.world != world->id)
        return still_fail(world_error(world), STILL_FOREIGN_OWNER,
                          "the owner comes from another world");
    if (still_timeline_abandons(&world->timeline, owner.token))
        return still_fail(world_error(world), STILL_STALE_HANDLE,
                          "the owner comes from a capture that a rollback has abandoned");
    still_body named = {owner.source_slot, owner.source_generation};
    still_status status = still_world_check_body(world, named);
    if (status == STILL_OK)
        *body = named;
    return status;
}
