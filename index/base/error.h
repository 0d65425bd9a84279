/* Statuses with their messages. Every `error` here may be NULL. */
#ifndef INDEX_BASE_ERROR_H
#define INDEX_BASE_ERROR_H

#include "index/base/platform.h"

#include <stillframe/basics.h>

void still_error_write(still_error *error, still_status status, const char *format, ...)
    STILL_PRINTF(3, 4);

/* Records a failure and evaluates to its status. A macro, so that analysers see the result. */
#define still_fail(error, status, ...) (still_error_write(error, status, __VA_ARGS__), (status))

#define still_fail_out_of_memory(error) still_fail(error, STILL_OUT_OF_MEMORY, "out of memory")

static inline still_status succeed(still_error *error)
{
    if (error) {
        error->status = STILL_OK;
        error->message[0] = '\0';
    }
    return STILL_OK;
}

#endif
