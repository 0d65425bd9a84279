/* Files as sinks and sources, with 64-bit offsets on every platform and no hidden allocation. */
#ifndef SNAPSHOT_RECORDING_FILE_H
#define SNAPSHOT_RECORDING_FILE_H

#include <stillframe/recording.h>

enum {
    NO_FILE = -1
};

/* Both set `*file`, which is the context of the result and so must not move. */
still_status still_file_create(const char *path, bool overwrite, int *file, still_sink *sink,
                               still_error *error);
still_status still_file_open(const char *path, int *file, still_source *source, still_error *error);

/* Returns 0 or an errno value. Accepts NO_FILE. */
int still_file_close(int file);

/* Fails with STILL_IO_ERROR: "cannot <action>: <what the errno value means>". */
still_status still_fail_io(still_error *error, const char *action, int code);

#endif
