#include "tests/support/executor.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_WORKERS = 8
};

typedef struct job {
    still_task *task;
    void *data;
    size_t count;
    _Atomic size_t taken;
} job;

static void *work(void *argument)
{
    job *shared = argument;
    for (size_t i = shared->taken++; i < shared->count; i = shared->taken++)
        shared->task(shared->data, shared->count - 1 - i);
    return NULL;
}

static void run(void *context, still_task *task, void *data, size_t count)
{
    test_pool *pool = context;
    job shared = {task, data, count, 0};
    pthread_t threads[MOST_WORKERS];
    uint32_t others = pool->executor.worker_count - 1;
    for (uint32_t i = 0; i < others; i++) {
        if (pthread_create(&threads[i], NULL, work, &shared) != 0)
            abort();
    }
    work(&shared);
    for (uint32_t i = 0; i < others; i++)
        pthread_join(threads[i], NULL);
    pool->tasks_run += count;
}

void test_pool_init(test_pool *pool, uint32_t worker_count)
{
    if (worker_count == 0 || worker_count > MOST_WORKERS)
        abort();
    *pool = (test_pool){.executor = {run, pool, worker_count}};
}
