#include "tools/cli/base/pool.h"

#include "tools/cli/base/buffer.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct pool {
    still_executor executor;
    pthread_t *helpers;
    pthread_mutex_t lock; /* guards all below */
    pthread_cond_t work_arrived, work_done;
    still_task *task;
    void *data;
    size_t count, started, finished;
    bool closing;
} pool;

uint32_t core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

/* Called with the lock held. Tasks are coarse, so taking each under the lock costs nothing. */
static void take_tasks(pool *shared)
{
    while (shared->started < shared->count) {
        size_t index = shared->started++;
        pthread_mutex_unlock(&shared->lock);
        shared->task(shared->data, index);
        pthread_mutex_lock(&shared->lock);
        if (++shared->finished == shared->count)
            pthread_cond_signal(&shared->work_done);
    }
}

static void *help(void *argument)
{
    pool *shared = argument;
    pthread_mutex_lock(&shared->lock);
    for (take_tasks(shared); !shared->closing; take_tasks(shared))
        pthread_cond_wait(&shared->work_arrived, &shared->lock);
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

static void run(void *context, still_task *task, void *data, size_t count)
{
    pool *shared = context;
    pthread_mutex_lock(&shared->lock);
    shared->task = task;
    shared->data = data;
    shared->count = count;
    shared->started = shared->finished = 0;
    if (count > 1)
        pthread_cond_broadcast(&shared->work_arrived);
    take_tasks(shared);
    while (shared->finished < count)
        pthread_cond_wait(&shared->work_done, &shared->lock);
    pthread_mutex_unlock(&shared->lock);
}

const still_executor *pool_create(uint32_t worker_count)
{
    pool *made = allocate(1, sizeof *made);
    made->helpers = allocate(worker_count, sizeof *made->helpers);
    pthread_mutex_init(&made->lock, NULL);
    pthread_cond_init(&made->work_arrived, NULL);
    pthread_cond_init(&made->work_done, NULL);
    /* Fewer threads than were asked for give the same answers. */
    uint32_t helpers = 0;
    while (helpers + 1 < worker_count &&
           pthread_create(&made->helpers[helpers], NULL, help, made) == 0)
        helpers++;
    made->executor = (still_executor){run, made, helpers + 1};
    return &made->executor;
}

void pool_destroy(const still_executor *executor)
{
    pool *shared = executor->context;
    pthread_mutex_lock(&shared->lock);
    shared->closing = true;
    pthread_cond_broadcast(&shared->work_arrived);
    pthread_mutex_unlock(&shared->lock);
    for (uint32_t i = 0; i + 1 < executor->worker_count; i++)
        pthread_join(shared->helpers[i], NULL);
    pthread_cond_destroy(&shared->work_arrived);
    pthread_cond_destroy(&shared->work_done);
    pthread_mutex_destroy(&shared->lock);
    free(shared->helpers);
    free(shared);
}
