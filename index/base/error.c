#include "index/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void still_error_write(still_error *error, still_status status, const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

const char *still_status_name(still_status status)
{
#define NAMED(enumerator) [enumerator] = #enumerator
    static const char *const names[] = {
        NAMED(STILL_OK),           NAMED(STILL_INVALID_ARGUMENT), NAMED(STILL_OUT_OF_MEMORY),
        NAMED(STILL_STALE_HANDLE), NAMED(STILL_FOREIGN_OWNER),    NAMED(STILL_WRONG_MOTION),
        NAMED(STILL_TRUNCATED),    NAMED(STILL_EXPIRED),          NAMED(STILL_NOT_YET),
        NAMED(STILL_OVER_LIMIT),   NAMED(STILL_IO_ERROR),         NAMED(STILL_CORRUPT_FILE),
    };
#undef NAMED
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown status";
}
