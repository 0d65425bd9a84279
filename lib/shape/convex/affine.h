/* Affine maps in double precision. Turned parts inside a scaled compound need their generality. */
#ifndef LIB_SHAPE_CONVEX_AFFINE_H
#define LIB_SHAPE_CONVEX_AFFINE_H

#include "index/base/vector.h"

/* Maps p to origin + axis[0] * p.x + axis[1] * p.y + axis[2] * p.z. */
typedef struct affine {
    dvec3 axis[3];
    dvec3 origin;
} affine;

#define AFFINE_IDENTITY ((affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}})

STILL_INLINE double dvec3_least(dvec3 v)
{
    return double_min(double_min(v.x, v.y), v.z);
}

STILL_INLINE double dvec3_greatest(dvec3 v)
{
    return double_max(double_max(v.x, v.y), v.z);
}

/* Number by number: a wider copy of what was just written would wait for it to reach the cache. */
STILL_INLINE dvec3 dvec3_copy(const dvec3 *v)
{
    return (dvec3){v->x, v->y, v->z};
}

/* 1 or -1 for each. */
STILL_INLINE dvec3 dvec3_signs(dvec3 v)
{
    return (dvec3){copysign(1, v.x), copysign(1, v.y), copysign(1, v.z)};
}

/* To a point from the nearest point of a box around the origin. */
STILL_INLINE dvec3 beyond_box(dvec3 point, dvec3 half)
{
    return dvec3_sub(point, dvec3_min(dvec3_max(point, dvec3_negate(half)), half));
}

STILL_INLINE dvec3 affine_vector(const affine *map, dvec3 v)
{
    dvec3 sum = dvec3_add_scaled(dvec3_scale(map->axis[0], v.x), map->axis[1], v.y);
    return dvec3_add_scaled(sum, map->axis[2], v.z);
}

STILL_INLINE dvec3 affine_point(const affine *map, dvec3 p)
{
    return dvec3_add(affine_vector(map, p), map->origin);
}

/* By the transpose, which takes a plane's normal the other way through the map. */
STILL_INLINE dvec3 affine_pull_back(const affine *map, dvec3 normal)
{
    return (dvec3){dvec3_dot(map->axis[0], normal), dvec3_dot(map->axis[1], normal),
                   dvec3_dot(map->axis[2], normal)};
}

/* Two over a rotation's squared length, which is 1 only to a float's precision. One Newton step
 * from 1 finds it. */
STILL_INLINE double rotation_factor(still_quat rotation)
{
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    double excess = (x * x + y * y) + (z * z + w * w) - 1;
    return 2 - 2 * excess * (1 - excess);
}

/* As the map of a rotation with that factor would, but sooner for one vector. */
STILL_INLINE dvec3 turn_exactly(still_quat rotation, double factor, dvec3 v)
{
    dvec3 axis = {rotation.x, rotation.y, rotation.z}, once = dvec3_cross(axis, v);
    return dvec3_add_scaled(v, dvec3_add_scaled(dvec3_cross(axis, once), once, rotation.w), factor);
}

STILL_INLINE affine affine_from_pose(still_vec3 position, still_quat rotation)
{
    double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    double s = rotation_factor(rotation);
    return (affine){{{1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)},
                     {s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)},
                     {s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)}},
                    vec3_widen(position)};
}

/* Stretches along the map's own axes first. */
STILL_INLINE void affine_stretch(affine *map, still_vec3 factors)
{
    map->axis[0] = dvec3_scale(map->axis[0], factors.x);
    map->axis[1] = dvec3_scale(map->axis[1], factors.y);
    map->axis[2] = dvec3_scale(map->axis[2], factors.z);
}

STILL_INLINE affine affine_compose(const affine *outer, const affine *inner)
{
    return (affine){{affine_vector(outer, inner->axis[0]), affine_vector(outer, inner->axis[1]),
                     affine_vector(outer, inner->axis[2])},
                    affine_point(outer, inner->origin)};
}

/* Negative if the map mirrors. */
STILL_INLINE double affine_determinant(const affine *map)
{
    return dvec3_dot(map->axis[0], dvec3_cross(map->axis[1], map->axis[2]));
}

/* The rows of the inverse: local coordinate i of p is dot(rows[i], p - origin). */
STILL_INLINE void affine_inverse_rows(const affine *map, dvec3 rows[3])
{
    double inverse = 1 / affine_determinant(map);
    rows[0] = dvec3_scale(dvec3_cross(map->axis[1], map->axis[2]), inverse);
    rows[1] = dvec3_scale(dvec3_cross(map->axis[2], map->axis[0]), inverse);
    rows[2] = dvec3_scale(dvec3_cross(map->axis[0], map->axis[1]), inverse);
}

/* Half the box around the image of the cube from -1 to 1. */
STILL_INLINE dvec3 affine_cube_extent(const affine *map)
{
    return dvec3_add(dvec3_add(dvec3_abs(map->axis[0]), dvec3_abs(map->axis[1])),
                     dvec3_abs(map->axis[2]));
}

#endif
