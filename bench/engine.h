/* One face for Stillframe and its peers, so that a case is written once and answers can be
 * compared. */
#ifndef BENCH_ENGINE_H
#define BENCH_ENGINE_H

#include "bench/scene.h"

enum {
    LONGEST_PASS = 1024,
    /* The room for the results of one question. */
    MOST_RESULTS = 2048,
    NEAREST_COUNT = 8,
};

/* The comments give each verb's answer. A distance is -1 after a miss. */
typedef enum verb {
    SIGHT,           /* 1 if visible */
    RAY,             /* the distance */
    RAY_ALL,         /* the count of hits */
    OVERLAP,         /* the count of bodies */
    OVERLAP_ANY,     /* 1 if there is one */
    OVERLAP_POINT,   /* the count of bodies */
    CONTAINS,        /* the count of bodies */
    OVERLAP_BOUNDS,  /* the count of bodies */
    PENETRATION,     /* the greatest depth, or -1 */
    SWEEP,           /* the distance */
    SWEEP_ALL,       /* the count of bodies */
    NEAREST,         /* the distance */
    NEAREST_FEW,     /* the count, up to NEAREST_COUNT */
    SIGNED_DISTANCE, /* the distance */
} verb;

/* Questions of one kind, in the form that each call takes. */
typedef struct pass {
    enum verb verb;
    size_t count;
    const still_line *lines;
    const still_ray *rays; /* of unit direction; for SIGHT, the lines again */
    const still_volume *volumes;
    const still_vicinity *vicinities;
    const still_sweep *sweeps;  /* for any verb after the rays, all of the above again */
    size_t batch;               /* how many go into each call; 0 for the single call */
    bool coherent;              /* Embree's hint */
    const still_filter *filter; /* Stillframe alone */
} pass;

typedef struct engine {
    const char *name;
    uint32_t verbs, batch_verbs; /* a bit for each verb that it has */
    uint32_t shapes;             /* a bit for each still_shape_kind that it has */
    /* Ready for queries. It builds each mesh anew, so that this can be timed. */
    void *(*open)(const scene *s);
    void (*close)(void *world);
    void (*answer)(void *world, const pass *p, float *answers);
    /* Gives poses to the scene's moving bodies, and makes it ready for queries again. */
    void (*move)(void *world, const still_pose *poses);
    /* These three may be NULL. */
    void (*step)(void *world, float seconds);
    float (*height)(void *world, size_t body);
    size_t (*bytes)(void *world);
} engine;

STILL_BEGIN_C

extern const engine still_engine, embree_engine, jolt_engine;

/* The peers that this program was built with, and then NULL. */
extern const engine *const peers[];

/* The scene, and an engine's world of it. Both are kept until another recipe is asked for. */
const scene *stage_scene(const recipe *r);
void *stage_world(const recipe *r, const engine *e);
const still_snapshot *stage_snapshot(const recipe *r);
void stage_clear(void);

STILL_END_C

#endif
