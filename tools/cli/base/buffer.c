#include "tools/cli/base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *allocated(void *memory)
{
    if (!memory)
        fail("out of memory");
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count > 0 ? count : 1, size));
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return allocated(length < 0 ? NULL : text);
}

void buffer_grow(buffer *grown, size_t room)
{
    if (room > SIZE_MAX / 2 - grown->size)
        fail("out of memory");
    grown->capacity = 2 * grown->size + room + 1;
    grown->data = allocated(realloc(grown->data, grown->capacity));
}
