/* Files as sinks and sources. */
#ifndef SNAPSHOT_RECORDING_FILE_H
#define SNAPSHOT_RECORDING_FILE_H

#include "index/base/error.h"
#include "index/base/platform.h"

#include <stillframe/recording.h>

/* Both set `*file`, which is the context of the result and so must not move. */
still_status still_file_create(const char *path, bool overwrite, int *file, still_sink *sink,
                               still_error *error);
still_status still_file_open(const char *path, int *file, still_source *source, still_error *error);

const char *still_errno_meaning(int code);

#define still_fail_io(error, action, code) \
    still_fail(error, STILL_IO_ERROR, "cannot " action ": %s", still_errno_meaning(code))

#endif
