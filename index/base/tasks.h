/* Work that may be spread over the host's executor. */
#ifndef INDEX_BASE_TASKS_H
#define INDEX_BASE_TASKS_H

#include "index/base/error.h"

static inline still_status executor_check(const still_executor *executor, still_error *error)
{
    if (executor && !executor->run)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the executor's run function is NULL");
    return STILL_OK;
}

/* Runs them on the calling thread when `executor` is NULL. */
static inline void run_tasks(const still_executor *executor, still_task *task, void *data,
                             size_t count)
{
    if (executor && count > 1) {
        executor->run(executor->context, task, data, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        task(data, i);
}

#endif
