/* A world to look at, which a test fills and then captures. */
#ifndef TESTS_PICKING_YARD_H
#define TESTS_PICKING_YARD_H

#include "tests/support/check.h"
#include "tests/support/random.h"

#define HALF_TURN 3.14159265358979323846

typedef struct yard {
    still_world *world;
    const still_snapshot *snapshot;
} yard;

int yard_open(void **state);
int yard_close(void **state);

#define yard_test(test) cmocka_unit_test_setup_teardown(test, yard_open, yard_close)

still_pose at(float x, float y, float z);

/* Its user id is 100 more than its slot. */
still_body yard_add(yard *y, still_shape shape, still_pose pose);

/* A square of `cells` by `cells` in the plane z = 0, from -1 to 1, whose front looks along +z. */
still_body yard_add_sheet(yard *y, uint32_t cells, still_vec3 scale, still_pose pose);

/* Bodies of every kind, within `half_extent` of the origin. */
void yard_scatter(yard *y, rng *r, int count, float half_extent);

/* Replaces the last capture. */
const still_snapshot *yard_capture(yard *y);

/* From the origin along -z, with y up and a right angle from top to bottom, or 20 m if `flat`. */
still_camera square_camera(uint32_t side, bool flat);

/* A filter's callback that refuses the slot that `context` points at. */
bool refuse_slot(void *context, const still_candidate *candidate);

#endif
