#include "tests/world/model.h"

#include "lib/scene/record.h"
#include "tests/index/tree_check.h"

#define SAME(a, b) same_bits(&(a), &(b), sizeof(a))

static const still_filter everything = {.flags = STILL_INCLUDE_SENSORS};

static bool alike(const still_body_desc *a, const still_body_desc *b)
{
    return a->shape.kind == b->shape.kind && SAME(a->shape.size, b->shape.size) &&
           a->shape.geometry == b->shape.geometry && SAME(a->shape.offset, b->shape.offset) &&
           SAME(a->material, b->material) && a->layers == b->layers && a->user == b->user &&
           a->enabled == b->enabled && a->sensor == b->sensor;
}

static still_body_info check_all_but_pose(const still_snapshot *snapshot, uint32_t slot,
                                          const model_slot *expected)
{
    still_body_info info = info_of(snapshot, (still_body){slot, expected->generation});
    still_body_desc held = {.shape = info.shape,
                            .material = info.material,
                            .layers = info.layers,
                            .user = info.user,
                            .enabled = info.enabled,
                            .sensor = info.sensor};
    assert_true(alike(&held, &expected->desc));
    return info;
}

/* Every shape in these tests holds or touches its body's position. */
static void check_found_there(const still_snapshot *snapshot, const still_body_info *info)
{
    still_match matches[MODEL_SLOTS];
    size_t written, times = 0;
    assert_int_equal(still_overlap(snapshot, still_sphere(0.01f), info->pose, &everything, matches,
                                   MODEL_SLOTS, &written),
                     STILL_OK);
    for (size_t i = 0; i < written; i++)
        times += matches[i].owner.source_slot == info->owner.source_slot;
    assert_int_equal(times, info->enabled);
}

static void check_lists(const still_snapshot *snapshot, const model *expected)
{
    still_owner owners[MODEL_SLOTS];
    still_match matches[MODEL_SLOTS];
    size_t listed, found, alive = 0, enabled = 0;
    assert_ok(still_snapshot_bodies(snapshot, owners, MODEL_SLOTS, &listed));
    assert_ok(still_overlap(snapshot, still_sphere(1000), POSE_IDENTITY, &everything, matches,
                            MODEL_SLOTS, &found));
    for (uint32_t slot = 0; slot < expected->slot_count; slot++) {
        const model_slot *body = &expected->slots[slot];
        if (body->alive)
            assert_int_equal(owners[alive++].source_slot, slot);
        if (body->alive && body->desc.enabled)
            assert_int_equal(matches[enabled++].owner.source_slot, slot);
    }
    assert_int_equal(listed, alive);
    assert_int_equal(found, enabled);
    assert_int_equal(still_snapshot_body_count(snapshot), alive);
    assert_int_equal(still_snapshot_slot_count(snapshot), expected->slot_count);
}

void check_bodies(const still_snapshot *snapshot, const model *expected)
{
    check_lists(snapshot, expected);
    still_bounds total = BOUNDS_EMPTY, reported = still_snapshot_bounds(snapshot);
    for (uint32_t slot = 0; slot < expected->slot_count; slot++) {
        if (!expected->slots[slot].alive)
            continue;
        still_body_info info = check_all_but_pose(snapshot, slot, &expected->slots[slot]);
        assert_true(SAME(info.pose, expected->slots[slot].desc.pose));
        if (slot % 4 == expected->free_count % 4)
            check_found_there(snapshot, &info);
        total = info.enabled ? bounds_union(total, info.bounds) : total;
    }
    assert_memory_equal(&reported, &total, sizeof total);
}

uint64_t answers_of(const still_snapshot *snapshot)
{
    const still_filter linear = {.flags = STILL_LINEAR_SCAN};
    rng r = {5}, digest = {0};
    for (int i = 0; i < MODEL_RAYS; i++) {
        still_ray ray = {.origin = random_in_cube(&r, -MODEL_EXTENT, MODEL_EXTENT), .reach = 50};
        ray.direction = random_direction(&r);
        still_hit hit, scanned;
        assert_int_equal(still_raycast(snapshot, &ray, NULL, &hit), STILL_OK);
        if (i % 4 == 0) {
            assert_int_equal(still_raycast(snapshot, &ray, &linear, &scanned), STILL_OK);
            assert_memory_equal(&hit, &scanned, sizeof hit);
        }
        digest.state = random_bits(&digest) + float_bits(hit.distance) +
                       ((uint64_t)hit.owner.source_slot << 32);
    }
    return digest.state;
}

static const model_slot *body_in(const model *world, uint32_t slot)
{
    return slot < world->slot_count && world->slots[slot].alive ? &world->slots[slot] : NULL;
}

static void check_change(const still_change *change, uint32_t what, uint32_t slot,
                         const model_slot *body)
{
    still_owner owner = what == STILL_REMOVED ? change->before : change->after;
    assert_int_equal(change->what, what);
    assert_int_equal(owner.source_slot, slot);
    assert_int_equal(owner.source_generation, body->generation);
    assert_int_equal(change->user, body->desc.user);
}

void check_diff(const still_snapshot *before, const model *was, const still_snapshot *after,
                const model *is)
{
    static still_change changes[2 * MODEL_SLOTS];
    size_t written, total, count = 0;
    assert_ok(still_snapshot_diff(before, after, changes, (size_t)2 * MODEL_SLOTS, &written, NULL));
    for (uint32_t slot = 0; slot < MODEL_SLOTS; slot++) {
        const model_slot *a = body_in(was, slot), *b = body_in(is, slot);
        if (a && b && a->generation == b->generation) {
            uint32_t what = (SAME(a->desc.pose, b->desc.pose) ? 0 : STILL_MOVED) |
                            (alike(&a->desc, &b->desc) ? 0 : STILL_CHANGED);
            if (what)
                check_change(&changes[count++], what, slot, b);
            continue;
        }
        if (a)
            check_change(&changes[count++], STILL_REMOVED, slot, a);
        if (b)
            check_change(&changes[count++], STILL_ADDED, slot, b);
    }
    assert_int_equal(written, count);

    still_change lowest[5];
    assert_status(still_snapshot_diff(before, after, lowest, 5, &written, &total),
                  count > 5 ? STILL_TRUNCATED : STILL_OK);
    assert_int_equal(total, count);
    assert_int_equal(written, count > 5 ? 5 : count);
    for (size_t i = 0; i < written; i++)
        assert_memory_equal(&lowest[i], &changes[i], offsetof(still_change, what));
}

void check_blend(const still_snapshot *blend, const model *from, const model *to)
{
    check_lists(blend, from);
    for (uint32_t slot = 0; slot < from->slot_count; slot++) {
        const model_slot *a = body_in(from, slot), *b = body_in(to, slot);
        if (!a)
            continue;
        bool moves = b && a->generation == b->generation && a->teleports == b->teleports &&
                     a->desc.enabled && b->desc.enabled;
        still_vec3 sum = vec3_add(a->desc.pose.position, (moves ? b : a)->desc.pose.position);
        still_body_info info = check_all_but_pose(blend, slot, a);
        assert_vec3_near(info.pose.position, vec3_scale(sum, 0.5f), 1e-5);
        if (slot % 4 == 0)
            check_found_there(blend, &info);
    }
}
