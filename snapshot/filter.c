#include "index/base/tasks.h"
#include "snapshot/entry.h"

const still_filter still_default_filter = {0};

still_status still_filter_check(const still_filter *filter, still_error *error)
{
    const uint32_t known = STILL_INCLUDE_SENSORS | STILL_SKIP_START_INSIDE | STILL_SKIP_BACK_FACES |
                           STILL_SKIP_RESTING | STILL_LINEAR_SCAN;
    if (!filter)
        return STILL_OK;
    if (filter->flags & ~known)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the filter has unknown flags 0x%x",
                          (unsigned)(filter->flags & ~known));
    if (filter->ignore_count > 0 && !filter->ignore)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "the filter's ignore list is NULL, but its count is %zu",
                          filter->ignore_count);
    return executor_check(filter->executor, error);
}
