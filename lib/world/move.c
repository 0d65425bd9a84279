/* The loops over many poses, which are most of what a moving body costs. */
#include "index/base/pose.h"
#include "lib/scene/boxes.h"
#include "lib/world/store.h"

_Static_assert(offsetof(placed_shape, rotation) == 16 && offsetof(body_record, born) <= 96,
               "a record starts with its pose in eight lanes, and sixteen more hold its state");

enum {
    KIND_LANE = 3,
    /* How many bodies ahead a record is fetched, since resting ones lie in the order of a tree. */
    LOOKAHEAD = 12,
    /* Likewise for movers, which lie in a row but cross a page every few records. */
    STREAM_LOOKAHEAD = 24,
    /* So few stay in the cache from one tick to the next. */
    CACHED_MOVERS = 2048,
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

STILL_INLINE lanes normalised_lanes(const still_pose *pose)
{
    still_quat q = quat_normalise(pose->rotation);
    return lanes_join(quad_load(pose), quad_make(q.x, q.y, q.z, q.w));
}

STILL_INLINE void store_pose(body_record *to, const body_record *from, lanes pose)
{
    lanes_store(to, lanes_blend(1 << KIND_LANE, lanes_load(from), pose));
}

/* Boxes are cheapest while their records are in the cache, and while the next are on their way. */
STILL_INLINE void box_last_eight(body_store *store, const body_record *past, uint32_t end)
{
    const body_record *r = past - LANE_COUNT;
    quick_box *b = store->builder.boxes + end - LANE_COUNT;
    place_envelopes(&store->envelopes.blocks[end / LANE_COUNT - 1],
                    (const void *const[]){r, r + 1, r + 2, r + 3, r + 4, r + 5, r + 6, r + 7},
                    (void *const[]){b, b + 1, b + 2, b + 3, b + 4, b + 5, b + 6, b + 7});
    store->boxed = end;
}

/* The usual case of move_one_by_one, with nothing to look up: the last capture's movers all move
 * again, in the same order. Returns how many did. */
STILL_INLINE size_t move_in_step(still_world *world, const uint32_t *slot_at, size_t stride,
                                 const still_pose *poses, size_t count, bool plain)
{
    body_store *store = world->store;
    const uint32_t first = store->stage->count;
    const size_t room = store->stage->capacity - first, left = store->last_count - first;
    const size_t most = room < left ? room : left, end = count < most ? count : most;
    const location from = location_of(store->last_shelf, first);
    const location to = location_of(store->stage_shelf, first);
    const body_record *old = world_record_at(world, from);
    body_record *staged = world_record_at(world, to);
    slot_entry *const slots = world->slots;
    const uint64_t serial = store->serial;
    const uint32_t boxable =
        store->boxed / LANE_COUNT == first / LANE_COUNT ? store->envelopes.known : 0;
    uint32_t i = 0;
    for (; i < end; i++, old++, staged++) {
        slot_entry *entry = &slots[slot_at[i * stride]];
        lanes pose = plain ? pose_lanes(&poses[i]) : normalised_lanes(&poses[i]);
        if (STILL_UNLIKELY(entry->at != from + i || same_pose(lanes_load(old), pose)))
            break;
        if (i + STREAM_LOOKAHEAD < most && most > CACHED_MOVERS) {
            prefetch_record(old + STREAM_LOOKAHEAD);
            prefetch_record(staged + STREAM_LOOKAHEAD);
        }
        store_pose(staged, old, pose);
        lanes_store((char *)staged + 32, lanes_load((const char *)old + 32));
        lanes_store((char *)staged + 64, lanes_load((const char *)old + 64));
        staged->born = serial;
        atomic_init(&staged->departed, UINT64_MAX);
        staged->source = from + i;
        staged->owns_geometry = false;
        entry->at = to + i;
        uint32_t next = first + i + 1;
        if (next % LANE_COUNT == 0 && next <= boxable)
            box_last_eight(store, staged + 1, next);
    }
    store->stage->count += i;
    store->shelves[store->last_shelf].live -= i;
    store->view_is_current &= i == 0;
    return i;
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
                                         const still_pose *poses, size_t count, bool plain)
{
    const body_store *store = world->store;
    size_t done = 0;
    if (count > 1 && store->repeats && store->last_shelf && !store->known_poses)
        done = plain ? move_in_step(world, slot_at, stride, poses, count, true)
                     : move_in_step(world, slot_at, stride, poses, count, false);
    if (done == count)
        return done;
    return done +
           move_one_by_one(world, slot_at + done * stride, stride, poses + done, count - done);
}
