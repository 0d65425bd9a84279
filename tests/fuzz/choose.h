/* Turns a fuzzer's bytes into awkward numbers, poses and shapes. */
#ifndef TESTS_FUZZ_CHOOSE_H
#define TESTS_FUZZ_CHOOSE_H

#include "tests/fuzz/fuzz.h"
#include "tests/support/random.h"

#include <stillframe/stillframe.h>

enum {
    SHELF_SIZE = 6
};

typedef struct chooser {
    const uint8_t *next, *end;
    rng overflow;     /* carries on past the end, so that a short input is a whole scene too */
    float unit;       /* the size of an ordinary thing */
    still_vec3 home;  /* where ordinary things are */
    uint32_t oddness; /* out of 256 numbers, how many are extreme or invalid */
    const still_geometry *shelf[SHELF_SIZE]; /* for instances; may hold NULL */
} chooser;

chooser chooser_open(const uint8_t *data, size_t size);
void chooser_close(chooser *c);

/* Below `limit`, which is at most 256. */
uint32_t choose(chooser *c, uint32_t limit);

/* Mostly from -4 to 4, and often on a grid, so that things touch exactly. */
float choose_number(chooser *c);
float choose_length(chooser *c);
still_vec3 choose_vector(chooser *c);
still_vec3 choose_point(chooser *c);
still_pose choose_pose(chooser *c);
still_shape choose_shape(chooser *c);

/* Makes a geometry of at most `most` points, up to 256, checks that it reads back, and puts it on
 * the shelf. Returns it, or NULL if it was refused. */
const still_geometry *choose_geometry(chooser *c, uint32_t most);

#endif
