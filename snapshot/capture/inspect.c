/* Looking inside a snapshot. */
#include "snapshot/capture/capture.h"

still_stamp still_snapshot_stamp(const still_snapshot *snapshot)
{
    if (!snapshot)
        return (still_stamp){0};
    return snapshot->world ? snapshot->world->stamp : snapshot->stamp;
}

size_t still_snapshot_slot_count(const still_snapshot *snapshot)
{
    return snapshot ? snapshot->slot_count : 0;
}

size_t still_snapshot_body_count(const still_snapshot *snapshot)
{
    return snapshot ? snapshot->body_count : 0;
}

const body_record *still_snapshot_record(const still_snapshot *snapshot, uint32_t slot)
{
    if (slot >= snapshot->slot_count)
        return NULL;
    if (snapshot->world)
        return world_record(snapshot->world, slot);
    /* The small tiers come last. They are in the cache, and have the bodies that change. */
    tier *const *next = snapshot->list->tiers + snapshot->list->count;
    for (;;) {
        next--;
        const body_record *record = still_roster_find((*next)->roster, (*next)->records, slot);
        if (record && scene_holds(&snapshot->scene, record))
            return record;
    }
}

void still_snapshot_visit(const still_snapshot *snapshot, uint64_t serial, record_visitor *visit,
                          void *context)
{
    for (uint32_t i = 0; i < snapshot->list->count; i++)
        still_tier_visit_since(snapshot->list->tiers[i], &snapshot->scene, serial, visit, context);
}

typedef struct hasher {
    uint64_t sum;
    uint32_t slot_count;
} hasher;

static void add_to_hash(void *context, const body_record *record)
{
    hasher *state = context;
    if (record->slot < state->slot_count)
        state->sum += still_record_hash(record);
}

uint64_t still_snapshot_hash(const still_snapshot *snapshot)
{
    if (!snapshot)
        return 0;
    hasher state = {0, snapshot->slot_count};
    still_snapshot_visit(snapshot, 0, add_to_hash, &state);
    return still_hash_finish(state.sum, state.slot_count);
}

static const body_record *find_body(const still_snapshot *snapshot, still_body body)
{
    const body_record *record = still_snapshot_record(snapshot, body.slot);
    return record && record->flags & BODY_ALIVE && record->generation == body.generation ? record
                                                                                         : NULL;
}

static still_status find_owner(const still_snapshot *snapshot, still_owner owner,
                               const body_record **record)
{
    if (!snapshot)
        return STILL_INVALID_ARGUMENT;
    if (owner.world != snapshot->scene.world || owner.token != snapshot->scene.token)
        return STILL_FOREIGN_OWNER;
    *record = find_body(snapshot, (still_body){owner.source_slot, owner.source_generation});
    return *record ? STILL_OK : STILL_STALE_HANDLE;
}

still_status still_snapshot_check_owner(const still_snapshot *snapshot, still_owner owner)
{
    const body_record *record;
    return find_owner(snapshot, owner, &record);
}

still_status still_snapshot_find(const still_snapshot *snapshot, still_body body,
                                 still_owner *owner)
{
    if (owner)
        *owner = (still_owner){0};
    if (!snapshot || !owner)
        return STILL_INVALID_ARGUMENT;
    const body_record *record = find_body(snapshot, body);
    if (!record)
        return STILL_STALE_HANDLE;
    *owner = scene_owner(&snapshot->scene, record);
    return STILL_OK;
}

still_status still_snapshot_body(const still_snapshot *snapshot, still_owner owner,
                                 still_body_info *info)
{
    if (!info)
        return STILL_INVALID_ARGUMENT;
    memset(info, 0, sizeof *info);
    const body_record *record;
    still_status status = find_owner(snapshot, owner, &record);
    if (status != STILL_OK)
        return status;
    info->owner = owner;
    info->user = record->user;
    info->pose = placed_pose(&record->placed);
    info->shape = still_placed_get_shape(&record->placed);
    info->bounds = still_placed_bounds(&record->placed);
    info->material = record->material;
    info->layers = record->placed.tag;
    info->enabled = record->flags & BODY_ENABLED;
    info->sensor = record->flags & BODY_SENSOR;
    return STILL_OK;
}

still_status still_snapshot_bodies(const still_snapshot *snapshot, still_owner *owners,
                                   size_t capacity, size_t *written)
{
    if (written)
        *written = 0;
    if (!snapshot || !written || (capacity > 0 && !owners))
        return STILL_INVALID_ARGUMENT;
    size_t wanted = capacity < snapshot->body_count ? capacity : snapshot->body_count;
    for (uint32_t slot = 0; *written < wanted; slot++) {
        const body_record *record = still_snapshot_record(snapshot, slot);
        if (record->flags & BODY_ALIVE)
            owners[(*written)++] = scene_owner(&snapshot->scene, record);
    }
    return wanted < snapshot->body_count ? STILL_TRUNCATED : STILL_OK;
}

static bool bounds_contain(still_bounds outer, still_bounds inner)
{
    return outer.min.x <= inner.min.x && outer.min.y <= inner.min.y && outer.min.z <= inner.min.z &&
           inner.max.x <= outer.max.x && inner.max.y <= outer.max.y && inner.max.z <= outer.max.z;
}

static void include_body(const scene *in, const body_record *record, still_bounds *total)
{
    if (scene_holds(in, record))
        *total = bounds_union(*total, still_placed_bounds(&record->placed));
}

/* Only what reaches outside the total so far is visited. */
static void include_subtree(const scene *in, const char *tree, tree_ref ref, still_bounds *total)
{
    if (tree_kind(ref) != TREE_NODE) {
        if (ref != TREE_END)
            include_body(in, tree_at(tree, ref), total);
        return;
    }
    const tree_node *node = tree_at(tree, ref);
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        if (!bounds_contain(*total, node_bounds(node, lane)))
            include_subtree(in, tree, node->child[lane], total);
    }
}

still_bounds still_snapshot_bounds(const still_snapshot *snapshot)
{
    still_bounds total = BOUNDS_EMPTY;
    for (uint32_t i = 0; snapshot && i < snapshot->scene.tier_count; i++) {
        const scene_tier *walked = &snapshot->scene.tiers[i];
        if (walked->level)
            include_body(&snapshot->scene, walked->level, &total);
        include_subtree(&snapshot->scene, walked->tree, walked->root, &total);
    }
    /* Adding zero turns -0 into 0, which the order of the visits would otherwise decide. */
    const still_vec3 zero = {0, 0, 0};
    return (still_bounds){vec3_add(total.min, zero), vec3_add(total.max, zero)};
}

static bool is_sole(const _Atomic size_t *references)
{
    return atomic_load_explicit(references, memory_order_relaxed) == 1;
}

still_snapshot_memory still_snapshot_measure(const still_snapshot *snapshot)
{
    still_snapshot_memory memory = {0};
    if (!snapshot)
        return memory;
    const held_snapshot *held = snapshot->world ? NULL : held_of(snapshot);
    uint32_t borrowed = held ? borrowed_tiers(held) : snapshot->list->count;
    memory.own_bytes = held ? held->block.size : 0;
    memory.tier_count = snapshot->scene.tier_count;
    for (uint32_t i = 0; i < snapshot->list->count; i++) {
        const tier *t = snapshot->list->tiers[i];
        bool is_own = i >= borrowed && is_sole(&t->references);
        *(is_own ? &memory.own_bytes : &memory.shared_bytes) += t->block.size;
        if (t->roster)
            *(is_own && is_sole(&t->roster->references) ? &memory.own_bytes
                                                        : &memory.shared_bytes) +=
                t->roster->block.size;
    }
    return memory;
}
