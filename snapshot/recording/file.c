/* The C library's own switches. NOLINTBEGIN(bugprone-reserved-identifier) */
#define _POSIX_C_SOURCE 200809L
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
/* NOLINTEND(bugprone-reserved-identifier) */

#include "snapshot/recording/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32

#include <io.h>
#include <windows.h>

typedef struct _stati64 file_facts;
#define file_get_facts _fstati64
#define file_seek _lseeki64
#define file_write _write
#define file_close _close
#ifndef S_ISREG /* MinGW has it, and MSVC does not */
#define S_ISREG(mode) ((_S_IFMT & (mode)) == _S_IFREG)
#endif

static int file_open(const char *path, int flags)
{
    wchar_t wide[4096];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, 4096)) {
        errno = GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ;
        return NO_FILE;
    }
    return _wopen(wide, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
}

static int file_read_at(int file, void *bytes, unsigned size, int64_t offset)
{
    return file_seek(file, offset, SEEK_SET) < 0 ? -1 : _read(file, bytes, size);
}

static int file_resize(int file, int64_t size)
{
    errno = _chsize_s(file, size);
    return errno ? -1 : 0;
}

#else

#include <unistd.h>

typedef struct stat file_facts;
#define file_get_facts fstat
#define file_seek lseek
#define file_write write
#define file_close close
#define file_read_at pread
#define file_resize ftruncate

static int file_open(const char *path, int flags)
{
    /* Opening a pipe to read would wait for a writer, only for the pipe to be refused. */
    return open(path, flags | O_CLOEXEC | (flags == O_RDONLY ? O_NONBLOCK : 0), 0666);
}

#endif

/* What one system call is asked to move: Windows counts in an int. */
static unsigned portion(size_t size)
{
    return size < 1u << 30 ? (unsigned)size : 1u << 30;
}

static int write_all(void *context, const void *bytes, size_t size)
{
    const int *file = context;
    for (size_t done = 0; done < size;) {
        ptrdiff_t count = file_write(*file, (const char *)bytes + done, portion(size - done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? EIO : errno;
    }
    return 0;
}

static int truncate_to(void *context, uint64_t size)
{
    const int *file = context;
    bool failed =
        file_resize(*file, (int64_t)size) != 0 || file_seek(*file, (int64_t)size, SEEK_SET) < 0;
    return failed ? errno : 0;
}

static int read_all(void *context, uint64_t offset, void *bytes, size_t size)
{
    const int *file = context;
    for (size_t done = 0; done < size;) {
        ptrdiff_t count = file_read_at(*file, (char *)bytes + done, portion(size - done),
                                       (int64_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? EIO : errno; /* none left: it has shrunk since the open */
    }
    return 0;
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
    *file = file_open(path, O_WRONLY | O_CREAT | (overwrite ? O_TRUNC : O_EXCL));
    if (*file == NO_FILE)
        return fail_on_path(error, "create", path,
                            errno == EEXIST ? "it exists, and overwriting was not asked for"
                                            : still_errno_meaning(errno));
    *sink = (still_sink){write_all, truncate_to, file};
    return STILL_OK;
}

still_status still_file_open(const char *path, int *file, still_source *source, still_error *error)
{
    file_facts facts;
    *file = file_open(path, O_RDONLY);
    if (*file == NO_FILE || file_get_facts(*file, &facts) != 0)
        return fail_on_path(error, "open", path, still_errno_meaning(errno));
    if (!S_ISREG(facts.st_mode))
        return fail_on_path(error, "open", path, "it is not a regular file");
    *source = (still_source){read_all, file, (uint64_t)facts.st_size};
    return STILL_OK;
}

int still_file_close(int file)
{
    return file == NO_FILE || file_close(file) == 0 ? 0 : errno;
}
