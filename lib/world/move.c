/* The loops over many poses, which are most of what a moving body costs. */
#include "index/base/pose.h"
#include "lib/scene/boxes.h"
#include "lib/world/store.h"

_Static_assert(offsetof(placed_shape, rotation) == 16 && offsetof(body_record, born) == 96 &&
                   offsetof(body_record, source) == 112,
               "eight lanes hold a record's pose, sixteen its state, and eight its version");

enum {
    KIND_LANE = 3,
    SOURCE_LANE = 4,
    /* How many bodies ahead a record is fetched, since resting ones lie in the order of a tree. */
    LOOKAHEAD = 12,
    /* Likewise for movers, which lie in a row but cross a page every few records. */
    STREAM_LOOKAHEAD = 24,
    /* So few movers stay in a cache from one capture to the next. */
    CACHED_MOVERS = 4096,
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

STILL_INLINE eight_poses load_poses(const still_pose *p)
{
    return gather_poses((const void *const[]){p, p + 1, p + 2, p + 3, p + 4, p + 5, p + 6, p + 7},
                        offsetof(still_pose, rotation));
}

/* True if all eight pass pose_check, and normalising leaves them alone. */
STILL_INLINE bool are_plain(eight_poses poses)
{
    const lanes *q = poses.rotation, *at = poses.position;
    lanes squared = lanes_add(lanes_add(lanes_mul(q[0], q[0]), lanes_mul(q[1], q[1])),
                              lanes_add(lanes_mul(q[2], q[2]), lanes_mul(q[3], q[3])));
    lanes good = is_within(lanes_sub(squared, lanes_splat(1)), QUAT_UNIT_SLACK);
    /* As an integer, NaN is above every number. */
    lanes largest =
        lanes_int_max(lanes_int_max(lanes_abs(at[0]), lanes_abs(at[1])), lanes_abs(at[2]));
    return lanes_bits(lanes_and(
               good, lanes_less_equal(largest, lanes_splat(STILL_MAX_COORDINATE)))) == 0xff;
}

size_t STILL_ISA_NAME(still_count_plain_moves)(const still_world *world, const still_body *bodies,
                                               const still_pose *poses, size_t count)
{
    const slot_entry *slots = world->slots;
    const uint32_t slot_count = world->slot_count;
    size_t done = 0;
    for (; done + LANE_COUNT <= count && are_plain(load_poses(poses + done)); done += LANE_COUNT) {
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

STILL_INLINE lanes normalised_lanes(const still_pose *pose)
{
    still_quat q = quat_normalise(pose->rotation);
    return lanes_join(quad_load(pose), quad_make(q.x, q.y, q.z, q.w));
}

STILL_INLINE void store_pose(body_record *to, const body_record *from, lanes pose)
{
    lanes_store(to, lanes_blend(1 << KIND_LANE, lanes_load(from), pose));
}

/* The end of a record that has not departed. */
STILL_INLINE lanes version_lanes(uint64_t born, location source)
{
    const uint64_t serials[2] = {born, UINT64_MAX};
    return lanes_blend(1 << SOURCE_LANE, lanes_int_splat(source),
                       lanes_join(quad_load(serials), quad_splat(0)));
}

/* The next eight of the last capture's movers. */
typedef struct rank {
    const body_record *old;
    body_record *staged;
    lanes version; /* of the next copy */
    bool fetches_ahead;
} rank;

/* Copies them for as long as they are the ones named and have moved, and returns how many. With
 * `checks`, each slot is the start of a handle that may be stale. The records themselves tell, so
 * the slots, which may lie far apart, are not read. */
STILL_INLINE uint32_t copy_rank(rank *r, const uint32_t *slot_at, size_t stride,
                                const still_pose *poses, bool checks)
{
    const lanes step = lanes_blend(1 << SOURCE_LANE, lanes_int_splat(1), lanes_zero());
    for (uint32_t i = 0; i < LANE_COUNT; i++, slot_at += stride) {
        const char *old = (const char *)&r->old[i];
        bool is_named = checks ? same_bits(slot_at, &r->old[i].slot, sizeof(still_body)) &&
                                     r->old[i].flags & BODY_ALIVE
                               : *slot_at == r->old[i].slot;
        lanes pose = lanes_blend(1 << KIND_LANE, lanes_load(old), pose_lanes(&poses[i]));
        if (STILL_UNLIKELY(!is_named || lanes_bits(lanes_int_equal(pose, lanes_load(old))) == 0xff))
            return i;
        if (r->fetches_ahead) {
            prefetch_record(&r->old[i + STREAM_LOOKAHEAD]);
            prefetch_record(&r->staged[i + STREAM_LOOKAHEAD]);
        }
        char *staged = (char *)&r->staged[i];
        lanes_store(staged, pose);
        lanes_store(staged + 32, lanes_load(old + 32));
        lanes_store(staged + 64, lanes_load(old + 64));
        lanes_store(staged + 96, r->version);
        r->version = lanes_int_add(r->version, step);
    }
    return LANE_COUNT;
}

/* Boxes are cheapest while the poses are at hand, and the next records are on their way. */
STILL_INLINE void box_rank(body_store *store, eight_poses poses, uint32_t first)
{
    quick_box *b = store->builder.boxes + first;
    place_envelopes(&store->envelopes.blocks[first / LANE_COUNT], poses,
                    (void *const[]){b, b + 1, b + 2, b + 3, b + 4, b + 5, b + 6, b + 7});
}

STILL_INLINE const still_pose *normalised(const still_pose *poses, still_pose copies[LANE_COUNT])
{
    for (int i = 0; i < LANE_COUNT; i++)
        copies[i] = (still_pose){poses[i].position, quat_normalise(poses[i].rotation)};
    return copies;
}

/* Fills the stage up to `end` at most, with copies whose sources lie on the given shelf. Returns
 * where it stopped. */
STILL_INLINE uint32_t copy_in_step(body_store *store, const uint32_t *slot_at, size_t stride,
                                   const still_pose *poses, uint32_t end, uint32_t source_shelf,
                                   bool checks)
{
    uint32_t at = store->stage->count;
    /* Boxes follow on from those that the builder has, and need their envelopes. */
    const uint32_t boxable =
        store->boxed == at && at % LANE_COUNT == 0 ? store->envelopes.known : 0;
    rank r = {.old = store->shelves[store->last_shelf].tier->records + at,
              .staged = store->stage->records + at,
              .version = version_lanes(store->serial, location_of(source_shelf, at))};
    for (; at + LANE_COUNT <= end; poses += LANE_COUNT, slot_at += LANE_COUNT * stride) {
        r.fetches_ahead = end > CACHED_MOVERS && at + STREAM_LOOKAHEAD + LANE_COUNT <= end;
        still_pose copies[LANE_COUNT];
        const still_pose *plain = poses;
        eight_poses eight = load_poses(poses);
        if (STILL_UNLIKELY(!are_plain(eight))) {
            if (checks)
                break;
            eight = load_poses(plain = normalised(poses, copies));
        }
        bool boxes = at + LANE_COUNT <= boxable;
        if (boxes)
            box_rank(store, eight, at);
        uint32_t copied = copy_rank(&r, slot_at, stride, plain, checks);
        at += copied;
        if (copied < LANE_COUNT)
            break;
        if (boxes)
            store->boxed = at;
        r.old += LANE_COUNT;
        r.staged += LANE_COUNT;
    }
    return at;
}

/* The usual case of move_one_by_one, with nothing to look up: the last capture's movers all move
 * again, in the same order. Returns how many did, up to the last whole eight. With `checks` it
 * stops before a move that may be invalid. */
STILL_INLINE size_t move_in_step(still_world *world, const uint32_t *slot_at, size_t stride,
                                 const still_pose *poses, size_t count, bool checks)
{
    body_store *store = world->store;
    const uint32_t first = store->stage->count, capacity = store->stage->capacity;
    const uint32_t most = capacity < store->last_count ? capacity : store->last_count;
    const uint32_t end = count < most - first ? first + (uint32_t)count : most;
    bool trades = first == 0 && end > store->last_count / 2;
    uint32_t at = copy_in_step(store, slot_at, stride, poses, end,
                               trades ? store->stage_shelf : store->last_shelf, checks);
    if (at > first)
        still_stage_admit(world, at, trades);
    return at - first;
}

size_t STILL_ISA_NAME(still_try_moves_in_step)(still_world *world, const still_body *bodies,
                                               const still_pose *poses, size_t count)
{
    return move_in_step(world, &bodies->slot, HANDLE_STRIDE, poses, count, true);
}

static size_t move_one_by_one(still_world *world, const uint32_t *slot_at, size_t stride,
                              const still_pose *poses, size_t count)
{
    known_pose *known = world->store->known_poses;
    size_t moved = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = slot_at[i * stride];
        if (known)
            lanes_store(&known[slot],
                        as_known(pose_lanes(&poses[i]), world->slots[slot].generation));
        if (i + LOOKAHEAD < count)
            prefetch_record(world_record(world, slot_at[(i + LOOKAHEAD) * stride]));
        lanes pose = normalised_lanes(&poses[i]);
        const body_record *old = world_record(world, slot);
        if (!same_pose(lanes_load(old), pose)) {
            store_pose(stage_move(world, slot), old, pose);
            moved++;
        }
    }
    return moved;
}

size_t STILL_ISA_NAME(still_move_bodies)(still_world *world, const uint32_t *slot_at, size_t stride,
                                         const still_pose *poses, size_t count)
{
    size_t done = 0;
    if (count >= LANE_COUNT && may_move_in_step(world->store))
        done = move_in_step(world, slot_at, stride, poses, count, false);
    if (done == count)
        return done;
    return done +
           move_one_by_one(world, slot_at + done * stride, stride, poses + done, count - done);
}
