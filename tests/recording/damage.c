/* A file that is cut, damaged or forged gives the right frames or a clear error. */
#include "snapshot/recording/chunk.h"
#include "tests/recording/fixture.h"
#include "tests/recording/seal.h"
#include "tests/support/allocator.h"
#include "tests/support/random.h"

#include <stdio.h>

static const still_recording_desc salvage = {.salvage = true};

static tape copy_of(const match *m, size_t size)
{
    tape t = tape_empty();
    tape_add(&t, m->closed.bytes, size);
    return t;
}

static size_t end_of_chunk(const match *m, size_t at)
{
    return at + CHUNK_HEADER_SIZE + (size_t)chunk_claimed_size(m->closed.bytes + at);
}

/* At least those that had been acknowledged when the file had this size. */
static size_t frames_within(const match *m, size_t size)
{
    size_t count = 0;
    for (size_t at = PREAMBLE_SIZE; end_of_chunk(m, at) <= size; at = end_of_chunk(m, at))
        count += load_u32(m->closed.bytes + at) == CHUNK_FRAME;
    assert_true(count == MATCH_FRAMES || size < m->ends[count]);
    return count;
}

static void assert_refused(const tape *t, const char *words)
{
    still_error error;
    assert_null(still_recording_open_memory(t->bytes, t->size, NULL, &error));
    assert_status(error.status, STILL_CORRUPT_FILE);
    assert_mentions(error.message, words);
}

static void every_truncation_opens_with_each_complete_frame(void **state)
{
    const match *m = *state;
    for (size_t size = 0; size < m->closed.size; size++) {
        tape t = copy_of(m, size);
        if (size < PREAMBLE_SIZE) {
            assert_refused(&t, "not a recording");
        } else {
            still_recording *recording = tape_open(&t);
            size_t count = frames_within(m, size);
            assert_holds_match(recording, m, count);
            still_recording_info info = still_recording_get_info(recording);
            assert_true(info.torn);
            assert_int_equal(info.bytes, size);
            if (count > 0 && size - m->ends[count - 1] < CHUNK_HEADER_SIZE)
                assert_int_equal(info.ignored_bytes, size - m->ends[count - 1]);
            still_recording_close(recording);
        }
        tape_free(&t);
    }
}

/* The start of what an error should say about damage at `place`. */
static void name_chunk_at(const match *m, size_t place, char words[32])
{
    size_t number = 0;
    for (size_t at = PREAMBLE_SIZE;; number++) {
        at = end_of_chunk(m, at);
        if (place < at)
            break;
    }
    (void)snprintf(words, 32, "chunk %zu (", number);
}

static void assert_right_frames_or_errors(still_recording *recording, const match *m,
                                          size_t damaged_at, const char *words)
{
    still_error error;
    for (size_t i = 0; i < still_recording_frame_count(recording); i++) {
        const still_snapshot *frame = still_recording_frame(recording, i, &error);
        if (frame) {
            assert_int_equal(still_snapshot_hash(frame), still_snapshot_hash(m->frames[i]));
            assert_int_equal(still_snapshot_stamp(frame).tick,
                             still_snapshot_stamp(m->frames[i]).tick);
        } else {
            assert_true(damaged_at < m->ends[i]);
            assert_status(error.status, STILL_CORRUPT_FILE);
            assert_mentions(error.message, words);
        }
        still_snapshot_release(frame);
    }
    assert_status(still_recording_verify(recording, NULL, NULL, &error), STILL_CORRUPT_FILE);
    assert_mentions(error.message, words);
}

static void check_each_flipped_byte(const match *m, size_t size)
{
    tape t = copy_of(m, size);
    for (size_t place = PREAMBLE_SIZE; place < size; place++) {
        t.bytes[place] ^= (uint8_t)(1 << place % 8);
        char words[32];
        name_chunk_at(m, place, words);
        still_recording *recording = still_recording_open_memory(t.bytes, size, NULL, NULL);
        if (recording) {
            assert_int_equal(still_recording_frame_count(recording), MATCH_FRAMES);
        } else {
            assert_refused(&t, words);
            recording = still_recording_open_memory(t.bytes, size, &salvage, NULL);
            assert_true(still_recording_frame_count(recording) >= frames_within(m, place));
        }
        assert_right_frames_or_errors(recording, m, place, words);
        still_recording_close(recording);
        t.bytes[place] = m->closed.bytes[place];
    }
    tape_free(&t);
}

static void every_flipped_byte_of_a_closed_file_is_named(void **state)
{
    const match *m = *state;
    check_each_flipped_byte(m, m->closed.size);
}

static void no_flipped_byte_of_an_unclosed_file_passes_for_a_torn_tail(void **state)
{
    const match *m = *state;
    check_each_flipped_byte(m, m->ends[MATCH_FRAMES - 1]);
}

static void frames_after_the_next_whole_one_survive_damage(void **state)
{
    const match *m = *state;
    tape t = copy_of(m, m->closed.size);
    memset(t.bytes + m->ends[2], 0xff, m->ends[3] - m->ends[2]);
    still_recording *recording = tape_open(&t);
    assert_null(still_recording_frame(recording, 3, NULL));
    assert_frame_is(recording, MATCH_FRAMES - 1, m->frames[MATCH_FRAMES - 1]);
    assert_frame_is(recording, 2, m->frames[2]);
    still_recording_close(recording);
    tape_free(&t);
}

static void every_flipped_bit_of_the_preamble_is_refused(void **state)
{
    const match *m = *state;
    for (size_t bit = 0; bit < 8 * (size_t)PREAMBLE_SIZE; bit++) {
        tape t = copy_of(m, m->closed.size);
        t.bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        assert_refused(&t, bit < 64 ? "not a recording" : "damaged");
        assert_int_equal(still_is_recording(t.bytes, 8), bit >= 64);
        tape_free(&t);
    }
    assert_false(still_is_recording(m->closed.bytes, 7));
    assert_false(still_is_recording(NULL, 8));
}

static void a_newer_version_is_named_as_such(void **state)
{
    const match *m = *state;
    tape t = copy_of(m, m->closed.size);
    put_u32(put_u32(t.bytes + 8, 1000), ~1000u);
    assert_refused(&t, "the recording has format version 1000, which is newer");
    put_u32(put_u32(t.bytes + 8, 0), ~0u);
    assert_refused(&t, "damaged");
    tape_free(&t);
}

static void zeros_at_the_end_are_a_torn_tail_but_in_the_middle_are_damage(void **state)
{
    const match *m = *state;
    static const uint8_t zeros[20000] = {0};
    tape t = copy_of(m, m->ends[5] + 10);
    tape_add(&t, zeros, sizeof zeros);
    still_recording *recording = tape_open(&t);
    assert_holds_match(recording, m, 6);
    assert_int_equal(still_recording_get_info(recording).ignored_bytes, sizeof zeros + 10);
    still_recording_close(recording);

    tape_add(&t, "x", 1);
    assert_refused(&t, "damaged header");
    tape_free(&t);
}

static void a_dropped_chunk_or_a_second_recording_is_damage(void **state)
{
    const match *m = *state;
    tape t = copy_of(m, m->ends[3]);
    tape_add(&t, m->closed.bytes + m->ends[4], m->closed.size - m->ends[4]);
    assert_refused(&t, "damaged header");
    tape_free(&t);

    t = copy_of(m, m->closed.size);
    tape_add(&t, m->closed.bytes, m->closed.size);
    assert_refused(&t, "more follows");
    tape_free(&t);
}

static void note_progress(void *context, uint64_t done, uint64_t total)
{
    uint64_t *last = context;
    assert_true(done > *last && done <= total);
    *last = done;
}

static void verify_reads_the_whole_file_as_it_is_now(void **state)
{
    const match *m = *state;
    tape t = copy_of(m, m->closed.size);
    still_recording *recording = tape_open(&t);
    uint64_t done = 0;
    assert_ok(still_recording_verify(recording, note_progress, &done, NULL));
    assert_int_equal(done, t.size);
    t.bytes[m->ends[0] - 1] ^= 1;
    still_error error;
    assert_status(still_recording_verify(recording, NULL, NULL, &error), STILL_CORRUPT_FILE);
    assert_string_equal(error.message,
                        "chunk 1 (DIFF at byte 66) is damaged: its checksum does not match");
    still_recording_close(recording);
    tape_free(&t);
}

/* ---- Lies behind valid checksums */

static tape forgery(void)
{
    uint8_t preamble[PREAMBLE_SIZE];
    still_preamble_encode(preamble);
    tape t = tape_empty();
    tape_add(&t, preamble, sizeof preamble);
    return t;
}

static void forge_chunk(tape *t, const char *kind, const void *payload, size_t size)
{
    chunk forged = {
        .offset = t->size,
        .size = size,
        .checksum = still_chunk_checksum(payload, size),
        .kind = load_u32((const uint8_t *)kind),
    };
    uint8_t header[CHUNK_HEADER_SIZE];
    still_chunk_encode(&forged, header);
    tape_add(t, header, sizeof header);
    tape_add(t, payload, size);
}

/* Opens and verifies with a heap that shows whether a count was believed. */
static still_error judge(const tape *t)
{
    test_heap heap;
    test_heap_init(&heap);
    still_recording_desc desc = {.allocator = &heap.allocator};
    still_error error;
    still_recording *recording = still_recording_open_memory(t->bytes, t->size, &desc, &error);
    if (recording)
        still_recording_verify(recording, NULL, NULL, &error);
    assert_true(heap.live_bytes < 1 << 20);
    still_recording_close(recording);
    assert_int_equal(heap.live_bytes, 0);
    return error;
}

#define BYTES(text) text, sizeof(text) - 1
#define ENDLESS "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
#define ZERO "\0\0\0\0"
#define ONE "\0\0\x80\x3f"
#define NOT_A_NUMBER "\0\0\xc0\x7f"
#define UNTURNED ZERO ZERO ZERO ONE
#define BALL "\1\0" ONE ZERO ZERO
/* No slots kept; then slot 0 with an identity, a rotation and a shape: generation 1, enabled. */
#define FIRST_BODY "\0\0\x0d\1\3\0"
#define TRIANGLE "\3" ZERO ZERO ZERO ONE ZERO ZERO ZERO ONE ZERO

static const struct lie {
    const char *kind, *payload;
    size_t size;
    const char *words; /* of the error; empty if it is the truth */
} lies[] = {
    {"DIFF", BYTES(FIRST_BODY UNTURNED BALL), ""},
    {"DIFF", BYTES(""), "ends too soon"},
    {"DIFF", BYTES("\1"), "out of range"},
    {"FULL", BYTES("\0"), "none comes before it"},
    {"DIFF", BYTES("\0\2\0"), "slot out of range"},
    {"DIFF", BYTES("\0\1\0"), "slot out of range"},
    {"DIFF", BYTES("\0\xfe\xff\xff\xff\x0f\0"), "slot out of range"},
    {"DIFF", BYTES("\0" ENDLESS), "out of range"},
    {"DIFF", BYTES("\0\0\x80\1"), "out of range"},
    {"DIFF", BYTES("\0\0\1\0\3\0"), "neither alive nor freed"},
    {"DIFF", BYTES("\0\0\1\1\2\0"), "neither alive nor freed"},
    {"DIFF", BYTES("\0\0\1\1\x09\0"), "out of range"},
    {"DIFF", BYTES("\0\0\x40\1"), "changes a freed slot"},
    {"DIFF", BYTES(FIRST_BODY UNTURNED "\1\0" ONE), "ends too soon"},
    {"DIFF", BYTES(FIRST_BODY ONE ONE ONE ONE BALL), "not a unit quaternion"},
    {"DIFF", BYTES(FIRST_BODY UNTURNED "\1\0" NOT_A_NUMBER ZERO ZERO), "is not valid"},
    {"DIFF", BYTES(FIRST_BODY UNTURNED "\x0a\0" ONE ONE ONE), "unknown kind"},
    {"DIFF", BYTES(FIRST_BODY UNTURNED "\7\0" ONE ONE ONE), "is not valid"},
    {"DIFF", BYTES(FIRST_BODY UNTURNED "\7\1" ONE ONE ONE), "does not come before it"},
    {"DIFF", BYTES(FIRST_BODY UNTURNED BALL "\1\2" NOT_A_NUMBER ZERO ZERO), "not finite"},
    {"DIFF", BYTES(FIRST_BODY UNTURNED BALL "\1\x10" NOT_A_NUMBER ONE ONE ONE), "material"},
    {"GEOM", BYTES("\7" TRIANGLE "\1" ZERO "\1\0\0\0\2\0\0\0\0\0\0\0\0"), ""},
    {"GEOM", BYTES("\7" TRIANGLE "\1" ZERO "\1\0\0\0\2\0\0\0\0\0\0\0\0\0"), "bytes to spare"},
    {"GEOM", BYTES("\7" TRIANGLE "\1" ZERO "\1\0\0\0\3\0\0\0\0\0\0\0\0"), "vertex 3"},
    {"GEOM", BYTES("\7" TRIANGLE "\1" ZERO ZERO ZERO "\0\0\0\1" UNTURNED "\0"), "do not fit"},
    {"GEOM", BYTES("\6" ENDLESS), "count that its size cannot hold"},
    {"GEOM", BYTES("\6\x80\x80\x80\x08" ONE ONE ONE), "count that its size cannot hold"},
    {"GEOM", BYTES("\6\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"), "out of range"},
    {"GEOM", BYTES("\6\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\0"), "out of range"},
    {"GEOM", BYTES("\6" TRIANGLE "\0\0\0\0\0\0"), "is not valid"},
    {"GEOM", BYTES("\1\0\0\0\0\0\0\0"), "do not fit"},
    {"GEOM", BYTES("\x08\0\0\1\0\0\0\1\0" ONE ONE "\0\0\0\0\0\0\0"), "do not fit"},
    {"GEOM", BYTES("\x08" ZERO ZERO ONE ONE "\0\0\0\0\0\0\0"), "is not valid"},
    {"GEOM", BYTES("\x09\0\0\0\0\1\x09\1" ONE ONE ONE ZERO ZERO ZERO UNTURNED "\0\0"),
     "does not come before it"},
    {"NAME", BYTES("\1\2ab"), ""},
    {"NAME", BYTES("\1\3ab"), "ends too soon"},
    {"NAME", BYTES("\1" ENDLESS), "out of range"},
    {"note", BYTES("from a later library"), ""},
    {"NO\nE", BYTES(""), "(NO?E at byte 16) is of a kind that this library does not know"},
};

/* Adds the chunk, and frees the tape. */
static void assert_judged(tape *t, const struct lie *told)
{
    forge_chunk(t, told->kind, told->payload, told->size);
    still_error error = judge(t);
    assert_mentions(error.message, told->words);
    assert_status(error.status, told->words[0] ? STILL_CORRUPT_FILE : STILL_OK);
    tape_free(t);
}

static void each_lie_behind_a_valid_checksum_is_named(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof lies / sizeof *lies; i++) {
        tape t = forgery();
        assert_judged(&t, &lies[i]);
    }
}

static void a_bad_pose_spoils_only_the_frames_that_have_it(void **state)
{
    (void)state;
    tape t = forgery();
    forge_chunk(&t, "DIFF", BYTES(FIRST_BODY UNTURNED BALL));
    forge_chunk(&t, "DIFF", BYTES("\1\0\2" NOT_A_NUMBER ZERO ZERO));
    forge_chunk(&t, "DIFF", BYTES("\1\0\2" ONE ZERO ZERO));
    forge_chunk(&t, "DIFF", BYTES("\2"));
    still_recording *recording = tape_open(&t);
    for (size_t i = 0; i < 4; i++) {
        const still_snapshot *frame = still_recording_frame(recording, i, NULL);
        assert_int_equal(frame != NULL, i % 2 == 0);
        if (frame)
            assert_near(still_snapshot_bounds(frame).max.x, i == 0 ? 1 : 2, 1e-4);
        still_snapshot_release(frame);
    }
    still_recording_close(recording);
    tape_free(&t);
}

static void verify_holds_a_whole_frame_to_the_changes_before_it(void **state)
{
    (void)state;
    static const struct lie repeats[] = {
        {"FULL", BYTES(FIRST_BODY UNTURNED BALL), ""},
        {"FULL", BYTES(FIRST_BODY ONE ZERO ZERO ZERO BALL), "differs from the frame"},
        {"FULL", BYTES("\0"), "differs from the frame"},
        {"FULL", BYTES("\1"), "out of range"},
    };
    for (size_t i = 0; i < sizeof repeats / sizeof *repeats; i++) {
        tape t = forgery();
        forge_chunk(&t, "DIFF", BYTES(FIRST_BODY UNTURNED BALL));
        assert_judged(&t, &repeats[i]);
    }
}

static void a_long_chain_of_compounds_does_not_overflow_the_stack(void **state)
{
    (void)state;
    static const char rest[] = ONE ONE ONE ZERO ZERO ZERO UNTURNED "\0\0";
    const uint32_t length = 20000;
    tape t = forgery();
    forge_chunk(&t, "GEOM", BYTES("\x09\0\0\0\0\1" BALL ZERO ZERO ZERO UNTURNED "\0\0"));
    uint8_t payload[128];
    for (uint32_t inner = 1; inner < length; inner++) {
        uint8_t *at = put_varint(put_bytes(payload, BYTES("\x09\0\0\0\0\1\x09")), inner);
        forge_chunk(&t, "GEOM", payload, (size_t)(put_bytes(at, BYTES(rest)) - payload));
    }
    uint8_t *at = put_varint(put_bytes(payload, BYTES(FIRST_BODY UNTURNED "\x09")), length);
    forge_chunk(&t, "DIFF", payload, (size_t)(put_bytes(at, BYTES(ONE ONE ONE)) - payload));

    still_recording *recording = tape_open(&t);
    still_error error;
    assert_null(still_recording_frame(recording, 0, &error));
    assert_mentions(error.message, "nested too deeply");
    still_recording_close(recording);
    tape_free(&t);
}

static void a_size_past_the_end_of_the_file_is_a_torn_tail(void **state)
{
    (void)state;
    tape t = forgery();
    forge_chunk(&t, "DIFF", BYTES("\0"));
    chunk endless = {.offset = PREAMBLE_SIZE, .size = UINT64_MAX - 20, .kind = CHUNK_FRAME};
    still_chunk_encode(&endless, t.bytes + PREAMBLE_SIZE);
    still_recording *recording = tape_open(&t);
    assert_int_equal(still_recording_frame_count(recording), 0);
    assert_int_equal(still_recording_get_info(recording).ignored_bytes, CHUNK_HEADER_SIZE + 1);
    still_recording_close(recording);
    tape_free(&t);
}

static void random_lies_never_crash_or_leak(void **state)
{
    const match *m = *state;
    rng r = {3};
    size_t refused = 0;
    for (int round = 0; round < 3000; round++) {
        tape t = copy_of(m, round % 2 ? m->closed.size : m->ends[MATCH_FRAMES - 1]);
        for (uint32_t edits = 1 + random_below(&r, 3); edits > 0; edits--) {
            size_t place = PREAMBLE_SIZE + random_below(&r, t.size - PREAMBLE_SIZE);
            t.bytes[place] = (uint8_t)random_below(&r, round % 3 ? 256 : 4);
        }
        seal_chunks(t.bytes, t.size);
        still_status status = judge(&t).status;
        assert_true(status == STILL_OK || status == STILL_CORRUPT_FILE);
        refused += status != STILL_OK;
        tape_free(&t);
    }
    assert_in_range(refused, 300, 2700);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_opens_with_each_complete_frame),
        cmocka_unit_test(every_flipped_byte_of_a_closed_file_is_named),
        cmocka_unit_test(no_flipped_byte_of_an_unclosed_file_passes_for_a_torn_tail),
        cmocka_unit_test(frames_after_the_next_whole_one_survive_damage),
        cmocka_unit_test(every_flipped_bit_of_the_preamble_is_refused),
        cmocka_unit_test(a_newer_version_is_named_as_such),
        cmocka_unit_test(zeros_at_the_end_are_a_torn_tail_but_in_the_middle_are_damage),
        cmocka_unit_test(a_dropped_chunk_or_a_second_recording_is_damage),
        cmocka_unit_test(verify_reads_the_whole_file_as_it_is_now),
        cmocka_unit_test(each_lie_behind_a_valid_checksum_is_named),
        cmocka_unit_test(a_bad_pose_spoils_only_the_frames_that_have_it),
        cmocka_unit_test(verify_holds_a_whole_frame_to_the_changes_before_it),
        cmocka_unit_test(a_long_chain_of_compounds_does_not_overflow_the_stack),
        cmocka_unit_test(a_size_past_the_end_of_the_file_is_a_torn_tail),
        cmocka_unit_test(random_lies_never_crash_or_leak),
    };
    return cmocka_run_group_tests(tests, match_setup, match_teardown);
}
