/* Keeps each active pair's manifolds up to date, and does no work for those that barely moved. */
#include "index/base/tasks.h"
#include "lib/step/stepper.h"

enum {
    PAIRS_PER_TASK = 256
};

/* A manifold is reused until its bodies have moved against each other by this share of the thinner
 * one's inner radius, or by this many metres. Its separations stay right meanwhile. */
#define REUSE_SHARE 0.01f
#define REUSE_DISTANCE 0.004f

static float thickness_of(const stepper *s, uint32_t slot)
{
    return slot_is_dynamic(s->world, slot) ? s->rigids.at[slot].mass.inner_radius : INFINITY;
}

/* A bullet is not, for its sweep stops it at the true surface, where it must find a contact. */
static bool is_blunt(const still_world *world, uint32_t slot)
{
    return slot_is_dynamic(world, slot) && !world->dynamics[slot].bullet;
}

static void collide_pair(const stepper *s, pair *p)
{
    uint32_t a = p->slots[0], b = p->slots[1];
    collision c = {.a = world_record(s->world, a),
                   .b = world_record(s->world, b),
                   .centre_a = slot_centre(s, a),
                   .centre_b = slot_centre(s, b),
                   .thickness = float_min(thickness_of(s, a), thickness_of(s, b)),
                   .is_blunt = is_blunt(s->world, a) && is_blunt(s->world, b),
                   .axis = p->axis};
    manifold *manifolds = &s->manifolds.at[p->first_manifold];
    p->manifold_count = (uint16_t)still_manifolds_update(&c, manifolds, p->manifold_count);
    p->axis = c.axis;
    p->slack = p->manifold_count > 0 ? float_min(REUSE_DISTANCE, REUSE_SHARE * c.thickness)
                                     : c.gap - CONTACT_MARGIN / 2;
}

static void update_pair(const stepper *s, pair *p)
{
    const rigid *a = &s->rigids.at[p->slots[0]], *b = &s->rigids.at[p->slots[1]];
    uint32_t either = a->flags | b->flags;
    bool pressed = p->manifold_count > 0;
    if (either & RIGID_REFITTED && !bounds_touch(a->reach, b->reach)) {
        p->flags |= PAIR_PARTED;
    } else if (!(p->flags & PAIR_SENSOR)) {
        p->slack -= vec3_length(vec3_sub(a->shift, b->shift)) + (a->swing + b->swing);
        if (p->slack < 0 || either & RIGID_JUMPED)
            collide_pair(s, p);
    }
    p->flags = (p->flags & ~PAIR_PRESSED) | (pressed || p->manifold_count > 0 ? PAIR_PRESSED : 0);
}

static void update_pairs(void *data, size_t task)
{
    const stepper *s = data;
    size_t end = (task + 1) * PAIRS_PER_TASK;
    for (size_t i = task * PAIRS_PER_TASK; i < end && i < s->visited.count; i++)
        update_pair(s, &s->pairs.at[s->visited.at[i]]);
}

/* A body that was put to sleep after its own last edit stays asleep among other edited bodies, so
 * that a level can start at rest. */
static bool disturbs(const stepper *s, uint32_t slot, uint32_t sleeper)
{
    const rigid *body = &s->rigids.at[slot];
    if (!(s->rigids.at[sleeper].flags & RIGID_ASLEEP))
        return false;
    if (body->flags & RIGID_EDITED && !(s->rigids.at[sleeper].flags & RIGID_EDITED))
        return true;
    if (slot_is_dynamic(s->world, slot))
        return !(body->flags & RIGID_ASLEEP);
    return body->flags & RIGID_JUMPED || still_planned_travel(s, slot) > 0;
}

/* Wakes what a body that is not dynamic pulls by a joint, or may run over before they touch. */
static void wake_around(stepper *s, uint32_t slot)
{
    float travel = still_planned_travel(s, slot);
    for (uint32_t link = s->rigids.at[slot].first_pair; travel > 0 && link != NONE;
         link = next_pair(s, link)) {
        const rigid *partner = &s->rigids.at[pair_partner(s, link)];
        if (partner->flags & RIGID_ASLEEP && is_fast_for(partner, travel) &&
            !(linked_pair(s, link)->flags & PAIR_SENSOR))
            still_wake(s, pair_partner(s, link));
    }
    for (uint32_t link = s->rigids.at[slot].first_joint; link != NONE; link = next_joint(s, link)) {
        uint32_t partner = joint_partner(s, link);
        if (partner != NONE && disturbs(s, slot, partner))
            still_wake(s, partner);
    }
}

void still_pairs_collide(stepper *s)
{
    still_bits_list(&s->active, &s->visited);
    run_tasks(s->world->executor, update_pairs, s,
              (s->visited.count + PAIRS_PER_TASK - 1) / PAIRS_PER_TASK);
    bool any_asleep = s->totals.asleep_count > 0;
    for (size_t i = 0; i < s->visited.count; i++) {
        const pair *p = &s->pairs.at[s->visited.at[i]];
        for (int side = 0; any_asleep && p->flags & PAIR_PRESSED && side < 2; side++)
            if (disturbs(s, p->slots[side], p->slots[!side]))
                still_wake(s, p->slots[!side]);
    }
    for (size_t i = 0; any_asleep && i < s->listed.count; i++)
        if (!slot_is_dynamic(s->world, s->listed.at[i]))
            wake_around(s, s->listed.at[i]);
    for (size_t i = 0; i < s->visited.count; i++)
        if (s->pairs.at[s->visited.at[i]].flags & PAIR_PARTED)
            still_pair_destroy(s, s->visited.at[i]);
    still_bits_list(&s->awake, &s->listed);
    still_bits_list(&s->active, &s->visited);
}
