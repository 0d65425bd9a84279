/* A world on a counting heap, which must be empty again when the test ends. */
#ifndef TESTS_WORLD_YARD_H
#define TESTS_WORLD_YARD_H

#include "tests/rays/stage.h"
#include "tests/support/allocator.h"

typedef struct yard {
    test_heap heap;
    still_world_desc desc;
    still_world *world;
    const still_snapshot *kept[16]; /* released at the end */
    size_t kept_count;
    rng random;
} yard;

int yard_setup(void **state);
int yard_teardown(void **state);
#define yard_test(test) cmocka_unit_test_setup_teardown(test, yard_setup, yard_teardown)

still_pose pose_at(float x, float y, float z);

/* A ball of radius 0.5. */
still_body_desc ball_at(float x, float y, float z);
still_body add_ball(yard *y, float x, float y_position, float z);

/* `count` balls in slots 0, 1, 2... of an empty world, at random in a cube. */
void scatter_balls(yard *y, uint32_t count);
still_pose scattered_pose(yard *y);

/* A cube on the yard's heap, for the caller to release. */
const still_geometry *yard_hull(yard *y, float half_side);

const still_snapshot *keep(yard *y, const still_snapshot *snapshot);
const still_snapshot *keep_capture(yard *y);

/* The hash of the world as it is now. */
uint64_t live_hash(yard *y);

/* Fails unless the snapshot has the body. */
still_body_info info_of(const still_snapshot *snapshot, still_body body);

/* What a ray from 10 m up, straight down, meets. */
still_hit look_down(const still_snapshot *snapshot, float x, float z);

#endif
