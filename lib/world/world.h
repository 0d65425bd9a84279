/* The live world, as steps, captures and recordings see it.
 *
 * The world keeps no copy of a body that has not changed: a slot points at its record in a tier.
 * An edit first copies the record to the stage, which the next capture freezes where it lies. */
#ifndef LIB_WORLD_WORLD_H
#define LIB_WORLD_WORLD_H

#include "index/base/error.h"
#include "lib/scene/scene.h"
#include "lib/world/timeline.h"

#include <stillframe/world.h>

/* What only steps read. Snapshots do not hold it, so writing it is no edit. */
typedef struct body_dynamics {
    still_vec3 linear_velocity, angular_velocity;
    float mass; /* 0: from density */
    float linear_damping, angular_damping;
    float gravity_factor;
    uint32_t locks, ignore_layers, group;
    bool bullet;
} body_dynamics;

#define DYNAMICS_DEFAULT ((body_dynamics){.gravity_factor = 1})

typedef enum body_edit {
    EDIT_ADDED,
    EDIT_REMOVED,
    EDIT_MOVED,
    EDIT_TELEPORTED,
    EDIT_OTHER, /* shape, material, layers, user, enabled, sensor or motion */
} body_edit;

/* How a layer above follows the world. */
typedef struct world_hooks {
    void (*destroy)(still_world *world);
    /* After each public edit that changed something. A restore does not call it. */
    void (*changed)(still_world *world, uint32_t slot, body_edit what);
    void *(*save)(const still_world *world); /* NULL when out of memory */
    void (*release_saved)(void *saved, const still_allocator *allocator);
    /* All or nothing, and the last thing that can fail: the bodies are restored after it. `saved`
     * is NULL if the state was saved before there were hooks. */
    bool (*restore)(still_world *world, const void *saved);
} world_hooks;

/* Whoever hands out the world's captures. */
typedef struct world_observer {
    void (*reclaim)(still_world *world); /* gives released snapshots' memory back to the world */
    void (*rolled_back)(still_world *world);
} world_observer;

/* A record's place: the number of its shelf, and its index there. */
typedef uint32_t location;

enum {
    LOCATION_INDEX_BITS = 24,
    NOWHERE = 0, /* shelf 0 is never used */
    SHELF_COUNT = 32,
};

typedef struct slot_entry {
    uint32_t generation; /* of the body in it; 0 while it is free */
    location at;
} slot_entry;

struct still_world {
    still_allocator allocator;
    still_error error;
    still_vec3 gravity;
    bool allow_sleep;
    uint32_t substep_count;
    const still_executor *executor; /* NULL, or &executor_copy */
    still_executor executor_copy;
    still_stamp stamp;
    uint64_t id;

    uint32_t slot_count, body_count;
    uint32_t known_slots; /* those with a record: more than slot_count after a rollback */
    size_t slot_capacity; /* of the four arrays below */
    slot_entry *slots;
    uint8_t *motions;        /* of still_motion */
    uint32_t *free_slots;    /* a stack */
    body_dynamics *dynamics; /* NULL while every body has DYNAMICS_DEFAULT */
    uint32_t free_count;
    body_record *shelves[SHELF_COUNT];

    void *extension;
    const world_hooks *hooks; /* NULL until the extension is set */

    struct body_store *store;
    timeline timeline;
    world_observer *observer;
};

STILL_INLINE uint32_t location_shelf(location at)
{
    return at >> LOCATION_INDEX_BITS;
}

STILL_INLINE uint32_t location_index(location at)
{
    return at & ((1u << LOCATION_INDEX_BITS) - 1);
}

STILL_INLINE body_record *world_record_at(const still_world *world, location at)
{
    return &world->shelves[location_shelf(at)][location_index(at)];
}

/* Any slot below slot_count has one. The pointer lasts until the next edit, reserve or capture. */
STILL_INLINE const body_record *world_record(const still_world *world, uint32_t slot)
{
    return world_record_at(world, world->slots[slot].at);
}

STILL_INLINE bool slots_have(const slot_entry *slots, uint32_t slot_count, still_body body)
{
    return body.slot < slot_count && body.generation != 0 &&
           slots[body.slot].generation == body.generation;
}

STILL_INLINE bool world_has(const still_world *world, still_body body)
{
    return slots_have(world->slots, world->slot_count, body);
}

/* Calls that only read a world still leave their message in it. */
STILL_INLINE still_error *world_error(const still_world *world)
{
    return (still_error *)&world->error;
}

STILL_INLINE still_status world_refuse_null(const still_world *world, const char *what)
{
    return still_fail(world ? world_error(world) : NULL, STILL_INVALID_ARGUMENT, "%s is NULL",
                      what);
}

/* Ends a public edit. */
STILL_INLINE still_status world_announce(still_world *world, uint32_t slot, body_edit what)
{
    if (world->hooks)
        world->hooks->changed(world, slot, what);
    return STILL_OK;
}

/* A world with no observer yet, or NULL. */
still_world *still_world_make(const still_world_desc *desc, still_error *error);
void still_world_free(still_world *world);

/* Makes room for `count` slots, up to STILL_MAX_BODIES. */
still_status still_world_reserve_slots(still_world *world, size_t count);

/* Checks that `world` is not NULL and has `body`, and leaves the message if not. */
still_status still_world_check_body(const still_world *world, still_body body);

/* Checks the numbers and the lock bits. */
still_status still_dynamics_check(const body_dynamics *dynamics, still_error *error);
still_status still_velocity_check(still_vec3 velocity, const char *what, still_error *error);

/* Makes world->dynamics exist; from then on it grows with the slots. */
still_status still_world_need_dynamics(still_world *world);

/* After this, and until the next capture or trim, `count` slots can be written without failing. */
still_status still_world_reserve(still_world *world, size_t count);

/* Sets poses that are reserved and valid, and normalises their rotations. Calls no hook. */
void still_world_write_poses(still_world *world, const uint32_t *slots, const still_pose *poses,
                             size_t count);

/* The world as the query engine reads it, until the next edit. NULL when out of memory. */
const scene *still_world_scene(still_world *world);

/* Sets how many slots there are, up to STILL_MAX_BODIES. New ones are free, with generation 0. */
still_status still_world_set_slot_count(still_world *world, uint32_t count);

/* Gives state->slot, which is below slot_count, exactly this checked state: `placed`, generation,
 * user, material, flags and jumps. Retains the geometry. Without BODY_ALIVE only the generation
 * counts. Calls no hook, and does not keep up the free slots, so do not add bodies afterwards. */
still_status still_world_put(still_world *world, const body_record *state);

#endif
