/* Slow double-precision answers about plain pieces, which share no code with the library.
 *
 * A distance comes as two bounds that each prove themselves: a separating plane, and a pair of
 * points. So a fault in the search can widen them, but cannot make them wrong. */
#ifndef TESTS_VOLUMES_ORACLE_H
#define TESTS_VOLUMES_ORACLE_H

#include "tests/volumes/random_scene.h"

/* A piece moved by `shift`, and drawn out by `stretch` from there. */
typedef struct oracle_shape {
    const plain_piece *piece;
    dvec3 shift, stretch;
} oracle_shape;

typedef struct oracle_gap {
    double low, high;
} oracle_gap;

plain_piece oracle_point(still_vec3 point);

/* Stops once the bounds are within `precision`, or the lower one exceeds `enough`. */
oracle_gap oracle_distance(oracle_shape a, const plain_piece *b, double precision, double enough);

/* How far `a` must move along a unit vector to be beyond `b`; minus the gap if it already is. */
double oracle_depth_along(oracle_shape a, const plain_piece *b, dvec3 direction);

/* The least such depth that a search over directions finds: never less than the true one. */
double oracle_depth(oracle_shape a, const plain_piece *b);

/* True only if the two overlap by more than about `tolerance`. */
bool oracle_surely_overlaps(oracle_shape a, const plain_piece *b, double tolerance);

/* The number of the closed mesh's windings about a point, from the solid angles of the triangles.
 */
double oracle_winding(const plain_shapes *shapes, size_t closed_mesh, still_vec3 point);

#endif
