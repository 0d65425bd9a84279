/* Reading and writing files, where "-" is standard input or output. */
#ifndef TOOLS_CLI_BASE_FILES_H
#define TOOLS_CLI_BASE_FILES_H

#include "tools/cli/base/buffer.h"

#include <stdio.h>

bool is_standard_stream(const char *path);

/* How messages name a file that is read. */
const char *input_name(const char *path);

/* A descriptor for the caller to close, or -1 with errno set. */
int open_input(const char *path);

/* Zero for a pipe, whose size is not known. */
uint64_t input_size(int input);

/* Adds all of the file. False with errno set. */
bool read_file(const char *path, buffer *contents);

/* A file being written. A failure leaves no part of it, and leaves whole the one it replaces. */
typedef struct output {
    FILE *stream;
    const char *path;
    char *draft, *replaced; /* when replacing: the draft takes that one's name at the close */
} output;

/* Open it before the work that fills it, so that a refusal comes at once. */
output output_open(const char *path, bool replace);

/* From here on, what has been written is of use even if the rest fails. */
void output_keep(const output *file);

void output_write(const output *file, const void *bytes, size_t size);
void output_close(output *file);

#endif
