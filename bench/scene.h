/* Seeded scenes, described once for every engine. */
#ifndef BENCH_SCENE_H
#define BENCH_SCENE_H

#include "bench/bench.h"

STILL_BEGIN_C

/* Some geometry, and its triangles if it is a mesh or a heightfield. */
typedef struct asset {
    const still_geometry *geometry;
    still_vec3 *vertices;
    uint32_t *indices;
    size_t vertex_count, triangle_count;
} asset;

typedef struct scene {
    still_body_desc *bodies; /* those that are not static come last */
    size_t body_count, moving_count;
    asset *assets;
    size_t asset_count;
    size_t primitive_count; /* solids and triangles, over all bodies */
    /* Where questions are asked. If it is empty, they are asked near the triangles. */
    still_bounds region;
    float unit;   /* about the size of a person */
    bool crowded; /* each question touches a large share of the bodies */
    bool stepped;
} scene;

typedef struct recipe {
    const char *name;
    void (*make)(scene *s, const struct recipe *r);
    size_t count;
    int variant;
    const char *path;
} recipe;

/* Each takes the count and the variant that its comment names. */

/* Spheres, boxes and capsules at a steady density; the percentage that are kinematic. */
void make_bodies(scene *s, const recipe *r);
/* As many of one shape; its still_shape_kind. */
void make_alike(scene *s, const recipe *r);
/* Tiny bodies, and one as large as all of them. */
void make_giant(scene *s, const recipe *r);
void make_coincident(scene *s, const recipe *r);
/* One mesh of about that many triangles, hills with houses; a level_variant. */
void make_level(scene *s, const recipe *r);
/* A heightfield with that many samples along each side. */
void make_terrain(scene *s, const recipe *r);
/* One mesh of long thin triangles that point in all directions. */
void make_slivers(scene *s, const recipe *r);
/* Dynamic bodies over a floor. */
void make_pile(scene *s, const recipe *r);
/* A wall of dynamic boxes with that many in its lowest row. */
void make_pyramid(scene *s, const recipe *r);

enum level_variant {
    LEVEL_PLAIN,
    LEVEL_ROTATED,
    LEVEL_SCALED,
    LEVEL_PEOPLED, /* with 2,000 kinematic bodies */
};

scene *scene_make(const recipe *r);
void scene_free(scene *s);

const still_geometry *asset_build(const asset *mesh, const still_allocator *allocator,
                                  const still_executor *executor);

/* Takes over the reference and the arrays. Builds a mesh if there is no geometry yet. */
still_shape scene_keep(scene *s, asset made);

void scene_add_body(scene *s, still_shape shape, still_pose pose, still_motion motion);
void scene_add_people(scene *s, size_t count);

/* NULL if the scene does not own that geometry. */
const asset *scene_asset(const scene *s, const still_geometry *geometry);

/* A shape of any kind, about `size` across; the scene keeps its geometry. */
still_shape scene_shape(scene *s, still_shape_kind kind, float size, uint64_t seed);

still_vec3 scene_place(const scene *s, uint64_t seed);

/* Where a body is at some tick: it swings through the scene and turns. */
still_pose scene_pose_at(const scene *s, size_t body, uint64_t tick);

extern const char *const shape_names[STILL_SHAPE_COMPOUND + 1];

STILL_END_C

#endif
