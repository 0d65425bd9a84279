#include "tools/cli/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

const char *input_name(const char *path)
{
    return is_standard_stream(path) ? "standard input" : path;
}

int open_input(const char *path)
{
    return is_standard_stream(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY);
}

uint64_t input_size(int input)
{
    struct stat facts;
    return fstat(input, &facts) == 0 && S_ISREG(facts.st_mode) ? (uint64_t)facts.st_size : 0;
}

bool read_file(const char *path, buffer *contents)
{
    int input = open_input(path);
    if (input < 0)
        return false;
    const size_t piece = 1 << 16;
    buffer_room(contents, input_size(input) + piece);
    ssize_t got;
    while ((got = read(input, buffer_room(contents, piece), piece)) > 0)
        contents->size += (size_t)got;
    int cause = errno;
    close(input);
    errno = cause;
    return got == 0;
}

static _Noreturn void fail_to_write(const output *file)
{
    fail("cannot write %s: %s", file->stream == stdout ? "to standard output" : file->path,
         strerror(errno));
}

static FILE *open_draft(output *file, mode_t mode)
{
    /* Beside the file itself, so that a symbolic link to it stays one. */
    file->replaced = realpath(file->path, NULL);
    if (!file->replaced)
        return NULL;
    file->draft = format_text("%s.XXXXXX", file->replaced);
    int draft = mkstemp(file->draft);
    if (draft < 0)
        return NULL;
    remove_on_failure(file->draft);
    fchmod(draft, mode & ACCESSPERMS);
    return fdopen(draft, "wb");
}

output output_open(const char *path, bool replace)
{
    output file = {.path = path};
    struct stat old;
    if (is_standard_stream(path)) {
        file.stream = stdout;
    } else if (stat(path, &old) != 0) {
        file.stream = fopen(path, "wbx");
        remove_on_failure(file.stream ? path : NULL);
    } else if (!S_ISREG(old.st_mode) && !S_ISBLK(old.st_mode)) {
        file.stream = fopen(path, "wb"); /* a pipe or the like holds nothing to lose */
    } else if (replace) {
        file.stream = S_ISREG(old.st_mode) ? open_draft(&file, old.st_mode) : fopen(path, "wb");
    } else {
        fail("%s exists; add --force to replace it", path);
    }
    if (!file.stream)
        fail_to_write(&file);
    return file;
}

void output_keep(const output *file)
{
    remove_on_failure(file->draft);
}

void output_write(const output *file, const void *bytes, size_t size)
{
    if (size > 0 && (fwrite(bytes, 1, size, file->stream) != size || fflush(file->stream) != 0))
        fail_to_write(file);
}

/* Or a power cut could leave an empty file in place of the one that it replaced. */
static bool reaches_the_disk(FILE *stream)
{
    return fsync(fileno(stream)) == 0 || errno == EINVAL; /* a pipe has no disk */
}

void output_close(output *file)
{
    if (fflush(file->stream) != 0 || ferror(file->stream))
        fail_to_write(file);
    if (file->stream != stdout && (!reaches_the_disk(file->stream) || fclose(file->stream) != 0))
        fail_to_write(file);
    if (file->draft && rename(file->draft, file->replaced) != 0)
        fail_to_write(file);
    remove_on_failure(NULL);
    free(file->draft);
    free(file->replaced);
}
