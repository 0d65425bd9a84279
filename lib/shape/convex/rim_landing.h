/* Finishes a cast that involves a cylinder or a cone. Kernels only.
 *
 * GJK gains only a bit in each step along a rim. Once its simplex shows which corners, edges and
 * rims meet, Newton's method finds the normal of their contact in two or three. The result stands
 * only if it passes GJK's own test: a plane and a pair of points that agree. */
#ifndef LIB_SHAPE_CONVEX_RIM_LANDING_H
#define LIB_SHAPE_CONVEX_RIM_LANDING_H

#include "lib/shape/convex/pair.h"

enum {
    RIM_MOST_STEPS = 6
};

/* The part of a core that a simplex rests on: a point, and up to two edges from it. On a cylinder
 * or a cone the point slides around a rim, and the one edge runs up the side. */
typedef struct feature {
    const convex *piece;
    dvec3 point, edges[2];
    uint32_t edge_count;
    double end; /* of the axis, where the rim is: 1 or -1. It is 0 without a rim. */
} feature;

STILL_INLINE void feature_of(feature *f, const convex *piece, const dvec3 *points, uint32_t count,
                             double noise)
{
    f->piece = piece;
    f->point = points[0];
    f->edge_count = 0;
    f->end = 0;
    if (has_rim(piece)) {
        uint32_t upper = 0;
        for (uint32_t i = 0; i < count; i++)
            upper += dvec3_dot(points[i], piece->frame.axis[1]) > 0;
        f->edge_count = upper > 0 && upper < count;
        f->end = upper < count ? -1 : piece->core == CORE_CYLINDER;
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        dvec3 edge = dvec3_sub(points[i], points[0]);
        if (!dvec3_within(edge, noise) && !dvec3_within(dvec3_sub(points[i], points[i - 1]), noise))
            f->edges[f->edge_count++] = edge;
    }
}

/* The view along the cast, in which x and y are across it. */
typedef struct cast_view {
    dvec3 x, y;
} cast_view;

typedef struct planar {
    double x, y;
} planar;

STILL_INLINE planar view_of(const cast_view *view, dvec3 v)
{
    return (planar){dvec3_dot(view->x, v), dvec3_dot(view->y, v)};
}

STILL_INLINE double planar_dot(planar a, planar b)
{
    return a.x * b.x + a.y * b.y;
}

STILL_INLINE planar planar_add_scaled(planar a, planar b, double factor)
{
    return (planar){a.x + b.x * factor, a.y + b.y * factor};
}

/* The vector whose dot products with two rows are given. */
STILL_INLINE planar planar_solve(planar first, planar second, planar products)
{
    double inverse = 1 / (first.x * second.y - first.y * second.x);
    return (planar){(products.x * second.y - products.y * first.y) * inverse,
                    (products.y * first.x - products.x * second.x) * inverse};
}

/* Two features under one normal, as the view shows them. */
typedef struct rim_model {
    planar miss;     /* from the second's point to the first's */
    planar bend[2];  /* a matrix: how much a tilt of the normal takes off `miss` */
    planar edges[2]; /* of the difference */
    double rises[2]; /* of those edges along the normal, which a contact makes zero */
    uint32_t edge_count;
} rim_model;

STILL_INLINE void model_add_bend(rim_model *m, planar tangent, double amount)
{
    m->bend[0] = planar_add_scaled(m->bend[0], tangent, tangent.x * amount);
    m->bend[1] = planar_add_scaled(m->bend[1], tangent, tangent.y * amount);
}

/* Slides a feature around its rim and adds it. `sign` is 1 for the first core, and -1 for the
 * second. `shares` say how far along each of the model's edges the contact is. */
STILL_INLINE void model_add(rim_model *m, const cast_view *view, feature *f, double sign,
                            dvec3 normal, const double shares[2])
{
    if (f->end != 0) {
        const dvec3 *axis = f->piece->frame.axis;
        double x = -sign * dvec3_dot(axis[0], normal), z = -sign * dvec3_dot(axis[2], normal);
        double inverse = 1 / sqrt(x * x + z * z + DBL_MIN), girth = 1;
        dvec3 out = dvec3_scale(dvec3_add_scaled(dvec3_scale(axis[0], x), axis[2], z), inverse);
        dvec3 around = dvec3_add_scaled(dvec3_scale(axis[2], x), axis[0], -z);
        f->point = dvec3_add_scaled(out, axis[1], f->end);
        f->edges[0] = dvec3_scale(axis[1], 2);
        if (f->edge_count && f->piece->core == CORE_CONE) {
            f->edges[0] = dvec3_sub(f->edges[0], out);
            girth -= shares[m->edge_count];
        }
        model_add_bend(m, view_of(view, dvec3_scale(around, inverse)), girth * inverse);
    }
    m->miss = planar_add_scaled(m->miss, view_of(view, f->point), sign);
    for (uint32_t i = 0; i < f->edge_count; i++) {
        dvec3 edge = dvec3_scale(f->edges[i], sign);
        m->edges[m->edge_count] = view_of(view, edge);
        m->rises[m->edge_count++] = dvec3_dot(edge, normal);
    }
}

STILL_INLINE planar miss_after(const rim_model *m, planar tilt)
{
    return (planar){m->miss.x - planar_dot(m->bend[0], tilt),
                    m->miss.y - planar_dot(m->bend[1], tilt)};
}

/* The tilt of the normal that levels the edges, and the shares of them that then close the miss. */
STILL_INLINE planar model_solve(const rim_model *m, double shares[2])
{
    const planar none = {0, 0}, *edges = m->edges;
    if (m->edge_count == 0)
        return planar_solve(m->bend[0], m->bend[1], m->miss);
    if (m->edge_count == 2) {
        planar tilt = planar_solve(edges[0], edges[1], (planar){-m->rises[0], -m->rises[1]});
        planar back = planar_solve((planar){edges[0].x, edges[1].x},
                                   (planar){edges[0].y, edges[1].y}, miss_after(m, tilt));
        shares[0] = -back.x;
        shares[1] = -back.y;
        return tilt;
    }
    double inverse = 1 / planar_dot(edges[0], edges[0]);
    planar across = {-edges[0].y, edges[0].x};
    planar bent = {planar_dot(m->bend[0], across), planar_dot(m->bend[1], across)};
    planar tilt = planar_add_scaled(none, edges[0], -m->rises[0] * inverse);
    tilt = planar_add_scaled(tilt, across,
                             planar_dot(miss_after(m, tilt), across) / planar_dot(bent, across));
    shares[0] = -planar_dot(miss_after(m, tilt), edges[0]) * inverse;
    return tilt;
}

/* The point at those shares of its edges, or near it if that would leave the feature. */
STILL_INLINE dvec3 feature_point(const feature *f, const double *shares)
{
    dvec3 point = f->point;
    double left = 1;
    for (uint32_t i = 0; i < f->edge_count; i++) {
        double share = double_clamp(shares[i], 0, left);
        point = dvec3_add_scaled(point, f->edges[i], share);
        left -= share;
    }
    return point;
}

typedef struct rim_landing {
    dvec3 normal;
    dvec3 gap;  /* from a point of the second piece to one of the first, radii and all */
    dvec3 on_b; /* the core's point behind it */
} rim_landing;

/* From a simplex of up to three vertices, and a normal that faces `direction`. False if the
 * features that it shows do not meet. */
static bool propose_rim_landing(const convex_pair *pair, const simplex *s, dvec3 direction,
                                dvec3 normal, rim_landing *landing)
{
    dvec3 on_a[3] = {{0, 0, 0}}, on_b[3] = {{0, 0, 0}};
    uint32_t count = 0;
    for (uint32_t left = s->used; left; left &= left - 1, count++) {
        on_b[count] = s->on_b[lowest_bit(left)];
        on_a[count] = dvec3_add(dvec3_sub(s->points[lowest_bit(left)], pair->offset), on_b[count]);
    }
    feature a, b;
    feature_of(&a, pair->a, on_a, count, pair->noise);
    feature_of(&b, pair->b, on_b, count, pair->noise);
    if (a.edge_count + b.edge_count > 2 || (a.end == 0 && b.end == 0))
        return false;

    dvec3 aside = fabs(direction.x) < 0.5 ? (dvec3){1, 0, 0} : (dvec3){0, 1, 0};
    cast_view view = {.x = dvec3_unit_or(dvec3_cross(direction, aside), aside)};
    view.y = dvec3_cross(direction, view.x);
    double shares[2] = {0.5, 0.5}, tilted = 1;
    for (int step = 0; step < RIM_MOST_STEPS; step++) {
        rim_model m;
        m.miss = view_of(&view, pair->offset);
        m.bend[0] = m.bend[1] = (planar){0, 0};
        m.edge_count = 0;
        model_add(&m, &view, &a, 1, normal, shares);
        model_add(&m, &view, &b, -1, normal, shares);
        if (pair->radius > 0) {
            double inverse = 1 / dvec3_length(normal), curve = pair->radius * inverse;
            planar unit = view_of(&view, dvec3_scale(normal, inverse));
            m.miss = planar_add_scaled(m.miss, unit, -pair->radius);
            m.bend[0].x += curve;
            m.bend[1].y += curve;
            model_add_bend(&m, unit, -curve);
        }
        if (tilted < 0x1p-28) {
            landing->normal = dvec3_unit_or(normal, normal);
            landing->on_b = feature_point(&b, shares + a.edge_count);
            dvec3 between = dvec3_add(feature_point(&a, shares), pair->offset);
            landing->gap =
                dvec3_add_scaled(dvec3_sub(between, landing->on_b), landing->normal, -pair->radius);
            return true;
        }
        planar tilt = model_solve(&m, shares);
        tilted = planar_dot(tilt, tilt) / dvec3_dot(normal, normal);
        /* A NaN, from features that fix no contact, fails here too. */
        if (!(tilted < 1 && fabs(shares[0] - 0.5) < 0.75 && fabs(shares[1] - 0.5) < 0.75))
            return false;
        normal = dvec3_add_scaled(dvec3_add_scaled(normal, view.x, tilt.x), view.y, tilt.y);
    }
    return false;
}

#endif
