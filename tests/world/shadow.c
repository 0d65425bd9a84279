/* Random edits, played on a world and on a plain model of it, while old snapshots are held. */
#include "tests/world/model.h"

#include <stdlib.h>

enum {
    HELD_COUNT = 36,
    SAVED_COUNT = 2,
    FRAME_COUNT = 260,
};

typedef struct held {
    const still_snapshot *snapshot;
    uint64_t hash, answers;
    model world;
} held;

typedef struct game {
    yard *y;
    rng *r;
    const still_geometry *hull, *mesh;
    model now;
    held past[HELD_COUNT];
    still_saved_world *saved[SAVED_COUNT];
    model saved_models[SAVED_COUNT];
} game;

/* Only a failure that the test asked for is excused. */
static bool worked(const game *g, still_status status)
{
    if (status != STILL_OUT_OF_MEMORY || g->y->heap.failures == 0)
        assert_ok(status);
    return status == STILL_OK;
}

static still_shape any_shape(game *g)
{
    float size = random_between(g->r, 0.3f, 1);
    switch (random_below(g->r, 9)) {
    case 0:
        return still_box((still_vec3){size, 0.3f, 0.5f});
    case 1:
        return still_capsule(0.3f, size);
    case 2:
        return still_cylinder(size, 0.4f);
    case 3:
        return still_cone(0.5f, size);
    case 4:
        return still_scaled_instance(g->hull, (still_vec3){size, -1, 0.5f});
    case 5:
        return still_instance(g->mesh);
    case 6:
        return still_offset(still_sphere(size), pose_at(0.1f, 0, 0));
    default:
        return still_sphere(size);
    }
}

/* Now and then the one at which a mesh is a tier's level. */
static still_pose any_pose(game *g)
{
    return random_below(g->r, 40) ? random_pose(g->r, MODEL_EXTENT) : POSE_IDENTITY;
}

static void add_body(game *g)
{
    model *m = &g->now;
    if (m->free_count == 0 && m->slot_count == MODEL_SLOTS)
        return;
    still_body_desc desc = still_body_desc_default();
    desc.shape = any_shape(g);
    desc.pose = any_pose(g);
    desc.user = random_bits(g->r);
    desc.enabled = random_below(g->r, 10) > 0;
    desc.mass = random_below(g->r, 300) ? 0 : 2;
    still_body body;
    if (!worked(g, still_world_add(g->y->world, &desc, &body)))
        return;
    bool is_new = m->free_count == 0;
    uint32_t slot = is_new ? m->slot_count++ : m->free_slots[--m->free_count];
    m->slots[slot] = (model_slot){true, is_new ? 1 : m->slots[slot].generation + 1, 0, desc};
    assert_int_equal(body.slot, slot);
    assert_int_equal(body.generation, m->slots[slot].generation);
}

/* Changes `next` as the edit should. */
static still_status any_edit(game *g, still_body body, model_slot *next)
{
    still_world *world = g->y->world;
    still_body_desc *desc = &next->desc;
    switch (random_below(g->r, 12)) {
    case 0:
    case 1:
        next->alive = false;
        return still_world_remove(world, body);
    case 2:
        return still_world_set_shape(world, body, desc->shape = any_shape(g));
    case 3:
        desc->material.id = random_below(g->r, 3);
        return still_world_set_material(world, body, desc->material);
    case 4:
        return still_world_set_layers(world, body, desc->layers = random_below(g->r, 4));
    case 5:
        return still_world_set_enabled(world, body, desc->enabled = random_below(g->r, 4) > 0);
    case 6:
        return still_world_set_sensor(world, body, desc->sensor = random_below(g->r, 4) == 0);
    case 7:
        return still_world_set_user(world, body, ++desc->user);
    case 8:
        next->teleports++;
        return still_world_teleport(world, body, desc->pose = random_pose(g->r, MODEL_EXTENT));
    default:
        return still_world_set_pose(world, body, desc->pose = any_pose(g));
    }
}

static void edit_something(game *g)
{
    model *m = &g->now;
    uint32_t slot = random_below(g->r, m->slot_count + m->slot_count / 8 + 1);
    if (slot >= m->slot_count || !m->slots[slot].alive) {
        add_body(g);
        return;
    }
    model_slot next = m->slots[slot];
    if (!worked(g, any_edit(g, (still_body){slot, next.generation}, &next)))
        return;
    m->slots[slot] = next;
    if (!next.alive)
        m->free_slots[m->free_count++] = slot;
}

/* Changes the poses of the slots from `first` to `end`. A mirror sets the others too. */
static void drift(game *g, uint32_t first, uint32_t end, bool is_mirror)
{
    still_body bodies[MODEL_SLOTS] = {0};
    still_pose poses[MODEL_SLOTS] = {0};
    size_t count = 0;
    for (uint32_t slot = 0; slot < g->now.slot_count; slot++) {
        const model_slot *body = &g->now.slots[slot];
        bool moves = slot >= first && slot < end;
        if (!body->alive || !(moves || is_mirror))
            continue;
        bodies[count] = (still_body){slot, body->generation};
        poses[count] = body->desc.pose;
        if (moves)
            poses[count].position =
                vec3_add(poses[count].position, random_in_cube(g->r, -0.3f, 0.3f));
        count++;
    }
    if (!worked(g, still_world_set_poses(g->y->world, bodies, poses, count, NULL)))
        return;
    for (size_t i = 0; i < count; i++)
        g->now.slots[bodies[i].slot].desc.pose = poses[i];
}

static void save_or_restore(game *g)
{
    uint32_t which = random_below(g->r, SAVED_COUNT);
    if (g->saved[which] && random_below(g->r, 2)) {
        if (worked(g, still_world_restore(g->y->world, g->saved[which])))
            g->now = g->saved_models[which];
        return;
    }
    still_saved_world_destroy(g->saved[which]);
    g->saved[which] = still_world_save(g->y->world);
    g->saved_models[which] = g->now;
}

static void edit_for_a_frame(game *g, uint32_t frame)
{
    uint32_t period = frame / 13, style = period % 5;
    uint32_t edits = style == 0 ? 0 : style == 1 ? 1 : random_below(g->r, 30);
    if (style <= 2)
        drift(g, period * 7 % 100, period * 7 % 100 + (period % 3 ? 70 : 400), period >= 10);
    for (uint32_t i = 0; i < edits; i++) {
        edit_something(g);
        const still_snapshot *view = style % 2 ? NULL : still_world_view(g->y->world);
        if (view && i % 16 == 15)
            check_bodies(view, &g->now);
    }
    if (style == 4 && random_below(g->r, 3) == 0)
        save_or_restore(g);
    if (random_below(g->r, 60) == 0)
        still_world_trim(g->y->world);
}

static void check_held(const held *h)
{
    if (!h->snapshot)
        return;
    check_bodies(h->snapshot, &h->world);
    assert_int_equal(still_snapshot_hash(h->snapshot), h->hash);
    assert_int_equal(answers_of(h->snapshot), h->answers);
}

static void check_pair(const held *a, const held *b)
{
    check_diff(a->snapshot, &a->world, b->snapshot, &b->world);
    const still_snapshot *blend = still_snapshot_interpolate(a->snapshot, b->snapshot, 0.5f, NULL);
    if (blend)
        check_blend(blend, &a->world, &b->world);
    still_snapshot_release(blend);
}

static void capture_and_check(game *g, uint32_t frame)
{
    const still_snapshot *view = frame % 3 ? NULL : still_world_view(g->y->world);
    uint64_t live_answers = view ? answers_of(view) : 0, hash = still_snapshot_hash(view);
    const held *other = &g->past[random_below(g->r, HELD_COUNT)];
    if (view && other->snapshot)
        check_diff(other->snapshot, &other->world, view, &g->now);
    const still_snapshot *snapshot = still_capture(g->y->world);
    if (!worked(g, snapshot ? STILL_OK : STILL_OUT_OF_MEMORY))
        return;

    held *h = &g->past[frame < HELD_COUNT ? frame : random_below(g->r, HELD_COUNT)];
    check_held(h);
    still_snapshot_release(h->snapshot);
    *h = (held){snapshot, still_snapshot_hash(snapshot), answers_of(snapshot), g->now};
    assert_true(!view || (h->hash == hash && h->answers == live_answers));
    if (other->snapshot && frame % 2)
        check_pair(frame % 4 == 1 ? other : h, frame % 4 == 1 ? h : other);
}

/* Returns how many allocations failed. */
static size_t play(yard *y, bool with_failures)
{
    size_t failures = 0;
    game *g = calloc(1, sizeof *g);
    assert_non_null(g);
    g->y = y;
    g->r = &y->random;
    g->hull = yard_hull(y, 1);
    g->mesh = make_square(1);
    for (int i = 0; i < MODEL_SLOTS / 2; i++)
        add_body(g);
    for (uint32_t frame = 0; frame < FRAME_COUNT; frame++) {
        use_isa((int)(frame / 8 % 3));
        /* With no spare blocks, more calls reach the allocator. */
        if (with_failures && frame % 8 > 3)
            still_world_trim(y->world);
        if (with_failures && frame % 2)
            test_heap_fail_after(&y->heap, random_below(g->r, 2), frame % 4 == 1);
        edit_for_a_frame(g, frame);
        capture_and_check(g, frame);
        test_heap_stop_failing(&y->heap);
        failures += atomic_exchange(&y->heap.failures, 0);
    }
    still_world_destroy(y->world);
    y->world = still_world_create(&y->desc, NULL);
    for (int i = 0; i < HELD_COUNT; i++) {
        check_held(&g->past[i]);
        still_snapshot_release(g->past[i].snapshot);
    }
    for (int i = 0; i < SAVED_COUNT; i++)
        still_saved_world_destroy(g->saved[i]);
    still_geometry_release(g->hull);
    still_geometry_release(g->mesh);
    free(g);
    return failures;
}

static void held_snapshots_keep_agreeing_with_a_plain_model(void **state)
{
    for (int round = 0; round < 2; round++)
        play(*state, false);
}

static void failed_allocations_change_neither_the_world_nor_its_snapshots(void **state)
{
    yard *y = *state;
    y->random.state = 77;
    assert_in_range(play(y, true), 30, SIZE_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(held_snapshots_keep_agreeing_with_a_plain_model),
        yard_test(failed_allocations_change_neither_the_world_nor_its_snapshots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
