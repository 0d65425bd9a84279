/* Hulls against qhull's. */
#include "lib/shape/hull.h"
#include "tests/shape/clouds.h"

#include <libqhull_r/qhull_ra.h>
#include <stdlib.h>

typedef struct measures {
    double volume, area;
    size_t vertex_count, face_count;
} measures;

static measures measure_with_qhull(const still_vec3 *points, size_t count)
{
    coordT *coordinates = malloc(3 * count * sizeof *coordinates);
    assert_non_null(coordinates);
    for (size_t i = 0; i < 3 * count; i++)
        coordinates[i] = vec3_axis(points[i / 3], (int)(i % 3));
    qhT qh;
    char command[] = "qhull FA Pp";
    qh_zero(&qh, stderr);
    assert_int_equal(qh_new_qhull(&qh, 3, (int)count, coordinates, 0, command, NULL, stderr), 0);
    measures found = {qh.totvol, qh.totarea, (size_t)qh.num_vertices, (size_t)qh.num_facets};
    int blocks_left, bytes_left;
    qh_freeqhull(&qh, !qh_ALL);
    qh_memfreeshort(&qh, &blocks_left, &bytes_left);
    free(coordinates);
    return found;
}

static measures measure(const still_geometry *geometry)
{
    const hull_geometry *hull = as_hull(geometry);
    size_t count = still_hull_triangles(geometry, NULL, 0);
    uint32_t *indices = malloc(3 * count * sizeof *indices);
    still_hull_triangles(geometry, indices, count);
    measures found = {0, 0, hull->vertex_count, hull->face_count};
    for (size_t i = 0; i < count; i++) {
        dvec3 at[3];
        for (size_t corner = 0; corner < 3; corner++)
            at[corner] = dvec3_sub(vec3_widen(hull_vertex(hull, indices[3 * i + corner])),
                                   vec3_widen(hull->centre));
        dvec3 normal = dvec3_cross(dvec3_sub(at[1], at[0]), dvec3_sub(at[2], at[0]));
        found.volume += dvec3_dot(normal, at[0]) / 6;
        found.area += dvec3_length(normal) / 2;
    }
    free(indices);
    return found;
}

static void hulls_have_the_volume_area_and_corners_that_qhull_finds(void **state)
{
    (void)state;
    static const float sizes[] = {1e-3f, 1, 1e4f};
    rng r = {1};
    for (int trial = 0; trial < 800; trial++) {
        cloud_kind kind = (cloud_kind)(trial % CLOUD_KINDS);
        size_t count = 8 + random_below(&r, trial % 11 == 0 ? 1000 : 60);
        float size = sizes[trial % 3];
        bool is_turned = trial % 5 != 0;
        still_pose pose = is_turned ? random_pose(&r, size) : POSE_IDENTITY;
        still_vec3 *points = make_cloud(&r, kind, count, size, pose);
        const still_geometry *hull = make_hull(points, count);

        measures ours = measure(hull), theirs = measure_with_qhull(points, count);
        assert_near(ours.volume, theirs.volume, 2e-6 * size * theirs.area);
        assert_near(ours.area, theirs.area, 2e-5 * theirs.area);
        /* Turning a flat face leaves it to rounding which of its points are corners. */
        bool has_flat_faces = kind == CLOUD_LATTICE || kind == CLOUD_BOX_FACES;
        if (!is_turned || !has_flat_faces)
            assert_int_equal(ours.vertex_count, theirs.vertex_count);
        if (!is_turned && has_flat_faces)
            assert_int_equal(ours.face_count, theirs.face_count);
        still_geometry_release(hull);
        free(points);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hulls_have_the_volume_area_and_corners_that_qhull_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
