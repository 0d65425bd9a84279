/* Memory for the benchmarks' own use. Running out ends the program. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include <stdio.h>
#include <stdlib.h>

static inline void *needed(void *memory)
{
    if (!memory) {
        fputs("stillframe-bench: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Cleared. */
#define NEW_ARRAY(type, count) ((type *)needed(calloc((count) + 1, sizeof(type))))

/* For an array that grows one element at a time: doubles it whenever `count` is a power of two. */
static inline void *room_for_one_more(void *array, size_t count, size_t size)
{
    return count & (count - 1) ? array : needed(realloc(array, (count ? 2 * count : 1) * size));
}

#define APPEND(array, count, ...)                                   \
    do {                                                            \
        (array) = room_for_one_more(array, count, sizeof *(array)); \
        (array)[(count)++] = __VA_ARGS__;                           \
    } while (0)

#endif
