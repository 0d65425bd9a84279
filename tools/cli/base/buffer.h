/* Memory for a program that has nothing better to do without it than to stop and say so. */
#ifndef TOOLS_CLI_BASE_BUFFER_H
#define TOOLS_CLI_BASE_BUFFER_H

#include "tools/cli/base/report.h"

#include <string.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof(array)[0])

/* Never NULL, and the caller frees them. */
void *allocate(size_t count, size_t size); /* zeroed */
char *format_text(const char *format, ...) PRINTF_LIKE(1);

/* Passes on what a library allocated. */
void *allocated(void *memory) __attribute__((returns_nonnull));

/* A growing array of bytes, or of any one type. It starts as {0}; free its data. */
typedef struct buffer {
    void *data;
    size_t size, capacity; /* in bytes */
} buffer;

void buffer_grow(buffer *grown, size_t room);

/* Where the next `room` bytes may be written. The caller adds to `size` what it wrote. */
static inline char *buffer_room(buffer *target, size_t room)
{
    if (!target->data || target->capacity - target->size < room)
        buffer_grow(target, room);
    return (char *)target->data + target->size;
}

static inline void buffer_add(buffer *target, const void *bytes, size_t size)
{
    if (size > 0)
        memcpy(buffer_room(target, size), bytes, size);
    target->size += size;
}

static inline void buffer_add_text(buffer *target, const char *text)
{
    buffer_add(target, text, strlen(text));
}

#endif
