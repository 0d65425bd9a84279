/* The point of a segment, triangle or tetrahedron that is nearest the origin.
 *
 * Any vertex may be the one to drop, as a cast needs, and flat input falls back on its boundary.
 * The nearest point is built from cross products, so that its direction stays accurate when it is
 * far shorter than the edges. */
#ifndef LIB_SHAPE_CONVEX_SIMPLEX_H
#define LIB_SHAPE_CONVEX_SIMPLEX_H

#include "index/base/vector.h"

typedef struct simplex_nearest {
    dvec3 point;
    double squared;
    uint32_t vertices; /* bit i: vertex i is needed to hold the point */
} simplex_nearest;

STILL_INLINE simplex_nearest nearest_at(dvec3 point, uint32_t vertices)
{
    return (simplex_nearest){point, dvec3_dot(point, point), vertices};
}

STILL_INLINE simplex_nearest nearer_of(simplex_nearest a, simplex_nearest b)
{
    return b.squared < a.squared ? b : a;
}

static inline simplex_nearest segment_nearest(const dvec3 *points, uint32_t i, uint32_t j)
{
    dvec3 a = points[i], b = points[j], edge = dvec3_sub(b, a);
    if (dvec3_dot(b, edge) <= 0)
        return nearest_at(b, 1u << j);
    if (dvec3_dot(a, edge) >= 0)
        return nearest_at(a, 1u << i);
    dvec3 across = dvec3_cross(edge, dvec3_cross(a, edge));
    return nearest_at(dvec3_scale(across, 1 / dvec3_dot(edge, edge)), 1u << i | 1u << j);
}

/* The weights of the origin's foot in a triangle, times the squared length of `normal`. */
STILL_INLINE dvec3 triangle_weights(dvec3 a, dvec3 b, dvec3 c, dvec3 *normal)
{
    dvec3 ab = dvec3_sub(b, a), bc = dvec3_sub(c, b), ca = dvec3_sub(a, c);
    *normal = dvec3_cross(ca, ab);
    return (dvec3){dvec3_dot(*normal, dvec3_cross(b, bc)), dvec3_dot(*normal, dvec3_cross(c, ca)),
                   dvec3_dot(*normal, dvec3_cross(a, ab))};
}

/* Whether one of those weights is above its own rounding. A sliver's are not, for a foot that lies
 * in line with it, however far beyond its end. */
STILL_INLINE bool weight_is_sure(double weight, dvec3 a, dvec3 b, dvec3 c, dvec3 normal)
{
    dvec3 ab = dvec3_sub(b, a), ca = dvec3_sub(a, c);
    double edges = dvec3_dot(ab, ab) + dvec3_dot(ca, ca);
    return weight * weight >
           0x1p-100 * dvec3_dot(normal, normal) * edges * (edges + dvec3_dot(a, a));
}

static inline simplex_nearest triangle_nearest(const dvec3 *points, uint32_t i, uint32_t j,
                                               uint32_t k)
{
    dvec3 normal, weights = triangle_weights(points[i], points[j], points[k], &normal);
    double least = double_min(double_min(weights.x, weights.y), weights.z);
    if (least > DBL_MIN) {
        if (STILL_LIKELY(weight_is_sure(least, points[i], points[j], points[k], normal))) {
            double height = dvec3_dot(normal, points[i]) / dvec3_dot(normal, normal);
            return nearest_at(dvec3_scale(normal, height), 1u << i | 1u << j | 1u << k);
        }
        weights = (dvec3){0, 0, 0};
    }
    simplex_nearest best = {.squared = INFINITY};
    if (weights.x <= DBL_MIN)
        best = segment_nearest(points, j, k);
    if (weights.y <= DBL_MIN)
        best = nearer_of(best, segment_nearest(points, i, k));
    if (weights.z <= DBL_MIN)
        best = nearer_of(best, segment_nearest(points, i, j));
    return best;
}

/* The weights of the origin in a tetrahedron, times `volume`, which is 0 if it is flat to
 * rounding. */
STILL_INLINE void tetrahedron_weights(const dvec3 points[4], double weights[4], double *volume)
{
    dvec3 apex = points[3];
    dvec3 a = dvec3_sub(points[0], apex), b = dvec3_sub(points[1], apex);
    dvec3 c = dvec3_sub(points[2], apex);
    dvec3 bc = dvec3_cross(b, c), ca = dvec3_cross(c, a), ab = dvec3_cross(a, b);
    *volume = dvec3_dot(a, bc);
    weights[0] = -dvec3_dot(apex, bc);
    weights[1] = -dvec3_dot(apex, ca);
    weights[2] = -dvec3_dot(apex, ab);
    weights[3] = *volume - (weights[0] + weights[1] + weights[2]);
    if (*volume * *volume <= 0x1p-96 * dvec3_dot(a, a) * dvec3_dot(b, b) * dvec3_dot(c, c))
        *volume = 0;
}

/* Among the faces of a tetrahedron that lie opposite the vertices in `opposite`. */
static inline simplex_nearest nearest_face(const dvec3 points[4], uint32_t opposite)
{
    static const uint8_t faces[4][3] = {{1, 2, 3}, {0, 2, 3}, {0, 1, 3}, {0, 1, 2}};
    simplex_nearest best = {.squared = INFINITY};
    for (; opposite; opposite &= opposite - 1) {
        const uint8_t *face = faces[lowest_bit(opposite)];
        best = nearer_of(best, triangle_nearest(points, face[0], face[1], face[2]));
    }
    return best;
}

static inline simplex_nearest tetrahedron_nearest(const dvec3 points[4])
{
    double weights[4], volume;
    tetrahedron_weights(points, weights, &volume);
    uint32_t beyond = 0;
    for (uint32_t i = 0; i < 4; i++)
        beyond |= (uint32_t)(weights[i] * volume <= 0) << i;
    return beyond ? nearest_face(points, beyond) : (simplex_nearest){.vertices = 15};
}

/* Points of the first core less points of the second, with those of the second beside them. */
typedef struct simplex {
    dvec3 points[4];
    dvec3 on_b[4];
    uint32_t used; /* bit i: place i holds a vertex */
} simplex;

/* Takes a free place. */
STILL_INLINE uint32_t simplex_claim(simplex *s)
{
    uint32_t place = lowest_bit(~s->used);
    s->used |= 1u << place;
    return place;
}

STILL_INLINE simplex_nearest simplex_solve(const simplex *s)
{
    uint32_t count = count_bits(s->used), first = lowest_bit(s->used), last = highest_bit(s->used);
    if (count == 1)
        return nearest_at(s->points[first], s->used);
    if (count == 2)
        return segment_nearest(s->points, first, last);
    if (count == 3)
        return triangle_nearest(s->points, first, lowest_bit(s->used & (s->used - 1)), last);
    return tetrahedron_nearest(s->points);
}

/* The vertices of a triangle that can be weighed. Rounding costs the weights of a sliver more than
 * its width costs its longest edge. */
static inline uint32_t weighable_vertices(const dvec3 *points, uint32_t used)
{
    uint32_t i = lowest_bit(used), j = lowest_bit(used & (used - 1)), k = highest_bit(used);
    dvec3 ij = dvec3_sub(points[j], points[i]), jk = dvec3_sub(points[k], points[j]);
    dvec3 ki = dvec3_sub(points[i], points[k]), normal = dvec3_cross(ki, ij);
    double facing_i = dvec3_dot(jk, jk), facing_j = dvec3_dot(ki, ki);
    double longest = double_max(double_max(facing_i, facing_j), dvec3_dot(ij, ij));
    if (dvec3_dot(normal, normal) > 0x1p-54 * longest * longest)
        return used;
    return used ^ 1u << (longest == facing_i ? i : longest == facing_j ? j : k);
}

/* The point of the second core behind the nearest point of a simplex that needs every vertex. */
static inline dvec3 simplex_witness(const simplex *s)
{
    const dvec3 *p = s->points;
    uint32_t used = count_bits(s->used) == 3 ? weighable_vertices(p, s->used) : s->used;
    uint32_t count = count_bits(used), i = lowest_bit(used), k = highest_bit(used);
    double weights[4] = {0}, total;
    if (count == 1)
        return s->on_b[i];
    if (count == 2) {
        weights[i] = dvec3_dot(p[k], dvec3_sub(p[k], p[i]));
        weights[k] = dvec3_dot(p[i], dvec3_sub(p[i], p[k]));
    } else if (count == 3) {
        uint32_t j = lowest_bit(used & (used - 1));
        dvec3 normal, three = triangle_weights(p[i], p[j], p[k], &normal);
        weights[i] = three.x, weights[j] = three.y, weights[k] = three.z;
    } else {
        tetrahedron_weights(p, weights, &total);
    }
    dvec3 sum = {0, 0, 0};
    total = 0;
    for (uint32_t left = used; left; left &= left - 1) {
        sum = dvec3_add_scaled(sum, s->on_b[lowest_bit(left)], fabs(weights[lowest_bit(left)]));
        total += fabs(weights[lowest_bit(left)]);
    }
    return total >= DBL_MIN ? dvec3_scale(sum, 1 / total) : s->on_b[i];
}

#endif
