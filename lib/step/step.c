/* One step, phase by phase. */
#include "lib/step/stepper.h"

#include <time.h>

/* Shorter steps have rates that overflow. */
#define SHORTEST_STEP 1e-9f

static uint64_t nanoseconds(void)
{
#ifdef TIME_UTC
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
#else /* the older C library of Windows, whose clock() is by the wall */
    return (uint64_t)clock() * (1000000000u / CLOCKS_PER_SEC);
#endif
}

static uint64_t lap(uint64_t *since)
{
    uint64_t start = *since;
    *since = nanoseconds();
    return *since > start ? *since - start : 0;
}

static bool reserve_for_bodies(stepper *s, size_t bodies)
{
    /* Each old pair can end, each new one begin, and each body be stopped. */
    size_t events = s->totals.pair_count + s->new_pairs.count + bodies;
    return stepper_scratch(s, movers, bodies + 1) && stepper_scratch(s, moved_slots, bodies) &&
           stepper_scratch(s, moved_poses, bodies) &&
           still_world_reserve(s->world, bodies) == STILL_OK &&
           stepper_reserve(s, events, events); /* last, for it moves the events of the last step */
}

static still_status plan(stepper *s)
{
    still_world *world = s->world;
    if (!stepper_scratch(s, listed, s->rigids.count))
        return still_fail_out_of_memory(&world->error);
    still_bits_list(&s->awake, &s->listed);
    size_t may_move = s->totals.asleep_count;
    for (size_t i = 0; i < s->listed.count; i++) {
        uint32_t slot = s->listed.at[i];
        if (!slot_is_enabled(world, slot))
            continue;
        still_status status = still_rigid_need_mass(s, slot);
        if (status != STILL_OK)
            return status;
        may_move += world->motions[slot] != STILL_STATIC;
    }
    if (still_broad_plan(s) && still_pairs_plan(s) && reserve_for_bodies(s, may_move))
        return STILL_OK;
    still_broad_finish(s, false);
    return still_fail_out_of_memory(&world->error);
}

/* A body stays listed for one step after its last move, in which its pairs catch up. */
static void unlist_idle_bodies(stepper *s)
{
    for (size_t i = 0; i < s->listed.count; i++) {
        uint32_t slot = s->listed.at[i];
        rigid *body = &s->rigids.at[slot];
        bool idle = !(slot_is_dynamic(s->world, slot) && !(body->flags & RIGID_ASLEEP)) &&
                    body->mover == FIXED_MOVER && body->character == NONE;
        if (idle || !slot_is_enabled(s->world, slot))
            bit_put(&s->awake, slot, false);
        body->mover = FIXED_MOVER;
    }
}

static still_status advance(stepper *s)
{
    still_step_stats *stats = &s->stats;
    uint64_t time = nanoseconds();
    *stats = (still_step_stats){.tick = s->world->stamp.tick + 1};
    still_status status = plan(s);
    if (status != STILL_OK)
        return status;
    s->events.count = 0;
    still_pairs_commit(s);
    stats->pairs_ns = lap(&time);

    still_pairs_collide(s);
    still_broad_finish(s, true);
    stats->contacts_ns = lap(&time);

    still_movers_load(s);
    still_solve(s);
    still_burdens_update(s);
    stats->solve_ns = lap(&time);

    still_sweep_fast_bodies(s);
    still_movers_store(s);
    still_characters_move(s);
    still_report_pairs(s);
    if (s->world->allow_sleep)
        still_sleep_resting_islands(s);
    unlist_idle_bodies(s);
    stats->finish_ns = lap(&time);

    stats->pairs = s->totals.pair_count;
    stats->total_ns = stats->pairs_ns + stats->contacts_ns + stats->solve_ns + stats->finish_ns;
    s->history[s->steps_taken++ % STILL_STEP_HISTORY] = *stats;
    return STILL_OK;
}

still_status still_world_step(still_world *world, float seconds)
{
    if (!world)
        return STILL_INVALID_ARGUMENT;
    if (!(seconds >= 0 && seconds <= FLT_MAX))
        return still_fail(&world->error, STILL_INVALID_ARGUMENT,
                          "the step of %g s is negative or not finite", seconds);
    if (seconds > STILL_MAX_STEP)
        return still_fail(&world->error, STILL_OVER_LIMIT,
                          "the step of %g s is beyond the limit of %g s", seconds, STILL_MAX_STEP);
    stepper *s = still_stepper_of(world);
    if (!s)
        return STILL_OUT_OF_MEMORY;
    s->seconds = seconds;
    if (seconds < SHORTEST_STEP) {
        s->events.count = 0;
    } else {
        still_status status = advance(s);
        if (status != STILL_OK)
            return status;
    }
    still_world_set_stamp(world, (still_stamp){world->stamp.tick + 1, world->stamp.time + seconds});
    return STILL_OK;
}
