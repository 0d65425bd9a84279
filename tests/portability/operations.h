/* Every primitive vector operation, applied to the same inputs by each instruction set. */
#ifndef TESTS_PORTABILITY_OPERATIONS_H
#define TESTS_PORTABILITY_OPERATIONS_H

#include "index/base/isa.h"

enum {
    MOST_OUTCOMES = 64
};

typedef struct outcome {
    const char *name;
    bool computes; /* so a NaN may have any sign and payload */
    uint32_t bits[8];
} outcome;

/* The first four outcomes are the minimum and maximum of a and b, in plain C and then in lanes.
 * Returns how many there are. */
typedef int operations_function(const uint32_t a[8], const uint32_t b[8], outcome *outcomes);
STILL_ISA_DECLARE(operations_function, apply_operations);

#endif
