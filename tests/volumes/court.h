/* Small scenes, written out body by body. */
#ifndef TESTS_VOLUMES_COURT_H
#define TESTS_VOLUMES_COURT_H

#include "index/base/pose.h"
#include "tests/support/check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define V(...) ((still_vec3){__VA_ARGS__})
#define AT(...) ((still_pose){{__VA_ARGS__}, {0, 0, 0, 1}})
#define TURNED(x, y, z, ...) ((still_pose){{x, y, z}, {__VA_ARGS__}})

/* Body i has the slot and the user id i. */
typedef struct court {
    still_world *world;
    const still_snapshot *snapshot;
    const still_geometry *geometry[16];
    uint32_t geometry_count, body_count;
} court;

/* Every test gets an empty court as its state. */
#define court_test(name) cmocka_unit_test_setup_teardown(name, court_create, court_destroy)
int court_create(void **state);
int court_destroy(void **state);

still_body court_add_desc(court *c, still_body_desc desc);
still_body court_add(court *c, still_shape shape, still_pose pose);

/* The court releases the geometry. */
still_shape court_keep(court *c, const still_geometry *geometry);
still_shape court_mesh(court *c, const still_vec3 *vertices, size_t vertex_count,
                       const uint32_t *indices, size_t index_count);
still_shape court_hull(court *c, const still_vec3 *points, size_t count);
still_shape court_compound(court *c, const still_part *parts, size_t count);

/* A box as a closed mesh that faces outwards, and as a hull. */
still_shape court_box_mesh(court *c, still_vec3 half);
still_shape court_box_hull(court *c, still_vec3 half);

/* Level ground at y = 0, from 0 to `cells` metres along x and z. */
still_shape court_ground(court *c, uint32_t cells);

/* A capture of all that was added so far. */
const still_snapshot *court_snapshot(court *c);

/* These assert that the query is valid. Bit i of an overlap is body i. */
uint64_t court_overlap(court *c, still_shape shape, still_pose pose, const still_filter *filter);
still_hit court_sweep(court *c, still_shape shape, still_pose pose, still_vec3 direction,
                      float reach, uint32_t flags);
still_hit court_nearest(court *c, still_vec3 point, float reach, uint32_t flags);

#define assert_hit(hit, body, at, tolerance)          \
    do {                                              \
        still_hit checked = hit;                      \
        assert_true(checked.found);                   \
        assert_int_equal(checked.user, body);         \
        assert_near(checked.distance, at, tolerance); \
    } while (0)

#endif
