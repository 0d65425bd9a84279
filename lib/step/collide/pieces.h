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

/* Visits each once, in an order that no tree affects. The visitor's result is ignored. */
void still_pieces_in_order(const body_record *body, const convex *shape, float limit,
                           piece_visitor *visit, void *context);

#endif
