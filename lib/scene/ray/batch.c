/* Batches of rays and sight lines: feeds the flight, and chooses which pass runs next. */
#include "lib/scene/ray/passes.h"

enum {
    /* A pass over fewer rays mostly pays for the mispredicted branch that ends it. */
    WORTH_A_PASS = 8,
    /* Fewer rays than this have too little to overlap. */
    LEAST_FLIGHT = 6,
};

/* The caller's arrays: rays and hits, or lines and their answers. */
typedef struct batch {
    const void *queries;
    void *answers;
    size_t count, next;
    still_status status;
} batch;

static void note_status(batch *b, still_status status)
{
    b->status = b->status == STILL_OK ? status : b->status;
}

static void plan_stops(flight *f)
{
    const search *s = &f->tracer.search;
    const scene *in = s->scene;
    uint32_t count = 0;
    for (uint32_t i = 0; i < in->tier_count; i++) {
        const body_record *level = in->tiers[i].level;
        if (level && level->placed.geometry->root != TREE_END && search_sees(s, level))
            f->stops[count++] =
                (stop){level->placed.geometry->tree, level, level->placed.geometry->root};
    }
    f->level_count = count;
    for (uint32_t i = 0; i < in->tier_count; i++) {
        if (in->tiers[i].root != TREE_END)
            f->stops[count++] = (stop){in->tiers[i].tree, NULL, in->tiers[i].root};
    }
    f->stop_count = count;
}

STILL_INLINE still_status probe_from_batch(probe *p, const batch *b, size_t index, probe_goal goal)
{
    if (goal == FIND_ANY)
        return probe_from_line(p, (const still_line *)b->queries + index, index,
                               (bool *)b->answers + index);
    p->goal = FIND_NEAREST;
    p->answer.hit = (still_hit *)b->answers + index;
    hit_clear(p->answer.hit);
    return probe_from_ray(p, (const still_ray *)b->queries + index, index);
}

/* Gives free places to the next queries. Returns whether all of those run along an axis. */
STILL_INLINE bool take_off(flight *f, batch *b, probe_goal goal)
{
    flyer **places = f->lists[LIST_FREE];
    size_t count = list_take(f, LIST_FREE);
    size_t next = b->next;
    size_t axis_rays = 0;
    size_t idle = 0;
    count = count < b->count - next ? count : b->count - next;
    for (size_t i = 0; i < count; i++) {
        flyer *ray = places[i];
        still_status status = probe_from_batch(&ray->probe, b, next + i, goal);
        if (STILL_UNLIKELY(status != STILL_OK || probe_is_over(&ray->probe))) {
            note_status(b, status);
            f->tracer.stats.queries += status == STILL_OK;
            idle++;
            list_add(f, LIST_FREE, ray);
            continue;
        }
        box_ray_from_probe(&ray->boxes, &ray->probe);
        if (f->level_count > 0)
            triangle_ray_from_probe(&ray->triangles, &ray->probe);
        axis_rays += ray->boxes.along_axis;
        begin_stop(f, ray, 0);
    }
    b->next = next + count;
    f->tracer.stats.queries += count - idle;
    f->tracer.stats.admitted += count - idle;
    f->tracer.stats.axis_admitted += axis_rays;
    return axis_rays == count - idle;
}

STILL_INLINE void fly(flight *f, batch *b, probe_goal goal)
{
    /* The axis test needs every ray to have been admitted to it, in the frame that it is in. */
    bool along_axes = true;
    for (;;) {
        /* Wait for full passes while the nodes keep the others busy. */
        size_t nodes = list_length(f, TREE_NODE);
        size_t enough = nodes >= WORTH_A_PASS ? WORTH_A_PASS : nodes / 2 + 1;
        if (list_length(f, LEAF_TRIANGLES) >= enough)
            pass_triangles(f);
        if (list_length(f, LIST_CANDIDATES) >= enough)
            pass_candidates(f, goal);
        if (list_length(f, LEAF_PRIMITIVE) >= enough)
            pass_solids(f, goal, LEAF_PRIMITIVE);
        if (list_length(f, LEAF_HULL) >= enough)
            pass_solids(f, goal, LEAF_HULL);
        if (list_length(f, LEAF_SURFACE) > 0) {
            pass_instances(f);
            along_axes = false;
        }
        if (list_length(f, LEAF_CELLS) > 0)
            pass_cells(f, goal);
        if (list_length(f, LEAF_OTHER) > 0)
            pass_others(f, goal);
        if (list_length(f, TREE_END) >= enough)
            pass_ends(f);
        if (list_length(f, LIST_FREE) > 0) {
            along_axes &= take_off(f, b, goal);
            if (b->next == b->count && flight_is_empty(f))
                return;
        }
        if (along_axes)
            pass_nodes(f, goal, true);
        else
            pass_nodes(f, goal, false);
    }
}

STILL_INLINE still_status run_batch(const search *s, batch b, probe_goal goal)
{
    flight f;
    f.tracer = (tracer){.search = *s};
    plan_stops(&f);
    if (b.count < LEAST_FLIGHT || f.stop_count == 0 || search_has_flag(s, STILL_LINEAR_SCAN)) {
        for (size_t i = 0; i < b.count; i++)
            note_status(&b,
                        goal == FIND_ANY
                            ? STILL_ISA_NAME(still_see_one)(s, (const still_line *)b.queries + i, i,
                                                            (bool *)b.answers + i)
                            : STILL_ISA_NAME(still_cast_one)(s, (const still_ray *)b.queries + i, i,
                                                             (still_hit *)b.answers + i));
        return b.status;
    }

    for (uint32_t list = 0; list < LIST_COUNT; list++)
        f.ends[list] = f.lists[list];
    for (size_t i = 0; i < FLIGHT_SIZE && i < b.count; i++) {
        flyer *ray = &f.flyers[i];
        ray->refs[0] = TREE_END;
        ray->keys[0] = 0;
        ray->candidates = 0;
        list_add(&f, LIST_FREE, ray);
    }
    fly(&f, &b, goal);
    tracer_finish(&f.tracer);
    return b.status;
}

still_status STILL_ISA_NAME(still_cast_many)(const search *s, const still_ray *rays, size_t count,
                                             still_hit *hits)
{
    return run_batch(s, (batch){.queries = rays, .answers = hits, .count = count}, FIND_NEAREST);
}

still_status STILL_ISA_NAME(still_see_many)(const search *s, const still_line *lines, size_t count,
                                            bool *visible)
{
    return run_batch(s, (batch){.queries = lines, .answers = visible, .count = count}, FIND_ANY);
}
