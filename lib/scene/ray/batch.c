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

/* Sends the next query to the first stop, whatever it is like. */
static STILL_NOINLINE void launch_one(flight *f, stretch *b, flyer *ray)
{
    lone_ray lone;
    note_status(b, probe_from_batch(&ray->probe, &b->batch, b->next++, &lone));
    ray->screen = ray->probe.ray;
    flyer_aim(f, ray, lone);
    go_to_stop(ray, f->stops);
}

STILL_INLINE void begin_eight_in_level(const flight *f, flyer *const *rays, const ray_octet *octet)
{
    const whereabouts stop = f->stops[0];
    const column_grid *columns =
        bearings_are_vertical(f->bearings) ? surface_columns(stop.surface->placed.geometry) : NULL;
    if (!columns) {
        for (size_t i = 0; i < LANE_COUNT; i++)
            begin_level(rays[i], stop.surface, stop.target);
        return;
    }
    float x[LANE_COUNT];
    float z[LANE_COUNT];
    tree_ref roots[LANE_COUNT];
    lanes_store(x, octet->origin.x);
    lanes_store(z, octet->origin.z);
    const column_grid grid = *columns;
    for (size_t i = 0; i < LANE_COUNT; i++)
        roots[i] = column_at(&grid, x[i], z[i]);
    for (size_t i = 0; i < LANE_COUNT; i++) {
        tree_prefetch(stop.tree + roots[i]);
        begin_level(rays[i], stop.surface, stop.tree + roots[i]);
    }
}

/* As launch_one for the next eight. Returns false, and does nothing, unless they are all usual. */
STILL_INLINE bool launch_eight(flight *f, stretch *b, flyer *const *rays, probe_goal goal)
{
    const batch all = b->batch;
    const size_t first = b->next;
    eight_queries queries;
    if (!read_eight(&queries, goal, &all, first))
        return false;
    b->next += LANE_COUNT;

    void *const items[] = {rays[0], rays[1], rays[2], rays[3], rays[4], rays[5], rays[6], rays[7]};
    const whereabouts stop = f->stops[0];
    for (size_t i = 0; i < LANE_COUNT; i++) {
        flyer *ray = items[i];
        probe_takes_query(&ray->probe, goal, &all, first + i);
        begin_stop(ray, &stop);
    }
    lanes pad = lanes_tree_pad(lanes3_max_abs(queries.rays.origin));
    if (bearings_admitted(f->bearings)) {
        axis_rays_aim(items, offsetof(flyer, axis), &queries.rays, pad);
        f->bearings |= octet_bearings(&queries.rays);
    }
    if (stop.surface)
        begin_eight_in_level(f, rays, &queries.rays);
    probes_place(items, offsetof(flyer, probe), goal, &queries);
    if (stop.surface)
        screens_aim(items, offsetof(flyer, screen), &queries.rays);
    slab_rays_aim(items, offsetof(flyer, slab), &queries.rays, pad);
    return true;
}

/* Gives eight free places to the next queries, or as many as there are queries left. */
static STILL_NOINLINE void take_off(flight *f, stretch *b, probe_goal goal, size_t count)
{
    f->idle_count -= count;
    flyer **rays = f->idle + f->idle_count;
    flyer **nodes = list_of(f, TREE_NODE) + list_length(f, TREE_NODE);
    f->lengths += (uint64_t)count << 8 * TREE_NODE;
    if (count == LANE_COUNT && (goal == FIND_ANY ? launch_eight(f, b, rays, FIND_ANY)
                                                 : launch_eight(f, b, rays, FIND_NEAREST))) {
        memcpy(nodes, rays, LANE_COUNT * sizeof *rays);
        return;
    }
    for (size_t i = 0; i < count; i++)
        launch_one(f, b, nodes[i] = rays[i]);
}

STILL_INLINE size_t next_group(const stretch *b)
{
    return b->end - b->next < LANE_COUNT ? b->end - b->next : LANE_COUNT;
}

static void fly(flight *f, stretch *b, probe_goal goal)
{
    const size_t first = b->next;
    const size_t places = f->idle_count;
    while (b->next < b->end || f->idle_count < places) {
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
    flight f;
    f.search = *s;
    if (!plan_stops(&f)) {
        answer_singly(s, b);
        return;
    }
    f.nodes_visited = f.shapes_tested = 0;
    f.bearings = 0;
    f.has_entered = false;
    f.lengths = f.crossing_count = f.idle_count = 0;
    for (size_t i = 0; i < FLIGHT_SIZE && i < b->end - b->next; i++) {
        flyer *ray = &f.flyers[i];
        ray->refs[0] = TREE_END;
        ray->keys[0] = 0;
        for (size_t at = 0; !f.ordered && at < FLIGHT_STACK_SIZE; at += LANE_COUNT)
            lanes_store(ray->keys + at, lanes_zero());
        f.idle[f.idle_count++] = ray;
    }
    if (s->filter->stats)
        count_queries(s->filter->stats, b);
    fly(&f, b, b->batch.goal);
    search_count_work(s, f.nodes_visited, f.shapes_tested);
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
