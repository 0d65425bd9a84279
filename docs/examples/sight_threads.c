/* AI threads check lines of sight while the game goes on.
 *
 * A thief walks out from behind a wall. The game's thread captures and publishes each tick. Each
 * AI thread takes whichever snapshot is the latest, and nobody waits for anybody. */
#include "example.h"

#include <pthread.h>
#include <sched.h>

enum {
    SQUADS = 3,
    GUARDS = 32, /* in each squad */
    LAST_TICK = 300,
};

typedef struct squad {
    pthread_t thread;
    still_channel *channel;
    still_body thief, guards[GUARDS];
    size_t watching; /* how many guards saw the thief at the last look */
} squad;

/* A reader takes positions from its snapshot, never from the live world. */
static still_vec3 position_of(const still_snapshot *snapshot, still_body body)
{
    still_owner owner;
    still_body_info info;
    REQUIRE(still_snapshot_find(snapshot, body, &owner) == STILL_OK);
    REQUIRE(still_snapshot_body(snapshot, owner, &info) == STILL_OK);
    return info.pose.position;
}

/* Returns the tick that the squad looked at. */
static uint64_t look(squad *s)
{
    const still_snapshot *snapshot = still_channel_latest(s->channel);
    still_vec3 thief = position_of(snapshot, s->thief);
    still_line lines[GUARDS];
    for (size_t i = 0; i < GUARDS; i++)
        lines[i] = (still_line){position_of(snapshot, s->guards[i]), thief, s->guards[i], s->thief};

    bool visible[GUARDS];
    REQUIRE(still_sight_batch(snapshot, lines, GUARDS, NULL, visible) == STILL_OK);
    s->watching = 0;
    for (size_t i = 0; i < GUARDS; i++)
        s->watching += visible[i];

    uint64_t tick = still_snapshot_stamp(snapshot).tick;
    still_snapshot_release(snapshot);
    return tick;
}

static void *think(void *s)
{
    while (look(s) < LAST_TICK)
        sched_yield();
    return NULL;
}

static void publish(still_world *world, still_channel *channel, uint64_t tick)
{
    still_world_set_stamp(world, (still_stamp){tick, (double)tick / 60});
    const still_snapshot *snapshot = still_capture(world);
    REQUIRE(still_channel_publish(channel, snapshot) == STILL_OK);
    still_snapshot_release(snapshot);
}

int main(void)
{
    still_world *world = still_world_create(NULL, NULL);
    still_channel *channel = still_channel_create(NULL, NULL);
    REQUIRE(world && channel);

    add_body(world, still_box((still_vec3){5, 2, 0.2f}), upright_at(0, 2, 0), 0);
    still_body thief = add_body(world, still_capsule(0.3f, 0.6f), upright_at(0, 1, -1), 0);
    squad squads[SQUADS];
    for (int s = 0; s < SQUADS; s++) {
        squads[s] = (squad){.channel = channel, .thief = thief};
        for (int i = 0; i < GUARDS; i++)
            squads[s].guards[i] = add_body(world, still_capsule(0.3f, 0.6f),
                                           upright_at((float)(s * GUARDS + i - 40), 1, 60), 0);
    }
    publish(world, channel, 0);

    for (int s = 0; s < SQUADS; s++) {
        look(&squads[s]);
        REQUIRE(squads[s].watching == 0);
        REQUIRE(pthread_create(&squads[s].thread, NULL, think, &squads[s]) == 0);
    }
    for (uint64_t tick = 1; tick <= LAST_TICK; tick++) {
        REQUIRE(still_world_set_pose(world, thief, upright_at((float)tick / 30, 1, -1)) ==
                STILL_OK);
        publish(world, channel, tick);
    }

    /* The world may go first. The channel must outlive the calls on it. */
    still_world_destroy(world);
    for (int s = 0; s < SQUADS; s++) {
        pthread_join(squads[s].thread, NULL);
        printf("squad %d: %d guards see the thief\n", s, (int)squads[s].watching);
        REQUIRE(squads[s].watching == GUARDS);
    }
    still_channel_destroy(channel);
    return 0;
}
