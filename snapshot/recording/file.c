#include "snapshot/recording/file.h"

#include <errno.h>
#include <string.h>

static int write_all(void *file, const void *bytes, size_t size)
{
    return still_system_write(*(const int *)file, bytes, size);
}

static int truncate_to(void *file, uint64_t size)
{
    return still_system_resize(*(const int *)file, size);
}

static int read_all(void *file, uint64_t offset, void *bytes, size_t size)
{
    return still_system_read(*(const int *)file, offset, bytes, size);
}

const char *still_errno_meaning(int code)
{
    return strerror(code); /* NOLINT(concurrency-mt-unsafe): known codes give constant text */
}

/* A long path loses its start, so that the cause still fits the message. */
static still_status fail_on_path(still_error *error, const char *action, const char *path,
                                 const char *cause)
{
    size_t length = strlen(path), shown = length < 160 ? length : 160;
    return still_fail(error, STILL_IO_ERROR, "cannot %s '%s%s': %s", action,
                      shown < length ? "..." : "", path + length - shown, cause);
}

still_status still_file_create(const char *path, bool overwrite, int *file, still_sink *sink,
                               still_error *error)
{
    int code = still_system_open(path, overwrite ? FILE_TO_REPLACE : FILE_TO_CREATE, file);
    if (code != 0)
        return fail_on_path(error, "create", path,
                            code == EEXIST ? "it exists, and overwriting was not asked for"
                                           : still_errno_meaning(code));
    *sink = (still_sink){write_all, truncate_to, file};
    return STILL_OK;
}

still_status still_file_open(const char *path, int *file, still_source *source, still_error *error)
{
    bool regular = false;
    uint64_t size = 0;
    int code = still_system_open(path, FILE_TO_READ, file);
    if (code == 0)
        code = still_system_measure(*file, &regular, &size);
    if (!regular)
        return fail_on_path(error, "open", path,
                            code != 0 ? still_errno_meaning(code) : "it is not a regular file");
    *source = (still_source){read_all, file, size};
    return STILL_OK;
}
