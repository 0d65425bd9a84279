/* What the tests of recordings share: a file in memory, a small match, and ways to compare. */
#ifndef TESTS_RECORDING_FIXTURE_H
#define TESTS_RECORDING_FIXTURE_H

#include "tests/support/check.h"

#define NEVER SIZE_MAX

/* A recording in memory, whose reads and writes fail on demand. A failed write adds half. */
typedef struct tape {
    uint8_t *bytes;
    size_t size, capacity;
    size_t calls, bytes_read;
    size_t first_failure, last_failure; /* the calls numbered from one to the other fail */
    bool cannot_truncate;
} tape;

tape tape_empty(void);
void tape_add(tape *t, const void *bytes, size_t size);
void tape_free(tape *t);

/* Lets `successes` more calls through, then fails one, or with `for_ever` all of them. */
void tape_fail_after(tape *t, size_t successes, bool for_ever);
void tape_stop_failing(tape *t);

still_sink tape_sink(tape *t);
still_source tape_source(tape *t);

/* These two assert that they work. */
still_recorder *tape_record(tape *t);
still_recording *tape_open(tape *t);

enum {
    MATCH_FRAMES = 12,
    MATCH_GEOMETRIES = 5,
};

/* Every kind of shape and of edit. The golden file holds this, so it must never change. */
typedef struct match {
    const still_snapshot *frames[MATCH_FRAMES];
    tape closed;               /* all of it, with names */
    size_t ends[MATCH_FRAMES]; /* the size of the file after each append */
} match;

/* For a cmocka group, whose state is then the match. */
int match_setup(void **state);
int match_teardown(void **state);

/* The stamp, the hash, and every field of every body, bit for bit. */
void assert_same_frame(const still_snapshot *actual, const still_snapshot *expected);

/* Reads that frame and compares it. */
void assert_frame_is(still_recording *recording, size_t index, const still_snapshot *expected);

/* It has the first `count` frames of the match, and no more. */
void assert_holds_match(still_recording *recording, const match *m, size_t count);

still_body add_body(still_world *world, still_shape shape, still_vec3 position, uint64_t user);

/* A path in the working directory that no other process uses, with no file at it. */
const char *scratch_path(void);

#endif
