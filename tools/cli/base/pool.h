/* Threads for the library's executor, and for the command's own parallel loops. */
#ifndef TOOLS_CLI_BASE_POOL_H
#define TOOLS_CLI_BASE_POOL_H

#include <stillframe/stillframe.h>

/* Those that this process may run on. */
uint32_t core_count(void);

/* The thread that calls `run` is one of the workers. One `run` at a time; tasks must not call it.
 */
const still_executor *pool_create(uint32_t worker_count);
void pool_destroy(const still_executor *executor);

static inline void run_tasks(const still_executor *pool, still_task *task, void *data, size_t count)
{
    pool->run(pool->context, task, data, count);
}

#endif
