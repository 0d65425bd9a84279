/* Batches of rays and sight lines: feeds the flight, and chooses which pass runs next. */
#include "lib/scene/ray/packet.h"
#include "lib/scene/ray/passes.h"

enum {
    /* A pass over fewer rays mostly pays for the mispredicted branch that ends it. */
    WORTH_A_PASS = 8,
    /* Fewer rays than this have too little to overlap. */
    LEAST_FLIGHT = 6,
    /* After a packet has met a scene too dense for it, its neighbours would too. */
    PACKETS_SKIPPED_WHEN_DENSE = 7,
};

/* A stretch of a batch, and the first status in it that was not OK. */
typedef struct stretch {
    batch batch;
    size_t next, end;
    still_status status;
} stretch;

static void note_status(stretch *b, still_status status)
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

/* Gives free places to the next queries. Returns whether all of those run along an axis. */
STILL_INLINE bool take_off(flight *f, stretch *b, probe_goal goal)
{
    flyer **places = f->lists[LIST_FREE];
    size_t count = list_take(f, LIST_FREE);
    size_t next = b->next;
    size_t axis_rays = 0;
    size_t idle = 0;
    count = count < b->end - next ? count : b->end - next;
    for (size_t i = 0; i < count; i++) {
        flyer *ray = places[i];
        still_status status = probe_from_batch(&ray->probe, &b->batch, next + i, goal);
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

STILL_INLINE void fly(flight *f, stretch *b, probe_goal goal)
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
            if (b->next == b->end && flight_is_empty(f))
                return;
        }
        if (along_axes)
            pass_nodes(f, goal, true);
        else
            pass_nodes(f, goal, false);
    }
}

static void answer_singly(const search *s, stretch *b)
{
    const batch *all = &b->batch;
    for (size_t i = b->next; i < b->end; i++)
        note_status(b, all->goal == FIND_ANY
                           ? STILL_ISA_NAME(still_see_one)(s, (const still_line *)all->queries + i,
                                                           i, (bool *)all->answers + i)
                           : STILL_ISA_NAME(still_cast_one)(s, (const still_ray *)all->queries + i,
                                                            i, (still_hit *)all->answers + i));
    b->next = b->end;
}

/* Not inlined, so that the flight and a packet are never on the stack together. */
static STILL_NOINLINE void answer_in_flight(const search *s, stretch *b)
{
    flight f;
    f.tracer = (tracer){.search = *s};
    plan_stops(&f);
    if (f.stop_count == 0) {
        answer_singly(s, b);
        return;
    }
    for (uint32_t list = 0; list < LIST_COUNT; list++)
        f.ends[list] = f.lists[list];
    for (size_t i = 0; i < FLIGHT_SIZE && i < b->end - b->next; i++) {
        flyer *ray = &f.flyers[i];
        ray->refs[0] = TREE_END;
        ray->keys[0] = 0;
        ray->candidates = 0;
        list_add(&f, LIST_FREE, ray);
    }
    if (b->batch.goal == FIND_ANY)
        fly(&f, b, FIND_ANY);
    else
        fly(&f, b, FIND_NEAREST);
    tracer_finish(&f.tracer);
}

static void answer_until(const search *s, stretch *b, size_t end)
{
    b->end = end;
    if (end - b->next < LEAST_FLIGHT || search_has_flag(s, STILL_LINEAR_SCAN))
        answer_singly(s, b);
    else
        answer_in_flight(s, b);
}

/* A cheap guess, from the first and last of a packet's worth of queries. */
static bool may_be_a_beam(const batch *b, size_t first)
{
    still_vec3 origins[2];
    still_vec3 directions[2];
    for (size_t k = 0; k < 2; k++) {
        size_t i = first + k * (PACKET_SIZE - 1);
        if (b->goal == FIND_ANY) {
            const still_line *line = (const still_line *)b->queries + i;
            origins[k] = line->from;
            directions[k] = vec3_sub(line->to, line->from);
        } else {
            origins[k] = ((const still_ray *)b->queries)[i].origin;
            directions[k] = ((const still_ray *)b->queries)[i].direction;
        }
    }
    return vec3_max_abs(vec3_sub(origins[0], origins[1])) == 0 &&
           vec3_dot(directions[0], directions[1]) >
               0.94f * vec3_length(directions[0]) * vec3_length(directions[1]);
}

static still_status run_batch(const search *s, batch all, size_t count)
{
    stretch b = {.batch = all};
    tracer t = {.search = *s};
    bool packets = !s->filter->accept && !search_has_flag(s, STILL_LINEAR_SCAN);
    for (size_t first = 0; packets && first + PACKET_SIZE <= count; first += PACKET_SIZE) {
        if (!may_be_a_beam(&all, first))
            continue;
        packet_result result = STILL_ISA_NAME(still_trace_packet)(&t, &all, first);
        if (result == PACKET_DONE) {
            answer_until(s, &b, first);
            b.next = first + PACKET_SIZE;
        } else if (result == PACKET_TOO_DENSE) {
            first += (size_t)PACKETS_SKIPPED_WHEN_DENSE * PACKET_SIZE;
        }
    }
    answer_until(s, &b, count);
    tracer_finish(&t);
    return b.status;
}

still_status STILL_ISA_NAME(still_cast_many)(const search *s, const still_ray *rays, size_t count,
                                             still_hit *hits)
{
    return run_batch(s, (batch){FIND_NEAREST, rays, hits}, count);
}

still_status STILL_ISA_NAME(still_see_many)(const search *s, const still_line *lines, size_t count,
                                            bool *visible)
{
    return run_batch(s, (batch){FIND_ANY, lines, visible}, count);
}
