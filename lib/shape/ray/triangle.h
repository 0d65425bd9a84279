/* A ray against triangles. Kernels only.
 *
 * This is the watertight test of Woop, Benthin and Wald (2013): corners are sheared so that the
 * ray becomes a point, and triangles that share an edge compute the same number for it. It runs
 * twice. Eight lanes of floats discard what surely misses; doubles decide, and give the answer. */
#ifndef LIB_SHAPE_RAY_TRIANGLE_H
#define LIB_SHAPE_RAY_TRIANGLE_H

#include "index/lanes.h"
#include "lib/shape/ray/exact_ray.h"
#include "lib/shape/ray/products.h"
#include "lib/shape/surface/surface.h"

typedef struct triangle_ray {
    alignas(16) float origin[4];
    float shear[4];     /* the direction over its largest component */
    uint32_t axes[3];   /* that component's axis comes last */
    float origin_error; /* 16 times what rounding the origin to floats may have cost */
    double exact_origin[3], exact_direction[3];
} triangle_ray;

/* `origin` and `direction` are `exact` rounded to floats, with zero in lane 3. `rounded` says
 * whether that may have moved the origin. */
STILL_INLINE void triangle_ray_aim(triangle_ray *ray, const exact_ray *exact, quad origin,
                                   quad direction, bool rounded)
{
    static const uint32_t axes[5] = {1, 2, 0, 1, 2};
    quad speed = quad_abs(direction);
    uint32_t depth = lowest_bit(quad_bits(quad_equal(speed, quad_greatest(speed))));
    memcpy(ray->axes, &axes[depth], sizeof ray->axes);

    float parts[4];
    quad_store(parts, direction);
    quad_store(ray->origin, origin);
    quad_store(ray->shear, quad_div(direction, quad_splat(parts[depth])));
    ray->origin_error = tree_pad(rounded ? quad_first(quad_greatest(quad_abs(origin))) / 4 : 0);
    memcpy(ray->exact_origin, &exact->origin, sizeof ray->exact_origin);
    memcpy(ray->exact_direction, &exact->direction, sizeof ray->exact_direction);
}

/* x and y lie across the ray, and z along its fastest axis. */
STILL_INLINE lanes3 shear_corners(const triangle_ray *ray, const triangle_leaf *leaf, int corner)
{
#define FROM_ORIGIN(i)                                \
    lanes_sub(lanes_splat(ray->origin[ray->axes[i]]), \
              lanes_load(leaf->corners[ray->axes[i]][corner]))
    lanes z = FROM_ORIGIN(2);
    return (lanes3){lanes_loose_mul_sub(z, lanes_splat(ray->shear[ray->axes[0]]), FROM_ORIGIN(0)),
                    lanes_loose_mul_sub(z, lanes_splat(ray->shear[ray->axes[1]]), FROM_ORIGIN(1)),
                    z};
#undef FROM_ORIGIN
}

STILL_INLINE lanes loose_edge(lanes3 from, lanes3 to)
{
    return lanes_loose_mul_sub(from.x, to.y, lanes_mul(from.y, to.x));
}

/* A bit for each triangle that the ray's whole line may cross. */
STILL_INLINE uint32_t triangle_candidates(const triangle_ray *ray, const triangle_leaf *leaf)
{
    lanes3 a = shear_corners(ray, leaf, 0);
    lanes3 b = shear_corners(ray, leaf, 1);
    lanes3 c = shear_corners(ray, leaf, 2);
    lanes u = loose_edge(b, c);
    lanes v = loose_edge(c, a);
    lanes w = loose_edge(a, b);

    /* A sheared coordinate errs by at most 7 * 2^-24 * (depth + width) and twice the origin's
     * error, and an edge's value by four times that times the width. `error` is twice as much. */
    lanes3 extent = lanes3_max(lanes3_max(lanes3_abs(a), lanes3_abs(b)), lanes3_abs(c));
    lanes width = lanes_max(extent.x, extent.y);
    lanes error = lanes_loose_mul_add(lanes_add(extent.z, width), lanes_splat(0x1p-18f),
                                      lanes_splat(ray->origin_error));
    lanes tolerance = lanes_loose_mul_add(error, width, lanes_mul(error, error));

    lanes least = lanes_min(lanes_min(u, v), w);
    lanes greatest = lanes_max(lanes_max(u, v), w);
    return lanes_bits(lanes_less_equal(lanes_min(lanes_negate(least), greatest), tolerance));
}

/* Corners less the ray's origin. Here and in a direction beside it, z is the ray's fastest axis. */
typedef struct relative_triangle {
    dvec3 a, b, c;
} relative_triangle;

STILL_INLINE dvec3 in_ray_order(const triangle_ray *ray, const double v[3])
{
    return (dvec3){v[ray->axes[0]], v[ray->axes[1]], v[ray->axes[2]]};
}

STILL_INLINE dvec3 relative_corner(const triangle_ray *ray, const triangle_leaf *leaf,
                                   uint32_t lane, int corner)
{
    const uint32_t *axes = ray->axes;
    dvec3 point = {leaf->corners[axes[0]][corner][lane], leaf->corners[axes[1]][corner][lane],
                   leaf->corners[axes[2]][corner][lane]};
    return dvec3_sub(point, in_ray_order(ray, ray->exact_origin));
}

STILL_INLINE relative_triangle triangle_relative_to(const triangle_ray *ray,
                                                    const triangle_leaf *leaf, uint32_t lane)
{
    return (relative_triangle){relative_corner(ray, leaf, lane, 0),
                               relative_corner(ray, leaf, lane, 1),
                               relative_corner(ray, leaf, lane, 2)};
}

/* Nothing is divided, so a ray through a corner or an edge gives an exact zero. */
STILL_INLINE dvec3 shear_corner(dvec3 corner, dvec3 direction)
{
    return (dvec3){corner.x * direction.z - corner.z * direction.x,
                   corner.y * direction.z - corner.z * direction.y, corner.z};
}

typedef struct triangle_crossing {
    double t;            /* in lengths of the ray's direction */
    double u, v;         /* the weights of the second and third corner */
    double least_weight; /* negative or NaN if the ray's line misses */
    double facing;       /* positive for a back face */
    /* Not positive if the triangle is seen almost edge on. The weights are then mostly rounding,
     * which could put the crossing outside the triangle's box, so it must be crossed `carefully`.
     */
    double certainty;
} triangle_crossing;

/* It has no branch, so that a loop over the rays of a packet is vectorised. */
STILL_INLINE triangle_crossing cross_relative(relative_triangle corners, dvec3 direction,
                                              bool carefully)
{
    dvec3 a = shear_corner(corners.a, direction);
    dvec3 b = shear_corner(corners.b, direction);
    dvec3 c = shear_corner(corners.c, direction);
    dvec3 first = {b.x * c.y, c.x * a.y, a.x * b.y};
    dvec3 weights = carefully ? (dvec3){still_difference_of_products(b.x, c.y, b.y, c.x),
                                        still_difference_of_products(c.x, a.y, c.y, a.x),
                                        still_difference_of_products(a.x, b.y, a.y, b.x)}
                              : dvec3_sub(first, (dvec3){b.y * c.x, c.y * a.x, a.y * b.x});
    double area = weights.x + weights.y + weights.z;

    /* An origin on the triangle must give 0, not a rounding error of either sign. */
    dvec3 depths = dvec3_mul(weights, (dvec3){a.z, b.z, c.z});
    double depth = depths.x + depths.y + depths.z;
    depth = fabs(depth) > 0x1p-40 * dvec3_max_abs(depths) ? depth : 0;

    /* With no area, as for a ray in the plane, t comes out infinite or NaN: beyond any reach. */
    double inverse = 1 / (area * direction.z);
    dvec3 shares = dvec3_scale(weights, inverse * direction.z);
    return (triangle_crossing){.t = depth * inverse,
                               .u = shares.y,
                               .v = shares.z,
                               .least_weight = double_min(double_min(shares.x, shares.y), shares.z),
                               .facing = inverse,
                               .certainty = fabs(area) - 0x1p-28 * dvec3_max_abs(first)};
}

static STILL_NOINLINE triangle_crossing cross_carefully(const triangle_ray *ray,
                                                        const triangle_leaf *leaf, uint32_t lane)
{
    return cross_relative(triangle_relative_to(ray, leaf, lane),
                          in_ray_order(ray, ray->exact_direction), true);
}

STILL_INLINE triangle_crossing triangle_cross(const triangle_ray *ray, const triangle_leaf *leaf,
                                              uint32_t lane)
{
    triangle_crossing crossing = cross_relative(triangle_relative_to(ray, leaf, lane),
                                                in_ray_order(ray, ray->exact_direction), false);
    return STILL_LIKELY(crossing.certainty > 0) ? crossing : cross_carefully(ray, leaf, lane);
}

/* In metres, for a direction of that `length`, and never -0. */
STILL_INLINE float crossing_distance(triangle_crossing crossing, float length)
{
    return (float)(crossing.t * length) + 0.0f;
}

/* Of any length, on the side from which the corners run counter-clockwise. */
STILL_INLINE dvec3 triangle_normal(const triangle_leaf *leaf, uint32_t lane)
{
    dvec3 a = vec3_widen(leaf_corner(leaf, lane, 0));
    return dvec3_cross(dvec3_sub(vec3_widen(leaf_corner(leaf, lane, 1)), a),
                       dvec3_sub(vec3_widen(leaf_corner(leaf, lane, 2)), a));
}

#endif
