#include "tests/recording/fixture.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

tape tape_empty(void)
{
    return (tape){.first_failure = NEVER};
}

void tape_add(tape *t, const void *bytes, size_t size)
{
    if (!t->bytes || t->size + size > t->capacity) {
        t->capacity = 2 * (t->size + size) + 1;
        uint8_t *grown = realloc(t->bytes, t->capacity);
        if (!grown)
            abort();
        t->bytes = grown;
    }
    if (size > 0)
        memcpy(t->bytes + t->size, bytes, size);
    t->size += size;
}

void tape_free(tape *t)
{
    free(t->bytes);
    *t = tape_empty();
}

void tape_fail_after(tape *t, size_t successes, bool for_ever)
{
    t->first_failure = t->calls + successes;
    t->last_failure = for_ever ? NEVER : t->first_failure;
}

void tape_stop_failing(tape *t)
{
    t->first_failure = NEVER;
}

static bool next_call_fails(tape *t)
{
    size_t call = t->calls++;
    return call >= t->first_failure && call <= t->last_failure;
}

static int tape_write(void *context, const void *bytes, size_t size)
{
    bool fails = next_call_fails(context);
    tape_add(context, bytes, fails ? size / 2 : size);
    return fails ? ENOSPC : 0;
}

static int tape_truncate(void *context, uint64_t size)
{
    tape *t = context;
    assert_true(size <= t->size);
    if (t->cannot_truncate)
        return EIO;
    t->size = (size_t)size;
    return 0;
}

static int tape_read(void *context, uint64_t offset, void *bytes, size_t size)
{
    tape *t = context;
    assert_true(offset <= t->size && size <= t->size - offset);
    if (next_call_fails(t)) {
        memset(bytes, 0xee, size);
        return EIO;
    }
    memcpy(bytes, t->bytes + offset, size);
    t->bytes_read += size;
    return 0;
}

still_sink tape_sink(tape *t)
{
    return (still_sink){tape_write, tape_truncate, t};
}

still_source tape_source(tape *t)
{
    return (still_source){tape_read, t, t->size};
}

still_recorder *tape_record(tape *t)
{
    still_sink sink = tape_sink(t);
    still_recorder *recorder = still_recorder_create_sink(&sink, NULL, NULL);
    assert_non_null(recorder);
    return recorder;
}

still_recording *tape_open(tape *t)
{
    still_source source = tape_source(t);
    still_error error;
    still_recording *recording = still_recording_open_source(&source, NULL, &error);
    assert_string_equal(error.message, "");
    assert_non_null(recording);
    return recording;
}

const char *scratch_path(void)
{
    static char path[64];
    (void)snprintf(path, sizeof path, "scratch-%ld.still", (long)getpid());
    (void)remove(path);
    return path;
}

/* ---- The match */

still_body add_body(still_world *world, still_shape shape, still_vec3 position, uint64_t user)
{
    still_body_desc desc = still_body_desc_default();
    desc.shape = shape;
    desc.pose.position = position;
    desc.user = user;
    still_body body;
    assert_ok(still_world_add(world, &desc, &body));
    return body;
}

static const still_material materials[] = {{0.25f, 0.5f, 700, 11}, {1, 0, 2400, UINT32_MAX}};
static const still_quat turned = {0.5f, -0.5f, 0.5f, 0.5f};

enum {
    HULL,
    MESH,
    FIELD,
    INNER,
    OUTER
};

static void make_geometry(const still_geometry *made[MATCH_GEOMETRIES])
{
    /* The last point is inside the hull, and no triangle of the mesh uses it. */
    const still_vec3 points[] = {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {0, 0, 2}, {0.25f, 0.25f, 0.25f}};
    made[HULL] = still_hull_create(&(still_hull_desc){.points = points, .point_count = 5}, NULL);

    still_mesh_desc mesh = {
        .vertices = points,
        .vertex_count = 5,
        .indices = (const uint32_t[]){0, 1, 2, 1, 1, 3, 3, 2, 1},
        .triangle_count = 3,
        .materials = materials,
        .material_count = 2,
        .material_indices = (const uint16_t[]){1, 1, 0},
    };
    made[MESH] = still_mesh_create(&mesh, NULL);

    still_heightfield_desc field = {
        .heights = (const float[]){0, 1, -0.0f, 0.5f, 2, 1},
        .count_x = 3,
        .count_z = 2,
        .spacing_x = 1.5f,
        .spacing_z = 2,
        .holes = (const uint8_t[]){0, 1},
        .materials = materials,
        .material_count = 2,
        .material_indices = (const uint16_t[]){0, 1},
    };
    made[FIELD] = still_heightfield_create(&field, NULL);

    still_part parts[] = {
        {still_scaled_instance(made[HULL], (still_vec3){1, -2, 1}), {{0, 1, 0}, turned}},
        {still_sphere(0.5f), {{-1, 0, 0}, {0, 0, 0, 1}}},
    };
    still_compound_desc compound = {.parts = parts, .part_count = 2};
    made[INNER] = still_compound_create(&compound, NULL);
    parts[0].shape = still_instance(made[INNER]);
    parts[1].shape = still_instance(made[MESH]);
    compound.materials = materials;
    compound.material_count = 2;
    compound.material_indices = (const uint16_t[]){1, 0};
    made[OUTER] = still_compound_create(&compound, NULL);
}

static void edit_match(still_world *world, int frame, const still_geometry *const *made)
{
    const still_body ball = {0, 1}, crate = {1, 1}, pill = {2, 1};
    still_body reused;
    switch (frame) {
    case 0:
        add_body(world, still_sphere(1), (still_vec3){0, 0, 0}, 1);
        add_body(world, still_box((still_vec3){1, 2, 3}), (still_vec3){5, -0.0f, 0}, UINT64_MAX);
        break;
    case 1:
        add_body(world, still_capsule(0.5f, 1), (still_vec3){-4, 0, 0}, 3);
        add_body(world, still_cylinder(0.5f, 1), (still_vec3){-4, 0, 4}, 4);
        add_body(world, still_offset(still_cone(1, 2), (still_pose){{0, 2, 0}, turned}),
                 (still_vec3){0, 0, 4}, 5);
        add_body(world, still_instance(made[FIELD]), (still_vec3){0, -3, 0}, 6);
        add_body(world, still_instance(made[OUTER]), (still_vec3){0, 0, -5}, 7);
        break;
    case 2: /* nothing changes */
        break;
    case 3:
        assert_ok(still_world_set_pose(world, crate, (still_pose){{5, 0, 0}, turned}));
        assert_ok(still_world_set_material(world, ball, materials[1]));
        assert_ok(still_world_set_layers(world, pill, 0x80000001u));
        break;
    case 4:
        assert_ok(still_world_set_enabled(world, ball, false));
        assert_ok(still_world_set_sensor(world, pill, true));
        assert_ok(still_world_set_user(world, crate, 2));
        break;
    case 5:
        assert_ok(still_world_remove(world, crate));
        break;
    case 6:
        reused = add_body(world, still_instance(made[HULL]), (still_vec3){1e9f, 0, 1e-40f}, 8);
        assert_int_equal(reused.slot, crate.slot);
        assert_ok(still_world_remove(world, pill));
        break;
    case 7:
        assert_ok(still_world_set_enabled(world, ball, true));
        assert_ok(still_world_set_shape(world, ball,
                                        still_scaled_instance(made[MESH], (still_vec3){-1, 2, 3})));
        break;
    default:
        assert_ok(still_world_teleport(world, ball, (still_pose){{0, (float)frame, 0}, turned}));
    }
}

int match_setup(void **state)
{
    static match m;
    const still_geometry *made[MATCH_GEOMETRIES];
    make_geometry(made);
    still_world *world = still_world_create(NULL, NULL);
    m.closed = tape_empty();
    still_recorder *recorder = tape_record(&m.closed);
    assert_ok(still_recorder_set_name(recorder, 1, "ball", NULL));
    for (int frame = 0; frame < MATCH_FRAMES; frame++) {
        edit_match(world, frame, made);
        /* Frame 10 goes back a tick, as after a rollback. */
        uint64_t tick = 0x100000000u + 2 * (uint64_t)(frame < 10 ? frame : frame - 1);
        still_world_set_stamp(world, (still_stamp){tick, frame * 0.125});
        m.frames[frame] = still_capture(world);
        assert_ok(still_recorder_append(recorder, m.frames[frame], NULL));
        m.ends[frame] = m.closed.size;
    }
    assert_ok(still_recorder_set_name(recorder, UINT64_MAX, "=caf\xc3\xa9", NULL));
    assert_ok(still_recorder_close(recorder, NULL));

    still_world_destroy(world);
    for (int i = 0; i < MATCH_GEOMETRIES; i++)
        still_geometry_release(made[i]);
    *state = &m;
    return 0;
}

int match_teardown(void **state)
{
    match *m = *state;
    for (int frame = 0; frame < MATCH_FRAMES; frame++)
        still_snapshot_release(m->frames[frame]);
    tape_free(&m->closed);
    return 0;
}

/* ---- Comparing */

#define assert_same_field(a, b, field) assert_memory_equal(&(a).field, &(b).field, sizeof(a).field)

static void assert_same_body(still_body_info a, still_body_info b)
{
    assert_same_field(a, b, owner.source_slot);
    assert_same_field(a, b, owner.source_generation);
    assert_same_field(a, b, user);
    assert_same_field(a, b, pose);
    assert_same_field(a, b, shape.kind);
    assert_same_field(a, b, shape.size);
    assert_same_field(a, b, shape.offset);
    assert_same_field(a, b, material);
    assert_same_field(a, b, layers);
    assert_same_field(a, b, enabled);
    assert_same_field(a, b, sensor);
    still_hash128 hashes[] = {still_geometry_hash(a.shape.geometry),
                              still_geometry_hash(b.shape.geometry)};
    assert_memory_equal(&hashes[0], &hashes[1], sizeof hashes[0]);
}

void assert_same_frame(const still_snapshot *actual, const still_snapshot *expected)
{
    still_stamp stamps[] = {still_snapshot_stamp(actual), still_snapshot_stamp(expected)};
    assert_same_field(stamps[0], stamps[1], tick);
    assert_same_field(stamps[0], stamps[1], time);
    assert_int_equal(still_snapshot_slot_count(actual), still_snapshot_slot_count(expected));
    size_t count = still_snapshot_body_count(expected), written = 0;
    assert_int_equal(still_snapshot_body_count(actual), count);

    still_owner *owners = calloc(2 * count + 1, sizeof *owners);
    assert_non_null(owners);
    assert_ok(still_snapshot_bodies(actual, owners, count, &written));
    assert_ok(still_snapshot_bodies(expected, owners + count, count, &written));
    for (size_t i = 0; i < count; i++) {
        still_body_info a, b;
        assert_ok(still_snapshot_body(actual, owners[i], &a));
        assert_ok(still_snapshot_body(expected, owners[count + i], &b));
        assert_same_body(a, b);
    }
    free(owners);
    assert_int_equal(still_snapshot_hash(actual), still_snapshot_hash(expected));
}

void assert_frame_is(still_recording *recording, size_t index, const still_snapshot *expected)
{
    still_error error;
    const still_snapshot *frame = still_recording_frame(recording, index, &error);
    assert_string_equal(error.message, "");
    assert_same_frame(frame, expected);
    still_snapshot_release(frame);
}

void assert_holds_match(still_recording *recording, const match *m, size_t count)
{
    assert_int_equal(still_recording_frame_count(recording), count);
    for (size_t i = 0; i < count; i++)
        assert_frame_is(recording, i, m->frames[i]);
}
