/* A libFuzzer target: sequences of calls on a world, its snapshots and a channel. */
#include "tests/fuzz/question.h"

enum {
    CALLS = 60,
    MOST_BODIES = 128,
    HELD = 4,
};

typedef struct run {
    chooser c;
    still_world *world;
    still_saved_world *saved;
    still_channel *channel;
    still_body bodies[MOST_BODIES]; /* stale ones too */
    uint32_t body_count;
    const still_snapshot *held[HELD];
    uint64_t hashes[HELD]; /* which no later call may change */
} run;

static void add_bodies(run *r, uint32_t count)
{
    for (; count > 0 && r->body_count < MOST_BODIES; count--) {
        still_body_desc desc = still_body_desc_default();
        desc.shape = choose_shape(&r->c);
        desc.pose = choose_pose(&r->c);
        desc.motion = (still_motion)choose(&r->c, 3);
        desc.layers = 1 + choose(&r->c, 3);
        if (still_world_add(r->world, &desc, &r->bodies[r->body_count]) == STILL_OK)
            r->body_count++;
        else
            require(still_world_error(r->world)[0]);
    }
}

static void move_many(run *r)
{
    still_pose poses[MOST_BODIES];
    uint32_t first = choose(&r->c, r->body_count);
    uint32_t count = choose(&r->c, r->body_count - first + 1);
    for (uint32_t i = 0; i < count; i++)
        poses[i] = choose_pose(&r->c);
    size_t failed;
    (void)still_world_set_poses(r->world, r->bodies + first, poses, count, &failed);
}

static still_status edit(run *r, still_body body)
{
    switch (choose(&r->c, 8)) {
    case 0:
        return still_world_remove(r->world, body);
    case 1:
        return still_world_set_shape(r->world, body, choose_shape(&r->c));
    case 2:
        return still_world_set_layers(r->world, body, choose(&r->c, 4));
    case 3:
        return still_world_set_enabled(r->world, body, choose(&r->c, 2));
    case 4:
        return still_world_set_sensor(r->world, body, choose(&r->c, 2));
    case 5:
        return still_world_set_motion(r->world, body, (still_motion)choose(&r->c, 3));
    case 6:
        return still_world_set_pose(r->world, body, choose_pose(&r->c));
    default:
        return still_world_teleport(r->world, body, choose_pose(&r->c));
    }
}

static void hold(run *r, uint32_t place, const still_snapshot *snapshot)
{
    require(!r->held[place] || still_snapshot_hash(r->held[place]) == r->hashes[place]);
    still_snapshot_release(r->held[place]);
    r->held[place] = snapshot;
    r->hashes[place] = snapshot ? still_snapshot_hash(snapshot) : 0;
}

static void capture(run *r, uint32_t place)
{
    uint64_t tick = still_world_stamp(r->world).tick + 1;
    still_world_set_stamp(r->world, (still_stamp){tick, (double)tick});
    hold(r, place, still_capture(r->world));
    require(r->held[place] && r->hashes[place] == still_snapshot_hash(still_world_view(r->world)));
    (void)still_channel_publish(r->channel, r->held[place]);
}

static void compare(run *r, const still_snapshot *from, const still_snapshot *to)
{
    still_change changes[MOST_BODIES];
    size_t written, forwards, backwards;
    (void)still_snapshot_diff(from, to, changes, MOST_BODIES, &written, &forwards);
    (void)still_snapshot_diff(to, from, changes, MOST_BODIES, &written, &backwards);
    require(forwards == backwards && (from != to || forwards == 0));
    const still_snapshot *between =
        still_snapshot_interpolate(from, to, (float)choose(&r->c, 9) / 8, NULL);
    if (between)
        hold(r, choose(&r->c, HELD), between);
}

static void save_or_restore(run *r)
{
    if (r->saved && choose(&r->c, 2)) {
        require(still_world_restore(r->world, r->saved) == STILL_OK);
        return;
    }
    still_saved_world_destroy(r->saved);
    r->saved = still_world_save(r->world);
}

/* A step may refuse a world, such as for a dynamic mesh. Otherwise every pose stays valid. */
static void step(run *r)
{
    for (uint32_t i = 0; i < r->body_count; i++) {
        still_status status =
            still_world_apply_impulse(r->world, r->bodies[i], choose_vector(&r->c));
        if (status == STILL_INVALID_ARGUMENT)
            (void)still_world_set_motion(r->world, r->bodies[i], STILL_KINEMATIC);
    }
    uint64_t before = still_snapshot_hash(still_world_view(r->world));
    if (still_world_step(r->world, fabsf(choose_number(&r->c)) / 64) != STILL_OK)
        require(still_snapshot_hash(still_world_view(r->world)) == before);
    for (uint32_t i = 0; i < r->body_count; i++) {
        still_pose pose;
        if (still_world_get_pose(r->world, r->bodies[i], &pose) == STILL_OK)
            require(pose_check(pose, NULL) == STILL_OK);
    }
}

static void call(run *r)
{
    uint32_t place = choose(&r->c, HELD);
    const still_snapshot *other = r->held[choose(&r->c, HELD)];
    uint32_t action = choose(&r->c, 20);
    if (action == 0 || r->body_count == 0)
        add_bodies(r, 1 + choose(&r->c, 32));
    else if (action == 1)
        (void)choose_geometry(&r->c, 24);
    else if (action == 2)
        move_many(r);
    else if (action == 3)
        save_or_restore(r);
    else if (action == 4)
        hold(r, place, choose(&r->c, 2) ? still_channel_latest(r->channel) : NULL);
    else if (action == 5 && choose(&r->c, 2))
        step(r);
    else if (action < 10)
        (void)edit(r, r->bodies[choose(&r->c, r->body_count)]);
    else if (action < 12)
        question(&r->c, still_world_view(r->world));
    else if (action < 14 || !r->held[place])
        capture(r, place);
    else if (action == 14 && other)
        compare(r, r->held[place], other);
    else
        question(&r->c, r->held[place]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    run r = {.c = chooser_open(data, size)};
    still_world_desc settings = still_world_desc_default();
    r.world = still_world_create(&settings, NULL);
    r.channel = still_channel_create(&(still_channel_desc){.history = 3}, NULL);
    for (int i = 0; i < SHELF_SIZE; i++)
        (void)choose_geometry(&r.c, 24);
    for (int i = 0; i < CALLS; i++)
        call(&r);

    still_saved_world_destroy(r.saved);
    still_world_destroy(r.world);
    still_channel_destroy(r.channel);
    for (uint32_t place = 0; place < HELD; place++) {
        if (r.held[place])
            question(&r.c, r.held[place]); /* it outlives its world */
        hold(&r, place, NULL);
    }
    chooser_close(&r.c);
    return 0;
}
