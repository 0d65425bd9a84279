/* Sleep. An island is the dynamic bodies that contacts and joints connect. None is stored: each is
 * found by a flood, when a body wakes or has rested long enough. */
#include "lib/step/stepper.h"

/* A body rests once none of its points has been faster than this for so long. */
#define RESTING_SPEED 0.03f
#define SLEEP_SECONDS 0.5f
/* Contacts lag behind a curved surface that rolls, which can keep a body in a heap rocking by
 * millimetres for ever. So it also rests once it has stayed within so many metres, and such a share
 * of its radius, for so long, and below such a speed. */
#define ROCKING_RANGE 0.02f
#define ROCKING_SHARE 0.1f
#define ROCKING_SECONDS 2.0f
#define ROCKING_SPEED 0.3f

void still_note_rest(rigid *body, const mover *m, float seconds)
{
    stillness *r = &body->rest;
    float radius = body->mass.outer_radius;
    float speed = float_max(vec3_length(m->velocity) + vec3_length(m->spin) * radius,
                            vec3_length(m->shift) / seconds);
    if (m->is_kept_awake || speed >= ROCKING_SPEED) {
        *r = (stillness){0};
        return;
    }
    r->slow_seconds = speed < RESTING_SPEED ? r->slow_seconds + seconds : 0;
    r->staying_seconds += seconds;
    r->shift = vec3_add(r->shift, m->shift);
    r->turn = vec3_add(r->turn, m->turn);
    /* A swing on a joint is meant, however short. */
    if (body->first_joint != NONE || vec3_length(r->shift) + vec3_length(r->turn) * radius >
                                         float_min(ROCKING_RANGE, ROCKING_SHARE * radius))
        *r = (stillness){.slow_seconds = r->slow_seconds};
}

/* A queue through rigid.next_queued, which afterwards lists all that was reached. */
typedef struct flood {
    stepper *s;
    uint32_t asleep; /* RIGID_ASLEEP or 0: which bodies it spreads over */
    uint32_t last;
} flood;

static void reach(flood *f, uint32_t slot)
{
    if (slot == NONE || !slot_is_dynamic(f->s->world, slot))
        return;
    rigid *body = &f->s->rigids.at[slot];
    if ((body->flags & (RIGID_ASLEEP | RIGID_QUEUED)) != f->asleep)
        return;
    body->flags |= RIGID_QUEUED;
    body->next_queued = NONE;
    f->s->rigids.at[f->last].next_queued = slot;
    f->last = slot;
}

static bool is_restless(const rigid *body)
{
    return (body->rest.slow_seconds < SLEEP_SECONDS &&
            body->rest.staying_seconds < ROCKING_SECONDS) ||
           body->flags & RIGID_RESTLESS;
}

/* With `only_resting` it gives up, and returns false, at the first body that is not. */
static bool flood_from(stepper *s, uint32_t first, bool only_resting)
{
    rigid *rigids = s->rigids.at;
    flood f = {s, rigids[first].flags & RIGID_ASLEEP, first};
    rigids[first].flags |= RIGID_QUEUED;
    rigids[first].next_queued = NONE;
    for (uint32_t slot = first; slot != NONE; slot = rigids[slot].next_queued) {
        if (only_resting && is_restless(&rigids[slot]))
            return false;
        for (uint32_t link = rigids[slot].first_pair; link != NONE; link = next_pair(s, link))
            if (linked_pair(s, link)->manifold_count > 0)
                reach(&f, pair_partner(s, link));
        for (uint32_t link = rigids[slot].first_joint; link != NONE; link = next_joint(s, link)) {
            uint32_t partner = joint_partner(s, link);
            if (partner != NONE && slot_is_enabled(s->world, partner))
                reach(&f, partner);
        }
    }
    return true;
}

static void wake_one(stepper *s, uint32_t slot)
{
    rigid *body = &s->rigids.at[slot];
    body->rest = (stillness){0};
    if (bit_get(&s->awake, slot))
        return;
    bit_put(&s->awake, slot, true);
    for (uint32_t link = body->first_pair; link != NONE; link = next_pair(s, link))
        bit_put(&s->active, link / 2, true);
}

void still_wake(stepper *s, uint32_t slot)
{
    rigid *rigids = s->rigids.at;
    if (!(rigids[slot].flags & RIGID_ASLEEP)) {
        wake_one(s, slot);
        return;
    }
    flood_from(s, slot, false);
    for (; slot != NONE; slot = rigids[slot].next_queued) {
        rigids[slot].flags &= ~(RIGID_ASLEEP | RIGID_QUEUED);
        s->totals.asleep_count--;
        wake_one(s, slot);
    }
}

static void sleep_flooded(stepper *s, uint32_t first)
{
    for (uint32_t slot = first; slot != NONE; slot = s->rigids.at[slot].next_queued) {
        rigid *body = &s->rigids.at[slot];

        body->flags = (body->flags & ~RIGID_QUEUED) | RIGID_ASLEEP;
        body->force = body->torque = VEC3_ZERO;
        halt(s, slot);
        s->totals.asleep_count++;
        /* It stays listed for one more step, in which its pairs catch up with its last move. */
    }
}

void still_put_to_sleep(stepper *s, uint32_t slot)
{
    if (s->rigids.at[slot].flags & RIGID_ASLEEP)
        return;
    flood_from(s, slot, false);
    sleep_flooded(s, slot);
}

void still_sleep_resting_islands(stepper *s)
{
    rigid *rigids = s->rigids.at;
    for (size_t i = 1; i < s->movers.count; i++) {
        uint32_t first = s->movers.at[i].slot;
        if (!s->movers.at[i].is_dynamic || rigids[first].flags & RIGID_ASLEEP ||
            is_restless(&rigids[first]))
            continue;
        if (flood_from(s, first, true)) {
            sleep_flooded(s, first);
            continue;
        }
        for (uint32_t slot = first; slot != NONE; slot = rigids[slot].next_queued)
            rigids[slot].flags = (rigids[slot].flags & ~RIGID_QUEUED) | RIGID_RESTLESS;
    }
    for (size_t i = 1; i < s->movers.count; i++)
        rigids[s->movers.at[i].slot].flags &= ~RIGID_RESTLESS;
}
