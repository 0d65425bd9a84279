/* Clouds of points that are hard on hull builders. */
#ifndef TESTS_SHAPE_CLOUDS_H
#define TESTS_SHAPE_CLOUDS_H

#include "tests/support/check.h"
#include "tests/support/random.h"

typedef enum cloud_kind {
    CLOUD_SPHERE,    /* every point is a corner */
    CLOUD_SOLID,     /* most are inside */
    CLOUD_LATTICE,   /* repeats, and many on each line and plane */
    CLOUD_BOX_FACES, /* the corners of a cube, then points on its faces and edges */
    CLOUD_CYLINDER,  /* two circles */
    CLOUD_CONE,      /* a point and a circle */
    CLOUD_SKEW_ARCS, /* each point of one arc has an edge to many of the other */
    CLOUD_SLAB,      /* a thousand times as wide as it is thick */
    CLOUD_KINDS
} cloud_kind;

/* At least 8 points within about `size` of the pose's position. The caller frees them. */
still_vec3 *make_cloud(rng *r, cloud_kind kind, size_t count, float size, still_pose pose);

/* Fails the test unless it works. */
const still_geometry *make_hull(const still_vec3 *points, size_t count);

#endif
