/* One ray or sight line through a whole scene. */
#include "lib/scene/ray/bodies.h"

STILL_INLINE void walk_bodies(tracer *t, probe *p, probe_goal goal, const scene_tier *tier,
                              const box_ray *boxes)
{
    uint64_t nodes = 0;
    cursor c;
    size_t depth = cursor_begin(&c, tier->root);
    while (!probe_is_over(p)) {
        tree_ref ref = cursor_next(&c, &depth, tier->tree, boxes, p, goal != FIND_ANY, &nodes);
        if (ref == TREE_END)
            break;
        try_body(t, p, goal, tree_at(tier->tree, ref), tree_kind(ref));
    }
    t->stats.nodes_visited += nodes;
}

/* The walks are not inlined: a compiler that sees the ray being aimed keeps it in a few registers,
 * and then pays at every node to take it apart. */
static STILL_NOINLINE void walk_tier(tracer *t, probe *p, probe_goal goal, const scene_tier *tier,
                                     const box_ray *boxes)
{
    if (goal == FIND_ANY)
        walk_bodies(t, p, FIND_ANY, tier, boxes);
    else if (goal == FIND_NEAREST)
        walk_bodies(t, p, FIND_NEAREST, tier, boxes);
    else
        walk_bodies(t, p, FIND_ALL, tier, boxes);
}

STILL_INLINE void walk_scene(tracer *t, probe *p, probe_goal goal, ray_pair pair)
{
    const scene *in = t->search.scene;
    box_ray boxes;
    box_ray_aim(&boxes, pair);
    for (const scene_tier *tier = in->tiers; tier < in->tiers + in->tier_count; tier++) {
        if (tier->level && probe_sees(&t->search, p, tier->level)) {
            shape_path path = path_to_body(tier->level);
            path.is_aligned = true;
            triangle_ray triangles;
            triangle_ray_aim(&triangles, probe_as_pair(p));
            STILL_ISA_NAME(still_walk_surface)(t, p, &path, &boxes, &triangles);
        }
        if (tier->root != TREE_END && !probe_is_over(p))
            walk_tier(t, p, goal, tier, &boxes);
    }
    t->stats.admitted++;
    t->stats.axis_admitted += boxes.along_axis;
}

static STILL_NOINLINE void scan_scene(tracer *t, probe *p)
{
    const scene *in = t->search.scene;
    for (uint32_t i = 0; i < in->tier_count; i++) {
        const scene_tier *tier = &in->tiers[i];
        for (uint32_t k = 0; k < tier->record_count && !probe_is_over(p); k++) {
            const body_record *record = &tier->records[k];
            if (record->flags & BODY_ENABLED)
                try_body(t, p, p->goal, record, placed_leaf_kind(&record->placed));
        }
    }
}

/* A box around the only solid would be one more test, and skip nothing but that solid's. */
STILL_INLINE bool is_one_solid(const scene *in)
{
    return in->tier_count == 1 && in->tiers->record_count == 1 &&
           !in->tiers->records->placed.geometry;
}

STILL_INLINE void trace_scene(tracer *t, probe *p, probe_goal goal, ray_pair pair)
{
    t->stats.queries++;
    if (STILL_UNLIKELY(search_has_flag(&t->search, STILL_LINEAR_SCAN) ||
                       is_one_solid(t->search.scene)))
        scan_scene(t, p);
    else
        walk_scene(t, p, goal, pair);
}

void STILL_ISA_NAME(still_trace_scene)(tracer *t, probe *p)
{
    trace_scene(t, p, p->goal, probe_as_pair(p));
}

still_status STILL_ISA_NAME(still_cast_one)(const search *s, const still_ray *ray, size_t query,
                                            still_hit *hit)
{
    probe p;
    still_status status = STILL_OK;
    ray_pair pair = probes_from_rays((void *const[2]){&p}, 1, FIND_NEAREST, ray, &status);
    hit_clear(hit);
    if (status != STILL_OK)
        return status;
    p.query = query;
    p.answer.hit = hit;
    tracer t = {.search = *s};
    trace_scene(&t, &p, FIND_NEAREST, pair);
    tracer_finish(&t);
    return STILL_OK;
}

still_status STILL_ISA_NAME(still_see_one)(const search *s, const still_line *line, size_t query,
                                           bool *visible)
{
    probe p;
    still_status status = STILL_OK;
    ray_pair pair = probes_from_lines((void *const[2]){&p}, 1, line, visible, &status);
    p.query = query;
    if (status != STILL_OK)
        return status;
    tracer t = {.search = *s};
    trace_scene(&t, &p, FIND_ANY, pair);
    tracer_finish(&t);
    return STILL_OK;
}

still_status STILL_ISA_NAME(still_cast_all)(const search *s, const still_ray *ray, still_hit *hits,
                                            size_t capacity, size_t *written)
{
    probe p;
    still_status status = STILL_OK;
    probes_from_rays((void *const[2]){&p}, 1, FIND_ALL, ray, &status);
    if (status != STILL_OK)
        return status;
    hit_list list = {.hits = hits, .capacity = capacity};
    p.query = 0;
    p.answer.list = &list;
    tracer t = {.search = *s};
    STILL_ISA_NAME(still_trace_scene)(&t, &p);
    tracer_finish(&t);
    *written = list.count;
    return list.truncated ? STILL_TRUNCATED : STILL_OK;
}
