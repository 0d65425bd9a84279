#ifndef TESTS_FUZZ_QUESTION_H
#define TESTS_FUZZ_QUESTION_H

#include "tests/fuzz/choose.h"

/* Asks one kind of query with the index and without, and requires the same bits and no NaN. A
 * batch must also give what its queries give one by one. */
void question(chooser *c, const still_snapshot *snapshot);

#endif
