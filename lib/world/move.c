/* The loops over many poses, which are most of what a moving body costs. */
#include "index/base/pose.h"
#include "index/lanes.h"
#include "lib/world/store.h"

_Static_assert(offsetof(placed_shape, rotation) == 16 && offsetof(body_record, born) <= 96,
               "a record starts with its pose in eight lanes, and sixteen more hold its state");

enum {
    KIND_LANE = 3,
    /* How many bodies ahead a record is fetched, since resting ones lie in the order of a tree. */
    LOOKAHEAD = 12,
    /* Past this many movers two tiers outgrow the cache, and both are fetched this far ahead. */
    CACHED_MOVERS = 2048,
    STREAM_LOOKAHEAD = 24,
};

/* As a record holds it, but for KIND_LANE. */
STILL_INLINE lanes pose_lanes(const still_pose *pose)
{
    return lanes_join(quad_load(pose), quad_load(&pose->rotation));
}

STILL_INLINE bool same_pose(lanes a, lanes b)
{
    return (lanes_bits(lanes_int_equal(a, b)) | 1 << KIND_LANE) == 0xff;
}

STILL_INLINE lanes is_within(lanes value, float limit)
{
    return lanes_less_equal(lanes_abs(value), lanes_splat(limit));
}

/* True if all eight pass pose_check, and normalising leaves them alone. */
STILL_INLINE bool are_plain(const still_pose *poses)
{
    const void *const items[LANE_COUNT] = {poses,     poses + 1, poses + 2, poses + 3,
                                           poses + 4, poses + 5, poses + 6, poses + 7};
    lanes q[4];
    lanes_gather_quads(items, offsetof(still_pose, rotation), q);
    lanes squared = lanes_add(lanes_add(lanes_mul(q[0], q[0]), lanes_mul(q[1], q[1])),
                              lanes_add(lanes_mul(q[2], q[2]), lanes_mul(q[3], q[3])));
    lanes good = is_within(lanes_sub(squared, lanes_splat(1)), QUAT_UNIT_SLACK);
    /* A good rotation is within the limit for positions too. */
    for (size_t offset = 0; offset < LANE_COUNT * sizeof *poses;
         offset += sizeof(float[LANE_COUNT]))
        good = lanes_and(good,
                         is_within(lanes_load((const char *)poses + offset), STILL_MAX_COORDINATE));
    return lanes_bits(good) == 0xff;
}

size_t STILL_ISA_NAME(still_count_plain_moves)(const still_world *world, const still_body *bodies,
                                               const still_pose *poses, size_t count)
{
    const slot_entry *slots = world->slots;
    const uint32_t slot_count = world->slot_count;
    size_t done = 0;
    for (; done + LANE_COUNT <= count && are_plain(poses + done); done += LANE_COUNT) {
        for (const still_body *body = bodies + done; body < bodies + done + LANE_COUNT; body++) {
            if (STILL_UNLIKELY(!slots_have(slots, slot_count, *body)))
                return done;
        }
    }
    return done;
}

STILL_INLINE lanes as_known(lanes pose, uint32_t generation)
{
    return lanes_blend(1 << KIND_LANE, lanes_int_splat(generation), pose);
}

size_t STILL_ISA_NAME(still_list_new_poses)(known_pose *known, uint32_t slot_count,
                                            const still_body *bodies, const still_pose *poses,
                                            size_t count, uint32_t *listed)
{
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        still_body body = bodies[i];
        if (STILL_LIKELY(body.slot < slot_count && body.generation != 0)) {
            lanes given = as_known(pose_lanes(&poses[i]), body.generation);
            if (lanes_bits(lanes_int_equal(lanes_load(&known[body.slot]), given)) == 0xff)
                continue;
            known[body.slot].generation = 0; /* a later element may move it back */
        }
        listed[length++] = (uint32_t)i;
    }
    return length;
}

/* stage_move and the write of a pose in one, for a record that is not staged yet. */
STILL_INLINE void copy_moved(body_record *to, const body_record *from, lanes pose, uint64_t serial)
{
    lanes_store(to, lanes_blend(1 << KIND_LANE, lanes_load(from), pose));
    lanes_store((char *)to + 32, lanes_load((const char *)from + 32));
    lanes_store((char *)to + 64, lanes_load((const char *)from + 64));
    to->born = serial;
    atomic_init(&to->departed, UINT64_MAX);
    to->owns_geometry = false;
}

/* What the loop changes lives in locals, which no store to a record can alias. */
STILL_INLINE size_t move_bodies(still_world *world, const uint32_t *slot_at, size_t stride,
                                const still_pose *poses, size_t count, bool plain,
                                known_pose *known)
{
    body_store *store = world->store;
    slot_entry *const slots = world->slots;
    const uint64_t serial = store->serial;
    const location stage_start = location_of(store->stage_shelf, 0);
    const location last_start = location_of(store->last_shelf, 0);
    body_record *const staged = store->stage->records;
    uint32_t staged_count = store->stage->count, out_of_step = 0;
    size_t moved = 0;
    const uint32_t both_hold =
        store->last_count < store->stage->capacity ? store->last_count : store->stage->capacity;
    const uint32_t stream_end = both_hold > CACHED_MOVERS ? both_hold - STREAM_LOOKAHEAD : 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = slot_at[i * stride];
        lanes pose = pose_lanes(&poses[i]);
        if (known)
            lanes_store(&known[slot], as_known(pose, slots[slot].generation));
        if (out_of_step && i + LOOKAHEAD < count)
            prefetch_record(world_record(world, slot_at[(i + LOOKAHEAD) * stride]));
        if (!plain) {
            still_quat q = quat_normalise(poses[i].rotation);
            pose = lanes_join(lanes_low(pose), quad_make(q.x, q.y, q.z, q.w));
        }
        location from = slots[slot].at;
        const body_record *old = world_record_at(world, from);
        if (same_pose(lanes_load(old), pose))
            continue;
        moved++;
        if (location_shelf(from) == location_shelf(stage_start)) {
            lanes_store(stage_move(world, slot),
                        lanes_blend(1 << KIND_LANE, lanes_load(old), pose));
            continue;
        }
        out_of_step |= from ^ (last_start + staged_count);
        if (staged_count < stream_end && !out_of_step) {
            prefetch_record(old + STREAM_LOOKAHEAD);
            prefetch_record(staged + staged_count + STREAM_LOOKAHEAD);
        }
        copy_moved(&staged[staged_count], old, pose, serial);
        staged[staged_count].source = from;
        store->shelves[location_shelf(from)].live--;
        slots[slot].at = stage_start + staged_count++;
    }
    store->stage->count = staged_count;
    store->repeats &= !out_of_step;
    store->view_is_current &= moved == 0;
    return moved;
}

size_t STILL_ISA_NAME(still_move_bodies)(still_world *world, const uint32_t *slot_at, size_t stride,
                                         const still_pose *poses, size_t count, bool plain)
{
    known_pose *known = world->store->known_poses;
    if (plain && !known)
        return move_bodies(world, slot_at, stride, poses, count, true, NULL);
    return move_bodies(world, slot_at, stride, poses, count, plain, known);
}
