/* Any convex piece in world space, and the tests between two of them.
 *
 * A piece is a core, known by its support mapping, grown by a radius. The tests run in double
 * precision, always end and never give NaN. Two pieces touch when they are closer than 2^-22 of the
 * smaller (or of a hull among them), which is far inside tree_pad. */
#ifndef LIB_SHAPE_CONVEX_CONVEX_H
#define LIB_SHAPE_CONVEX_CONVEX_H

#include "index/base/isa.h"
#include "lib/shape/convex/affine.h"
#include "lib/shape/hull.h"

/* What `frame` maps into the world. Sizes are part of the frame. */
typedef enum convex_core {
    CORE_POINT,    /* the origin */
    CORE_SEGMENT,  /* from -1 to 1 along y */
    CORE_BOX,      /* from -1 to 1 on each axis */
    CORE_TRIANGLE, /* the tips of the three unit vectors */
    CORE_HULL,     /* `hull`, less its centre */
    CORE_CYLINDER, /* of radius 1, from -1 to 1 along y */
    CORE_CONE,     /* of radius 1 at y = -1, with its apex at y = 1 */
    CORE_OVAL,     /* the unit ball, drawn out by `oval_half_height` each way along y */
    CORE_CLOUD,    /* the hull of `points` */
} convex_core;

typedef struct convex {
    affine frame; /* its origin is a point of the core; translate a piece by changing it */
    double radius;
    double extent; /* about the farthest that the piece reaches from that origin */
    convex_core core;
    bool skewed; /* it lies under a map that does not keep angles */
    uint32_t point_count;
    union {
        const hull_geometry *hull;
        const dvec3 *points;
        double oval_half_height;
    };
} convex;

/* How a first piece lies against a second. */
typedef struct convex_contact {
    double distance; /* the gap, less than zero for a depth; in a cast, how far the first moves */
    dvec3 point;     /* on the second; the first's is point + normal * gap */
    dvec3 normal;    /* of unit length, from the second towards the first */
} convex_contact;

STILL_INLINE bool placed_is_convex(const placed_shape *placed)
{
    return placed->kind <= STILL_SHAPE_HULL;
}

/* Field by field: compilers clear a struct this large with a string instruction, which is slow to
 * start. */
STILL_INLINE void convex_from_point(convex *piece, dvec3 point)
{
    for (int i = 0; i < 3; i++)
        piece->frame.axis[i] = (dvec3){0, 0, 0};
    piece->frame.origin = point;
    piece->radius = piece->extent = 0;
    piece->core = CORE_POINT;
    piece->skewed = false;
    piece->point_count = 0;
    piece->hull = NULL;
}

STILL_INLINE convex convex_point(still_vec3 point)
{
    convex piece;
    convex_from_point(&piece, vec3_widen(point));
    return piece;
}

/* `placed` is convex. `outer` is the frame of the compound
 * that it is a part of, or NULL. */
void still_convex_from_placed(convex *piece, const placed_shape *placed, const affine *outer);

/* The hull of points in world space, such as a frustum's corners. They are not copied. */
void still_convex_from_points(convex *piece, const dvec3 *points, uint32_t count);

STILL_INLINE void convex_from_triangle(convex *piece, dvec3 a, dvec3 b, dvec3 c)
{
    convex_from_point(piece, a);
    piece->frame.axis[1] = dvec3_sub(b, a);
    piece->frame.axis[2] = dvec3_sub(c, a);
    piece->extent =
        double_max(dvec3_max_abs(piece->frame.axis[1]), dvec3_max_abs(piece->frame.axis[2]));
    piece->core = CORE_TRIANGLE;
}

/* Neither turned nor scaled, with its centre at `centre`. */
STILL_INLINE void convex_from_hull(convex *piece, const hull_geometry *hull, dvec3 centre)
{
    convex_from_point(piece, centre);
    piece->frame.axis[0].x = piece->frame.axis[1].y = piece->frame.axis[2].z = 1;
    piece->extent = hull->outer_radius;
    piece->core = CORE_HULL;
    piece->hull = hull;
}

/* Call these through STILL_ISA_PICK. */

/* The point of the piece, radius and all, that is farthest along `direction`, of any length. */
typedef dvec3 convex_support_function(const convex *piece, dvec3 direction);
STILL_ISA_DECLARE(convex_support_function, still_convex_support);

typedef bool convex_touch_function(const convex *a, const convex *b);
STILL_ISA_DECLARE(convex_touch_function, still_convex_touch);

/* False if the gap exceeds `limit`, which never changes the contact.
 *
 * still_convex_distance gives 0 for pieces that touch or overlap, and then only a point that they
 * share. still_convex_separation goes on to find the depth and the shortest way out; only its
 * limit may be negative, to ask for at least that depth. */
typedef bool convex_gap_function(const convex *a, const convex *b, double limit,
                                 convex_contact *contact);
STILL_ISA_DECLARE(convex_gap_function, still_convex_distance);
STILL_ISA_DECLARE(convex_gap_function, still_convex_separation);

/* Moves `a` along the unit vector `direction` until it touches `b`. False if that takes more than
 * `limit`, which never changes the contact. Pieces that touch at the start give 0 and no more:
 * still_convex_separation has their point and normal. */
typedef bool convex_cast_function(const convex *a, dvec3 direction, const convex *b, double limit,
                                  convex_contact *contact);
STILL_ISA_DECLARE(convex_cast_function, still_convex_cast);

/* Whether `a`, moving on for ever, gets deeper into `b` than it starts, by more than the rounding
 * of their positions. False for sliding along, grazing and backing out. */
typedef bool convex_moves_into_function(const convex *a, dvec3 direction, const convex *b);
STILL_ISA_DECLARE(convex_moves_into_function, still_convex_moves_into);

#endif
