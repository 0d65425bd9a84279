/* The system's own calls fail, or do part of their work. The linker sends them through here. */
#define _POSIX_C_SOURCE 200809L

#include "tests/recording/fixture.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    bool grudging;  /* every other call is interrupted, and the rest move a few bytes */
    int sync_code;  /* what syncing a file fails with, or 0 */
    int close_code; /* the same for closing one */
    unsigned calls; /* that could have been interrupted */
    off_t synced;   /* the size of the last file that was synced */
    int folders_synced;
} kernel;

ssize_t __real_write(int file, const void *bytes, size_t size),
    __wrap_write(int, const void *, size_t);
ssize_t __real_pread64(int file, void *bytes, size_t size, int64_t offset),
    __wrap_pread64(int, void *, size_t, int64_t);
int __real_close(int file), __wrap_close(int);
int __wrap_fsync(int file);

static bool fails_with(int code)
{
    if (code != 0)
        errno = code;
    return code != 0;
}

static bool is_interrupted(void)
{
    return fails_with(kernel.grudging && kernel.calls++ % 2 == 0 ? EINTR : 0);
}

static size_t share_of(size_t size)
{
    return kernel.grudging && size > 37 ? 37 : size;
}

ssize_t __wrap_write(int file, const void *bytes, size_t size)
{
    return is_interrupted() ? -1 : __real_write(file, bytes, share_of(size));
}

ssize_t __wrap_pread64(int file, void *bytes, size_t size, int64_t offset)
{
    return is_interrupted() ? -1 : __real_pread64(file, bytes, share_of(size), offset);
}

int __wrap_close(int file)
{
    return __real_close(file) != 0 || fails_with(kernel.close_code) ? -1 : 0;
}

int __wrap_fsync(int file)
{
    struct stat facts;
    if (fstat(file, &facts) != 0 || is_interrupted() || fails_with(kernel.sync_code))
        return -1;
    if (S_ISDIR(facts.st_mode))
        kernel.folders_synced++;
    else
        kernel.synced = facts.st_size;
    return 0;
}

/* Records the match and reads it back. Returns the status of the close. */
static still_status record_and_read(const match *m, still_error *error)
{
    const char *path = scratch_path();
    kernel.synced = kernel.folders_synced = 0;
    still_recorder *recorder = still_recorder_create(path, NULL, NULL);
    for (size_t i = 0; i < MATCH_FRAMES; i++)
        assert_ok(still_recorder_append(recorder, m->frames[i], NULL));
    assert_int_equal(kernel.synced, 0); /* a frame must not wait for the disk */
    still_status status = still_recorder_close(recorder, error);

    still_recording *recording = still_recording_open(path, NULL, NULL);
    assert_holds_match(recording, m, MATCH_FRAMES);
    if (kernel.sync_code == 0)
        assert_int_equal(kernel.synced, still_recording_get_info(recording).bytes);
    still_recording_close(recording);
    assert_int_equal(remove(path), 0);
    kernel.grudging = false;
    kernel.sync_code = kernel.close_code = 0;
    return status;
}

static void a_closed_recording_is_on_the_disk_with_its_name(void **state)
{
    assert_ok(record_and_read(*state, NULL));
    assert_int_equal(kernel.folders_synced, 1);
}

static void interrupted_and_partial_calls_are_carried_on(void **state)
{
    kernel.grudging = true;
    assert_ok(record_and_read(*state, NULL));
    assert_true(kernel.calls > 100);
}

static void a_failure_to_sync_or_to_close_is_reported(void **state)
{
    still_error error;
    kernel.sync_code = ENOSPC;
    assert_status(record_and_read(*state, &error), STILL_IO_ERROR);
    assert_string_equal(error.message, "cannot close the recording: No space left on device");
    kernel.close_code = EIO;
    assert_status(record_and_read(*state, &error), STILL_IO_ERROR);
    assert_string_equal(error.message, "cannot close the recording: Input/output error");
}

static void what_cannot_be_synced_at_all_still_takes_a_recording(void **state)
{
    kernel.sync_code = EINVAL;
    assert_ok(record_and_read(*state, NULL));

    kernel.sync_code = EIO;
    still_recorder_desc desc = {.overwrite = true};
    still_recorder *recorder = still_recorder_create("/dev/null", &desc, NULL);
    assert_non_null(recorder);
    assert_ok(still_recorder_close(recorder, NULL));
    kernel.sync_code = 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_recording_is_on_the_disk_with_its_name),
        cmocka_unit_test(interrupted_and_partial_calls_are_carried_on),
        cmocka_unit_test(a_failure_to_sync_or_to_close_is_reported),
        cmocka_unit_test(what_cannot_be_synced_at_all_still_takes_a_recording),
    };
    return cmocka_run_group_tests(tests, match_setup, match_teardown);
}
