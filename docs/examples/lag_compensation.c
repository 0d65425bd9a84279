/* A lag-compensated shot.
 *
 * A client draws the world as it was a moment ago, between two ticks. The server keeps a second of
 * history, and judges each shot against what the shooter saw. */
#include "example.h"

#include <math.h>

enum {
    TICKS_PER_SECOND = 20,
    RUNNER = 1,
};

/* The runner covers 0.4 m in a tick, twice its own width. */
static float runner_x(double time)
{
    return (float)(8 * time);
}

static still_status shoot(still_channel *history, double time, const still_ray *shot,
                          still_hit *hit)
{
    still_bracket ticks;
    still_status status = still_channel_around_time(history, time, &ticks);
    if (status != STILL_OK)
        return status;

    still_error error;
    const still_snapshot *seen =
        still_snapshot_interpolate(ticks.before, ticks.after, ticks.blend, &error);
    status = seen ? still_raycast(seen, shot, NULL, hit) : error.status;
    still_snapshot_release(seen);
    still_snapshot_release(ticks.before);
    still_snapshot_release(ticks.after);
    return status;
}

int main(void)
{
    still_world *world = still_world_create(NULL, NULL);
    still_channel *history =
        still_channel_create(&(still_channel_desc){.history = TICKS_PER_SECOND}, NULL);
    still_body runner = add_body(world, still_capsule(0.1f, 0.8f), upright_at(0, 1, 30), RUNNER);

    double now = 0;
    for (uint64_t tick = 0; tick <= 3 * TICKS_PER_SECOND; tick++) {
        now = (double)tick / TICKS_PER_SECOND;
        REQUIRE(still_world_set_pose(world, runner, upright_at(runner_x(now), 1, 30)) == STILL_OK);
        still_world_set_stamp(world, (still_stamp){tick, now});
        const still_snapshot *snapshot = still_capture(world);
        REQUIRE(still_channel_publish(history, snapshot) == STILL_OK);
        still_snapshot_release(snapshot);
    }

    /* The client aimed dead on, 125 ms ago. */
    double fired = now - 0.125;
    still_ray shot = {.origin = {runner_x(fired), 1, 0}, .direction = {0, 0, 1}, .reach = 100};
    still_hit hit = {0};
    REQUIRE(shoot(history, fired, &shot, &hit) == STILL_OK);
    printf("hit body %d at %g m\n", (int)hit.user, hit.distance);
    REQUIRE(hit.user == RUNNER && fabsf(hit.distance - 29.9f) < 1e-3f);

    /* Damage goes to the live body, if it still exists. */
    still_body victim;
    REQUIRE(still_world_resolve(world, hit.owner, &victim) == STILL_OK);
    REQUIRE(victim.slot == runner.slot);

    /* The present would have called it a miss, and so would the nearest tick. */
    REQUIRE(shoot(history, now, &shot, &hit) == STILL_OK && !hit.found);
    REQUIRE(shoot(history, now - 0.1, &shot, &hit) == STILL_OK && !hit.found);

    /* The length of the history bounds what a client may claim. */
    REQUIRE(shoot(history, now - 2, &shot, &hit) == STILL_EXPIRED);
    REQUIRE(shoot(history, now + 1, &shot, &hit) == STILL_NOT_YET);

    still_channel_destroy(history);
    still_world_destroy(world);
    return 0;
}
