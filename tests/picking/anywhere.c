/* Picking and vision on every kind of snapshot, and on a small stack. */
#define _POSIX_C_SOURCE 200809L

#include "tests/picking/yard.h"

#include <pthread.h>
#include <stdalign.h>

enum {
    SIDE = 64,
    MOST = 100,
};

typedef struct survey {
    const still_snapshot *snapshot;
    still_body subject;
    uint32_t failures;
    uintptr_t stack_top; /* where the asking began */
    /* The answers, with nothing that names the capture. */
    uint32_t slots[SIDE * SIDE];
    uint64_t picked, rows[SIDE];
    size_t counts[5];
    float share;
} survey;

static void run_in_turn(void *context, still_task *task, void *data, size_t count)
{
    (void)context;
    for (size_t i = 0; i < count; i++)
        task(data, i);
}

static void *ask_everything(void *context)
{
    static still_match matches[MOST];
    static still_eye eyes[SIDE];
    static still_target targets[SIDE];
    survey *s = context;
    const still_filter filter = {.executor = &(still_executor){.run = run_in_turn}};
    still_camera camera = square_camera(SIDE, false);
    for (int i = 0; i < SIDE; i++) {
        eyes[i] = (still_eye){.direction = {0, 0, -1}, .field_of_view = 2, .range = 99};
        targets[i].point = (still_vec3){(float)i / 8 - 4, 0, -20};
    }
    still_hit hit;
    s->stack_top = (uintptr_t)&hit;
    s->failures = still_render(s->snapshot, &camera, &filter, &(still_images){.slots = s->slots});
    s->failures |= still_pick(s->snapshot, &camera, 32, 26, 4, &filter, &hit);
    s->picked = hit.user;
    for (uint32_t flags = 0; flags < 4; flags++)
        s->failures |= still_select(s->snapshot, &camera, &(still_selection){30, 0, 64, 64, flags},
                                    &filter, matches, MOST, &s->counts[flags]);
    s->failures |=
        still_visible_bodies(s->snapshot, eyes, 0, NULL, &filter, matches, MOST, &s->counts[4]);
    s->failures |= still_exposure(s->snapshot, eyes, s->subject, 0, &filter, &s->share);
    s->failures |= still_sight_matrix(s->snapshot, eyes, SIDE, targets, SIDE, &filter, s->rows);
    s->failures |= still_sight_matrix(s->snapshot, eyes, SIDE, targets, SIDE, NULL, s->rows);
    return NULL;
}

/* Two bodies nested as deep as can be, one half hiding the other. Returns the farther. */
static still_body add_nests(yard *y)
{
    still_shape shape = still_box((still_vec3){1, 1, 1});
    for (int depth = 0; depth < STILL_MAX_COMPOUND_DEPTH; depth++) {
        still_compound_desc desc = {.parts = &(still_part){shape, POSE_IDENTITY}, .part_count = 1};
        const still_geometry *outer = still_compound_create(&desc, NULL);
        still_geometry_release(shape.geometry);
        shape = still_offset(still_instance(outer), at(0, 0, -1));
    }
    yard_add(y, shape, at(1, 0, -2));
    still_body farther = yard_add(y, shape, at(0, 0, -5));
    still_geometry_release(shape.geometry);
    return farther;
}

static void views_and_interpolations_answer_as_captures_do(void **state)
{
    static survey surveys[3];
    yard *y = *state;
    still_body subject = add_nests(y);
    const still_snapshot *before = still_snapshot_retain(yard_capture(y));
    assert_ok(still_world_set_pose(y->world, subject, at(-2, 0, -5)));
    const still_snapshot *between = still_snapshot_interpolate(before, yard_capture(y), 0.5f, NULL);
    assert_ok(still_world_set_pose(y->world, subject, at(-1, 0, -5)));

    for (int i = 0; i < 3; i++) {
        surveys[i].snapshot = i == 0   ? between
                              : i == 1 ? still_world_view(y->world)
                                       : yard_capture(y);
        surveys[i].subject = subject;
        ask_everything(&surveys[i]);
        assert_true(surveys[i].failures == 0 && surveys[i].counts[4] == 2 &&
                    surveys[i].share > 0.9f);
        assert_true(memcmp(surveys[i].slots, surveys[0].slots, sizeof surveys->slots) == 0);
        assert_memory_equal(surveys[i].counts, surveys[0].counts, sizeof surveys->counts);
        assert_memory_equal(surveys[i].rows, surveys[0].rows, sizeof surveys->rows);
        assert_int_equal(surveys[i].picked, surveys[0].picked);
    }
    still_snapshot_release(before);
    still_snapshot_release(between);
}

/* Sanitizers and unoptimised builds have far larger frames, and Windows threads bring their own
 * stacks. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) && \
    !defined(SANITIZED) && !defined(_WIN32)
static void every_call_fits_64_kib_of_stack(void **state)
{
    alignas(4096) static unsigned char stack[256 * 1024];
    static survey s;
    yard *y = *state;
    s.subject = add_nests(y);
    s.snapshot = yard_capture(y);
    for (int isa = 0; use_isa(isa); isa++) {
        memset(stack, 0xa5, sizeof stack);
        pthread_attr_t attributes;
        pthread_t thread;
        assert_int_equal(pthread_attr_init(&attributes), 0);
        assert_int_equal(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
        assert_int_equal(pthread_create(&thread, &attributes, ask_everything, &s), 0);
        assert_int_equal(pthread_join(thread, NULL), 0);
        assert_int_equal(pthread_attr_destroy(&attributes), 0);

        size_t untouched = 0;
        while (stack[untouched] == 0xa5)
            untouched++;
        assert_in_range(s.stack_top - (uintptr_t)&stack[untouched], 16 * 1024, 64 * 1024);
        assert_true(s.failures == 0 && s.picked != 0);
        assert_near(s.share, 0.5, 0.05);
    }
}
#else
static void every_call_fits_64_kib_of_stack(void **state)
{
    (void)state;
    skip();
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(views_and_interpolations_answer_as_captures_do),
        yard_test(every_call_fits_64_kib_of_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
