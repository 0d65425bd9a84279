/* The stepper's life, and how it follows edits, saves and restores. */
#include "lib/step/stepper.h"

/* clang-format off */
#define FOR_STATE_LISTS(X) \
    X(rigids) X(awake) X(pairs) X(active) X(manifolds) X(joints) X(characters) X(events)
#define FOR_SCRATCH_LISTS(X) \
    X(listed) X(visited) X(new_pairs) X(movers) X(moved_slots) X(moved_poses) X(contacts) \
    X(batches) X(batch_work) X(joint_works)
/* clang-format on */

/* The elements of the lists follow it, end to end. */
typedef struct saved_steps {
    size_t bytes;
    step_totals totals;
#define COUNT(list) size_t list;
    FOR_STATE_LISTS(COUNT)
#undef COUNT
} saved_steps;

static const saved_steps NEVER_STEPPED = {
    .totals = {.free_pair = NONE, .free_joint = NONE, .free_manifolds = {NONE, NONE}}};

static void destroy(still_world *world)
{
    stepper *s = world->extension;
#define FREE(list) list_free(&world->allocator, &s->list);
    FOR_STATE_LISTS(FREE)
    FOR_SCRATCH_LISTS(FREE)
#undef FREE
    still_broad_free(&s->broad, &world->allocator);
    still_deallocate(&world->allocator, s, 1, sizeof *s);
}

/* memcpy, which must not see the NULL of a list that was never used. */
static size_t copy_bytes(void *to, const void *from, size_t bytes)
{
    if (bytes > 0)
        memcpy(to, from, bytes);
    return bytes;
}

static void *save(const still_world *world)
{
    const stepper *s = world->extension;
    saved_steps header = {.bytes = sizeof header, .totals = s->totals};
#define MEASURE(list)            \
    header.list = s->list.count; \
    header.bytes += s->list.count * sizeof *s->list.at;
    FOR_STATE_LISTS(MEASURE)
#undef MEASURE
    saved_steps *saved = still_allocate(&world->allocator, header.bytes, 1);
    if (!saved)
        return NULL;
    *saved = header;
    char *next = (char *)(saved + 1);
#define WRITE(list) next += copy_bytes(next, s->list.at, s->list.count * sizeof *s->list.at);
    FOR_STATE_LISTS(WRITE)
#undef WRITE
    return saved;
}

static void release_saved(void *saved, const still_allocator *allocator)
{
    still_deallocate(allocator, saved, ((const saved_steps *)saved)->bytes, 1);
}

/* Lists never shrink, so they still have room for whatever this world saved. */
static void restore_into(stepper *s, const saved_steps *from)
{
    const saved_steps *saved = from ? from : &NEVER_STEPPED;
    const char *next = (const char *)(saved + 1);
#define READ(list)               \
    s->list.count = saved->list; \
    next += copy_bytes(s->list.at, next, s->list.count * sizeof *s->list.at);
    FOR_STATE_LISTS(READ)
#undef READ
    (void)next;
    s->totals = saved->totals;
    s->totals.gravity = from ? saved->totals.gravity : s->world->gravity;
    s->broad.is_current = false;
}

static bool restore(still_world *world, const void *saved)
{
    restore_into(world->extension, saved);
    return true;
}

static void changed(still_world *world, uint32_t slot, body_edit what)
{
    stepper *s = world->extension;
    if (slot >= s->rigids.count)
        return;
    rigid *body = &s->rigids.at[slot];
    still_mark_edited(s, slot);
    if (what == EDIT_REMOVED) {
        still_joints_forget(s, slot);
        still_character_forget(s, slot);
        body->force = body->torque = VEC3_ZERO;
        body->flags &= ~(RIGID_HAS_TARGET | RIGID_MET_TARGET);
    }
    if (what == EDIT_TELEPORTED && body->character != NONE) {
        s->characters.at[body->character].flight = VEC3_ZERO;
        s->characters.at[body->character].state = (still_character_state){0};
    }
    if (what != EDIT_MOVED && what != EDIT_TELEPORTED)
        body->flags &= ~RIGID_MASS_KNOWN;
    for (uint32_t link = body->first_joint; link != NONE; link = next_joint(s, link))
        if (joint_partner(s, link) != NONE)
            still_wake(s, joint_partner(s, link));
}

bool still_stepper_reserve_slots(stepper *s, uint32_t count)
{
    return stepper_reserve(s, rigids, count) && stepper_reserve(s, awake, count / 32 + 1);
}

static bool cover_slots(stepper *s)
{
    uint32_t count = s->world->slot_count;
    if (!still_stepper_reserve_slots(s, count))
        return false;
    while (s->awake.count <= count / 32)
        list_append(&s->awake) = 0;
    while (s->rigids.count < count) {
        bit_put(&s->awake, (uint32_t)s->rigids.count, true);
        list_append(&s->rigids) = (rigid){.reach = BOUNDS_EMPTY,
                                          .flags = RIGID_EDITED,
                                          .first_pair = NONE,
                                          .first_joint = NONE,
                                          .character = NONE};
    }
    return true;
}

stepper *still_stepper_of(still_world *world)
{
    static const world_hooks hooks = {destroy, changed, save, release_saved, restore};
    stepper *s = world->extension;
    if (!s && (s = still_allocate(&world->allocator, 1, sizeof *s)) != NULL) {
        memset(s, 0, sizeof *s);
        s->world = world;
        restore_into(s, NULL);
        world->extension = s;
        world->hooks = &hooks;
    }
    if (s && still_world_need_dynamics(world) == STILL_OK && cover_slots(s))
        return s;
    (void)still_fail_out_of_memory(&world->error);
    return NULL;
}

const rigid *still_rigid_find(const still_world *world, uint32_t slot)
{
    const stepper *s = world->extension;
    return s && slot < s->rigids.count ? &s->rigids.at[slot] : NULL;
}

void still_mark_edited(stepper *s, uint32_t slot)
{
    still_wake(s, slot);
    s->rigids.at[slot].flags |= RIGID_EDITED;
}

still_status still_rigid_need_mass(stepper *s, uint32_t slot)
{
    still_world *world = s->world;
    rigid *body = &s->rigids.at[slot];
    if (!(body->flags & RIGID_MASS_KNOWN)) {
        const body_record *record = world_record(world, slot);
        body->mass =
            world->motions[slot] == STILL_STATIC
                ? (mass_properties){0}
                : still_mass_of(&record->placed, &record->material, world->dynamics[slot].mass);
        if (!slot_is_dynamic(world, slot)) {
            body->mass.outer_radius -= vec3_length(body->mass.centre);
            body->mass.centre = VEC3_ZERO; /* a kinematic body turns about its origin */
        }
        body->flags |= RIGID_MASS_KNOWN;
    }
    if (!slot_is_dynamic(world, slot))
        return STILL_OK;
    if (body->mass.has_surface)
        return still_fail(
            &world->error, STILL_INVALID_ARGUMENT,
            "the body in slot %u is dynamic, but a mesh or heightfield has no inside: "
            "use a hull or a compound of hulls, or make it static or kinematic",
            slot);
    if (body->mass.mass < FLT_MIN)
        return still_fail(&world->error, STILL_INVALID_ARGUMENT,
                          "the body in slot %u is dynamic, but has no mass: give it one, or a "
                          "volume and a density above 0",
                          slot);
    return STILL_OK;
}

void still_bits_list(const bit_set *set, index_list *members)
{
    size_t count = 0;
    for (uint32_t word = 0; word < set->count; word++)
        for (uint32_t bits = set->at[word]; bits; bits &= bits - 1)
            members->at[count++] = word * 32 + lowest_bit(bits);
    members->count = count;
}
