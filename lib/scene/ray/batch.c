/* Batches of rays and sight lines: chooses the walk, and which pass of a flight runs next. */
#include "lib/scene/ray/packet.h"
#include "lib/scene/ray/pass_crossings.h"
#include "lib/scene/ray/pass_nodes.h"
#include "lib/scene/ray/pass_solids.h"
#include "lib/scene/ray/take_off.h"

enum {
    /* A pass over fewer rays mostly pays for the mispredicted branch that ends it. */
    WORTH_A_PASS = 8,
    /* Fewer rays than this have too little to overlap. */
    LEAST_FLIGHT = 16,
    /* Among this few bodies a ray along an axis touches too few boxes to repay sorting them. */
    FEW_BODIES = 1024,
    /* ...unless they are so crowded that each ray tests more shapes than this. */
    FEW_TESTS = 4,
    /* After a packet has met a scene too dense for it, its neighbours would too. */
    PACKETS_SKIPPED_WHEN_DENSE = 7,
};

static void add_stop(flight *f, uint32_t *count, const char *tree, tree_ref root,
                     const body_record *level)
{
    if (root == TREE_END)
        return;
    whereabouts *stop = &f->stops[(*count)++];
    *stop = (whereabouts){tree, tree + root, level, stop};
    f->last_stop = stop;
}

/* Returns false if there are none. */
static bool plan_stops(flight *f)
{
    const scene *in = f->search.scene;
    uint32_t count = 0;
    size_t bodies = 0;
    for (uint32_t i = 0; i < in->tier_count; i++) {
        const body_record *level = in->tiers[i].level;
        if (level && search_sees(&f->search, level))
            add_stop(f, &count, level->placed.geometry->tree, level->placed.geometry->root, level);
    }
    f->ordered = count > 0;
    for (uint32_t i = 0; i < in->tier_count; i++) {
        bodies += in->tiers[i].record_count;
        add_stop(f, &count, in->tiers[i].tree, in->tiers[i].root, NULL);
    }
    f->ordered |= bodies > FEW_BODIES;
    return count > 0;
}

static void fly(flight *f, stretch *b, probe_goal goal)
{
    const size_t first = b->next;

    while (b->next < b->end || f->idle_count < f->places) {
        f->ordered |= f->shapes_tested > FEW_TESTS * (b->next - first);
        /* Wait for full passes while the nodes keep the others busy. */
        size_t nodes = list_length(f, TREE_NODE);
        size_t enough = nodes >= WORTH_A_PASS ? WORTH_A_PASS : nodes / 2 + 1;
        if (list_length(f, LEAF_TRIANGLES) >= enough * 3 / 2)
            pass_triangles(f, goal);
        while (f->crossing_count >= enough)
            pass_crossings(f);
        while (list_length(f, LEAF_PRIMITIVE) >= enough)
            pass_primitives(f, goal);
        while (list_length(f, LEAF_HULL) >= enough)
            pass_hulls(f, goal);
        if (list_length(f, LEAF_SURFACE) > 0)
            pass_instances(f);
        if (list_length(f, LEAF_CELLS) > 0)
            pass_cells(f, goal);
        if (list_length(f, LEAF_OTHER) > 0)
            pass_others(f, goal);

        pass_ends(f);
        while (b->next < b->end && f->idle_count >= next_group(b))
            take_off(f, b, goal, next_group(b));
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
        lone_ray lone;
        still_status status = probe_from_batch(&p, &b->batch, i, &lone);
        stats->queries += status == STILL_OK;
        stats->admitted += status == STILL_OK;
        stats->axis_admitted += status == STILL_OK && bearings_admitted(lone_ray_bearings(lone));
    }
}

/* Not inlined, so that the flight and a packet are never on the stack together. */
static STILL_NOINLINE void answer_in_flight(const search *s, stretch *b)
{
    const size_t count = b->end - b->next;
    flight f;
    f.search = *s;
    if (!plan_stops(&f)) {
        answer_singly(s, b);
        return;
    }
    f.ground = NULL;
    if (b->batch.goal == FIND_NEAREST && !f.stops->surface)
        find_ground(&f, f.stops);
    f.nodes_visited = f.shapes_tested = 0;
    f.bearings = 0;
    f.has_entered = false;
    f.is_unfiltered = search_is_unfiltered(s);
    f.lengths = f.crossing_count = f.idle_count = 0;
    for (size_t i = 0; i < FLIGHT_SIZE && i < count; i++) {
        flyer *ray = &f.flyers[i];
        ray->refs[0] = TREE_END;
        ray->keys[0] = 0;
        ray->at.tree = NULL;
        for (size_t at = 0; !f.ordered && at < FLIGHT_STACK_SIZE; at += LANE_COUNT)
            lanes_store(ray->keys + at, lanes_zero());
        f.idle[f.idle_count++] = ray;
    }
    f.places = f.idle_count;
    if (s->filter->stats)
        count_queries(s->filter->stats, b);
    fly(&f, b, b->batch.goal);
    search_count_work(s, f.nodes_visited, f.shapes_tested + (f.ground ? count : 0));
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
    bool packets = !s->filter->accept && !search_has_flag(s, STILL_LINEAR_SCAN);
    for (size_t first = 0; packets && first + PACKET_SIZE <= count; first += PACKET_SIZE) {
        if (!may_be_a_beam(&all, first))
            continue;
        packet_result result = STILL_ISA_NAME(still_trace_packet)(s, &all, first);
        if (result == PACKET_DONE) {
            answer_until(s, &b, first);
            b.next = first + PACKET_SIZE;
        } else if (result == PACKET_TOO_DENSE) {
            first += (size_t)PACKETS_SKIPPED_WHEN_DENSE * PACKET_SIZE;
        }
    }
    answer_until(s, &b, count);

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
