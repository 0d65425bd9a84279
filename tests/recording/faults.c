/* Each allocation, read and write fails in turn, and arguments are wrong. */
#include "tests/recording/fixture.h"
#include "tests/support/allocator.h"

#include <string.h>

/* One thing that fails: the heap or the tape, at its `turn`th call, once or from then on. */
typedef struct trial {
    bool of_heap, for_ever;
    size_t turn;
    test_heap heap;
    tape t;
    bool failed;
} trial;

static void arm(trial *run)
{
    test_heap_init(&run->heap);
    run->failed = false;
    if (run->of_heap)
        test_heap_fail_after(&run->heap, run->turn, run->for_ever);
    else
        tape_fail_after(&run->t, run->turn, run->for_ever);
}

/* If the call failed, checks how, ends the failures, and returns true to have it tried again. */
static bool must_retry(trial *run, const still_error *error)
{
    if (error->status == STILL_OK)
        return false;
    assert_false(run->failed);
    assert_status(error->status, run->of_heap ? STILL_OUT_OF_MEMORY : STILL_IO_ERROR);
    assert_mentions(error->message, run->of_heap ? "out of memory" : " the recording: ");
    test_heap_stop_failing(&run->heap);
    tape_stop_failing(&run->t);
    run->failed = true;
    return true;
}

static void for_each_failure(bool of_heap, void (*attempt)(trial *, const match *), const match *m)
{
    for (int for_ever = 0; for_ever < 2; for_ever++) {
        trial run = {.of_heap = of_heap, .for_ever = for_ever};
        for (bool reached = true; reached; run.turn++) {
            run.t = tape_empty();
            attempt(&run, m);
            assert_int_equal(run.heap.live_bytes, 0);
            reached = run.failed || run.heap.failures > 0;
            tape_free(&run.t);
        }
        assert_true(run.turn > 3);
    }
}

/* Enough frames to make the writer list its chunks before the close. */
enum {
    MANY_FRAMES = 1030
};

static size_t match_frame(size_t index)
{
    return index < MATCH_FRAMES ? index : MATCH_FRAMES - 1;
}

static void write_frames(trial *run, const match *m, size_t count, size_t armed_at)
{
    test_heap_init(&run->heap);
    if (armed_at == 0)
        arm(run);
    still_sink sink = tape_sink(&run->t);
    still_recorder_desc desc = {.allocator = &run->heap.allocator};
    still_error error;
    still_recorder *recorder = NULL;
    do
        recorder = still_recorder_create_sink(&sink, &desc, &error);
    while (must_retry(run, &error));
    do
        still_recorder_set_name(recorder, 1, "ball", &error);
    while (must_retry(run, &error));
    for (size_t i = 0; i < count; i++) {
        if (i == armed_at && i > 0 && run->of_heap)
            test_heap_fail_after(&run->heap, run->turn, run->for_ever);
        else if (i == armed_at && i > 0)
            tape_fail_after(&run->t, run->turn, run->for_ever);
        if (armed_at > 0 && i >= armed_at) {
            do
                still_recorder_set_name(recorder, 2, "late", &error);
            while (must_retry(run, &error));
        }
        do
            still_recorder_append(recorder, m->frames[match_frame(i)], &error);
        while (must_retry(run, &error));
    }
    still_recorder_close(recorder, &error);
    bool torn = must_retry(run, &error);
    tape_stop_failing(&run->t);

    still_recording *recording = tape_open(&run->t);
    assert_int_equal(still_recording_frame_count(recording), count);
    for (size_t i = armed_at; i < count; i++)
        assert_frame_is(recording, i, m->frames[match_frame(i)]);
    assert_string_equal(still_recording_name(recording, 1), "ball");
    still_recording_info info = still_recording_get_info(recording);
    assert_int_equal(info.torn, torn);
    assert_int_equal(info.ignored_bytes, 0);
    assert_int_equal(info.geometry_count, MATCH_GEOMETRIES);
    still_recording_close(recording);
}

static void write_match(trial *run, const match *m)
{
    write_frames(run, m, MATCH_FRAMES, 0);
}

static void write_past_a_list(trial *run, const match *m)
{
    run->failed = false;
    write_frames(run, m, MANY_FRAMES, MANY_FRAMES - 15);
}

static void a_recorder_carries_on_after_each_failed_allocation(void **state)
{
    for_each_failure(true, write_match, *state);
    for_each_failure(true, write_past_a_list, *state);
}

static void a_recorder_carries_on_after_each_failed_write(void **state)
{
    for_each_failure(false, write_match, *state);
    for_each_failure(false, write_past_a_list, *state);
}

/* Long names between the frames keep each of them out of the reader's window. */
static void record_spaced_match(tape *t, const match *m)
{
    static char name[9000];
    memset(name, 'x', sizeof name - 1);
    still_recorder *recorder = tape_record(t);
    for (size_t i = 0; i < MATCH_FRAMES; i++) {
        assert_ok(still_recorder_set_name(recorder, i, name, NULL));
        assert_ok(still_recorder_append(recorder, m->frames[i], NULL));
    }
    assert_ok(still_recorder_close(recorder, NULL));
}

static void read_match(trial *run, const match *m)
{
    arm(run);
    still_source source = tape_source(&run->t);
    still_recording_desc desc = {.allocator = &run->heap.allocator, .salvage = true};
    still_error error;
    still_recording *recording = NULL;
    do
        recording = still_recording_open_source(&source, &desc, &error);
    while (must_retry(run, &error));
    assert_int_equal(still_recording_frame_count(recording), MATCH_FRAMES);

    static const size_t order[] = {0, 7, 1, 2, 3, 4, 5, 6, 11, 0};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        /* After a failure it goes on to another frame, which must not be affected. */
        const still_snapshot *frame = still_recording_frame(recording, order[i], &error);
        assert_int_equal(must_retry(run, &error), frame == NULL);
        if (frame)
            assert_same_frame(frame, m->frames[order[i]]);
        still_snapshot_release(frame);
    }
    do
        still_recording_verify(recording, NULL, NULL, &error);
    while (must_retry(run, &error));
    still_recording_close(recording);
}

static void read_closed_match(trial *run, const match *m)
{
    record_spaced_match(&run->t, m);
    read_match(run, m);
}

static void read_torn_match(trial *run, const match *m)
{
    record_spaced_match(&run->t, m);
    static const uint8_t zeros[20000] = {0};
    run->t.size -= 44;
    tape_add(&run->t, zeros, sizeof zeros);
    read_match(run, m);
}

static void a_recording_carries_on_after_each_failed_allocation(void **state)
{
    for_each_failure(true, read_closed_match, *state);
    for_each_failure(true, read_torn_match, *state);
}

static void a_recording_carries_on_after_each_failed_read(void **state)
{
    for_each_failure(false, read_closed_match, *state);
    for_each_failure(false, read_torn_match, *state);
}

static void a_write_that_cannot_be_undone_ends_the_recording(void **state)
{
    const match *m = *state;
    for (int has_truncate = 0; has_truncate < 2; has_truncate++) {
        tape t = tape_empty();
        t.cannot_truncate = true;
        still_sink sink = tape_sink(&t);
        sink.truncate = has_truncate ? sink.truncate : NULL;
        still_recorder *recorder = still_recorder_create_sink(&sink, NULL, NULL);
        assert_ok(still_recorder_append(recorder, m->frames[0], NULL));
        tape_fail_after(&t, 0, false);
        still_error error;
        assert_status(still_recorder_append(recorder, m->frames[1], &error), STILL_IO_ERROR);
        assert_mentions(error.message, "No space left");
        assert_status(still_recorder_append(recorder, m->frames[1], &error), STILL_IO_ERROR);
        assert_mentions(error.message, "could not be undone");
        assert_status(still_recorder_close(recorder, NULL), STILL_IO_ERROR);

        still_recording *recording = tape_open(&t);
        assert_holds_match(recording, m, 1);
        still_recording_close(recording);
        tape_free(&t);
    }
}

#define assert_invalid(call, words)                          \
    do {                                                     \
        error.status = STILL_OK;                             \
        (void)(call);                                        \
        assert_status(error.status, STILL_INVALID_ARGUMENT); \
        assert_mentions(error.message, words);               \
    } while (0)

static void a_recorder_names_each_bad_argument(void **state)
{
    const match *m = *state;
    tape t = tape_empty();
    still_sink sink = tape_sink(&t);
    still_recorder_desc bad_heap = {.allocator = &(still_allocator){0}};
    still_error error;
    assert_invalid(still_recorder_create(NULL, NULL, &error), "path");
    assert_invalid(still_recorder_create(scratch_path(), &bad_heap, &error), "allocator");
    assert_invalid(still_recorder_create_sink(NULL, NULL, &error), "sink");
    assert_invalid(still_recorder_create_sink(&(still_sink){0}, NULL, &error), "write");
    assert_invalid(still_recorder_create_sink(&sink, &bad_heap, &error), "allocator");
    assert_invalid(still_recorder_append(NULL, m->frames[0], &error), "recorder");
    assert_invalid(still_recorder_set_name(NULL, 0, "", &error), "recorder");
    assert_ok(still_recorder_close(NULL, &error));

    still_recorder *recorder = tape_record(&t);
    still_world *world = still_world_create(NULL, NULL);
    assert_invalid(still_recorder_append(recorder, NULL, &error), "snapshot");
    assert_invalid(still_recorder_append(recorder, still_world_view(world), &error), "view");
    assert_invalid(still_recorder_set_name(recorder, 0, NULL, &error), "name");
    assert_ok(still_recorder_close(recorder, &error));
    still_world_destroy(world);
    tape_free(&t);
}

static void a_recording_names_each_bad_argument(void **state)
{
    match *m = *state;
    still_recording_desc bad_heap = {.allocator = &(still_allocator){0}};
    still_error error;
    assert_invalid(still_recording_open(NULL, NULL, &error), "path");
    assert_invalid(still_recording_open("any", &bad_heap, &error), "allocator");
    assert_invalid(still_recording_open_memory(NULL, 1, NULL, &error), "memory");
    assert_invalid(still_recording_open_memory("", 0, &bad_heap, &error), "allocator");
    assert_invalid(still_recording_open_source(NULL, NULL, &error), "source");
    assert_invalid(still_recording_open_source(&(still_source){0}, NULL, &error), "read");

    size_t index;
    still_stamp stamp;
    assert_invalid(still_recording_frame(NULL, 0, &error), "recording");
    assert_invalid(still_recording_stamp(NULL, 0, &stamp, &error), "recording");
    assert_invalid(still_recording_find_tick(NULL, 0, &index, &error), "recording");
    assert_invalid(still_recording_verify(NULL, NULL, NULL, &error), "recording");
    assert_int_equal(still_recording_frame_count(NULL), 0);
    assert_int_equal(still_recording_get_info(NULL).version, 0);
    assert_null(still_recording_name(NULL, 0));
    assert_null(still_recording_name_at(NULL, 0, NULL));
    still_recording_close(NULL);

    still_recording *recording = tape_open(&m->closed);
    assert_invalid(still_recording_frame(recording, MATCH_FRAMES, &error), "has 12");
    assert_invalid(still_recording_stamp(recording, 0, NULL, &error), "stamp");
    assert_invalid(still_recording_find_tick(recording, 0, NULL, &error), "index");
    still_recording_close(recording);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recorder_carries_on_after_each_failed_allocation),
        cmocka_unit_test(a_recorder_carries_on_after_each_failed_write),
        cmocka_unit_test(a_recording_carries_on_after_each_failed_allocation),
        cmocka_unit_test(a_recording_carries_on_after_each_failed_read),
        cmocka_unit_test(a_write_that_cannot_be_undone_ends_the_recording),
        cmocka_unit_test(a_recorder_names_each_bad_argument),
        cmocka_unit_test(a_recording_names_each_bad_argument),
    };
    return cmocka_run_group_tests(tests, match_setup, match_teardown);
}
