/* Mirroring another physics engine.
 *
 * The host keeps its own engine, and copies every pose across after each step. A pose that has not
 * changed costs the capture nothing, so there is no need to track which bodies are asleep. */
#include "example.h"

#include <math.h>

enum {
    BALLS = 1000,
    FIRST_ID = 7000,
    AWAKE = 10,
    DOOMED = 3,
};

/* Stands in for the other engine, in which a few balls fall and the rest sleep. */
typedef struct engine {
    size_t count;
    uint64_t ids[BALLS];
    still_pose poses[BALLS];
    still_body mirrors[BALLS]; /* the one thing that the host adds to each of its bodies */
} engine;

static void engine_step(engine *e)
{
    for (size_t i = 0; i < e->count; i++)
        if (e->ids[i] < FIRST_ID + AWAKE)
            e->poses[i].position.y -= 0.125f;
}

static void engine_remove(engine *e, size_t i, still_world *world)
{
    REQUIRE(still_world_remove(world, e->mirrors[i]) == STILL_OK);
    e->count--;
    e->ids[i] = e->ids[e->count];
    e->poses[i] = e->poses[e->count];
    e->mirrors[i] = e->mirrors[e->count];
}

static const still_snapshot *mirror(const engine *e, still_world *world, uint64_t tick)
{
    size_t failed;
    if (still_world_set_poses(world, e->mirrors, e->poses, e->count, &failed) != STILL_OK) {
        fprintf(stderr, "body %d: %s\n", (int)e->ids[failed], still_world_error(world));
        exit(EXIT_FAILURE);
    }
    still_world_set_stamp(world, (still_stamp){tick, (double)tick / 60});
    return still_capture(world);
}

int main(void)
{
    still_world *world = still_world_create(NULL, NULL);
    static engine e = {.count = BALLS};
    for (size_t i = 0; i < BALLS; i++) {
        e.ids[i] = FIRST_ID + i;
        e.poses[i] = upright_at(2 * (float)i, 10, 0);
        e.mirrors[i] = add_body(world, still_sphere(0.5f), e.poses[i], e.ids[i]);
    }

    const still_snapshot *snapshot = mirror(&e, world, 0);
    for (uint64_t tick = 1; tick <= 40; tick++) {
        engine_step(&e);
        const still_snapshot *next = mirror(&e, world, tick);
        still_change changes[AWAKE];
        size_t moved;
        REQUIRE(still_snapshot_diff(snapshot, next, changes, AWAKE, &moved, NULL) == STILL_OK);
        REQUIRE(moved == AWAKE);
        still_snapshot_release(snapshot);
        snapshot = next;
    }

    /* A hit names the host's own id, and still does after the host has removed the body. */
    engine_remove(&e, DOOMED, world);
    still_ray down = {.origin = {2 * DOOMED, 20, 0}, .direction = {0, -1, 0}, .reach = INFINITY};
    still_hit hit;
    REQUIRE(still_raycast(snapshot, &down, NULL, &hit) == STILL_OK);
    printf("hit body %d after %g m\n", (int)hit.user, hit.distance);
    REQUIRE(hit.user == FIRST_ID + DOOMED && fabsf(hit.distance - 14.5f) < 1e-4f);

    /* So ask the world, on its own thread, before acting on a result. */
    still_body body;
    REQUIRE(still_world_resolve(world, hit.owner, &body) == STILL_STALE_HANDLE);

    still_snapshot_release(snapshot);
    still_world_destroy(world);
    return 0;
}
