/* The contacts between two bodies, as they persist from step to step. */
#ifndef LIB_STEP_COLLIDE_MANIFOLD_H
#define LIB_STEP_COLLIDE_MANIFOLD_H

#include "lib/step/collide/patch.h"
#include "lib/step/collide/pieces.h"

enum {
    /* Between two bodies that are not both convex. The deepest are kept. */
    MAX_MANIFOLDS = 8
};

/* The solver gathers these in runs of 16 bytes, so the order of the fields matters. */
typedef struct manifold_point {
    still_vec3 arm_a; /* from each centre of mass, in world axes */
    float separation; /* the solver keeps it up to date while the manifold is reused */
    still_vec3 arm_b;
    float impulse; /* of the last substep */
} manifold_point;

typedef struct manifold {
    still_vec3 normal; /* from the first body to the second */
    float friction;
    still_vec3 friction_impulse;
    float twist_impulse;
    float restitution;
    float give;         /* the overlap up to which it is soft */
    float step_impulse; /* along the normal, over the whole of the last step */
    uint32_t count;     /* in a free block: the next free one */
    float separation;   /* the least among its points */
    manifold_point points[PATCH_POINTS];
} manifold;

typedef struct collision {
    const body_record *a, *b;
    still_vec3 centre_a, centre_b;
    float thickness;   /* the inner radius of the thinner body that can move */
    bool is_blunt;     /* edges are rounded, and round bodies give, if both are convex */
    still_vec3 axis;   /* in and out, for convex shapes: the last normal, or zero */
    still_vec3 origin; /* out: the centre that points were measured from, for precision */
    float gap;         /* out: they are at least this far apart */
} collision;

/* Replaces `count` manifolds with those of the present poses, hands their impulses on, and returns
 * the new count. There must be room for one if both shapes are convex, else for MAX_MANIFOLDS. */
uint32_t still_manifolds_update(collision *pair, manifold *manifolds, uint32_t count);

#endif
