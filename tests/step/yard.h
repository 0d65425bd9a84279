/* Small worlds for the tests of stepping. Each helper asserts that its calls work. */
#ifndef TESTS_STEP_YARD_H
#define TESTS_STEP_YARD_H

#include "tests/support/check.h"
#include "tests/support/random.h"

#define V(x, y, z) ((still_vec3){x, y, z})
#define ZERO V(0, 0, 0)
#define DT (1 / 60.0f)
#define G 9.81
#define HALF_TURN 3.14159265f

typedef enum floor_kind {
    FLOOR_BOX,
    FLOOR_MESH,
    FLOOR_HEIGHTFIELD,
    FLOOR_TILES, /* a compound of boxes */
    FLOOR_KINDS,
} floor_kind;

enum {
    SOLID_KINDS = 9
};

/* A test whose state is a new world, with gravity or without. */
#define yard_test(name) cmocka_unit_test_setup_teardown(name, yard_setup, yard_teardown)
#define space_test(name) cmocka_unit_test_setup_teardown(name, space_setup, yard_teardown)
int yard_setup(void **state);
int space_setup(void **state);
int yard_teardown(void **state);

still_world *yard_world(void);
still_body_desc yard_desc(still_motion motion, still_shape shape, still_vec3 position);
still_body yard_add(still_world *world, still_body_desc desc);
still_body yard_body(still_world *world, still_motion motion, still_shape shape,
                     still_vec3 position);

/* Flat at y = 0, from -8 to 8 along x and z, in cells of half a metre. */
still_body yard_floor(still_world *world, floor_kind kind);

/* A rectangle of two triangles about the origin. Release its geometry. */
still_shape yard_sheet(still_vec3 half_u, still_vec3 half_v);

/* Every kind of solid, each within 0.6 m of its origin. Release its geometry. */
still_shape yard_solid(int kind);

still_shape yard_cube(float half);
still_quat yard_turn(still_vec3 axis, double angle);
void yard_run(still_world *world, int steps);

still_pose yard_pose(const still_world *world, still_body body);
still_vec3 yard_position(const still_world *world, still_body body);
still_vec3 yard_velocity(const still_world *world, still_body body);
still_vec3 yard_spin(const still_world *world, still_body body);
bool yard_asleep(const still_world *world, still_body body);
uint64_t yard_hash(still_world *world);
still_step_stats yard_stats(const still_world *world);

/* Of the last step. */
size_t yard_count_events(const still_world *world, still_event_kind kind);

#endif
