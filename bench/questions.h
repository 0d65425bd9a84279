/* The kinds of question that cases ask, and seeded instances of them for any scene. */
#ifndef BENCH_QUESTIONS_H
#define BENCH_QUESTIONS_H

#include "bench/engine.h"

enum {
    /* Too many for the branch predictor to learn by heart. */
    QUESTION_COUNT = 16 * LONGEST_PASS,
};

typedef struct question {
    const char *name;
    verb verb;
    enum {
        ANYWHERE,
        DOWN,
        CAMERA
    } aim;
    still_shape_kind shape; /* of overlaps and sweeps */
} question;

/* `count` of them from number `first` on, where both are multiples of one power of two. They last
 * until the next call with another recipe or question. */
pass questions_pass(const recipe *r, const question *q, size_t first, size_t count);

#endif
