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
    each_ray u, v, facing, normal[3];
    uint32_t number[BUNDLES][LANE_COUNT]; /* INT32_MAX for none */
} crossings;

typedef struct packet {
    tracer *tracer;
    probe_goal goal;
    int boxes_left;
    alignas(32) each_ray lengths, starts, reaches;
    float bundle_reaches[BUNDLES];
    crossings best;
    probe probes[BEAM_SIZE];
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
    k->tracer->stats.nodes_visited++;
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

static void load_reaches(packet *k)
{
    for (size_t i = 0; i < BEAM_SIZE; i++)
        k->reaches[i / LANE_COUNT][i % LANE_COUNT] = k->probes[i].reach;
    lanes_store(k->bundle_reaches, fold_rows(k->reaches, true));
}

STILL_INLINE void keep(void *values, lanes mask, lanes better)
{
    lanes_store(values, lanes_select(mask, better, lanes_load(values)));
}

/* The rays that see a triangle edge on take the single ray's careful test. */
static STILL_NOINLINE void cross_one_by_one(packet *k, const beam *b, const shape_path *path,
                                            const triangle_leaf *leaf, uint32_t triangle,
                                            size_t bundle, uint32_t rays)
{
    triangle_ray ray = b->first;
    for (; rays; rays &= rays - 1) {
        size_t i = bundle * LANE_COUNT + lowest_bit(rays);
        for (int axis = 0; axis < 3; axis++)
            ray.exact_direction[axis] = b->directions[axis][i];
        try_triangle(&k->tracer->search, &k->probes[i], k->goal, path, &ray, leaf, triangle);
    }
}

typedef struct bundle_crossings {
    float distance[LANE_COUNT], u[LANE_COUNT], v[LANE_COUNT], facing[LANE_COUNT];
    float least_weight[LANE_COUNT], certainty[LANE_COUNT];
} bundle_crossings;

/* Scaled so that no sign is lost in narrowing to a float. */
STILL_INLINE float keep_sign(double value)
{
    return (float)(value * 0x1p1000);
}

STILL_INLINE void cross_bundle(bundle_crossings *restrict out, relative_triangle corners,
                               const double *x, const double *y, const double *z,
                               const float *lengths)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        triangle_crossing crossing = cross_relative(corners, (dvec3){x[i], y[i], z[i]}, false);
        out->distance[i] = crossing_distance(crossing, lengths[i]);
        out->u[i] = (float)crossing.u;
        out->v[i] = (float)crossing.v;
        out->facing[i] = keep_sign(crossing.facing);
        out->least_weight[i] = keep_sign(crossing.least_weight);
        out->certainty[i] = keep_sign(crossing.certainty);
    }
}

/* The mask of the rays for which these crossings are the nearest so far. */
STILL_INLINE lanes nearest_so_far(const packet *k, size_t bundle, const bundle_crossings *found,
                                  lanes number)
{
    lanes distance = lanes_load(found->distance);
    lanes reach = lanes_load(k->reaches[bundle]);
    lanes wins_tie = lanes_and(lanes_equal(distance, reach),
                               lanes_int_less(number, lanes_load(k->best.number[bundle])));
    lanes wins = lanes_and(lanes_or(lanes_less(distance, reach), wins_tie),
                           lanes_less_equal(lanes_load(k->starts[bundle]), distance));
    wins = lanes_and(wins, lanes_less_equal(lanes_zero(), lanes_load(found->least_weight)));
    if (search_has_flag(&k->tracer->search, STILL_SKIP_BACK_FACES))
        wins = lanes_and_not(wins, lanes_less(lanes_zero(), lanes_load(found->facing)));
    return lanes_and(wins, lanes_less(lanes_zero(), lanes_load(found->certainty)));
}

STILL_INLINE void cross_triangle(packet *k, const beam *b, const shape_path *path,
                                 const triangle_leaf *leaf, uint32_t triangle, uint32_t bundles)
{
    relative_triangle corners = triangle_relative_to(&b->first, leaf, triangle);
    lanes3 normal = lanes3_splat(quad_to_vec3(world_normal(triangle_normal(leaf, triangle), path)));
    lanes number = lanes_int_splat(leaf->number[triangle]);
    const uint32_t *axes = b->first.axes;
    for (; bundles; bundles &= bundles - 1) {
        size_t bundle = lowest_bit(bundles);
        size_t first = bundle * LANE_COUNT;
        bundle_crossings found;
        cross_bundle(&found, corners, b->directions[axes[0]] + first,
                     b->directions[axes[1]] + first, b->directions[axes[2]] + first,
                     k->lengths[bundle]);
        lanes wins = nearest_so_far(k, bundle, &found, number);
        keep(k->reaches[bundle], wins,
             k->goal == FIND_ANY ? lanes_splat(-1) : lanes_load(found.distance));
        keep(k->best.number[bundle], wins, number);
        keep(k->best.u[bundle], wins, lanes_load(found.u));
        keep(k->best.v[bundle], wins, lanes_load(found.v));
        keep(k->best.facing[bundle], wins, lanes_load(found.facing));
        keep(k->best.normal[0][bundle], wins, normal.x);
        keep(k->best.normal[1][bundle], wins, normal.y);
        keep(k->best.normal[2][bundle], wins, normal.z);

        uint32_t edge_on = lanes_bits(lanes_less_equal(lanes_load(found.certainty), lanes_zero()));
        if (STILL_UNLIKELY(edge_on))
            cross_one_by_one(k, b, path, leaf, triangle, bundle, edge_on);
    }
    lanes_store(k->bundle_reaches, fold_rows(k->reaches, true));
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
    uint32_t depth_axis = b->first.axes[2];
    lanes middle[2];
    lanes half[2];
    for (int i = 0; i < 2; i++) {
        lanes least = lanes_load(b->slope_ranges[i].least);
        half[i] =
            lanes_mul(lanes_sub(lanes_load(b->slope_ranges[i].greatest), least), lanes_splat(0.5f));
        middle[i] = lanes_add(least, half[i]);
    }
    outlines seen;
    k->tracer->stats.shapes_tested += TREE_WIDTH;
    for (uint32_t left = outline_leaf(b, leaf, &seen); left; left &= left - 1) {
        uint32_t triangle = lowest_bit(left);
        lanes depth = depth_at(lanes_load(k->bundle_reaches), b->inverse_ranges[depth_axis].least);
        uint32_t bundles = outline_admits(&seen, triangle, middle, half, depth) & touching;
        for (uint32_t unsure = bundles; unsure; unsure &= unsure - 1) {
            uint32_t bundle = lowest_bit(unsure);
            lanes slopes[2] = {lanes_load(b->slopes[0][bundle]), lanes_load(b->slopes[1][bundle])};
            depth = depth_at(lanes_load(k->reaches[bundle]), b->inverses[depth_axis][bundle]);
            bundles ^= (uint32_t)!outline_admits(&seen, triangle, slopes, NULL, depth) << bundle;
        }
        if (bundles)
            cross_triangle(k, b, path, leaf, triangle, bundles);
    }
}

STILL_INLINE void report_crossings(packet *k, const shape_path *path, probe_goal goal)
{
    const search s = k->tracer->search;
    const crossings *best = &k->best;
    for (size_t bundle = 0; bundle < BUNDLES; bundle++) {
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            probe *p = &k->probes[bundle * LANE_COUNT + lane];
            surface_hit hit = {k->reaches[bundle][lane], best->u[bundle][lane],
                               best->v[bundle][lane], best->number[bundle][lane],
                               best->facing[bundle][lane] > 0};
            if (hit.number == INT32_MAX || hit.distance > p->reach)
                continue;
            element found = surface_element(path, hit.number);
            if (claim(&s, p, goal, &found))
                report_surface(&s, p, goal, &found, hit,
                               quad_make(best->normal[0][bundle][lane],
                                         best->normal[1][bundle][lane],
                                         best->normal[2][bundle][lane], 0));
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
            try_body(k->tracer, p, k->goal, record, leaf_kind);
            k->reaches[bundle][lowest_bit(rays)] = p->reach;
        }
    }
    lanes_store(k->bundle_reaches, fold_rows(k->reaches, true));
}

static void beam_walk_tier(packet *k, const beam *b, const scene_tier *tier)
{
    const search *s = &k->tracer->search;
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

/* Returns false unless the queries are valid, and agree in their origin and in what they ignore. */
STILL_INLINE bool board(packet *k, beam *b, const batch *all, size_t first, probe_goal goal)
{
    uint32_t differences = 0;
    quad strays = quad_splat(0);
    for (size_t i = 0; i < BEAM_SIZE; i++) {
        probe *p = &k->probes[i];
        if (probe_from_batch(p, all, first + i, goal) != STILL_OK)
            return false;
        strays = quad_or(strays, quad_xor(quad_load(p->origin), quad_load(k->probes[0].origin)));
        strays = quad_or(strays, quad_xor(quad_load(p->ignored), quad_load(k->probes[0].ignored)));
        differences |= p->length == 0;
        k->lengths[i / LANE_COUNT][i % LANE_COUNT] = p->length;
        k->starts[i / LANE_COUNT][i % LANE_COUNT] = p->start;
        for (int axis = 0; axis < 3; axis++)
            b->directions[axis][i] = p->direction[axis];
    }
    return !differences && quad_bits(quad_int_equal(strays, quad_splat(0))) == 0xf;
}

packet_result STILL_ISA_NAME(still_trace_packet)(tracer *t, const batch *all, size_t first)
{
    packet k;
    beam world;
    bool boarded = all->goal == FIND_ANY ? board(&k, &world, all, first, FIND_ANY)
                                         : board(&k, &world, all, first, FIND_NEAREST);
    if (!boarded || !beam_aim(&world, probe_exact_ray(&k.probes[0]).origin, k.lengths, false))
        return PACKET_NOT_A_BEAM;

    k.tracer = t;
    k.goal = all->goal;
    k.boxes_left = MOST_BOXES;
    memset(&k.best, 0, sizeof k.best);
    load_reaches(&k);
    for (uint32_t i = 0; i < t->search.scene->tier_count; i++)
        beam_walk_tier(&k, &world, &t->search.scene->tiers[i]);
    if (k.boxes_left <= 0)
        return PACKET_TOO_DENSE;
    t->stats.queries += BEAM_SIZE;
    t->stats.admitted += BEAM_SIZE;
    return PACKET_DONE;
}
