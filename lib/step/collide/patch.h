/* Where two convex pieces touch: one normal and up to four points. */
#ifndef LIB_STEP_COLLIDE_PATCH_H
#define LIB_STEP_COLLIDE_PATCH_H

#include "lib/shape/convex/convex.h"

enum {
    PATCH_POINTS = 4,
    FACE_CORNERS = 24, /* a face with more gives only some of them */
};

/* Pieces that are closer than this get contacts, which let them approach but not overlap. */
#define CONTACT_MARGIN 0.02f

typedef struct patch_point {
    still_vec3 at; /* on the second piece, relative to the origin that was asked for */
    float separation;
} patch_point;

typedef struct patch {
    still_vec3 normal; /* from the first piece to the second */
    uint32_t count;
    patch_point points[PATCH_POINTS]; /* the deepest first */
} patch;

/* Returns a lower bound on the gap; past CONTACT_MARGIN the patch has no points. On entry
 * `found->normal` is a guess or zero, and on return it is the best guess for next time. Points
 * closer together than `spacing` count as one. */
float still_collide(const convex *a, const convex *b, dvec3 origin, float spacing, patch *found);

/* Fills `kept`, whose normal is set, with the deepest of the points and those that span the most.
 */
void still_patch_keep(patch *kept, const patch_point *points, uint32_t count, float spacing);

/* Whether the line from the middle of a solid to its farthest point along `normal` runs through a
 * triangle with that normal, and ends more than `depth` past it. If so, `found` is that point. */
bool still_tip_pierces(const convex *solid, const convex *triangle, still_vec3 normal, double depth,
                       dvec3 origin, patch *found);

/* Spans the whole corner, edge or face of the second piece that a patch lies on, or on a curved
 * piece the surface around the patch. */
void still_feature_under(const convex *b, const patch *found, dvec3 origin, float spacing,
                         patch *feature);

/* The flat part of a piece that faces a direction most: a polygon, a segment or nothing. */
typedef struct face {
    uint32_t count;
    still_vec3 corners[FACE_CORNERS];
} face;

typedef void face_function(const convex *piece, dvec3 direction, dvec3 origin, face *found);
STILL_ISA_DECLARE(face_function, still_face_towards);

#endif
