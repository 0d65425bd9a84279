/* Where a world's records lie: the stage, the frozen tiers, and merges of those. */
#ifndef LIB_WORLD_STORE_H
#define LIB_WORLD_STORE_H

#include "index/quick/edit.h"
#include "lib/scene/record.h"
#include "lib/scene/tier.h"
#include "lib/world/world.h"

enum {
    MERGE_LIMIT = 6,
    HANDLE_STRIDE = sizeof(still_body) / sizeof(uint32_t), /* between the slots of handles */
};

typedef enum shelf_use {
    SHELF_UNUSED,
    SHELF_STAGE,
    SHELF_IDLE,
    SHELF_MERGING, /* scenes still walk it, while its records move to the next kind */
    SHELF_FILLING, /* no scene walks it yet; each record's `source` is what they see instead */
} shelf_use;

/* What the world knows about a tier beyond what snapshots share. */
typedef struct shelf {
    tier *tier;
    shelf_use use;
    uint32_t live;        /* how many slots point here */
    uint32_t marked_live; /* that count when departures were last marked */
    size_t dead_geometry; /* the bytes of geometry that bodies have dropped, and that it may pin */
} shelf;

/* The tree over the stage, for views. */
typedef struct live_index {
    uint32_t covered; /* how many staged records it has seen; 0 when it must be built again */
    uint32_t *stale;  /* those of them that were edited since */
    uint32_t stale_count, stale_capacity;
    uint32_t edits; /* since it was built; the editor has not begun while this is 0 */
    tree_editor editor;
} live_index;

/* A scene with the tiers behind it. */
typedef struct tier_list {
    scene scene;
    scene_tier walked[SCENE_MAX_TIERS];
    tier *tiers[SCENE_MAX_TIERS];
    uint32_t count; /* of `tiers`; those that have nothing to find are not walked */
} tier_list;

/* A handle and a pose that are valid and would change nothing, unless the generation is 0. */
typedef struct known_pose {
    still_vec3 position;
    uint32_t generation;
    still_quat rotation;
} known_pose;

typedef struct body_store {
    block_pool pool;
    uint64_t serial; /* that the next capture will have */
    shelf shelves[SHELF_COUNT];
    uint8_t order[TIER_LIMIT]; /* the shelves that scenes walk, largest first */
    uint32_t tier_count;

    tier *stage; /* NULL until the first edit after a capture */
    uint32_t stage_shelf;
    uint32_t marked;     /* staged records whose sources have been marked as departed */
    uint32_t owning;     /* staged records that own their geometry */
    uint32_t last_shelf; /* of the tier that was staged last, or 0 */
    uint32_t last_count; /* of its records */
    uint32_t last_level; /* its level, or STILL_NO_INDEX */
    bool repeats;        /* so far the stage has that tier's slots, in the same order */
    bool only_poses;     /* nothing else has been edited */

    /* NULL, or one for each slot, and then as many words to work in. A mirror's many unchanged
     * poses are compared with these, in order, not with records that lie all over the memory. */
    known_pose *known_poses;

    pool_block *scratch; /* behind `builder`, `envelopes` and `live` */
    uint32_t scratch_capacity;
    quick_tree builder;
    uint32_t boxed; /* how many staged records, from the first, have their boxes in it already */
    bool builder_knows_stage; /* its plan is for the stage, not for the tier before */
    envelope_cache envelopes; /* of the staged records, and past those of the tier before */
    live_index live;
    tier_list view;
    bool view_is_current;

    struct merge *merges[MERGE_LIMIT];
    uint32_t merge_count;
    float settling; /* a running mean of the records that each capture leaves to the merges */
} body_store;

STILL_INLINE location location_of(uint32_t shelf_number, uint32_t index)
{
    return shelf_number << LOCATION_INDEX_BITS | index;
}

STILL_INLINE uint32_t staged_count(const body_store *store)
{
    return store->stage ? store->stage->count : 0;
}

STILL_INLINE bool is_staged(const still_world *world, uint32_t slot)
{
    return location_shelf(world->slots[slot].at) == world->store->stage_shelf;
}

/* memcpy, for arrays that are NULL while they are empty. */
STILL_INLINE void copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes > 0)
        memcpy(to, from, bytes);
}

/* Lets the next body have a free slot, unless that has had every generation. */
STILL_INLINE void world_offer_slot(still_world *world, uint32_t slot, uint32_t last_generation)
{
    if (last_generation != UINT32_MAX)
        world->free_slots[world->free_count++] = slot;
}

/* ---- world.c ---- */

/* Frees a slot, which remembers this generation. There must be room on the stage, and for the slot.
 */
void still_world_vacate(still_world *world, uint32_t slot, uint32_t generation);

/* Whether still_world_put would change nothing. */
bool still_world_holds(const still_world *world, const body_record *state);

/* ---- stage.c ---- */

/* Gives a tier an unused shelf, of which there is always one, and returns its number. */
uint32_t still_shelf_claim(still_world *world, tier *shelved, shelf_use use);

/* Releases the shelf's tier. */
void still_shelf_clear(still_world *world, uint32_t number);

/* Gives the stage exactly this capacity, which holds what it has. */
bool still_stage_resize(still_world *world, uint32_t capacity);

/* Makes room for `count` more records, and for no more than `slot_count` in all. */
still_status still_stage_reserve(still_world *world, size_t count, uint32_t slot_count);

/* Makes `builder` and `live` hold this many records. */
bool still_stage_reserve_scratch(still_world *world, uint32_t count);

/* Gives the builder, which has room, the boxes of the staged records that it lacks. */
void still_stage_box(body_store *store);

/* The staged record of a known slot, for any edit. There must be room. */
body_record *still_stage_edit(still_world *world, uint32_t slot);

/* Takes in the records up to `end` that were written past the stage's count, as copies of the last
 * tier's at the same places. With `trades` the stage was empty, and the two exchange their shelves,
 * so that only the slots of the bodies that stay behind need writing. */
void still_stage_admit(still_world *world, uint32_t end, bool trades);

/* Accounts for a staged record's geometry, which `next` is about to replace. */
void still_stage_drop_geometry(still_world *world, const body_record *staged,
                               const still_geometry *next);

/* Drops the references that staged records own. */
void still_stage_disown(still_world *world);

/* Marks the records that staged ones replace as departed, where a scene could still meet them. */
void still_stage_mark_departures(still_world *world);

/* For a staged record that is not just the last tier's at a new pose. */
STILL_INLINE void forget_envelope(body_store *store, uint32_t index)
{
    store->envelopes.known = index < store->envelopes.known ? index : store->envelopes.known;
}

/* Copies a slot's record to the stage, where it is not yet and where there is room. */
STILL_INLINE body_record *stage_copy(still_world *world, uint32_t slot)
{
    body_store *store = world->store;
    location from = world->slots[slot].at;
    uint32_t index = store->stage->count++;
    body_record *record = &store->stage->records[index];
    record_copy(record, world_record_at(world, from));
    record->source = from;
    world->slots[slot].at = location_of(store->stage_shelf, index);
    store->shelves[location_shelf(from)].live--;
    if (from != location_of(store->last_shelf, index)) {
        store->repeats = false;
        forget_envelope(store, index);
    }
    return record;
}

/* The staged record of a known slot, for an edit of its pose. There must be room. */
STILL_INLINE body_record *stage_move(still_world *world, uint32_t slot)
{
    body_store *store = world->store;
    body_record *record;
    if (is_staged(world, slot)) {
        uint32_t index = location_index(world->slots[slot].at);
        record = &store->stage->records[index];
        store->boxed = index < store->boxed ? index : store->boxed;
        live_index *live = &store->live;
        if (index < live->covered) {
            if (live->stale_count < live->stale_capacity)
                live->stale[live->stale_count++] = index;
            else
                live->covered = 0;
        }
    } else {
        record = stage_copy(world, slot);
    }
    record->born = store->serial;
    store->view_is_current = false;
    return record;
}

/* A staged record for the first unknown slot, with only its slot and version. There must be room.
 */
STILL_INLINE body_record *stage_new_slot(still_world *world)
{
    body_store *store = world->store;
    uint32_t index = store->stage->count++;
    forget_envelope(store, index);
    body_record *record = &store->stage->records[index];
    record->slot = world->known_slots;
    record->born = store->serial;
    atomic_init(&record->departed, UINT64_MAX);
    record->source = NOWHERE;
    world->slots[world->known_slots++] = (slot_entry){0, location_of(store->stage_shelf, index)};
    store->only_poses = store->repeats = store->view_is_current = false;
    return record;
}

/* Stages a slot, which may be the first unknown one, with a new `placed`, and takes over the
 * reference to its geometry. There must be room on the stage, and for the slot. */
STILL_INLINE body_record *stage_place(still_world *world, uint32_t slot, const placed_shape *placed)
{
    body_store *store = world->store;
    body_record *staged;
    if (slot == world->known_slots) {
        staged = stage_new_slot(world);
    } else {
        staged = still_stage_edit(world, slot);
        still_stage_drop_geometry(world, staged, placed->geometry);
    }
    staged->placed = *placed;
    staged->owns_geometry = placed->geometry != NULL;
    store->owning += staged->owns_geometry;
    if (store->known_poses)
        store->known_poses[slot].generation = 0;
    return staged;
}

/* As stage_place, for all that a snapshot holds of state->slot. */
STILL_INLINE void stage_state(still_world *world, const body_record *state)
{
    body_record *record = stage_place(world, state->slot, &state->placed);
    record->generation = state->generation;
    record->user = state->user;
    record->material = state->material;
    record->flags = state->flags;
    record->jumps = state->jumps;
    slot_entry *entry = &world->slots[state->slot];
    bool is_alive = state->flags & BODY_ALIVE;
    world->body_count += (uint32_t)is_alive - (entry->generation != 0);
    entry->generation = is_alive ? state->generation : 0;
}

/* ---- poses.c and move.c ---- */

/* Frees `known_poses`. */
void still_world_forget_poses(still_world *world);

/* How many moves, from the first on, are surely valid and need no normalising. */
typedef size_t count_plain_function(const still_world *world, const still_body *bodies,
                                    const still_pose *poses, size_t count);
STILL_ISA_DECLARE(count_plain_function, still_count_plain_moves);

/* Lists the elements that `known` does not vouch for, and returns how many there are. */
typedef size_t list_new_function(known_pose *known, uint32_t slot_count, const still_body *bodies,
                                 const still_pose *poses, size_t count, uint32_t *listed);
STILL_ISA_DECLARE(list_new_function, still_list_new_poses);

/* Gives slot_at[i * stride] the valid poses[i], and returns how many of them that changed. There is
 * a stage, with room. */
typedef size_t move_function(still_world *world, const uint32_t *slot_at, size_t stride,
                             const still_pose *poses, size_t count);
STILL_ISA_DECLARE(move_function, still_move_bodies);

/* Whether the next moves may be those of the last capture, in the same order. */
STILL_INLINE bool may_move_in_step(const body_store *store)
{
    return store->shelves[store->last_shelf].use == SHELF_IDLE && !store->known_poses &&
           (!store->stage || store->repeats);
}

/* Checks and makes moves in one pass, for as long as they are in step, need no normalising and have
 * room on the stage. Returns how many. */
typedef size_t try_moves_function(still_world *world, const still_body *bodies,
                                  const still_pose *poses, size_t count);
STILL_ISA_DECLARE(try_moves_function, still_try_moves_in_step);

/* ---- seal.c ---- */

/* Freezes the stage as a tier, does a share of the merging, and gives the tiers of the capture,
 * which it does not retain. False when out of memory; the bodies are then as they were. */
bool still_world_seal(still_world *world, tier_list *sealed);

/* Puts a shelf in `order`, or takes it out and clears it. */
void still_order_insert(body_store *store, uint32_t number);
void still_order_remove(still_world *world, uint32_t number);

/* Starts a list with the tiers that have a body, under a new token. */
void still_list_tiers(const still_world *world, tier_list *list);

/* ---- merge.c ---- */

typedef struct merge merge;

/* Starts to gather the records that slots point at on these shelves, a bit for each, into one
 * resting tier. No step of it is much more work than `pace`. Unless it is `hurried` it makes the
 * best tree that it can. NULL when out of memory. */
merge *still_merge_begin(still_world *world, uint32_t sources, size_t pace, bool hurried);

/* Works until the budget, in the quality builder's units, or the memory runs out. When it is done
 * it replaces the sources, frees itself and returns true. Departures must have been marked. */
bool still_merge_advance(still_world *world, merge *job, size_t *budget);

/* How many records it started with. */
uint32_t still_merge_size(const merge *job);

/* Frees a merge, whose sources must be the stage, or about to be freed themselves. */
void still_merge_abandon(still_world *world, merge *job);

/* ---- schedule.c ---- */

/* Starts the merges that are due and advances all, for a capture that froze `changed` records and
 * left `settled` behind. */
void still_schedule_merges(still_world *world, uint32_t changed, uint32_t settled);

/* Merges at once until there is room for another tier. False when out of memory. */
bool still_schedule_make_room(still_world *world);

/* Ends all merges, and rebuilds the tiers that keep much for bodies that have left, as far as the
 * memory allows. */
void still_schedule_finish(still_world *world);

STILL_INLINE void list_add_tier(tier_list *list, tier *added)
{
    list->tiers[list->count++] = added;
    if (added->walked.root != TREE_END || added->walked.level)
        list->walked[list->scene.tier_count++] = added->walked;
}

#endif
