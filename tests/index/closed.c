/* Closedness comes from a hash of the edges. Here it meets a count of them, on the regular and
 * symmetric meshes where a weak hash would cancel. */
#include "tests/support/check.h"

enum {
    CORNERS = 8,
    FACES = 12,
};

static const uint32_t cube[FACES][3] = {{0, 1, 3}, {0, 3, 2}, {4, 7, 5}, {4, 6, 7},
                                        {0, 5, 1}, {0, 4, 5}, {2, 3, 7}, {2, 7, 6},
                                        {0, 2, 6}, {0, 6, 4}, {1, 7, 3}, {1, 5, 7}};

static bool every_edge_is_used_evenly(const uint32_t *indices, size_t count)
{
    uint64_t odd = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        uint32_t from = indices[i], to = indices[i % 3 == 2 ? i - 2 : i + 1];
        odd ^= (uint64_t)1 << (from < to ? from * CORNERS + to : to * CORNERS + from);
    }
    return odd == 0;
}

/* Tries each subset of a box's triangles, and returns how many are closed. */
static int count_closed_subsets(float low, float high)
{
    still_vec3 corners[CORNERS];
    for (int i = 0; i < CORNERS; i++)
        corners[i] = (still_vec3){i & 1 ? high : low, i & 2 ? high : low, i & 4 ? high : low};
    int closed = 0;
    for (uint32_t subset = 1; subset < 1u << FACES; subset++) {
        uint32_t indices[3 * FACES];
        size_t used = 0;
        for (size_t i = 0; i < 3 * FACES; i++) {
            if (subset >> i / 3 & 1)
                indices[used++] = cube[i / 3][i % 3];
        }
        const still_geometry *mesh = still_mesh_create(
            &(still_mesh_desc){corners, CORNERS, indices, .triangle_count = used / 3}, NULL);
        assert_non_null(mesh);
        assert_int_equal(still_mesh_is_closed(mesh), every_edge_is_used_evenly(indices, used / 3));
        closed += still_mesh_is_closed(mesh);
        still_geometry_release(mesh);
    }
    return closed;
}

static void no_pattern_of_holes_in_a_box_cancels(void **state)
{
    (void)state;
    assert_int_equal(count_closed_subsets(-1, 1), 1);            /* only signs differ */
    assert_int_equal(count_closed_subsets(0, 2), 1);             /* one bit of the exponent */
    assert_int_equal(count_closed_subsets(1, 0x1.000002p0f), 1); /* the last bit */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_pattern_of_holes_in_a_box_cancels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
