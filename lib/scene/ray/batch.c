/* Batches of rays and sight lines: feeds the flight, and chooses which pass runs next. */
#include "lib/scene/ray/packet.h"
#include "lib/scene/ray/pass_nodes.h"
#include "lib/scene/ray/pass_solids.h"
#include "lib/scene/ray/pass_surfaces.h"
#include "lib/scene/ray/pass_trees.h"

enum {
    /* A pass over fewer rays mostly pays for the mispredicted branch that ends it. */
    WORTH_A_PASS = 8,
    /* Fewer rays than this have too little to overlap. */
    LEAST_FLIGHT = 6,
    /* Among this few bodies a ray along an axis touches too few boxes to repay sorting them. */
    FEW_BODIES = 1024,
    /* ...unless they are so crowded that each ray tests more shapes than this. */
    FEW_TESTS = 4,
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

/* Returns false if there are none. */
static bool plan_stops(flight *f)
{
    const search *s = &f->tracer.search;
    const scene *in = s->scene;
    uint32_t count = 0;
    size_t bodies = 0;
    for (uint32_t i = 0; i < in->tier_count; i++) {
        const body_record *level = in->tiers[i].level;
        if (level && level->placed.geometry->root != TREE_END && search_sees(s, level))
            f->stops[count++] =
                (stop){level->placed.geometry->tree, level, level->placed.geometry->root};
    }
    for (uint32_t i = 0; i < in->tier_count; i++) {
        bodies += in->tiers[i].record_count;
        if (in->tiers[i].root != TREE_END)
            f->stops[count++] = (stop){in->tiers[i].tree, NULL, in->tiers[i].root};
    }
    f->last_stop = &f->stops[count > 0 ? count - 1 : 0];
    f->has_branched = count > 1;
    f->ordered = bodies > FEW_BODIES || (count > 0 && f->stops[0].level);
    return count > 0;
}

/* Sends `count` rays, one or two, to the first stop. Returns their bearings. */
STILL_INLINE uint32_t launch(flyer *const rays[2], int count, probe_goal goal, const flight *f,
                             stretch *b, size_t index, bool along_axis)
{
    flyer *second = rays[count - 1];
    ray_pair pair = probes_from_batch((void *const[2]){&rays[0]->probe, &second->probe}, count,
                                      goal, &b->batch, index, &b->status);
    lanes pad = pair_pad(pair);
    slab_rays_aim((void *const[2]){&rays[0]->slab, &second->slab}, count, pair, pad);
    if (f->stops[0].level)
        triangle_rays_aim((void *const[2]){&rays[0]->triangles, &second->triangles}, count, pair);
    for (int i = 0; i < count; i++)
        begin_stop(rays[i], f->stops);
    if (!along_axis)
        return 0;
    axis_rays_aim((void *const[2]){&rays[0]->axis, &second->axis}, count, pair, pad);
    return pair_bearings(pair);
}

/* Gives free places to the next queries, two at a time until the very last. */
static STILL_NOINLINE void take_off(flight *f, stretch *b, probe_goal goal)
{
    bool along_axis = bearings_admitted(f->bearings);
    flyer **nodes = f->lists[TREE_NODE] + list_length(f, TREE_NODE);
    flyer **places = f->idle + f->idle_count;
    size_t next = b->next;
    size_t pairs = f->idle_count / 2;
    pairs = pairs < (b->end - next) / 2 ? pairs : (b->end - next) / 2;
    uint32_t bearings = f->bearings;
    for (size_t i = 0; i < pairs; i++, next += 2) {
        places -= 2;
        flyer *const rays[2] = {places[0], places[1]};
        bearings |= launch(rays, 2, goal, f, b, next, along_axis);
        *nodes++ = rays[0];
        *nodes++ = rays[1];
    }
    if (next + 1 == b->end && places > f->idle) {
        *nodes = *--places;
        bearings |= launch(nodes++, 1, goal, f, b, next++, along_axis);
    }
    f->lengths += (uint64_t)(next - b->next) << 8 * TREE_NODE;
    f->idle_count -= next - b->next;
    f->bearings = bearings;
    b->next = next;
}

STILL_INLINE void fly(flight *f, stretch *b, probe_goal goal)
{
    const size_t first = b->next;
    while (b->next < b->end || f->lengths > 0 || f->candidate_count > 0) {
        f->ordered |= f->tracer.stats.shapes_tested > FEW_TESTS * (b->next - first);
        /* Wait for full passes while the nodes keep the others busy. */
        size_t nodes = list_length(f, TREE_NODE);
        size_t enough = nodes >= WORTH_A_PASS ? WORTH_A_PASS : nodes / 2 + 1;
        if (list_length(f, LEAF_TRIANGLES) >= enough)
            pass_triangles(f);
        while (f->candidate_count >= enough)
            pass_candidates(f, goal);
        while (list_length(f, LEAF_PRIMITIVE) >= enough)
            pass_solids(f, goal, LEAF_PRIMITIVE);
        while (list_length(f, LEAF_HULL) >= enough)
            pass_solids(f, goal, LEAF_HULL);
        if (list_length(f, LEAF_SURFACE) > 0)
            pass_instances(f);
        if (list_length(f, LEAF_CELLS) > 0)
            pass_cells(f, goal);
        if (list_length(f, LEAF_OTHER) > 0)
            pass_others(f, goal);
        pass_ends(f);
        take_off(f, b, goal);
        if (list_length(f, TREE_NODE) > 0)
            pass_nodes(f, goal);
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

/* Only on request, so that taking off need not count. */
static void count_queries(still_query_stats *stats, const stretch *b)
{
    for (size_t i = b->next; i < b->end; i++) {
        probe p;
        still_status status = STILL_OK;
        ray_pair pair =
            probes_from_batch((void *const[2]){&p}, 1, b->batch.goal, &b->batch, i, &status);
        stats->queries += status == STILL_OK;
        stats->admitted += status == STILL_OK;
        stats->axis_admitted += status == STILL_OK && bearings_admitted(pair_bearings(pair));
    }
}

/* Not inlined, so that the flight and a packet are never on the stack together. */
static STILL_NOINLINE void answer_in_flight(const search *s, stretch *b)
{
    flight f;
    f.tracer = (tracer){.search = *s};
    f.bearings = 0;

    if (!plan_stops(&f)) {
        answer_singly(s, b);
        return;
    }
    f.lengths = f.candidate_count = f.idle_count = 0;
    for (size_t i = 0; i < FLIGHT_SIZE && i < b->end - b->next; i++) {
        flyer *ray = &f.flyers[i];
        ray->refs[0] = TREE_END;
        ray->keys[0] = 0;
        for (size_t at = 0; !f.ordered && at < FLIGHT_STACK_SIZE; at += LANE_COUNT)
            lanes_store(ray->keys + at, lanes_zero());
        ray->candidates = 0;
        f.idle[f.idle_count++] = ray;
    }
    if (s->filter->stats)
        count_queries(&f.tracer.stats, b);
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
