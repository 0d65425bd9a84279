/* The convex pieces of a body that are near a shape. */
#ifndef LIB_STEP_COLLIDE_PIECES_H
#define LIB_STEP_COLLIDE_PIECES_H

#include "lib/scene/volume/volume.h"

/* Visits at least each piece within `*limit` of the shape or, given a unit direction, that it
 * touches within that distance along it. The visitor may lower the limit. The order is not fixed,
 * and a triangle may come twice. */
typedef void near_function(const body_record *body, const convex *shape, const dvec3 *direction,
                           const float *limit, piece_visitor *visit, void *context);
STILL_ISA_DECLARE(near_function, still_pieces_near);

/* Visits, once each and by rising number, at least the triangles within `limit` that follow `last`
 * in its mesh or heightfield. The visitor's result is ignored. */
typedef void after_function(const body_record *body, const convex *shape, float limit,
                            const body_piece *last, piece_visitor *visit, void *context);
STILL_ISA_DECLARE(after_function, still_triangles_after);

/* Visits each once, in an order that no tree affects. The visitor's result is ignored. */
void still_pieces_in_order(const body_record *body, const convex *shape, float limit,
                           piece_visitor *visit, void *context);

enum {
    FEW_PARTS = 16
};

/* A convex shape or a small compound of them: a ball around each part, and its piece on demand. */
typedef struct few_parts {
    const body_record *body;
    const placed_shape *parts;
    affine frame;
    uint32_t count;
    uint32_t made; /* a bit for each piece */
    dvec3 centres[FEW_PARTS];
    float radii[FEW_PARTS];
    body_piece pieces[FEW_PARTS];
} few_parts;

/* False for any other body. */
bool still_few_parts(few_parts *few, const body_record *body);

/* Of its element, only the material is set. */
const body_piece *still_few_parts_piece(few_parts *few, uint32_t index);

#endif
