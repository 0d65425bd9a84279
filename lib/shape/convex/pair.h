/* The Minkowski difference of two cores, and the search for its point nearest the origin
 * (Gilbert, Johnson and Keerthi, 1988). Kernels only. */
#ifndef LIB_SHAPE_CONVEX_PAIR_H
#define LIB_SHAPE_CONVEX_PAIR_H

#include "lib/shape/convex/simplex.h"
#include "lib/shape/convex/support.h"

enum {
    /* Polytopes need under ten. Curved cores gain about a bit of accuracy in each. */
    GJK_MOST_STEPS = 96
};

typedef struct convex_pair {
    const convex *a, *b;
    dvec3 offset;         /* from b's origin to a's */
    const dvec3 *stretch; /* NULL, or a vector that draws a out */
    double radius;        /* of both */
    double noise;         /* the error of a support plane */
    double slack;         /* a gap that counts as touching */
} convex_pair;

STILL_INLINE convex_pair pair_of(const convex *a, const convex *b)
{
    dvec3 offset = dvec3_sub(a->frame.origin, b->frame.origin);
    double hulls = (a->core == CORE_HULL ? a->extent : 0) + (b->core == CORE_HULL ? b->extent : 0);
    double noise = 0x1p-36 * (dvec3_max_abs(offset) + a->extent + b->extent) + 0x1p-23 * hulls +
                   0x1p-48 * dvec3_max_abs(b->frame.origin);
    double slack = 2 * noise + 0x1p-22 * double_min(a->extent, b->extent);
    return (convex_pair){a, b, offset, NULL, a->radius + b->radius, noise, slack};
}

/* The point of the difference that is least along `direction`. */
STILL_INLINE dvec3 pair_lowest(const convex_pair *pair, dvec3 direction, dvec3 *on_b)
{
    dvec3 on_a = core_support(pair->a, dvec3_negate(direction));
    if (pair->stretch && dvec3_dot(*pair->stretch, direction) < 0)
        on_a = dvec3_add(on_a, *pair->stretch);
    *on_b = core_support(pair->b, direction);
    return dvec3_sub(dvec3_add(on_a, pair->offset), *on_b);
}

/* Adds that point to a simplex of up to three, and gives it. */
STILL_INLINE dvec3 simplex_add(simplex *s, const convex_pair *pair, dvec3 direction)
{
    uint32_t place = simplex_claim(s);
    return s->points[place] = pair_lowest(pair, direction, &s->on_b[place]);
}

/* `on_b` is on b's core, measured from its origin. */
STILL_INLINE void pair_contact(const convex_pair *pair, double distance, dvec3 on_b, dvec3 normal,
                               convex_contact *contact)
{
    dvec3 surface = dvec3_add_scaled(on_b, normal, pair->b->radius);
    *contact = (convex_contact){distance, dvec3_add(pair->b->frame.origin, surface), normal};
}

/* still_convex_cast, which may move the pair's first piece. */
typedef bool cast_pair_function(convex_pair *pair, dvec3 direction, double limit,
                                convex_contact *contact);
STILL_ISA_DECLARE(cast_pair_function, still_convex_cast_pair);

/* How deep a cylinder overlaps a box, a segment or a cylinder, once they are known to meet.
 * False, with nothing written, for other cores and wherever it takes still_convex_expand to tell.
 */
typedef bool cylinder_depth_function(const convex_pair *pair, convex_contact *contact);
STILL_ISA_DECLARE(cylinder_depth_function, still_convex_cylinder_depth);

/* From a simplex that holds the origin, to the nearest point of the difference's boundary: how
 * deep the cores overlap. False if it gave up, with a way out that may not be the shortest, and in
 * `doubt` the direction that it was still looking into. Any way out that is shorter than
 * `least_depth` ends the search. */
typedef bool expand_function(const convex_pair *pair, const simplex *start, double least_depth,
                             convex_contact *contact, dvec3 *doubt);
STILL_ISA_DECLARE(expand_function, still_convex_expand);

#endif
