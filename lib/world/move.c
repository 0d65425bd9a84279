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
    /* A good rotation is within the limit for positions too. As an integer, NaN is above it. */
    lanes largest = lanes_zero();
    for (size_t offset = 0; offset < LANE_COUNT * sizeof *poses;
         offset += sizeof(float[LANE_COUNT]))
        largest = lanes_int_max(largest, lanes_abs(lanes_load((const char *)poses + offset)));
    return lanes_bits(lanes_and(good, is_within(largest, STILL_MAX_COORDINATE))) == 0xff;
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

STILL_INLINE lanes normalised_lanes(const still_pose *pose)
{
    still_quat q = quat_normalise(pose->rotation);
    return lanes_join(quad_load(pose), quad_make(q.x, q.y, q.z, q.w));
}

STILL_INLINE void store_pose(body_record *to, const body_record *from, lanes pose)
{
    lanes_store(to, lanes_blend(1 << KIND_LANE, lanes_load(from), pose));
}

/* The next eight of the last capture's movers. */
typedef struct rank {
    slot_entry *slots;
    uint32_t slot_count;
    const body_record *old;
    body_record *staged;
    location from, to;
    lanes lifetime; /* `born` and `departed` of the copies */
    bool fetches_ahead;
} rank;

/* Stages them for as long as they are the ones named and have moved, and returns how many. With
 * `checks`, each slot is the start of a handle that may be stale. */
STILL_INLINE uint32_t move_rank(const rank *r, const uint32_t *slot_at, size_t stride,
                                const still_pose *poses, bool checks)
{
    const lanes step = lanes_blend(1 << SOURCE_LANE, lanes_int_splat(1), lanes_zero());
    lanes version = lanes_blend(1 << SOURCE_LANE, lanes_int_splat(r->from), r->lifetime);
    for (uint32_t i = 0; i < LANE_COUNT; i++, slot_at += stride) {
        if (checks &&
            STILL_UNLIKELY(!slots_have(r->slots, r->slot_count, *(const still_body *)slot_at)))
            return i;
        slot_entry *entry = &r->slots[*slot_at];
        const char *old = (const char *)&r->old[i];
        lanes pose = lanes_blend(1 << KIND_LANE, lanes_load(old), pose_lanes(&poses[i]));
        if (STILL_UNLIKELY(entry->at != r->from + i ||
                           lanes_bits(lanes_int_equal(pose, lanes_load(old))) == 0xff))
            return i;
        if (r->fetches_ahead) {
            uint32_t soon = slot_at[STREAM_LOOKAHEAD * stride];
            prefetch(&r->slots[soon < r->slot_count ? soon : 0]);
            prefetch_record(&r->old[i + STREAM_LOOKAHEAD]);
            prefetch_record(&r->staged[i + STREAM_LOOKAHEAD]);
        }
        char *staged = (char *)&r->staged[i];
        lanes_store(staged, pose);
        lanes_store(staged + 32, lanes_load(old + 32));
        lanes_store(staged + 64, lanes_load(old + 64));
        lanes_store(staged + 96, version);
        version = lanes_int_add(version, step);
        entry->at = r->to + i;
    }
    return LANE_COUNT;
}

/* Boxes are cheapest while their records are in the cache, and while the next are on their way. */
STILL_INLINE void box_rank(body_store *store, const body_record *r, uint32_t first)
{
    quick_box *b = store->builder.boxes + first;
    place_envelopes(&store->envelopes.blocks[first / LANE_COUNT],
                    (const void *const[]){r, r + 1, r + 2, r + 3, r + 4, r + 5, r + 6, r + 7},
                    (void *const[]){b, b + 1, b + 2, b + 3, b + 4, b + 5, b + 6, b + 7});
    store->boxed = first + LANE_COUNT;
}

STILL_INLINE const still_pose *normalised(const still_pose *poses, still_pose copies[LANE_COUNT])
{
    for (int i = 0; i < LANE_COUNT; i++)
        copies[i] = (still_pose){poses[i].position, quat_normalise(poses[i].rotation)};
    return copies;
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
    const uint64_t serials[2] = {store->serial, UINT64_MAX}; /* `born` and `departed` */
    rank r = {.slots = world->slots,
              .slot_count = world->slot_count,
              .lifetime = lanes_join(quad_load(serials), quad_splat(0))};
    uint32_t at = first;
    for (; at + LANE_COUNT <= end; poses += LANE_COUNT, slot_at += LANE_COUNT * stride) {
        r.from = location_of(store->last_shelf, at);
        r.to = location_of(store->stage_shelf, at);
        r.old = world_record_at(world, r.from);
        r.staged = store->stage->records + at;
        r.fetches_ahead = at + STREAM_LOOKAHEAD + LANE_COUNT <= end;
        still_pose copies[LANE_COUNT];
        bool plain = are_plain(poses);
        if (checks && !plain)
            break;
        uint32_t moved = move_rank(&r, slot_at, stride,
                                   STILL_LIKELY(plain) ? poses : normalised(poses, copies), checks);
        if (moved < LANE_COUNT) {
            at += moved;
            break;
        }
        if (store->boxed == at && at % LANE_COUNT == 0 && at + LANE_COUNT <= store->envelopes.known)
            box_rank(store, r.staged, at);
        at += LANE_COUNT;
    }
    store->stage->count = at;
    store->shelves[store->last_shelf].live -= at - first;
    store->view_is_current &= at == first;
    return at - first;
}

size_t STILL_ISA_NAME(still_move_unchecked)(still_world *world, const still_body *bodies,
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
