/* Recordings in real files, and what the operating system can do to them. */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "snapshot/recording/chunk.h"
#include "snapshot/recording/file.h"
#include "tests/recording/fixture.h"

#include <stdio.h>

#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static void record_match(const char *path, bool overwrite, const match *m, size_t count)
{
    still_recorder_desc desc = {.overwrite = overwrite};
    still_recorder *recorder = still_recorder_create(path, &desc, NULL);
    for (size_t i = 0; i < count; i++)
        assert_ok(still_recorder_append(recorder, m->frames[i], NULL));
    assert_ok(still_recorder_close(recorder, NULL));
}

static void assert_file_holds(const char *path, const match *m, size_t count, bool torn)
{
    still_recording *recording = still_recording_open(path, NULL, NULL);
    assert_non_null(recording);
    assert_holds_match(recording, m, count);
    assert_int_equal(still_recording_get_info(recording).torn, torn);
    assert_ok(still_recording_verify(recording, NULL, NULL, NULL));
    still_recording_close(recording);
}

static void a_file_is_overwritten_only_when_asked(void **state)
{
    const char *path = scratch_path();
    record_match(path, false, *state, MATCH_FRAMES);
    still_error error;
    assert_null(still_recorder_create(path, NULL, &error));
    assert_status(error.status, STILL_IO_ERROR);
    assert_mentions(error.message, path);
    assert_mentions(error.message, "it exists");
    assert_file_holds(path, *state, MATCH_FRAMES, false);

    record_match(path, true, *state, 2);
    assert_file_holds(path, *state, 2, false);
    assert_int_equal(remove(path), 0);
}

static void a_file_opens_while_it_is_being_written(void **state)
{
    const match *m = *state;
    const char *path = scratch_path();
    still_recorder *recorder = still_recorder_create(path, NULL, NULL);
    for (size_t i = 0; i < MATCH_FRAMES; i++) {
        assert_file_holds(path, m, i, true);
        assert_ok(still_recorder_append(recorder, m->frames[i], NULL));
    }
    assert_ok(still_recorder_close(recorder, NULL));
    assert_int_equal(remove(path), 0);
}

static void a_file_that_shrinks_under_its_reader_gives_an_error(void **state)
{
    const char *path = scratch_path();
    record_match(path, false, *state, MATCH_FRAMES);
    still_recording *recording = still_recording_open(path, NULL, NULL);
    record_match(path, true, *state, 0);
    assert_status(still_recording_verify(recording, NULL, NULL, NULL), STILL_IO_ERROR);
    still_recording_close(recording);
    assert_int_equal(remove(path), 0);
}

static void a_bad_path_is_named_with_its_cause(void **state)
{
    (void)state;
    still_error error;
    assert_null(still_recording_open("no/such.still", NULL, &error));
    assert_status(error.status, STILL_IO_ERROR);
    assert_string_equal(error.message, "cannot open 'no/such.still': No such file or directory");
    assert_null(still_recording_open(".", NULL, &error));
    assert_status(error.status, STILL_IO_ERROR);

    char path[241];
    for (size_t i = 0; i < sizeof path; i++)
        path[i] = "folder/x"[i % 8];
    path[sizeof path - 1] = '\0';
    assert_null(still_recorder_create(path, NULL, &error));
    assert_mentions(error.message, "cannot create '...");
    assert_mentions(error.message, "folder/x': No such file or directory");
}

/* The match, then 5 GiB of a chunk that readers skip and that takes no disk, then a frame. */
static void a_frame_past_4_gib_opens(void **state)
{
    const match *m = *state;
    size_t last_start = m->ends[MATCH_FRAMES - 2], last_end = m->ends[MATCH_FRAMES - 1];
    chunk gap = {.offset = last_start, .size = 5ull << 30, .kind = CHUNK_KIND('v', 'o', 'i', 'd')};
    chunk last;
    assert_true(still_chunk_decode(m->closed.bytes + last_start, last_start, &last));
    last.offset = chunk_end(&gap);
    uint8_t headers[2][CHUNK_HEADER_SIZE];
    still_chunk_encode(&gap, headers[0]);
    still_chunk_encode(&last, headers[1]);

    const char *path = scratch_path();
    int file = NO_FILE;
    still_sink sink;
    assert_ok(still_file_create(path, false, &file, &sink, NULL));
    assert_int_equal(sink.write(&file, m->closed.bytes, last_start), 0);
    assert_int_equal(sink.write(&file, headers[0], CHUNK_HEADER_SIZE), 0);
    assert_int_equal(sink.truncate(&file, last.offset), 0);
    assert_int_equal(sink.write(&file, headers[1], CHUNK_HEADER_SIZE), 0);
    assert_int_equal(sink.write(&file, m->closed.bytes + last_end - last.size, (size_t)last.size),
                     0);
    assert_int_equal(still_system_close(file), 0);

    still_recording *recording = still_recording_open(path, NULL, NULL);
    assert_holds_match(recording, m, MATCH_FRAMES);
    assert_int_equal(still_recording_get_info(recording).bytes, chunk_end(&last));
    still_recording_close(recording);
    assert_int_equal(remove(path), 0);
}

#ifndef _WIN32

/* Appends for ever, and sends a byte for each frame that is acknowledged. */
static void write_until_killed(const char *path, const match *m, int acknowledgements)
{
    still_recorder *recorder = still_recorder_create(path, NULL, NULL);
    for (size_t i = 0;; i++) {
        if (still_recorder_append(recorder, m->frames[i % MATCH_FRAMES], NULL) != STILL_OK ||
            write(acknowledgements, "", 1) != 1)
            _exit(1);
    }
}

static void every_acknowledged_frame_survives_a_killed_writer(void **state)
{
    const match *m = *state;
    for (size_t patience = 1; patience < 2000; patience *= 4) {
        const char *path = scratch_path();
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        pid_t writer = fork();
        assert_true(writer >= 0);
        if (writer == 0) {
            close(ends[0]);
            write_until_killed(path, m, ends[1]);
        }
        close(ends[1]);
        size_t acknowledged = 0;
        for (char byte; read(ends[0], &byte, 1) == 1;) {
            if (++acknowledged == patience)
                assert_int_equal(kill(writer, SIGKILL), 0);
        }
        close(ends[0]);
        int how = 0;
        assert_int_equal(waitpid(writer, &how, 0), writer);
        assert_true(WIFSIGNALED(how));

        still_recording *recording = still_recording_open(path, NULL, NULL);
        size_t count = still_recording_frame_count(recording);
        assert_in_range(count, acknowledged, acknowledged + 1);
        for (size_t i = count > 30 ? count - 30 : 0; i < count; i++)
            assert_frame_is(recording, i, m->frames[i % MATCH_FRAMES]);
        still_recording_close(recording);
        assert_int_equal(remove(path), 0);
    }
}

/* A limit on file size makes the kernel cut a write short and fail the next, as a full disk does.
 */
static void a_full_disk_leaves_the_earlier_frames_whole(void **state)
{
    const match *m = *state;
    const char *path = scratch_path();
    still_recorder *recorder = still_recorder_create(path, NULL, NULL);
    assert_ok(still_recorder_append(recorder, m->frames[0], NULL));

    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){m->ends[0] + 300, usual.rlim_max}),
                     0);
    still_error error;
    still_recorder_append(recorder, m->frames[1], &error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_status(error.status, STILL_IO_ERROR);
    assert_string_equal(error.message, "cannot write the recording: File too large");
    assert_file_holds(path, m, 1, true);

    assert_ok(still_recorder_append(recorder, m->frames[1], NULL));
    assert_ok(still_recorder_close(recorder, NULL));
    assert_file_holds(path, m, 2, false);
    assert_int_equal(remove(path), 0);
}

static void a_pipe_is_refused_without_waiting_for_a_writer(void **state)
{
    (void)state;
    const char *path = scratch_path();
    assert_int_equal(mkfifo(path, 0600), 0);
    still_error error;
    assert_null(still_recording_open(path, NULL, &error));
    assert_mentions(error.message, "not a regular file");
    assert_int_equal(remove(path), 0);
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_is_overwritten_only_when_asked),
        cmocka_unit_test(a_file_opens_while_it_is_being_written),
        cmocka_unit_test(a_file_that_shrinks_under_its_reader_gives_an_error),
        cmocka_unit_test(a_bad_path_is_named_with_its_cause),
        cmocka_unit_test(a_frame_past_4_gib_opens),
#ifndef _WIN32
        cmocka_unit_test(every_acknowledged_frame_survives_a_killed_writer),
        cmocka_unit_test(a_full_disk_leaves_the_earlier_frames_whole),
        cmocka_unit_test(a_pipe_is_refused_without_waiting_for_a_writer),
#endif
    };
    return cmocka_run_group_tests(tests, match_setup, match_teardown);
}
