/* Where a ray crosses a triangle, in doubles. */
#ifndef LIB_SHAPE_RAY_TRIANGLE_H
#define LIB_SHAPE_RAY_TRIANGLE_H

#include "lib/shape/ray/exact_ray.h"
#include "lib/shape/surface/surface.h"

typedef struct exact_triangle {
    dvec3 a, b, c;
} exact_triangle;

STILL_INLINE exact_triangle leaf_triangle(const triangle_leaf *leaf, uint32_t lane)
{
    return (exact_triangle){vec3_widen(leaf_corner(leaf, lane, 0)),
                            vec3_widen(leaf_corner(leaf, lane, 1)),
                            vec3_widen(leaf_corner(leaf, lane, 2))};
}

typedef struct exact_crossing {
    double distance; /* NaN or infinite if the ray's line misses */
    double u, v;     /* the weights of the second and third corner */
    double slope;    /* negative if the ray sees the front */
    dvec3 front;     /* of unit length, on the side from which the corners run counter-clockwise */
} exact_crossing;

/* Where the ray's line meets the triangle's plane (Möller and Trumbore, 1997). `length` is that of
 * the ray's direction in the world. It has no branch, so that a loop over rays is vectorised. */
STILL_INLINE exact_crossing cross_plane(exact_triangle corners, exact_ray ray, double length)
{
    dvec3 back = dvec3_sub(corners.a, corners.b);
    dvec3 side = dvec3_sub(corners.c, corners.a);
    dvec3 to = dvec3_sub(corners.a, ray.origin);
    dvec3 normal = dvec3_cross(side, back);
    dvec3 swept = dvec3_cross(to, ray.direction);
    double inverse = 1 / dvec3_dot(normal, ray.direction);
    double squared = dvec3_dot(normal, normal); /* its root and its inverse run side by side */
    return (exact_crossing){.distance = dvec3_dot(normal, to) * length * inverse,
                            .u = dvec3_dot(side, swept) * inverse,
                            .v = dvec3_dot(back, swept) * inverse,
                            .slope = inverse,
                            .front = dvec3_scale(normal, sqrt(squared) * (1 / squared))};
}

/* The answer for any ray and triangle: watertight, and with touching counted. It is cross_plane's,
 * bit for bit, wherever a screen finds the crossing clear. A needle 1e16 times as long as it is
 * wide has no normal even in doubles, and gets a `front` of zero. */
exact_crossing still_cross_triangle(const exact_triangle *corners, const exact_ray *ray,
                                    double length);

#endif
