/* A beam's walk through a scene. Triangles are crossed a bundle at a time; any other body takes the
 * rays that reach its box one by one. */
#include "lib/scene/ray/packet.h"

#include "lib/scene/ray/beam.h"
#include "lib/scene/ray/bodies.h"

enum {
    /* Past this many boxes, the interleaved walk would have finished the same rays. */
    MOST_BOXES = 8 * BEAM_SIZE,
    /* Fewer bundles than this do not repay aiming a beam in an instance's frame. */
    BUNDLES_WORTH_A_FRAME = 2,
};

/* Each ray's nearest crossing of the surface being walked. Its distance is the ray's reach. */
typedef struct crossings {
    each_ray u, v, slope, front[3];
    uint32_t number[BUNDLES][LANE_COUNT]; /* INT32_MAX for none */
} crossings;

typedef struct packet {
    const search *search;
    uint64_t nodes_visited, shapes_tested;
    probe_goal goal;
    int boxes_left;
    alignas(32) double exact_lengths[BEAM_SIZE];
    each_ray lengths, starts, reaches;
    float bundle_reaches[BUNDLES];
    crossings best;
    alignas(32) probe probes[BEAM_SIZE];
} packet;

typedef struct beam_cursor {
    const char *tree;
    size_t depth;
    tree_ref refs[TREE_STACK_SIZE], parents[TREE_STACK_SIZE];
    stack_key keys[TREE_STACK_SIZE];
} beam_cursor;

STILL_INLINE void push_children(packet *k, beam_cursor *c, const beam *b, tree_ref parent)
{
    const tree_node *node = tree_at(c->tree, parent);
    lanes entry;
    lanes touched = beam_touches(b, node, lanes_greatest(lanes_load(k->bundle_reaches)), &entry);
    lanes_store(c->parents + c->depth, lanes_int_splat(parent));
    c->depth += push_nearest_last(c->refs + c->depth, c->keys + c->depth, node, touched, entry);
    k->nodes_visited++;
}

STILL_INLINE void beam_cursor_begin(packet *k, beam_cursor *c, const beam *b, const char *tree,
                                    tree_ref root)
{
    c->tree = tree;
    c->depth = 0;
    if (root != TREE_END)
        push_children(k, c, b, root);
}

/* Finds the next leaf and its box. Returns the bundles that may touch it, or 0 at the end. */
STILL_INLINE uint32_t beam_cursor_next(packet *k, beam_cursor *c, const beam *b, tree_ref *leaf,
                                       gaps *box)
{
    while (c->depth > 0 && --k->boxes_left > 0) {
        size_t top = --c->depth;
        *box = beam_gaps(b, tree_at(c->tree, c->parents[top]), (uint32_t)c->keys[top] % TREE_WIDTH);
        uint32_t bundles = bundles_touching(b, box, lanes_load(k->bundle_reaches));
        if (!bundles)
            continue;
        *leaf = c->refs[top];
        if (tree_kind(*leaf) != TREE_NODE)
            return bundles;
        push_children(k, c, b, *leaf);
    }
    return 0;
}

STILL_INLINE void update_bundle_reaches(packet *k)
{
    lanes_store(k->bundle_reaches, fold_rows(k->reaches, true));
}

STILL_INLINE void keep(void *values, lanes mask, lanes better)
{
    lanes_store(values, lanes_select(mask, better, lanes_load(values)));
}

/* An outline says little of a sliver, or of a triangle that is seen from its own plane. */
STILL_INLINE uint32_t screen_bundle(const packet *k, const beam *b, const triangle_leaf *leaf,
                                    uint32_t triangle, size_t bundle)
{
    lanes3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = lanes3_splat(leaf_corner(leaf, triangle, i));
    size_t first = bundle * LANE_COUNT;
    lanes3 direction = {lanes_load_doubles(b->directions[0] + first),
                        lanes_load_doubles(b->directions[1] + first),
                        lanes_load_doubles(b->directions[2] + first)};
    lanes length = lanes_sqrt(lanes3_dot(direction, direction));
    lanes speed = lanes_div(length, lanes_load(k->lengths[bundle]));
    lanes3 origin = lanes3_splat(dvec3_narrow(b->origin));
    screened found =
        screen_pairs(corners, origin, lanes3_dot(origin, origin),
                     (lanes3){lanes_div(direction.x, length), lanes_div(direction.y, length),
                              lanes_div(direction.z, length)},
                     lanes_mul(lanes_load(k->reaches[bundle]), speed));
    return found.clear | found.unsure;
}

/* The rays that pass too near an edge, or the triangle's plane, take the single ray's test. */
static STILL_NOINLINE void cross_one_by_one(packet *k, const beam *b, const shape_path *path,
                                            const triangle_leaf *leaf, uint32_t triangle,
                                            size_t bundle, uint32_t rays)
{
    rays &= screen_bundle(k, b, leaf, triangle, bundle);
    for (; rays; rays &= rays - 1) {
        size_t i = bundle * LANE_COUNT + lowest_bit(rays);
        exact_ray ray = {b->origin,
                         {b->directions[0][i], b->directions[1][i], b->directions[2][i]}};
        STILL_ISA_NAME(still_try_triangles)
        (k->search, &k->probes[i], path, &ray, leaf, 0, 1u << triangle);
    }
}

STILL_INLINE void cross_bundle(eight_crossings *restrict out, exact_triangle corners, const beam *b,
                               const double *lengths, size_t first)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        dvec3 direction = {b->directions[0][first + i], b->directions[1][first + i],
                           b->directions[2][first + i]};
        crossing_store(out, i,
                       cross_plane(corners, (exact_ray){b->origin, direction}, lengths[first + i]));
    }
}

/* `clear` has a mask of the rays that cross it, for each of the `bundles`. */
STILL_INLINE void cross_triangle(packet *k, const beam *b, const shape_path *path,
                                 const triangle_leaf *leaf, uint32_t triangle, uint32_t bundles,
                                 const lanes clear[BUNDLES])
{
    exact_triangle corners = leaf_triangle(leaf, triangle);
    exact_crossing any = cross_plane(corners, (exact_ray){b->origin, {0, 0, 0}}, 1);
    lanes3 front =
        lanes3_splat(quad_to_vec3(normal_in_world(quad_from_vec3(dvec3_narrow(any.front)), path)));
    lanes number = lanes_int_splat(leaf->number[triangle]);
    lanes unwanted =
        lanes_int_splat(search_has_flag(k->search, STILL_SKIP_BACK_FACES) ? UINT32_MAX : 0);
    for (; bundles; bundles &= bundles - 1) {
        size_t bundle = lowest_bit(bundles);
        eight_crossings exact;
        cross_bundle(&exact, corners, b, k->exact_lengths, bundle * LANE_COUNT);
        lanes distance = lanes_load_doubles(exact.distance);
        lanes slope = lanes_load_doubles(exact.slope);
        lanes reach = lanes_load(k->reaches[bundle]);
        lanes loses = lanes_and(lanes_equal(distance, reach),
                                lanes_int_less(lanes_load(k->best.number[bundle]), number));
        loses = lanes_or(loses, lanes_and_not(unwanted, lanes_int_less(slope, lanes_zero())));
        lanes wins = lanes_and_not(
            lanes_and(clear[bundle], between(lanes_load(k->starts[bundle]), distance, reach)),
            loses);
        keep(k->reaches[bundle], wins, k->goal == FIND_ANY ? lanes_splat(-1) : distance);
        keep(k->best.number[bundle], wins, number);
        keep(k->best.slope[bundle], wins, slope);
        keep(k->best.u[bundle], wins, lanes_load_doubles(exact.u));
        keep(k->best.v[bundle], wins, lanes_load_doubles(exact.v));
        keep(k->best.front[0][bundle], wins, front.x);
        keep(k->best.front[1][bundle], wins, front.y);
        keep(k->best.front[2][bundle], wins, front.z);
    }
    update_bundle_reaches(k);
}

/* The depth of a point at `reach`, a little more than rounding can make it. */
STILL_INLINE lanes depth_at(lanes reach, const float *inverses)
{
    return lanes_div(lanes_loose_mul_add(reach, lanes_splat(1 + 0x1p-18f), lanes_splat(FLT_MIN)),
                     lanes_load(inverses));
}

STILL_INLINE void cross_leaf(packet *k, const beam *b, const shape_path *path,
                             const triangle_leaf *leaf, uint32_t touching)
{
    uint32_t depth_axis = b->axes[2];
    lanes middle[2];
    lanes half[2];
    for (int i = 0; i < 2; i++) {
        lanes least = lanes_load(b->slope_ranges[i].least);
        half[i] =
            lanes_mul(lanes_sub(lanes_load(b->slope_ranges[i].greatest), least), lanes_splat(0.5f));
        middle[i] = lanes_add(least, half[i]);
    }
    outlines seen;
    k->shapes_tested += TREE_WIDTH;
    for (uint32_t left = outline_leaf(b, leaf, &seen); left; left &= left - 1) {
        uint32_t triangle = lowest_bit(left);
        lanes depth = depth_at(lanes_load(k->bundle_reaches), b->inverse_ranges[depth_axis].least);
        lanes clear[BUNDLES];
        uint32_t near = outline_admits(&seen, triangle, middle, half, depth, clear) & touching;
        uint32_t bundles = 0;
        for (; near; near &= near - 1) {
            uint32_t bundle = lowest_bit(near);
            lanes slopes[2] = {lanes_load(b->slopes[0][bundle]), lanes_load(b->slopes[1][bundle])};
            depth = depth_at(lanes_load(k->reaches[bundle]), b->inverses[depth_axis][bundle]);
            uint32_t rays = outline_admits(&seen, triangle, slopes, NULL, depth, &clear[bundle]);
            uint32_t unsure = rays & ~lanes_bits(clear[bundle]);
            if (STILL_UNLIKELY(unsure))
                cross_one_by_one(k, b, path, leaf, triangle, bundle, unsure);
            bundles |= (uint32_t)(rays != unsure) << bundle;
        }
        if (bundles)
            cross_triangle(k, b, path, leaf, triangle, bundles, clear);
    }
}

STILL_INLINE void report_crossings(packet *k, const shape_path *path, probe_goal goal)
{
    const search s = *k->search;
    const crossings *best = &k->best;
    for (size_t bundle = 0; bundle < BUNDLES; bundle++) {
        crossing_rows found;
        crossing_rows_store(
            &found,
            (const lanes[4]){lanes_load(k->reaches[bundle]), lanes_load(best->u[bundle]),
                             lanes_load(best->v[bundle]), lanes_load(best->slope[bundle])},
            (lanes3){lanes_load(best->front[0][bundle]), lanes_load(best->front[1][bundle]),
                     lanes_load(best->front[2][bundle])});
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            probe *p = &k->probes[bundle * LANE_COUNT + lane];
            uint32_t number = best->number[bundle][lane];
            if (number != INT32_MAX && found.at[lane].distance <= p->reach)
                report_crossing(&s, p, goal, path, number, &found.at[lane],
                                quad_load(found.normals[lane]));
        }
    }
}

static STILL_NOINLINE void beam_walk_surface(packet *k, const beam *b, const body_record *record)
{
    for (size_t bundle = 0; bundle < BUNDLES; bundle++)
        lanes_store(k->best.number[bundle], lanes_int_splat(INT32_MAX));
    shape_path path = path_to_body(record);
    const still_geometry *surface = record->placed.geometry;
    beam_cursor c;
    beam_cursor_begin(k, &c, b, surface->tree, surface->root);
    tree_ref ref;
    gaps box;
    for (uint32_t bundles; (bundles = beam_cursor_next(k, &c, b, &ref, &box));) {
        triangle_leaf scratch;
        cross_leaf(k, b, &path, surface_leaf(surface, ref, &scratch), bundles);
    }
    if (k->goal == FIND_ANY)
        report_crossings(k, &path, FIND_ANY);
    else
        report_crossings(k, &path, FIND_NEAREST);
}

/* Returns false if the rays are not one beam in the instance's frame. */
static STILL_NOINLINE bool beam_walk_instance(packet *k, const beam *world,
                                              const body_record *record)
{
    beam local;
    const placed_shape placed = record->placed;
    for (size_t i = 0; i < BEAM_SIZE; i++) {
        dvec3 direction = direction_into(
            (dvec3){world->directions[0][i], world->directions[1][i], world->directions[2][i]},
            &placed);
        local.directions[0][i] = direction.x;
        local.directions[1][i] = direction.y;
        local.directions[2][i] = direction.z;
    }
    exact_ray first = probe_exact_ray(&k->probes[0]);
    if (!beam_aim(&local, exact_ray_into(&first, &placed).origin, k->lengths, true))
        return false;
    beam_walk_surface(k, &local, record);
    return true;
}

static STILL_NOINLINE void try_one_by_one(packet *k, const beam *b, const body_record *record,
                                          const gaps *box, uint32_t bundles)
{
    uint32_t leaf_kind = placed_leaf_kind(&record->placed);
    for (; bundles; bundles &= bundles - 1) {
        size_t bundle = lowest_bit(bundles);
        uint32_t rays = rays_touching(b, bundle, box, lanes_load(k->reaches[bundle]));
        for (; rays; rays &= rays - 1) {
            probe *p = &k->probes[bundle * LANE_COUNT + lowest_bit(rays)];
            k->shapes_tested += try_body(k->search, p, k->goal, record, leaf_kind);
            k->reaches[bundle][lowest_bit(rays)] = p->reach;
        }
    }
    update_bundle_reaches(k);
}

static void beam_walk_tier(packet *k, const beam *b, const scene_tier *tier)
{
    const search *s = k->search;
    if (tier->level && probe_sees(s, &k->probes[0], tier->level))
        beam_walk_surface(k, b, tier->level);

    beam_cursor c;
    beam_cursor_begin(k, &c, b, tier->tree, tier->root);
    tree_ref ref;
    gaps box;
    for (uint32_t bundles; (bundles = beam_cursor_next(k, &c, b, &ref, &box));) {
        const body_record *record = tree_at(tier->tree, ref);
        if (!probe_sees(s, &k->probes[0], record))
            continue;
        bool together =
            tree_kind(ref) == LEAF_SURFACE && count_bits(bundles) >= BUNDLES_WORTH_A_FRAME;
        if (!together || !beam_walk_instance(k, b, record))
            try_one_by_one(k, b, record, &box, bundles);
    }
}

/* Returns false unless the queries are usual, and agree in their origin and in what they ignore. */
STILL_INLINE bool board(packet *k, beam *b, const batch *all, size_t first, probe_goal goal)
{
    const batch copy = *all;
    lanes strays = lanes_zero();
    for (size_t bundle = 0; bundle < BUNDLES; bundle++) {
        size_t at = bundle * LANE_COUNT;
        eight_queries queries;
        if (!read_eight(&queries, goal, &copy, first + at))
            return false;
        probe *p = &k->probes[at];
        probes_place((void *const[]){p, p + 1, p + 2, p + 3, p + 4, p + 5, p + 6, p + 7}, 0, goal,
                     &queries);
        for (size_t lane = 0; lane < LANE_COUNT; lane++)
            probe_takes_query(p + lane, goal, &copy, first + at + lane);
        lanes_store(k->starts[bundle], queries.start);
        lanes_store(k->reaches[bundle], queries.reach);
        lanes_store(k->lengths[bundle], queries.rays.length);
        lanes_store_doubles(&k->exact_lengths[at], queries.rays.length);
        lanes_store_doubles(&b->directions[0][at], queries.rays.direction.x);
        lanes_store_doubles(&b->directions[1][at], queries.rays.direction.y);
        lanes_store_doubles(&b->directions[2][at], queries.rays.direction.z);
    }
    lanes shared = lanes_join(quad_load(&k->probes->ray), quad_load(k->probes->ignored));
    for (const probe *p = k->probes; p < k->probes + BEAM_SIZE; p++)
        strays = lanes_or(strays,
                          lanes_xor(lanes_join(quad_load(&p->ray), quad_load(p->ignored)), shared));
    return lanes_bits(lanes_int_equal(strays, lanes_zero())) == UINT8_MAX;
}

packet_result STILL_ISA_NAME(still_trace_packet)(const search *s, const batch *all, size_t first)
{
    packet k;
    beam world;
    bool boarded = all->goal == FIND_ANY ? board(&k, &world, all, first, FIND_ANY)
                                         : board(&k, &world, all, first, FIND_NEAREST);
    if (!boarded || !beam_aim(&world, probe_exact_ray(&k.probes[0]).origin, k.lengths, false))
        return PACKET_NOT_A_BEAM;

    k.search = s;
    k.nodes_visited = k.shapes_tested = 0;
    k.goal = all->goal;
    k.boxes_left = MOST_BOXES;
    memset(&k.best, 0, sizeof k.best);
    update_bundle_reaches(&k);
    for (uint32_t i = 0; i < s->scene->tier_count; i++)
        beam_walk_tier(&k, &world, &s->scene->tiers[i]);
    search_count_work(s, k.nodes_visited, k.shapes_tested);
    if (k.boxes_left <= 0)
        return PACKET_TOO_DENSE;
    if (s->filter->stats)
        stats_add(s->filter->stats,
                  &(still_query_stats){.queries = BEAM_SIZE, .admitted = BEAM_SIZE});
    return PACKET_DONE;
}
