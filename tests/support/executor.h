/* An executor that starts threads for each call and takes the tasks last first. */
#ifndef TESTS_SUPPORT_EXECUTOR_H
#define TESTS_SUPPORT_EXECUTOR_H

#include <stillframe/basics.h>

typedef struct test_pool {
    still_executor executor;
    size_t tasks_run;
} test_pool;

/* Up to eight workers, the calling thread among them. */
void test_pool_init(test_pool *pool, uint32_t worker_count);

#endif
