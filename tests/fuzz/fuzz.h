/* What every libFuzzer target shares. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require_at(int holds, const char *claim, const char *file, int line)
{
    if (holds)
        return;
    (void)fprintf(stderr, "%s:%d: false: %s\n", file, line, claim);
    abort();
}

#define require(claim) require_at(!!(claim), #claim, __FILE__, __LINE__)

#endif
