/* Small scenes, written out body by body. */
#ifndef TESTS_VOLUMES_YARD_H
#define TESTS_VOLUMES_YARD_H

#include "index/base/pose.h"
#include "tests/support/check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define V(...) ((still_vec3){__VA_ARGS__})
#define AT(...) ((still_pose){{__VA_ARGS__}, {0, 0, 0, 1}})
#define TURNED(x, y, z, ...) ((still_pose){{x, y, z}, {__VA_ARGS__}})

/* Body i has the slot and the user id i. */
typedef struct yard {
    still_world *world;
    const still_snapshot *snapshot;
    const still_geometry *geometry[16];
    uint32_t geometry_count, body_count;
} yard;

/* Every test gets an empty yard as its state. */
#define yard_test(name) cmocka_unit_test_setup_teardown(name, yard_create, yard_destroy)
int yard_create(void **state);
int yard_destroy(void **state);

still_body yard_add_desc(yard *y, still_body_desc desc);
still_body yard_add(yard *y, still_shape shape, still_pose pose);

/* The yard releases the geometry. */
still_shape yard_keep(yard *y, const still_geometry *geometry);
still_shape yard_mesh(yard *y, const still_vec3 *vertices, size_t vertex_count,
                      const uint32_t *indices, size_t index_count);
still_shape yard_hull(yard *y, const still_vec3 *points, size_t count);
still_shape yard_compound(yard *y, const still_part *parts, size_t count);

/* A box as a closed mesh that faces outwards, and as a hull. */
still_shape yard_box_mesh(yard *y, still_vec3 half);
still_shape yard_box_hull(yard *y, still_vec3 half);

/* Level ground at y = 0, from 0 to `cells` metres along x and z. */
still_shape yard_ground(yard *y, uint32_t cells);

/* A capture of all that was added so far. */
const still_snapshot *yard_snapshot(yard *y);

/* These assert that the query is valid. Bit i of an overlap is body i. */
uint64_t yard_overlap(yard *y, still_shape shape, still_pose pose, const still_filter *filter);
still_hit yard_sweep(yard *y, still_shape shape, still_pose pose, still_vec3 direction, float reach,
                     uint32_t flags);
still_hit yard_nearest(yard *y, still_vec3 point, float reach, uint32_t flags);

#define assert_hit(hit, body, at, tolerance)          \
    do {                                              \
        still_hit checked = hit;                      \
        assert_true(checked.found);                   \
        assert_int_equal(checked.user, body);         \
        assert_near(checked.distance, at, tolerance); \
    } while (0)

#endif
