/* The convex pieces of a body, in an order that no tree affects. */
#ifndef LIB_STEP_COLLIDE_PIECES_H
#define LIB_STEP_COLLIDE_PIECES_H

#include "lib/scene/volume/volume.h"

typedef struct collider {
    const placed_shape *placed;
    const still_material *material;
} collider;

/* still_pieces_within. The material of a piece lasts only as long as the walk. */
void still_collider_pieces(collider body, still_bounds box, piece_visitor *visit, void *context);

/* The same, but each piece once, by rising part and triangle. The visitor's result is ignored. */
void still_collider_pieces_in_order(collider body, still_bounds box, piece_visitor *visit,
                                    void *context);

/* Holds the piece and everything within `margin` of it. */
still_bounds still_piece_bounds(const convex *piece, float margin);

#endif
