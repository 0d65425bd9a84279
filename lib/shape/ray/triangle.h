/* A ray against triangles. Kernels only.
 *
 * This is the watertight test of Woop, Benthin and Wald (2013): corners are sheared so that the
 * ray becomes a point, and triangles that share an edge compute the same number for it. It runs
 * twice. Eight lanes of floats discard what surely misses; doubles decide, and give the answer. */
#ifndef LIB_SHAPE_RAY_TRIANGLE_H
#define LIB_SHAPE_RAY_TRIANGLE_H

#include "index/slab.h"
#include "lib/shape/ray/exact_ray.h"
#include "lib/shape/ray/products.h"
#include "lib/shape/surface/surface.h"

/* Each array is in the ray's own order of axes: x and y lie across it, z is its fastest. */
typedef struct triangle_ray {
    alignas(32) double exact_origin[4];
    double exact_direction[4];
    float origin[4];
    float shear[4];   /* the direction over its z; then how fast z changes with distance */
    uint32_t rows[4]; /* where each axis starts in a triangle_leaf, in bytes */
    uint32_t axes[4];
} triangle_ray;

/* Keeps the filters' tolerances, which go up to its cube, from underflowing. */
#define LEAST_DOUBT 0x1p-28f

/* The axes in the order of each half's direction. A tie for the fastest goes to the higher. */
STILL_INLINE lanes axes_by_speed(lanes direction)
{
    static const uint32_t following[LANE_COUNT] = {1, 2, 0, 0, 1, 2, 0, 0};
    static const float numbers[LANE_COUNT] = {0, 1, 2, 0, 0, 1, 2, 0};
    lanes speed = lanes_abs(direction);
    lanes fastest = lanes_and(lanes_equal(speed, halves_greatest(speed)), lanes_load(numbers));
    lanes axes = lanes_int_add(lanes_truncate(halves_greatest(fastest)), lanes_load(following));
    lanes wraps = lanes_int_less(lanes_int_splat(2), axes);
    return lanes_int_sub(axes, lanes_and(wraps, lanes_int_splat(3)));
}

/* Aims `count` triangle_rays, one or two, that are exactly the floats of `pair`. */
STILL_INLINE void triangle_rays_aim(void *const rays[2], int count, ray_pair pair)
{
    static const uint32_t halves[LANE_COUNT] = {0, 0, 0, 0, 4, 4, 4, 4};
    lanes axes = axes_by_speed(pair.direction);
    lanes order = lanes_or(axes, lanes_load(halves));
    lanes origin = lanes_permute(pair.origin, order);
    lanes direction = lanes_permute(pair.direction, order);
    _Static_assert(sizeof((triangle_leaf *)0)->corners[0] == (1 << 6) + (1 << 5), "row size");
    halves_store(rays, count, offsetof(triangle_ray, rows),
                 lanes_int_add(lanes_shift_left(axes, 6), lanes_shift_left(axes, 5)));
    halves_store(rays, count, offsetof(triangle_ray, axes), axes);
    halves_store(rays, count, offsetof(triangle_ray, origin),
                 lanes_blend(0x88, lanes_splat(LEAST_DOUBT), origin));
    lanes fastest = lanes_shuffle(direction, direction, 2, 2, 2, 2);
    halves_store(rays, count, offsetof(triangle_ray, shear),
                 lanes_div(direction, lanes_blend(0x44, pair.length, fastest)));
    for (int i = 0; i < count; i++) {
        triangle_ray *ray = rays[i];
        quad_store_doubles(ray->exact_origin, i ? lanes_high(origin) : lanes_low(origin));
        quad_store_doubles(ray->exact_direction, i ? lanes_high(direction) : lanes_low(direction));
    }
}

/* A length that the filters add to a triangle's distance, before they take their rounding errors
 * from it. It is kept in lane 3 of the origin. */
STILL_INLINE float triangle_ray_doubt(const triangle_ray *ray)
{
    return ray->origin[3];
}

/* Gives a ray that was aimed with `exact` rounded to floats its full precision. */
STILL_INLINE void triangle_ray_refine(triangle_ray *ray, const exact_ray *exact)
{
    double origin[3] = {exact->origin.x, exact->origin.y, exact->origin.z};
    double direction[3] = {exact->direction.x, exact->direction.y, exact->direction.z};
    for (int i = 0; i < 3; i++) {
        ray->exact_origin[i] = origin[ray->axes[i]];
        ray->exact_direction[i] = direction[ray->axes[i]];
    }
    ray->origin[3] += (float)(dvec3_max_abs(exact->origin) / 4);
}

STILL_INLINE const float *corner_row(const triangle_ray *ray, const triangle_leaf *leaf, int axis,
                                     int corner)
{
    return (const float *)((const char *)leaf->corners[0][corner] + ray->rows[axis]);
}

STILL_INLINE lanes3 shear_corners(const triangle_ray *ray, const triangle_leaf *leaf, int corner)
{
#define TO_ORIGIN(axis) \
    lanes_sub(lanes_splat(ray->origin[axis]), lanes_load(corner_row(ray, leaf, axis, corner)))
    lanes z = TO_ORIGIN(2);
    return (lanes3){lanes_loose_mul_sub(z, lanes_splat(ray->shear[0]), TO_ORIGIN(0)),
                    lanes_loose_mul_sub(z, lanes_splat(ray->shear[1]), TO_ORIGIN(1)), z};
#undef TO_ORIGIN
}

STILL_INLINE lanes loose_edge(lanes3 from, lanes3 to)
{
    return lanes_loose_mul_sub(from.x, to.y, lanes_mul(from.y, to.x));
}

/* A bit for each triangle that the ray may cross between its origin and `reach`. */
STILL_INLINE uint32_t triangle_candidates(const triangle_ray *ray, float reach,
                                          const triangle_leaf *leaf)
{
    lanes3 a = shear_corners(ray, leaf, 0);
    lanes3 b = shear_corners(ray, leaf, 1);
    lanes3 c = shear_corners(ray, leaf, 2);
    lanes u = loose_edge(b, c);
    lanes v = loose_edge(c, a);
    lanes w = loose_edge(a, b);

    /* A sheared coordinate errs by at most 7 * 2^-24 * distance, and an edge's value by four times
     * that times the width, and by its square. */
    lanes3 extent = lanes3_max(lanes3_max(lanes3_abs(a), lanes3_abs(b)), lanes3_abs(c));
    lanes width = lanes_max(extent.x, extent.y);
    lanes distance = lanes_add(lanes_add(extent.z, lanes_splat(triangle_ray_doubt(ray))), width);
    lanes error = lanes_mul(distance, lanes_splat(0x1p-18f));
    lanes tolerance = lanes_mul(error, lanes_add(width, error));
    lanes disagreement =
        lanes_min(lanes_negate(lanes_min(lanes_min(u, v), w)), lanes_max(lanes_max(u, v), w));
    lanes within = lanes_less_equal(disagreement, tolerance);

    /* The crossing lies at z = depth / area, which is compared without dividing. An infinite reach
     * times no area is NaN, and the order of the operands drops it. */
    lanes area = lanes_add(lanes_add(u, v), w);
    lanes depth = lanes_loose_mul_add(u, a.z, lanes_loose_mul_add(v, b.z, lanes_mul(w, c.z)));
    lanes last = lanes_mul(area, lanes_mul(lanes_splat(reach), lanes_splat(ray->shear[2])));
    lanes behind = lanes_xor(depth, lanes_sign(last));
    lanes beyond = lanes_sub(lanes_or(last, lanes_int_splat(SIGN_BIT)), behind);
    lanes slack = lanes_mul(tolerance, lanes_mul(distance, lanes_splat(8)));
    within = lanes_and(within, lanes_less_equal(lanes_max(beyond, behind), slack));

    return lanes_bits(within);
}

/* In the ray's order of axes. */
typedef struct exact_triangle {
    dvec3 a, b, c;
} exact_triangle;

STILL_INLINE dvec3 dvec3_load(const double v[3])
{
    return (dvec3){v[0], v[1], v[2]};
}

STILL_INLINE dvec3 exact_corner(const triangle_ray *ray, const triangle_leaf *leaf, uint32_t lane,
                                int corner)
{
    return (dvec3){corner_row(ray, leaf, 0, corner)[lane], corner_row(ray, leaf, 1, corner)[lane],
                   corner_row(ray, leaf, 2, corner)[lane]};
}

STILL_INLINE exact_triangle triangle_for(const triangle_ray *ray, const triangle_leaf *leaf,
                                         uint32_t lane)
{
    return (exact_triangle){exact_corner(ray, leaf, lane, 0), exact_corner(ray, leaf, lane, 1),
                            exact_corner(ray, leaf, lane, 2)};
}

/* Nothing is divided, so a ray through a corner or an edge gives an exact zero. */
STILL_INLINE dvec3 shear_corner(dvec3 corner, exact_ray ray)
{
    dvec3 to = dvec3_sub(corner, ray.origin);
    return (dvec3){to.x * ray.direction.z - to.z * ray.direction.x,
                   to.y * ray.direction.z - to.z * ray.direction.y, to.z};
}

typedef struct exact_crossing {
    double distance; /* NaN or infinite if the ray's line misses */
    double u, v;     /* the weights of the second and third corner */
    double facing;   /* 1 for the front, -1 for the back */
    /* Not positive if the triangle is seen almost edge on. The weights are then mostly rounding,
     * which could put the crossing outside the triangle's box, so it must be crossed `carefully`.
     */
    double certainty;
} exact_crossing;

/* `length` is that of the ray's direction in the world. This and triangle_front have no branch, so
 * that a loop over rays is vectorised. */
STILL_INLINE exact_crossing cross_exactly(exact_triangle corners, exact_ray ray, double length,
                                          bool carefully)
{
    dvec3 a = shear_corner(corners.a, ray);
    dvec3 b = shear_corner(corners.b, ray);
    dvec3 c = shear_corner(corners.c, ray);
    dvec3 first = {b.x * c.y, c.x * a.y, a.x * b.y};
    dvec3 weights = carefully ? (dvec3){still_difference_of_products(b.x, c.y, b.y, c.x),
                                        still_difference_of_products(c.x, a.y, c.y, a.x),
                                        still_difference_of_products(a.x, b.y, a.y, b.x)}
                              : dvec3_sub(first, (dvec3){b.y * c.x, c.y * a.x, a.y * b.x});
    double area = weights.x + weights.y + weights.z;

    /* With no area, as for a ray in the plane, the distance comes out infinite or NaN. */
    double inverse = 1 / (area * ray.direction.z);
    dvec3 shares = dvec3_scale(weights, inverse * ray.direction.z);
    bool inside = double_min(double_min(shares.x, shares.y), shares.z) >= 0;

    /* An origin on the triangle must give 0, not a rounding error of either sign. */
    dvec3 depths = dvec3_mul(weights, (dvec3){a.z, b.z, c.z});
    double depth = depths.x + depths.y + depths.z;
    double scale = fabs(depth) > 0x1p-40 * dvec3_max_abs(depths) ? length : 0;
    return (exact_crossing){.distance = depth * inverse * scale + (inside ? 0 : (double)NAN),
                            .u = shares.y,
                            .v = shares.z,
                            .facing = copysign(1, -inverse),
                            .certainty = (fabs(area) - 0x1p-28 * dvec3_max_abs(first)) * 0x1p1000};
}

/* Of unit length, on the side from which the corners run counter-clockwise. */
STILL_INLINE dvec3 triangle_front(exact_triangle corners)
{
    dvec3 normal = dvec3_cross(dvec3_sub(corners.b, corners.a), dvec3_sub(corners.c, corners.a));
    return dvec3_scale(normal, 1 / sqrt(dvec3_dot(normal, normal) + DBL_MIN));
}

STILL_INLINE exact_ray triangle_ray_exact(const triangle_ray *ray)
{
    return (exact_ray){dvec3_load(ray->exact_origin), dvec3_load(ray->exact_direction)};
}

static STILL_NOINLINE exact_crossing cross_carefully(const triangle_ray *ray, float length,
                                                     const triangle_leaf *leaf, uint32_t lane)
{
    return cross_exactly(triangle_for(ray, leaf, lane), triangle_ray_exact(ray), length, true);
}

STILL_INLINE exact_crossing triangle_cross(const triangle_ray *ray, float length,
                                           const triangle_leaf *leaf, uint32_t lane)
{
    exact_crossing crossing =
        cross_exactly(triangle_for(ray, leaf, lane), triangle_ray_exact(ray), length, false);
    return STILL_LIKELY(crossing.certainty > 0) ? crossing
                                                : cross_carefully(ray, length, leaf, lane);
}

/* The crossings of eight rays. A loop that fills this in handles doubles alone: with floats among
 * them it would be vectorised twice as wide as the registers allow. */
typedef struct eight_crossings {
    alignas(32) double distance[LANE_COUNT];
    double u[LANE_COUNT], v[LANE_COUNT], facing[LANE_COUNT], certainty[LANE_COUNT];
} eight_crossings;

STILL_INLINE void crossing_store(eight_crossings *to, size_t lane, exact_crossing crossing)
{
    to->distance[lane] = crossing.distance;
    to->u[lane] = crossing.u;
    to->v[lane] = crossing.v;
    to->facing[lane] = crossing.facing;
    to->certainty[lane] = crossing.certainty;
}

#endif
