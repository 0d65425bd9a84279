/* The part of the world that a rectangle of the image shows. */
#ifndef SNAPSHOT_PICKING_FRUSTUM_H
#define SNAPSHOT_PICKING_FRUSTUM_H

#include "snapshot/picking/camera.h"

enum {
    FRUSTUM_NEAR = 4, /* after the four sides */
    FRUSTUM_FAR,
    FRUSTUM_PLANES,
    FRUSTUM_CORNERS = 8,
};

/* A point p is inside when dot(normals[i], p - camera->position) <= offsets[i] for every i. */
typedef struct frustum {
    const still_camera *camera;
    rectangle area;
    dvec3 normals[FRUSTUM_PLANES];
    double offsets[FRUSTUM_PLANES];
} frustum;

typedef enum placement {
    PLACED_OUTSIDE, /* beyond one plane */
    PLACED_ACROSS,  /* it may touch, or lie beyond an edge or corner */
    PLACED_INSIDE,
} placement;

void still_frustum_of(frustum *f, const still_camera *camera, rectangle area);

placement still_frustum_place_box(const frustum *f, still_bounds box);

placement still_frustum_place_piece(const frustum *f, const convex *piece);

/* Cuts the frustum's depths to those of a box, which makes it finite. */
void still_frustum_cut(frustum *f, still_bounds box);

/* Whether a piece touches what `area` shows between the depths of a cut frustum, and if so a point
 * that they share. */
bool still_frustum_meets(const frustum *f, rectangle area, const convex *piece, dvec3 *shared);

/* As still_pieces_within, for a cut frustum. A piece may come more than once. */
bool still_frustum_pieces(const frustum *f, const body_record *record, piece_visitor *visit,
                          void *context);

#endif
