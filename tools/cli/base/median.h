#ifndef TOOLS_CLI_BASE_MEDIAN_H
#define TOOLS_CLI_BASE_MEDIAN_H

#include <stdlib.h>

static inline int compare_floats(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

/* Of at least one value. It sorts them. */
static inline float median(float *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_floats);
    return values[count / 2];
}

#endif
