/* Everything that differs between operating systems. */
#define _DEFAULT_SOURCE /* the C library's own switch, for POSIX and madvise */
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64

#include "index/base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LONGEST_PATH = 4096
};

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <io.h>
#include <windows.h>

typedef struct _stati64 file_facts;
#define file_get_facts _fstati64
#define file_seek _lseeki64
#define file_write _write
#define file_sync _commit
#define file_close _close
#ifndef S_ISREG /* MinGW has it, and MSVC does not */
#define S_ISREG(mode) ((_S_IFMT & (mode)) == _S_IFREG)
#endif

static int file_open(const char *path, int flags)
{
    wchar_t wide[LONGEST_PATH];
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, LONGEST_PATH)) {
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

#include <sys/mman.h>
#include <unistd.h>

typedef struct stat file_facts;
#define file_get_facts fstat
#define file_seek lseek
#define file_write write
#define file_sync fsync
#define file_close close
#define file_read_at pread
#define file_resize ftruncate

/* A new file's name is in its folder, which syncing the file need not store. A folder that may not
 * be read, or whose file system cannot sync one, is no reason to refuse the file. */
static void sync_folder_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    char name[LONGEST_PATH];
    (void)snprintf(name, sizeof name, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder != NO_FILE) {
        (void)fsync(folder);
        (void)close(folder);
    }
}

static int file_open(const char *path, int flags)
{
    /* Opening a pipe to read would wait for a writer, only for the pipe to be refused. */
    int file = open(path, flags | O_CLOEXEC | (flags == O_RDONLY ? O_NONBLOCK : 0), 0666);
    if (file != NO_FILE && flags & O_CREAT)
        sync_folder_of(path);
    return file;
}

#endif

/* A walk through a large tree misses the TLB at almost every node, unless its pages are huge. */
void still_system_advise_pages(void *block, size_t size, bool small)
{
#ifdef MADV_HUGEPAGE
    const size_t huge_page = (size_t)2 << 20;
    size_t lead = (0 - (uintptr_t)block) % huge_page;
    if (size >= lead + huge_page)
        (void)madvise((char *)block + lead, (size - lead) / huge_page * huge_page,
                      small ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
#else
    (void)block;
    (void)size;
    (void)small;
#endif
}

int still_system_open(const char *path, file_mode mode, int *file)
{
    static const int flags[] = {
        [FILE_TO_READ] = O_RDONLY,
        [FILE_TO_CREATE] = O_WRONLY | O_CREAT | O_EXCL,
        [FILE_TO_REPLACE] = O_WRONLY | O_CREAT | O_TRUNC,
    };
    *file = file_open(path, flags[mode]);
    return *file == NO_FILE ? errno : 0;
}

int still_system_measure(int file, bool *regular, uint64_t *size)
{
    file_facts facts;
    if (file_get_facts(file, &facts) != 0)
        return errno;
    *regular = S_ISREG(facts.st_mode);
    *size = (uint64_t)facts.st_size;
    return 0;
}

/* What one system call is asked to move: Windows counts in an int. */
static unsigned portion(size_t size)
{
    return size < 1u << 30 ? (unsigned)size : 1u << 30;
}

int still_system_read(int file, uint64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ptrdiff_t count = file_read_at(file, (char *)bytes + done, portion(size - done),
                                       (int64_t)(offset + done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? EIO : errno; /* none left: it has shrunk since the open */
    }
    return 0;
}

int still_system_write(int file, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ptrdiff_t count = file_write(file, (const char *)bytes + done, portion(size - done));
        if (count > 0)
            done += (size_t)count;
        else if (count == 0 || errno != EINTR)
            return count == 0 ? EIO : errno;
    }
    return 0;
}

int still_system_resize(int file, uint64_t size)
{
    bool failed =
        file_resize(file, (int64_t)size) != 0 || file_seek(file, (int64_t)size, SEEK_SET) < 0;
    return failed ? errno : 0;
}

int still_system_sync(int file)
{
    bool regular = false;
    uint64_t size;
    int code = still_system_measure(file, &regular, &size);
    if (!regular)
        return code; /* a pipe has no disk */
    while (file_sync(file) != 0) {
        if (errno != EINTR)
            return errno == EINVAL ? 0 : errno; /* some file systems cannot sync at all */
    }
    return 0;
}

int still_system_close(int file)
{
    return file == NO_FILE || file_close(file) == 0 ? 0 : errno;
}
