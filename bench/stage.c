/* Cases are listed scene by scene, so keeping the last scene is enough to build each one once, and
 * only if the filter lets one of its cases run. */
#include "bench/engine.h"
#include "bench/mirror.h"

const engine *const peers[] = {
#ifdef BENCH_EMBREE
    &embree_engine,
#endif
#ifdef BENCH_JOLT
    &jolt_engine,
#endif
    NULL,
};

static recipe staged;
static scene *current;
static struct {
    const engine *engine;
    void *world;
} opened[COUNT_OF(peers)];
static size_t opened_count;

void stage_clear(void)
{
    for (; opened_count > 0; opened_count--)
        opened[opened_count - 1].engine->close(opened[opened_count - 1].world);
    scene_free(current);
    current = NULL;
}

const scene *stage_scene(const recipe *r)
{
    if (!current || r->make != staged.make || r->count != staged.count ||
        r->variant != staged.variant || r->path != staged.path) {
        stage_clear();
        staged = *r;
        current = scene_make(r);
    }
    return current;
}

void *stage_world(const recipe *r, const engine *e)
{
    const scene *s = stage_scene(r);
    for (size_t i = 0; i < opened_count; i++)
        if (opened[i].engine == e)
            return opened[i].world;
    opened[opened_count].engine = e;
    return opened[opened_count++].world = e->open(s);
}

const still_snapshot *stage_snapshot(const recipe *r)
{
    return ((const mirror *)stage_world(r, &still_engine))->snapshot;
}
