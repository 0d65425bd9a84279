/* Rays that come within rounding of a triangle's edge, or of its plane.
 *
 * They take the watertight test of Woop, Benthin and Wald (2013): corners are sheared so that the
 * ray becomes a point, and triangles that share an edge compute the same number for it. */
#include "lib/shape/ray/triangle.h"

typedef struct halves {
    double high, low;
} halves;

/* Two values of 26 bits each, whose products are exact (Dekker, 1971). The C library's fma would
 * do the same in one call, but MinGW's does not round once. */
static halves split(double value)
{
    double scaled = value * (0x1p27 + 1);
    double high = scaled - (scaled - value);
    return (halves){high, value - high};
}

static double product_error(double a, double b)
{
    halves x = split(a);
    halves y = split(b);
    return (((x.high * y.high - a * b) + x.high * y.low) + x.low * y.high) + x.low * y.low;
}

/* What rounding took from from.x * to.y - from.y * to.x. */
static double edge_error(dvec3 from, dvec3 to)
{
    return product_error(from.x, to.y) - product_error(from.y, to.x);
}

/* Turns the axes in a cycle, which keeps a triangle's winding, so that `last` becomes z. */
static dvec3 cycle(dvec3 a, int last)
{
    return last == 0 ? (dvec3){a.y, a.z, a.x} : last == 1 ? (dvec3){a.z, a.x, a.y} : a;
}

/* Nothing is divided, so a ray through a corner or an edge gives an exact zero. */
static dvec3 shear(dvec3 to, dvec3 direction)
{
    return (dvec3){to.x * direction.z - to.z * direction.x, to.y * direction.z - to.z * direction.y,
                   to.z};
}

/* Sets all but `front`. */
static void cross_watertight(const exact_triangle *corners, const exact_ray *ray, double length,
                             exact_crossing *crossing)
{
    dvec3 speed = dvec3_abs(ray->direction);
    int fastest = speed.z >= double_max(speed.x, speed.y) ? 2 : speed.y >= speed.x;
    dvec3 direction = cycle(ray->direction, fastest);
    dvec3 a = shear(cycle(dvec3_sub(corners->a, ray->origin), fastest), direction);
    dvec3 b = shear(cycle(dvec3_sub(corners->b, ray->origin), fastest), direction);
    dvec3 c = shear(cycle(dvec3_sub(corners->c, ray->origin), fastest), direction);
    dvec3 first = {b.x * c.y, c.x * a.y, a.x * b.y};
    dvec3 weights = dvec3_sub(first, (dvec3){b.y * c.x, c.y * a.x, a.y * b.x});

    /* Seen almost edge on, the weights are mostly rounding, which could put the crossing outside
     * the triangle's box. */
    if (fabs(weights.x + weights.y + weights.z) <= 0x1p-28 * dvec3_max_abs(first))
        weights = dvec3_add(weights, (dvec3){edge_error(b, c), edge_error(c, a), edge_error(a, b)});

    /* With no area, as for a ray in the plane, the distance comes out infinite or NaN. */
    double inverse = 1 / ((weights.x + weights.y + weights.z) * direction.z);
    dvec3 shares = dvec3_scale(weights, inverse * direction.z);
    bool inside = double_min(double_min(shares.x, shares.y), shares.z) >= 0;

    /* An origin on the triangle must give 0, not a rounding error of either sign. */
    dvec3 depths = dvec3_mul(weights, (dvec3){a.z, b.z, c.z});
    double depth = depths.x + depths.y + depths.z;
    double scale = fabs(depth) > 0x1p-40 * dvec3_max_abs(depths) ? length : 0;
    crossing->distance = inside ? depth * inverse * scale : (double)NAN;
    crossing->u = fabs(shares.y);
    crossing->v = fabs(shares.z);
    crossing->slope = inverse;
}

/* Whether a crossing is 2^-24 clear of the edges and of the origin, in the screen's measure. The
 * screen vouches for eight times that, and cross_plane errs by 2^-26 of it. */
static bool is_clear(const exact_crossing *crossing, const exact_triangle *corners,
                     const exact_ray *ray, double length)
{
    dvec3 back = dvec3_sub(corners->a, corners->b);
    dvec3 side = dvec3_sub(corners->c, corners->a);
    dvec3 to = dvec3_sub(corners->a, ray->origin);
    double size = dvec3_dot(back, back) + dvec3_dot(side, side);
    double tolerance = 0x1p-48 * size * (dvec3_dot(to, to) + size);

    double least = double_min(double_min(crossing->u, crossing->v), 1 - crossing->u - crossing->v);
    double inside = least / fabs(crossing->slope);
    double depth = crossing->distance / (length * crossing->slope);
    return inside > 0 && inside * inside > tolerance * dvec3_dot(ray->direction, ray->direction) &&
           depth * depth > tolerance * size;
}

exact_crossing still_cross_triangle(const exact_triangle *corners, const exact_ray *ray,
                                    double length)
{
    exact_crossing crossing = cross_plane(*corners, *ray, length);
    if (is_clear(&crossing, corners, ray, length))
        return crossing;
    cross_watertight(corners, ray, length, &crossing);
    if (!dvec3_within(crossing.front, 2))
        crossing.front = (dvec3){0, 0, 0};
    return crossing;
}
