/* Snapshots between two captures. One borrows the tiers of the capture that was made last, hides
 * what was born after the other, and adds a tier of its own for those slots. */
#include "index/base/pose.h"
#include "snapshot/capture/capture.h"

typedef struct arc_end {
    dvec3 axis;
    double w;
} arc_end;

static double arc_dot(arc_end a, arc_end b)
{
    return dvec3_dot(a.axis, b.axis) + a.w * b.w;
}

static arc_end chord_point(arc_end a, arc_end b, double fraction)
{
    arc_end point = {dvec3_add_scaled(a.axis, dvec3_sub(b.axis, a.axis), fraction),
                     a.w + (b.w - a.w) * fraction};
    double scale = 1 / sqrt(arc_dot(point, point));
    return (arc_end){dvec3_scale(point.axis, scale), point.w * scale};
}

/* Over an arc with a greater cosine, the chord's speed is even to within a float's rounding. */
#define SHORT_ARC_COSINE 0.9998

/* At an even speed, but with no sine, whose bits differ between platforms: a chord's middle is the
 * arc's middle, so it halves the arc until that is short. */
static still_quat blend_rotations(still_quat from, still_quat to, double fraction)
{
    arc_end a = {{from.x, from.y, from.z}, from.w}, b = {{to.x, to.y, to.z}, to.w};
    if (arc_dot(a, b) < 0)
        b = (arc_end){dvec3_negate(b.axis), -b.w};
    while (arc_dot(a, b) < SHORT_ARC_COSINE) {
        bool is_past_middle = fraction >= 0.5;
        *(is_past_middle ? &a : &b) = chord_point(a, b, 0.5);
        fraction = 2 * fraction - is_past_middle;
    }
    arc_end point = chord_point(a, b, fraction);
    still_vec3 axis = dvec3_narrow(point.axis);
    return quat_normalise((still_quat){axis.x, axis.y, axis.z, (float)point.w});
}

static void blend_poses(placed_shape *moved, const placed_shape *to, double fraction)
{
    dvec3 start = vec3_widen(moved->position);
    moved->position =
        dvec3_narrow(dvec3_add_scaled(start, dvec3_sub(vec3_widen(to->position), start), fraction));
    if (!same_bits(&moved->rotation, &to->rotation, sizeof to->rotation))
        moved->rotation = blend_rotations(moved->rotation, to->rotation, fraction);
}

typedef struct blender {
    const still_snapshot *from, *to;
    const still_snapshot *base;  /* the one that was captured last */
    const still_snapshot *shown; /* the one that gives all but the poses */
    uint64_t common_serial;      /* records born by then are in both */
    float fraction;
    uint32_t count;
    tier *blends;
} blender;

static const body_record *version_in(const blender *state, const still_snapshot *snapshot,
                                     const body_record *newer)
{
    if (snapshot == state->base && newer->slot < snapshot->slot_count)
        return newer;
    return still_snapshot_record(snapshot, newer->slot);
}

static void count_slot(void *context, const body_record *newer)
{
    blender *state = context;
    state->count += newer->slot < state->shown->slot_count;
}

static void blend_slot(void *context, const body_record *newer)
{
    const blender *state = context;
    const body_record *shown = version_in(state, state->shown, newer);
    if (!shown)
        return;
    body_record *blend = &state->blends->records[state->blends->count++];
    record_copy(blend, shown);
    blend->born = state->blends->newest;
    if (state->fraction == 0 || state->fraction == 1)
        return;
    const body_record *goal = version_in(state, state->to, newer);
    if (goal && goal->generation == shown->generation && goal->jumps == shown->jumps &&
        goal->flags & shown->flags & BODY_ENABLED)
        blend_poses(&blend->placed, &goal->placed, state->fraction);
}

static tier *make_blends(blender *state, block_pool *pool)
{
    still_snapshot_visit(state->base, state->common_serial, count_slot, state);
    tier *blends = state->blends = still_tier_make_moving(pool, state->count);
    if (!blends)
        return NULL;
    blends->newest = state->common_serial;
    still_snapshot_visit(state->base, state->common_serial, blend_slot, state);
    blends->roster = still_roster_of(pool, blends->records, blends->count);
    size_t scratch_bytes = still_quick_bytes(blends->count);
    void *scratch = blends->roster ? still_allocate(&pool->allocator, scratch_bytes, 1) : NULL;
    if (!scratch) {
        still_tier_release(blends, pool);
        return NULL;
    }
    quick_tree builder;
    still_quick_init(&builder, scratch, blends->count);
    STILL_ISA_PICK(still_record_boxes)(blends->records, 0, blends->count, NULL, builder.boxes);
    still_tier_index(blends, &builder, false, STILL_NO_INDEX);
    still_deallocate(&pool->allocator, scratch, scratch_bytes, 1);
    return blends;
}

static still_status check_pair(const still_snapshot *from, const still_snapshot *to, float fraction,
                               still_error *error)
{
    if (!from || !to)
        return still_fail(error, STILL_INVALID_ARGUMENT, "a snapshot to interpolate is NULL");
    if (from->kind != SNAPSHOT_CAPTURE || to->kind != SNAPSHOT_CAPTURE)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "only captures can be interpolated, not views or interpolated snapshots");
    if (from->scene.world != to->scene.world)
        return still_fail(error, STILL_FOREIGN_OWNER, "the snapshots are of two different worlds");
    if (!(fraction >= 0 && fraction <= 1))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the fraction %g is not from 0 to 1",
                          fraction);
    return succeed(error);
}

static void list_tiers(tier_list *list, const blender *state)
{
    const tier_list *borrowed = state->base->list;
    list->scene = borrowed->scene;
    list->scene.born_by = state->common_serial;
    list->scene.tiers = list->walked;
    list->scene.tier_count = list->count = 0;
    for (uint32_t i = 0; i < borrowed->count; i++) {
        if (borrowed->tiers[i]->oldest <= state->common_serial)
            list_add_tier(list, borrowed->tiers[i]);
    }
    list_add_tier(list, state->blends);

    /* A rollback flags its captures before it draws the token that ends the abandoned ones. So this
     * token is either among those, or drawn late enough for the flag to show. */
    list->scene.token = still_next_token();
    if (atomic_load(&held_of(state->shown)->abandoned))
        list->scene.token |= TOKEN_ABANDONED;
}

static void describe(still_snapshot *blend, const blender *state)
{
    blend->slot_count = state->shown->slot_count;
    blend->body_count = state->shown->body_count;
    blend->stamp = state->shown->stamp;
    if (state->fraction < 1)
        blend->stamp.time += (state->to->stamp.time - state->from->stamp.time) * state->fraction;
}

const still_snapshot *still_snapshot_interpolate(const still_snapshot *from,
                                                 const still_snapshot *to, float fraction,
                                                 still_error *error)
{
    if (check_pair(from, to, fraction, error) != STILL_OK)
        return NULL;
    bool is_forward = from->scene.serial <= to->scene.serial;
    blender state = {.from = from,
                     .to = to,
                     .base = is_forward ? to : from,
                     .shown = fraction < 1 ? from : to,
                     .common_serial = (is_forward ? from : to)->scene.serial,
                     .fraction = fraction};
    /* A paused world makes no captures, so it cannot be left to free the earlier blends. */
    capture_home *home = held_of(from)->home;
    still_home_free_blends(home);
    held_snapshot *held = still_pool_take(&home->direct, sizeof *held);
    if (!held || !make_blends(&state, &home->direct)) {
        still_pool_give(&home->direct, held);
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    list_tiers(&held->list, &state);
    describe(still_snapshot_begin(held, home, SNAPSHOT_BLEND), &state);
    held->base = still_snapshot_retain(state.base);
    return &held->snapshot;
}
