/* All that steps keep beside a world. It is made by the first call that needs it.
 *
 * A step first plans: it finds the new pairs and reserves all the memory that it could need. Only
 * then does it change anything, and from there on it cannot fail. */
#ifndef LIB_STEP_STEPPER_H
#define LIB_STEP_STEPPER_H

#include "index/base/memory.h"
#include "lib/step/broad.h"
#include "lib/step/solve/contacts.h"
#include "lib/step/solve/joints.h"
#include "lib/world/world.h"

#include <stillframe/step.h>

enum rigid_flags {
    RIGID_ASLEEP = 1 << 0,
    RIGID_MASS_KNOWN = 1 << 1,
    RIGID_HAS_TARGET = 1 << 2,
    RIGID_MET_TARGET = 1 << 3, /* its velocity is that of a move that is over */
    RIGID_EDITED = 1 << 4,     /* since the last step */
    RIGID_JUMPED = 1 << 5,     /* it moved in a way that its manifolds have not followed */
    RIGID_RECENT = 1 << 6,     /* which tree of the broad phase holds it */
    /* These last for one phase of a step. */
    RIGID_REFITTED = 1 << 7,
    RIGID_QUEUED = 1 << 8,
    RIGID_RESTLESS = 1 << 9,
};

/* How long a body has been still. */
typedef struct stillness {
    float slow_seconds;
    float staying_seconds;  /* since it last left its place... */
    still_vec3 shift, turn; /* ...and how far it is from there */
} stillness;

/* One slot. */
typedef struct rigid {
    still_bounds reach; /* holds it throughout the step; empty while it is disabled */
    still_vec3 shift;   /* how far its centre moved in the last step */
    float swing;        /* how much farther than that turning can have moved any of its points */
    uint32_t flags;
    uint32_t mover;      /* FIXED_MOVER between steps */
    uint32_t first_pair; /* links: twice the index, plus the side that this body is on */
    uint32_t first_joint;
    uint32_t character;   /* its index, or NONE */
    uint32_t next_queued; /* scratch, for floods */
    uint32_t paired_with; /* scratch: one more than the slot whose pairs are being sought, or 0 */
    stillness rest;
    burden burden;       /* in its last step */
    uint32_t generation; /* with `user`: as at the last step, for the events of a removed body */
    uint64_t user;
    mass_properties mass;
    still_vec3 force, torque;
    still_pose target;
} rigid;

enum pair_flags {
    PAIR_SENSOR_A = 1 << 0,
    PAIR_SENSOR_B = 1 << 1,
    PAIR_SENSOR = PAIR_SENSOR_A | PAIR_SENSOR_B,
    PAIR_COMPLEX = 1 << 2,  /* it has room for MAX_MANIFOLDS, not one */
    PAIR_TOUCHING = 1 << 3, /* its begin has been reported */
    PAIR_PARTED = 1 << 4,   /* the reaches no longer touch */
    PAIR_PRESSED = 1 << 5,  /* it had manifolds before or after this step's update */
};

/* Two bodies that may collide, and whose reaches touch. */
typedef struct pair {
    uint32_t slots[2];             /* rising */
    uint32_t next[2], previous[2]; /* links among each body's pairs; free: next[0] is an index */
    uint32_t first_manifold;
    uint16_t manifold_count, flags;
    float slack;                    /* how far they may move against each other before an update */
    still_vec3 axis;                /* the last normal */
    still_vec3 point, touch_normal; /* where they last touched */
} pair;

typedef struct character {
    uint32_t slot;
    still_vec3 up;
    float min_ground_cosine, step_height, stick_distance, strength;
    still_vec3 walk;
    still_vec3 flight; /* the velocity that gravity, jumps and platforms have given it */
    float jump_speed;
    still_character_state state;
} character;

/* A manifold on its way into a batch. */
typedef struct listed_contact {
    uint32_t manifold, movers[2];
    uint32_t bucket;
} listed_contact;

typedef LIST(uint32_t) index_list;
typedef index_list bit_set;

/* What a rollback saves, besides the lists. */
typedef struct step_totals {
    uint32_t layers_barred[32]; /* for each layer, those that it does not collide with */
    uint32_t pair_count, asleep_count;
    uint32_t free_pair, free_joint, free_manifolds[2]; /* by PAIR_COMPLEX */
    float last_substep;
    still_vec3 gravity;
} step_totals;

typedef struct stepper {
    still_world *world;

    /* State. */
    step_totals totals;
    LIST(rigid) rigids;
    bit_set awake; /* by slot: those that the next step looks at, the edited among them */
    LIST(pair) pairs;
    bit_set active; /* by pair: those of awake bodies, and sensors that hold something */
    LIST(manifold) manifolds;
    LIST(joint) joints;
    LIST(character) characters;
    LIST(still_event) events;

    /* Scratch, which no result of a later step depends on. */
    broad_phase broad;
    index_list listed;  /* slots, from `awake` */
    index_list visited; /* pairs, from `active` */
    LIST(uint64_t) new_pairs;
    LIST(mover) movers;
    index_list moved_slots;
    LIST(still_pose) moved_poses;
    LIST(listed_contact) contacts;
    LIST(contact_batch) batches;
    LIST(float) batch_work;
    LIST(joint_work) joint_works;

    float seconds;          /* of the step under way */
    still_step_stats stats; /* likewise */
    uint64_t steps_taken;
    still_step_stats history[STILL_STEP_HISTORY];
} stepper;

#define stepper_reserve(s, list, needed) list_reserve(&(s)->world->allocator, &(s)->list, needed)
/* Empties it too. */
#define stepper_scratch(s, list, needed) ((s)->list.count = 0, stepper_reserve(s, list, needed))

STILL_INLINE void bit_put(bit_set *set, uint32_t index, bool value)
{
    uint32_t *word = &set->at[index / 32], bit = 1u << index % 32;
    *word = value ? *word | bit : *word & ~bit;
}

STILL_INLINE bool bit_get(const bit_set *set, uint32_t index)
{
    return set->at[index / 32] >> index % 32 & 1;
}

/* Lists the members, rising. There must be room. */
void still_bits_list(const bit_set *set, index_list *members);

STILL_INLINE pair *linked_pair(const stepper *s, uint32_t link)
{
    return &s->pairs.at[link / 2];
}

STILL_INLINE uint32_t next_pair(const stepper *s, uint32_t link)
{
    return linked_pair(s, link)->next[link % 2];
}

STILL_INLINE uint32_t pair_partner(const stepper *s, uint32_t link)
{
    return linked_pair(s, link)->slots[!(link % 2)];
}

/* Once the movers are loaded. */
STILL_INLINE bool pair_is_solved(const stepper *s, const pair *p)
{
    return s->movers.at[s->rigids.at[p->slots[0]].mover].is_dynamic ||
           s->movers.at[s->rigids.at[p->slots[1]].mover].is_dynamic;
}

STILL_INLINE uint32_t next_joint(const stepper *s, uint32_t link)
{
    return s->joints.at[link / 2].next[link % 2];
}

/* NONE for the world. */
STILL_INLINE uint32_t joint_partner(const stepper *s, uint32_t link)
{
    return s->joints.at[link / 2].slots[!(link % 2)];
}

STILL_INLINE bool slot_is_enabled(const still_world *world, uint32_t slot)
{
    return world_record(world, slot)->flags & BODY_ENABLED;
}

STILL_INLINE bool slot_is_dynamic(const still_world *world, uint32_t slot)
{
    return world->motions[slot] == STILL_DYNAMIC;
}

STILL_INLINE still_pose slot_pose(const still_world *world, uint32_t slot)
{
    return placed_pose(&world_record(world, slot)->placed);
}

/* Static bodies turn about nothing, so their mass is never worked out and this is their origin. */
STILL_INLINE still_vec3 slot_centre(const stepper *s, uint32_t slot)
{
    return pose_apply(slot_pose(s->world, slot), s->rigids.at[slot].mass.centre);
}

STILL_INLINE void halt(stepper *s, uint32_t slot)
{
    s->world->dynamics[slot].linear_velocity = s->world->dynamics[slot].angular_velocity =
        VEC3_ZERO;
}

/* Whether something that moves so far against a body in one step could pass its centre. */
STILL_INLINE bool is_fast_for(const rigid *body, float travel)
{
    return travel > body->mass.inner_radius / 2;
}

/* Zeroes the parts named by the lowest three bits. */
STILL_INLINE still_vec3 without_locked(still_vec3 v, uint32_t locks)
{
    return (still_vec3){locks & 1 ? 0 : v.x, locks & 2 ? 0 : v.y, locks & 4 ? 0 : v.z};
}

/* `world` may be NULL too. */
STILL_INLINE still_status null_argument(const still_world *world, const char *what)
{
    return still_fail(world ? world_error(world) : NULL, STILL_INVALID_ARGUMENT, "%s is NULL",
                      what);
}

/* ---- stepper.c ---- */

/* Makes the stepper exist and cover every slot. NULL, with the world's error set, when out of
 * memory. */
stepper *still_stepper_of(still_world *world);

bool still_stepper_reserve_slots(stepper *s, uint32_t count);

/* NULL if the stepper has not met that slot yet. */
const rigid *still_rigid_find(const still_world *world, uint32_t slot);

/* Wakes the body, and has the next step look again at its bounds and its pairs. */
void still_mark_edited(stepper *s, uint32_t slot);

/* Brings `mass` up to date, and refuses a dynamic body that cannot be stepped. */
still_status still_rigid_need_mass(stepper *s, uint32_t slot);

/* ---- burden.c ---- */

/* After the solver: finds the burden of each mover. */
void still_burdens_update(stepper *s);

float still_solver_mass(const rigid *body);

/* ---- islands.c ---- */

void still_wake(stepper *s, uint32_t slot);
void still_put_to_sleep(stepper *s, uint32_t slot);
/* After a body's step, and before still_sleep_resting_islands. */
void still_note_rest(rigid *body, const mover *m, float seconds);
void still_sleep_resting_islands(stepper *s);

/* ---- pairs.c ---- */

/* Whether the filters and joints of two enabled bodies let them meet. */
bool still_filters_allow(const stepper *s, uint32_t a, uint32_t b);

/* Plans: fills `new_pairs` from the refitted bodies, and makes room for them. */
bool still_pairs_plan(stepper *s);

/* Drops the pairs that edits have ended, and adds the new ones. */
void still_pairs_commit(stepper *s);

void still_pair_destroy(stepper *s, uint32_t index);

/* ---- narrow.c ---- */

/* Updates the manifolds of the active pairs, and wakes what they disturb. */
void still_pairs_collide(stepper *s);

/* ---- events.c ---- */

void still_report_end(stepper *s, const pair *p);
void still_report_stop(stepper *s, uint32_t slot);

/* After the move: begins, ends, sensors and the deepest overlap. */
void still_report_pairs(stepper *s);

/* ---- motion.c ---- */

/* Plans: the box that an enabled body needs for this step. */
still_bounds still_needed_reach(const stepper *s, uint32_t slot);

/* How far a turn about its centre can move the surface of a body. */
float still_swing_of(const stepper *s, uint32_t slot, still_vec3 turn);

still_bounds still_bounds_swept(still_bounds box, still_vec3 shift, float swing);

/* The farthest that its velocities, or its target, take any point of a body in this step. */
float still_planned_travel(const stepper *s, uint32_t slot);

void still_movers_load(stepper *s);
void still_movers_store(stepper *s);

/* ---- The other phases, each in its own file ---- */

bool still_solver_plan(stepper *s, size_t manifold_count);
void still_solve(stepper *s);
void still_sweep_fast_bodies(stepper *s);
void still_characters_move(stepper *s);

/* What goes with a removed body. */
void still_joints_forget(stepper *s, uint32_t slot);
void still_character_forget(stepper *s, uint32_t slot);

#endif
