/** @file
 * Rays and sight lines. The rules in query.h apply.
 */
#ifndef STILLFRAME_RAY_H
#define STILLFRAME_RAY_H

#include <stillframe/query.h>

STILL_BEGIN_C

/** A half-line, or a stretch of one. */
typedef struct still_ray {
    still_vec3 origin;    /**< Within #STILL_MAX_COORDINATE on each axis. */
    still_vec3 direction; /**< Of any length but zero. */
    /**
     * Where the ray starts, in metres: finite, and not negative. Distances still count from the
     * origin, so a solid that holds the start is hit at this distance.
     */
    float min_distance;
    float reach;       /**< Where it ends, in metres, inclusive. */
    still_body ignore; /**< Never hit. All zero: no body. */
} still_ray;

/**
 * A sight line. Its last ten-thousandth is not tested (or four ulps of its largest coordinate, if
 * that is longer), so a point on a surface can be seen. A line of no length is visible.
 */
typedef struct still_line {
    still_vec3 from;   /**< Within #STILL_MAX_COORDINATE on each axis. */
    still_vec3 to;     /**< Likewise. */
    still_body viewer; /**< Never blocks. All zero: no body. */
    still_body target; /**< Never blocks. All zero: no body. */
} still_line;

/**
 * Finds the nearest surface along a ray.
 *
 * A ray that starts in a solid hits it at its start, with a normal opposite to its direction.
 *
 * @param[out] hit Always written; `found` is false after a miss or an error.
 * @return #STILL_INVALID_ARGUMENT or #STILL_OVER_LIMIT; still_ray_explain() gives the cause.
 */
STILL_API still_status still_raycast(const still_snapshot *snapshot, const still_ray *ray,
                                     const still_filter *filter, still_hit *hit);

/**
 * still_raycast() for `count` rays, with many in flight at once. Uses 40 KiB of stack, and about 2
 * KiB more for each level of compound that it meets.
 *
 * @param[out] hits One for each ray.
 */
STILL_API still_status still_raycast_batch(const still_snapshot *snapshot, const still_ray *rays,
                                           size_t count, const still_filter *filter,
                                           still_hit *hits);

/**
 * Finds everything along a ray, nearest first: one hit for each solid (each part of a compound is
 * one) and for each crossing of a surface, also where it lies on a shared edge or vertex.
 *
 * @param[out] hits    Room for `capacity`; may be NULL when that is 0.
 * @param[out] written How many were written.
 * @return #STILL_TRUNCATED when more exist than fit; the nearest are kept. Else as still_raycast().
 */
STILL_API still_status still_raycast_all(const still_snapshot *snapshot, const still_ray *ray,
                                         const still_filter *filter, still_hit *hits,
                                         size_t capacity, size_t *written);

/**
 * Tells whether nothing blocks a line. Faster than a ray, since any blocker ends the search.
 *
 * @param[out] visible Always written; false after an error.
 * @return #STILL_INVALID_ARGUMENT or #STILL_OVER_LIMIT; still_line_explain() gives the cause.
 */
STILL_API still_status still_sight(const still_snapshot *snapshot, const still_line *line,
                                   const still_filter *filter, bool *visible);

/**
 * still_sight() for `count` lines, with many in flight at once. Uses 40 KiB of stack, and about 2
 * KiB more for each level of compound that it meets.
 *
 * @param[out] visible One for each line.
 */
STILL_API still_status still_sight_batch(const still_snapshot *snapshot, const still_line *lines,
                                         size_t count, const still_filter *filter, bool *visible);

/** The status that a query would give for this ray and filter, and its cause. Any thread. */
STILL_API still_status still_ray_explain(const still_ray *ray, const still_filter *filter,
                                         still_error *error);

/** The status that a query would give for this line and filter, and its cause. Any thread. */
STILL_API still_status still_line_explain(const still_line *line, const still_filter *filter,
                                          still_error *error);

STILL_END_C

#endif
