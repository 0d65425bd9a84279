/* An allocator that counts, checks sizes, and fails on demand. Any thread may use it. */
#ifndef TESTS_SUPPORT_ALLOCATOR_H
#define TESTS_SUPPORT_ALLOCATOR_H

#include <stillframe/basics.h>

#include <stdatomic.h>

typedef struct test_heap {
    still_allocator allocator;
    _Atomic size_t allocations, releases; /* calls so far, failed allocations too */
    _Atomic size_t live_bytes;
    _Atomic size_t failures;
    size_t first_failure, last_failure; /* the allocations numbered from one to the other fail */
} test_heap;

void test_heap_init(test_heap *heap);

/* Lets `successes` more allocations through, then fails one, or with `for_ever` all of them. */
void test_heap_fail_after(test_heap *heap, size_t successes, bool for_ever);

void test_heap_stop_failing(test_heap *heap);

#endif
