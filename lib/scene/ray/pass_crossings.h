/* A batch's pass over the rays that have a clear crossing to work out. Kernels only. */
#ifndef LIB_SCENE_RAY_PASS_CROSSINGS_H
#define LIB_SCENE_RAY_PASS_CROSSINGS_H

#include "lib/scene/ray/pass_surfaces.h"

/* Eight rays, each with one triangle. */
typedef struct eight_candidates {
    alignas(32) double points[5][3][LANE_COUNT]; /* the three corners, the origin, the direction */
    double lengths[LANE_COUNT];
} eight_candidates;

STILL_INLINE void gather_corners(eight_candidates *to, flyer *const rays[LANE_COUNT])
{
    for (size_t first = 0; first < LANE_COUNT; first += 4) {
        const float *from[4];
        for (size_t i = 0; i < 4; i++)
            from[i] = (const float *)flyer_target(rays[first + i], LEAF_TRIANGLES) +
                      lowest_bit(rays[first + i]->clear);
        for (size_t row = 0; row < 9; row++) {
            size_t at = row * TREE_WIDTH;
            quad_store_doubles(&to->points[row % 3][row / 3][first],
                               quad_make(from[0][at], from[1][at], from[2][at], from[3][at]));
        }
    }
}

STILL_INLINE void gather_rays(eight_candidates *to, flyer *const rays[LANE_COUNT], bool has_entered)
{
    lanes origin[4];
    lanes direction[4];
    lanes_gather_quads((const void *const *)rays, offsetof(flyer, probe.ray.origin), origin);
    lanes_gather_quads((const void *const *)rays, offsetof(flyer, probe.direction), direction);
    for (int axis = 0; axis < 3; axis++) {
        lanes_store_doubles(to->points[3][axis], origin[axis]);
        lanes_store_doubles(to->points[4][axis], direction[axis]);
    }
    lanes_store_doubles(to->lengths, direction[3]);
    for (size_t i = 0; has_entered && i < LANE_COUNT; i++) {
        for (int axis = 0; rays[i]->in_instance && axis < 3; axis++) {
            to->points[3][axis][i] = dvec3_axis(rays[i]->local.origin, axis);
            to->points[4][axis][i] = dvec3_axis(rays[i]->local.direction, axis);
        }
    }
}

STILL_INLINE void cross_candidates(const eight_candidates *restrict in, crossing_rows *rows)
{
#define POINT(k) {in->points[k][0][i], in->points[k][1][i], in->points[k][2][i]}
    eight_crossings exact;
    for (size_t i = 0; i < LANE_COUNT; i++)
        crossing_store(&exact, i,
                       cross_plane((exact_triangle){POINT(0), POINT(1), POINT(2)},
                                   (exact_ray){POINT(3), POINT(4)}, in->lengths[i]));
#undef POINT
    crossing_rows_store(
        rows,
        (const lanes[4]){lanes_load_doubles(exact.distance), lanes_load_doubles(exact.u),
                         lanes_load_doubles(exact.v), lanes_load_doubles(exact.slope)},
        (lanes3){lanes_load_doubles(exact.front[0]), lanes_load_doubles(exact.front[1]),
                 lanes_load_doubles(exact.front[2])});
}

static STILL_NOINLINE quad normal_out_of_instance(const flyer *ray, quad normal)
{
    shape_path path = flyer_path(ray);
    return normal_in_world(normal, &path);
}

STILL_INLINE void report_eight(const search s, flyer *const *rays, size_t count,
                               const crossing_rows *found)
{
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        const triangle_leaf *leaf = flyer_target(ray, LEAF_TRIANGLES);
        shape_path path = path_to(ray->at.surface, true);
        if (STILL_LIKELY(probe_spans(&ray->probe, found->at[i].distance)))
            report_crossing(&s, &ray->probe, FIND_NEAREST, &path,
                            leaf->number[lowest_bit(ray->clear)], &found->at[i],
                            quad_load(found->normals[i]));
    }
}

/* Most rays have nothing left within reach, and go straight to the end of their tree. */
STILL_INLINE void leave_crossings(flight *f, flyer **rays, size_t count)
{
    flyer **going_on = rays;
    flyer **first_ended = list_of(f, TREE_END) + list_length(f, TREE_END);
    flyer **ended = first_ended;
    for (size_t i = 0; i < count; i++) {
        flyer *ray = rays[i];
        if (STILL_UNLIKELY(ray->clear & (ray->clear - 1))) {
            ray->clear &= ray->clear - 1;
            f->crossing[f->crossing_count++] = ray;
            continue;
        }
        *going_on = *ended = ray;
        size_t has_more = flyer_keeps(ray, 0) > 1;
        going_on += has_more;
        ended += has_more ^ 1;
    }
    f->lengths += (uint64_t)(ended - first_ended) << 8 * TREE_END;
    for (flyer **each = rays; each < going_on; each++)
        flyer_prune(*each);
    pop_all(f, rays, (size_t)(going_on - rays));
}

static STILL_NOINLINE void pass_crossings(flight *f)
{
    flyer *rays[LANE_COUNT];
    size_t count = last_eight(f->crossing, f->crossing_count, rays);
    f->crossing_count -= count;
    eight_candidates in;
    gather_corners(&in, rays);
    gather_rays(&in, rays, f->has_entered);
    crossing_rows found;
    cross_candidates(&in, &found);
    for (size_t i = 0; f->has_entered && i < count; i++) {
        if (rays[i]->in_instance)
            quad_store(found.normals[i],
                       normal_out_of_instance(rays[i], quad_load(found.normals[i])));
    }

    if (f->is_unfiltered)
        report_eight(unfiltered(f->search.scene), rays, count, &found);
    else
        report_eight(f->search, rays, count, &found);
    leave_crossings(f, rays, count);
}

#endif
