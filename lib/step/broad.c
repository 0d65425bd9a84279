#include "lib/step/stepper.h"

/* The most, in metres, by which a reach is roomier than it must be, so that it lasts some steps. */
#define MAX_ROOM 0.08f

static size_t node_bytes(uint32_t capacity)
{
    return round_up(quick_node_limit(capacity) * sizeof(tree_node), CACHE_LINE);
}

static void tree_free(reach_tree *tree, const still_allocator *allocator)
{
    still_deallocate(allocator, tree->block,
                     node_bytes(tree->capacity) + still_quick_bytes(tree->capacity), 1);
}

static bool tree_reserve(reach_tree *tree, size_t count, const still_allocator *allocator)
{
    if (tree->block && count <= tree->capacity)
        return true;
    uint32_t capacity = (uint32_t)(count + count / 2 + 1);
    char *block = still_allocate(allocator, node_bytes(capacity) + still_quick_bytes(capacity), 1);
    if (!block)
        return false;
    tree_free(tree, allocator);
    tree->block = block;
    tree->capacity = capacity;
    still_quick_init(&tree->plan, block + node_bytes(capacity), capacity);
    return true;
}

static quick_box leaf_of(const stepper *s, uint32_t slot)
{
    still_bounds reach = s->rigids.at[slot].reach;
    return quick_box_of(reach, bounds_is_empty(reach) ? TREE_END : slot * (TREE_KIND_MASK + 1) + 1);
}

static bool is_in_motion(const stepper *s, uint32_t slot)
{
    return bit_get(&s->awake, slot) && s->world->motions[slot] != STILL_STATIC;
}

static bool settle(stepper *s)
{
    broad_phase *broad = &s->broad;
    if (!tree_reserve(&broad->settled, s->rigids.count, &s->world->allocator))
        return false;
    uint32_t count = 0;
    broad->recent_slots.count = 0;
    for (uint32_t slot = 0; slot < s->rigids.count; slot++) {
        rigid *body = &s->rigids.at[slot];
        body->flags &= ~RIGID_RECENT;
        if (bounds_is_empty(body->reach))
            continue;
        if (is_in_motion(s, slot)) {
            body->flags |= RIGID_RECENT;
            list_append(&broad->recent_slots) = slot;
        } else {
            broad->settled.plan.boxes[count++] = leaf_of(s, slot);
        }
    }
    broad->settled.root =
        still_quick_build(&broad->settled.plan, count, false, broad->settled.block, 0);
    broad->waste = broad->unsettled = 0;
    return true;
}

static bool update_trees(stepper *s)
{
    broad_phase *broad = &s->broad;
    const still_allocator *allocator = &s->world->allocator;
    if (!broad->is_current)
        broad->recent_slots.count = 0;
    size_t before = broad->recent_slots.count;
    if (!list_reserve(allocator, &broad->recent_slots, before + s->listed.count))
        return false;
    for (size_t i = 0; i < broad->refits.count; i++) {
        const refit *change = &broad->refits.at[i];
        rigid *body = &s->rigids.at[change->slot];
        if (!(body->flags & RIGID_RECENT)) {
            body->flags |= RIGID_RECENT;
            list_append(&broad->recent_slots) = change->slot;
            broad->unsettled += !bounds_is_empty(change->old_reach);
        }
    }
    /* A rebuild costs about as much for each body as four needless refits. */
    bool rebuild = !broad->is_current || broad->waste > 4 * s->rigids.count;
    uint32_t *slots = broad->recent_slots.at;
    if ((rebuild && !settle(s)) ||
        !tree_reserve(&broad->recent, broad->recent_slots.count, allocator))
        return false;

    uint32_t count = (uint32_t)broad->recent_slots.count;
    broad->waste += broad->unsettled;
    for (uint32_t i = 0; i < count; i++) {
        broad->recent.plan.boxes[i] = leaf_of(s, slots[i]);
        broad->waste += !is_in_motion(s, slots[i]);
    }
    broad->recent.root = still_quick_build(&broad->recent.plan, count, !rebuild && count == before,
                                           broad->recent.block, 0);
    broad->is_current = true;
    return true;
}

static bool bounds_hold(still_bounds outer, still_bounds inner)
{
    return bounds_touch(outer, (still_bounds){inner.max, inner.min});
}

static void refit_body(stepper *s, uint32_t slot)
{
    rigid *body = &s->rigids.at[slot];
    still_bounds reach = BOUNDS_EMPTY;
    if (slot_is_enabled(s->world, slot)) {
        still_bounds needed = still_needed_reach(s, slot);
        float room = float_min(MAX_ROOM, body->mass.outer_radius / 4);
        if (!(body->flags & RIGID_EDITED) && bounds_hold(body->reach, needed) &&
            bounds_hold(bounds_grow(needed, 3 * room), body->reach))
            return;
        reach = bounds_grow(needed, room);
    }
    list_append(&s->broad.refits) = (refit){slot, body->reach};
    body->reach = reach;
    body->flags |= RIGID_REFITTED;
}

bool still_broad_plan(stepper *s)
{
    if (!stepper_scratch(s, broad.refits, s->listed.count))
        return false;
    for (size_t i = 0; i < s->listed.count; i++)
        refit_body(s, s->listed.at[i]);
    return (s->broad.is_current && s->broad.refits.count == 0) || update_trees(s);
}

void still_broad_finish(stepper *s, bool keep)
{
    for (size_t i = 0; i < s->broad.refits.count; i++) {
        rigid *body = &s->rigids.at[s->broad.refits.at[i].slot];
        body->flags &= ~RIGID_REFITTED;
        if (!keep)
            body->reach = s->broad.refits.at[i].old_reach;
    }
    s->broad.refits.count = 0;
    s->broad.is_current &= keep;
}

void still_broad_free(broad_phase *broad, const still_allocator *allocator)
{
    tree_free(&broad->settled, allocator);
    tree_free(&broad->recent, allocator);
    list_free(allocator, &broad->recent_slots);
    list_free(allocator, &broad->refits);
}
