/* Seeded scenes of every kind of shape, with a plain description of each for the oracles.
 *
 * The description is made from the same numbers as the shapes, never read back from the library. */
#ifndef TESTS_VOLUMES_RANDOM_SCENE_H
#define TESTS_VOLUMES_RANDOM_SCENE_H

#include "tests/support/random.h"

#include <stillframe/stillframe.h>

enum {
    PLAIN_MOST_POINTS = 12,
    /* Masks for random_shape: bit k stands for the still_shape_kind k. */
    KINDS_PRIMITIVE = 0x3e,
    KINDS_CONVEX = KINDS_PRIMITIVE | 1 << STILL_SHAPE_HULL,
    KINDS_SOLID = KINDS_CONVEX | 1 << STILL_SHAPE_COMPOUND,
    KINDS_ALL = KINDS_SOLID | 1 << STILL_SHAPE_MESH | 1 << STILL_SHAPE_HEIGHTFIELD,
};

/* Maps p to origin + axis[0] * p.x + axis[1] * p.y + axis[2] * p.z. */
typedef struct plain_map {
    dvec3 axis[3], origin;
} plain_map;

/* One solid or one triangle. */
typedef struct plain_piece {
    int kind;        /* a convex still_shape_kind, or STILL_SHAPE_MESH for any triangle */
    still_vec3 size; /* of a primitive, as in still_shape */
    uint32_t point_count;
    still_vec3 points[PLAIN_MOST_POINTS]; /* a hull's cloud, or a triangle's corners */
    plain_map map;                        /* from those to the world */
    uint32_t slot, part, triangle;        /* as a hit reports them */
    size_t closed_mesh; /* 0, or a number that just the triangles of one closed mesh share */
} plain_piece;

/* Shapes, their geometry and their pieces. Starts as {0}. */
typedef struct plain_shapes {
    plain_piece *pieces;
    size_t piece_count;
    const still_geometry **geometry;
    size_t geometry_count;
} plain_shapes;

/* A shape about `size` in radius, of one of `kinds`, perhaps with an offset and any scale. The
 * parts of a compound, nested up to three deep, are of `part_kinds`. Adds its pieces, as they lie
 * at `pose`, to `shapes`, which keeps its geometry alive. */
still_shape random_shape(rng *r, plain_shapes *shapes, uint32_t kinds, uint32_t part_kinds,
                         float size, still_pose pose);
void plain_shapes_free(plain_shapes *shapes);

typedef struct random_scene_desc {
    uint64_t seed;
    uint32_t body_count;
    uint32_t kinds;    /* of the bodies; 0: all */
    still_vec3 centre; /* of the cube that holds their positions */
    float spread;      /* half its side */
    float size;        /* of a body, within a factor of two */
    bool has_level;    /* the first body is a large mesh with no pose, around `centre` */
} random_scene_desc;

/* Body i has the slot and the user id i, and the layer 1 << i % 4. A third of the bodies were moved
 * after a first capture, so the snapshot has several tiers, and records that have departed. */
typedef struct random_scene {
    random_scene_desc desc;
    plain_shapes shapes; /* pieces are in the order of their slots */
    still_body *bodies;
    bool *is_convex; /* of each body: one convex shape, with no offset */
    const still_snapshot *snapshot;
} random_scene;

void random_scene_create(random_scene *made, random_scene_desc desc);
void random_scene_destroy(random_scene *made);

/* Somewhere among the bodies. One rotation in four is the identity. */
still_pose random_scene_pose(const random_scene *in, rng *r);

dvec3 plain_map_vector(const plain_map *map, dvec3 v);
dvec3 plain_map_point(const plain_map *map, dvec3 p);
plain_map plain_map_of(still_pose pose, still_vec3 scale);

#endif
