/* A world for tests of rays, and calls that answer on every path at once. */
#ifndef TESTS_RAYS_STAGE_H
#define TESTS_RAYS_STAGE_H

#include "tests/support/check.h"
#include "tests/support/random.h"

typedef struct stage {
    still_world *world;
    const still_snapshot *snapshot;
} stage;

/* cmocka fixtures: the state is an empty stage. */
int stage_setup(void **state);
int stage_teardown(void **state);
#define stage_test(test) cmocka_unit_test_setup_teardown(test, stage_setup, stage_teardown)

/* Each gives the body the caller's reference to the shape's geometry. */
still_body stage_add_desc(stage *s, still_body_desc desc);
still_body stage_add_posed(stage *s, still_shape shape, still_pose pose);
still_body stage_add(stage *s, still_shape shape, float x, float y, float z);

const still_snapshot *stage_capture(stage *s);

const still_geometry *make_mesh(const still_vec3 *vertices, size_t vertex_count,
                                const uint32_t *indices, size_t triangle_count);
/* A square in the plane y = 0 that faces up; triangle 0 is the half where z >= x. */
const still_geometry *make_square(float half_side);
const still_geometry *make_cube_hull(float half_side);

still_ray ray_from(float x, float y, float z, float dx, float dy, float dz);

/* The answers, once the batch, the single call and the linear scan have given the same bits on
 * every instruction set. */
void cast_everywhere(const still_snapshot *snapshot, const still_ray *rays, size_t count,
                     const still_filter *filter, still_hit *hits);
void see_everywhere(const still_snapshot *snapshot, const still_line *lines, size_t count,
                    const still_filter *filter, bool *visible);
still_status cast_all_everywhere(const still_snapshot *snapshot, still_ray ray,
                                 const still_filter *filter, still_hit *hits, size_t capacity,
                                 size_t *written);

/* These capture first, and repeat the one query often enough to fill a batch. */
still_hit stage_cast(stage *s, still_ray ray, const still_filter *filter);
bool stage_sees(stage *s, still_line line, const still_filter *filter);

#endif
