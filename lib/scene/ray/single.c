/* One ray or sight line through a whole scene. */
#include "index/axis.h"
#include "lib/scene/ray/bodies.h"
#include "lib/scene/ray/intake.h"

STILL_INLINE void walk_bodies(const search *s, probe *p, probe_goal goal, const scene_tier *tier,
                              const slab_ray *boxes)
{
    const char *tree = tier->tree;
    uint64_t nodes = 0;
    uint64_t shapes = 0;
    cursor c;
    size_t depth = cursor_begin(&c);
    for (tree_ref ref = tier->root;; ref = cursor_pop(&c, &depth, p, goal != FIND_ANY)) {
        ref = cursor_descend(&c, &depth, tree, ref, boxes, p, goal != FIND_ANY, &nodes);
        if (ref == TREE_END)
            break;
        shapes += try_body(s, p, goal, tree_at(tree, ref), tree_kind(ref));
        if (goal != FIND_NEAREST && probe_is_over(p))
            break;
    }
    search_count_work(s, nodes, shapes);
}

STILL_INLINE void walk_level(const search *s, probe *p, probe_goal goal, const scene_tier *tier,
                             const slab_ray *boxes)
{
    shape_path path = path_to(tier->level, true);
    walk_surface(s, p, goal, &path, boxes, &p->ray, IN_THE_WORLD, NULL);
}

/* Each walk is a function of its own for each goal, and so has the registers to itself. */
typedef void tier_walk(const search *s, probe *p, const scene_tier *tier, const slab_ray *boxes);

#define DEFINE_WALK(name, walk, goal, view)                                            \
    static STILL_NOINLINE void name(const search *s, probe *p, const scene_tier *tier, \
                                    const slab_ray *boxes)                             \
    {                                                                                  \
        const search seen = view;                                                      \
        walk(&seen, p, goal, tier, boxes);                                             \
    }
DEFINE_WALK(nearest_in_level, walk_level, FIND_NEAREST, *s)
DEFINE_WALK(any_in_level, walk_level, FIND_ANY, *s)
DEFINE_WALK(all_in_level, walk_level, FIND_ALL, *s)
DEFINE_WALK(nearest_in_bodies, walk_bodies, FIND_NEAREST, *s)
DEFINE_WALK(any_in_bodies, walk_bodies, FIND_ANY, *s)
DEFINE_WALK(all_in_bodies, walk_bodies, FIND_ALL, *s)
DEFINE_WALK(nearest_in_unfiltered_bodies, walk_bodies, FIND_NEAREST, unfiltered(s->scene))
DEFINE_WALK(any_in_unfiltered_bodies, walk_bodies, FIND_ANY, unfiltered(s->scene))
#undef DEFINE_WALK

/* All of the scene but the level `walked`, which may be NULL. */
STILL_INLINE void walk_tiers(const search *s, probe *p, probe_goal goal, const slab_ray *boxes,
                             tier_walk *bodies_walk, const body_record *walked)
{
    static tier_walk *const walk_level_for[] = {nearest_in_level, any_in_level, all_in_level};
    const scene_tier *tier = s->scene->tiers;
    for (const scene_tier *end = tier + s->scene->tier_count; tier < end; tier++) {
        if (tier->level && tier->level != walked && probe_sees(s, p, tier->level))
            walk_level_for[goal](s, p, tier, boxes);
        if (tier->root != TREE_END && (goal == FIND_NEAREST || !probe_is_over(p)))
            bodies_walk(s, p, tier, boxes);
    }
}

STILL_INLINE void aim_in_the_world(slab_ray *boxes, lone_ray lone)
{
    slab_ray_aim_lone(boxes, lone, lanes_splat(LEAST_MODERATE_LENGTH), lone_ray_pad(lone));
}

STILL_INLINE void walk_scene(const search *s, probe *p, probe_goal goal, lone_ray lone)
{
    static tier_walk *const walk_bodies_for[] = {nearest_in_bodies, any_in_bodies, all_in_bodies};
    slab_ray boxes;
    aim_in_the_world(&boxes, lone);
    walk_tiers(s, p, goal, &boxes, walk_bodies_for[goal], NULL);
}

/* A ray's own work is a few hundred instructions, so the calls around it count. This walks the
 * first level with none. */
STILL_INLINE void walk_unfiltered(const scene *in, probe *p, probe_goal goal, lone_ray lone)
{
    const search s = unfiltered(in);
    slab_ray aimed;
    aim_in_the_world(&aimed, lone);
    /* A compiler that sees the ray being aimed keeps it in a few registers, and then pays at every
     * node to take it apart. */
    const slab_ray *volatile hidden = &aimed;
    const slab_ray *boxes = hidden;
    const scene_tier *first = in->tiers;
    if (first->level && probe_sees(&s, p, first->level))
        walk_level(&s, p, goal, first, boxes);
    if (first->root != TREE_END || in->tier_count > 1) {
        const search copy = s;
        walk_tiers(&copy, p, goal, boxes,
                   goal == FIND_ANY ? any_in_unfiltered_bodies : nearest_in_unfiltered_bodies,
                   first->level);
    }
}

static void scan_scene(const search *s, probe *p)
{
    const scene *in = s->scene;
    uint64_t shapes = 0;
    for (uint32_t i = 0; i < in->tier_count; i++) {
        const scene_tier *tier = &in->tiers[i];
        for (uint32_t k = 0; k < tier->record_count && !probe_is_over(p); k++) {
            const body_record *record = &tier->records[k];
            if (record->flags & BODY_ENABLED)
                shapes += try_body(s, p, p->goal, record, placed_leaf_kind(&record->placed));
        }
    }
    search_count_work(s, 0, shapes);
}

/* A box around the only solid would be one more test, and skip nothing but that solid's. */
STILL_INLINE bool is_one_solid(const scene *in)
{
    return in->tier_count == 1 && !in->tiers->level && in->tiers->record_count == 1 &&
           !in->tiers->records->placed.geometry;
}

STILL_INLINE bool is_scanned(const search *s)
{
    return search_has_flag(s, STILL_LINEAR_SCAN) || is_one_solid(s->scene);
}

STILL_NOINLINE void STILL_ISA_NAME(still_trace_scene)(const search *s, probe *p)
{
    if (is_scanned(s))
        scan_scene(s, p);
    else
        walk_scene(s, p, p->goal, probe_lone_ray(p));
}

static STILL_NOINLINE void count_and_trace(const search *s, probe *p)
{
    still_query_stats *stats = s->filter->stats;
    if (stats) {
        bool admitted = !is_scanned(s);
        stats->queries++;
        stats->admitted += admitted;
        stats->axis_admitted += admitted && bearings_admitted(lone_ray_bearings(probe_lone_ray(p)));
    }
    STILL_ISA_NAME(still_trace_scene)(s, p);
}

STILL_INLINE void answer(const search *s, probe *p, probe_goal goal, lone_ray lone)
{
    if (STILL_UNLIKELY(s->filter->stats || is_scanned(s)))
        count_and_trace(s, p);
    else
        walk_scene(s, p, goal, lone);
}

static STILL_NOINLINE still_status cast_any_ray(const search *s, const still_ray *ray, size_t query,
                                                still_hit *hit)
{
    probe p;
    lone_ray lone;
    still_status status = probe_along_ray(&p, FIND_NEAREST, ray, &lone);
    probe_takes_ray(&p, ray, query, hit);
    if (status == STILL_OK)
        answer(s, &p, FIND_NEAREST, lone);
    return status;
}

static STILL_NOINLINE still_status see_any_line(const search *s, const still_line *line,
                                                size_t query, bool *visible)
{
    probe p;
    lone_ray lone;
    probe_takes_line(&p, line, query, visible);
    still_status status = probe_along_line(&p, line, &lone);
    if (status == STILL_OK)
        answer(s, &p, FIND_ANY, lone);
    return status;
}

STILL_INLINE bool is_worth_a_walk(const scene *in)
{
    return in->tier_count > 0 && !is_one_solid(in);
}

still_status STILL_ISA_NAME(still_cast_unfiltered)(const scene *in, const still_ray *ray,
                                                   still_hit *hit)
{
    lone_query query;
    if (STILL_UNLIKELY(!is_worth_a_walk(in) || !read_ray(&query, ray))) {
        const search s = unfiltered(in);
        return cast_any_ray(&s, ray, 0, hit);
    }
    probe p;
    probe_place(&p, FIND_NEAREST, &query);
    probe_takes_ray(&p, ray, 0, hit);
    walk_unfiltered(in, &p, FIND_NEAREST, query.ray);
    return STILL_OK;
}

still_status STILL_ISA_NAME(still_see_unfiltered)(const scene *in, const still_line *line,
                                                  bool *visible)
{
    lone_query query;
    if (STILL_UNLIKELY(!is_worth_a_walk(in) || !read_line(&query, line))) {
        const search s = unfiltered(in);
        return see_any_line(&s, line, 0, visible);
    }
    probe p;
    probe_place(&p, FIND_ANY, &query);
    probe_takes_line(&p, line, 0, visible);
    walk_unfiltered(in, &p, FIND_ANY, query.ray);
    return STILL_OK;
}

still_status STILL_ISA_NAME(still_cast_one)(const search *s, const still_ray *ray, size_t query,
                                            still_hit *hit)
{
    return search_is_unfiltered(s) ? STILL_ISA_NAME(still_cast_unfiltered)(s->scene, ray, hit)
                                   : cast_any_ray(s, ray, query, hit);
}

still_status STILL_ISA_NAME(still_see_one)(const search *s, const still_line *line, size_t query,
                                           bool *visible)
{
    return search_is_unfiltered(s) ? STILL_ISA_NAME(still_see_unfiltered)(s->scene, line, visible)
                                   : see_any_line(s, line, query, visible);
}

still_status STILL_ISA_NAME(still_cast_all)(const search *s, const still_ray *ray, still_hit *hits,
                                            size_t capacity, size_t *written)
{
    probe p;
    lone_ray lone;
    still_status status = probe_along_ray(&p, FIND_ALL, ray, &lone);
    if (status != STILL_OK)
        return status;
    hit_list list = {.hits = hits, .capacity = capacity};
    p.ignored[0] = p.ignored[1] = ray->ignore;
    p.query = 0;
    p.answer.list = &list;
    count_and_trace(s, &p);
    *written = list.count;
    return list.truncated ? STILL_TRUNCATED : STILL_OK;
}
