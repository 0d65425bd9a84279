/* From the patches of many pieces to a few manifolds, one for each normal. */
#include "lib/step/collide/manifold.h"

#include "lib/step/mass.h"
#include "lib/step/rotation.h"

/* Normals within about a degree share a manifold. */
#define SAME_NORMAL 0.9998f
/* Impulses carry over to a manifold whose normal is within 25 degrees. */
#define SIMILAR_NORMAL 0.9f
/* Perfectly sharp, hard bodies hook on each other and heap up loosely. So between dynamic bodies,
 * edges are rounded and round bodies give under load, each by at most so many metres and such a
 * share of the thinner body's inner radius. */
#define MAX_ROUNDING 0.08f
#define ROUNDING_SHARE (1 / 3.0f)
#define MAX_GIVE 0.03f
#define GIVE_SHARE (1 / 6.0f)

typedef struct cluster {
    patch patch;
    patch features; /* spans the corners, edges or faces of the second body that it lies on */
    float friction, restitution, give;
} cluster;

/* Sorted, the deepest first. */
typedef struct cluster_set {
    uint32_t count, capacity;
    cluster *at;
} cluster_set;

typedef struct gathering {
    const body_record *second;
    dvec3 origin;
    float thickness, spacing, gap;
    const manifold *old;
    uint32_t old_count;
    float sign;              /* of their normals: -1 if the bodies are taken the other way round */
    const body_piece *piece; /* of the first body */
    cluster pierced;         /* the way back for its tip, if that has points */
    cluster_set of_piece, of_body;
} gathering;

static float depth_rank(const cluster *c)
{
    return c->patch.points[0].separation;
}

static void mix_materials(cluster *c, const still_material *a, const still_material *b)
{
    c->friction = (float)sqrt((double)a->friction * b->friction);
    c->restitution = float_max(a->restitution, b->restitution);
}

static void remove_cluster(cluster_set *set, uint32_t index)
{
    memmove(&set->at[index], &set->at[index + 1], (--set->count - index) * sizeof(cluster));
}

static void merge_points(patch *into, const patch *old, float spacing)
{
    patch_point points[2 * PATCH_POINTS];
    memcpy(points, old->points, old->count * sizeof points[0]);
    memcpy(points + old->count, into->points, into->count * sizeof points[0]);
    still_patch_keep(into, points, old->count + into->count, spacing);
}

static void add_cluster(cluster_set *set, cluster added, float spacing)
{
    for (uint32_t i = 0; i < set->count; i++) {
        const cluster *old = &set->at[i];
        if (vec3_dot(old->patch.normal, added.patch.normal) < SAME_NORMAL ||
            old->friction != added.friction || old->restitution != added.restitution)
            continue;
        if (depth_rank(old) <= depth_rank(&added))
            added.patch.normal = added.features.normal = old->patch.normal;
        merge_points(&added.patch, &old->patch, spacing);
        if (added.features.count > 0)
            merge_points(&added.features, &old->features, spacing);
        remove_cluster(set, i);
        break;
    }
    uint32_t rank = set->count;
    while (rank > 0 && depth_rank(&added) < depth_rank(&set->at[rank - 1]))
        rank--;
    if (rank == set->capacity)
        return;
    set->count += set->count < set->capacity;
    memmove(&set->at[rank + 1], &set->at[rank], (set->count - 1 - rank) * sizeof(cluster));
    set->at[rank] = added;
}

/* A support stays one: a body on rough ground would rock for ever if it came and went. */
static bool bore_load(const cluster *c, const gathering *g)
{
    for (uint32_t i = 0; i < g->old_count; i++)
        if (g->old[i].step_impulse > 0 &&
            g->sign * vec3_dot(g->old[i].normal, c->patch.normal) >= SAME_NORMAL)
            return true;
    return false;
}

/* A contact holds the whole convex piece in front of its plane, so the piece cannot run into a
 * corner, edge or face that lies wholly on or behind that plane. Those are inner ones, and would
 * only trip it. This needs no adjacency, so it also holds for unwelded meshes and for the seams
 * between parts. */
static bool is_hidden_by(const cluster *hidden, const cluster *cover, const gathering *g)
{
    float tolerance = float_min(0.002f, g->spacing);
    float cosine = vec3_dot(cover->patch.normal, hidden->patch.normal);
    if (depth_rank(cover) > depth_rank(hidden) + tolerance || cosine >= SAME_NORMAL ||
        (cosine > SIMILAR_NORMAL && bore_load(hidden, g)))
        return false;
    for (uint32_t i = 0; i < hidden->features.count; i++) {
        still_vec3 offset = vec3_sub(hidden->features.points[i].at, cover->patch.points[0].at);
        if (vec3_dot(offset, cover->patch.normal) < -tolerance)
            return false;
    }
    return true;
}

/* A thin piece that has sunk past its middle is pushed out of some triangles one way and out of
 * others the opposite way, and would stay pinched. It leaves by the way that it came. */
static bool is_pinching(const cluster *wrong, const cluster *other, const gathering *g)
{
    return vec3_dot(wrong->patch.normal, other->patch.normal) < -0.7f &&
           depth_rank(wrong) + depth_rank(other) < -1.5f * g->thickness && g->old_count > 0 &&
           g->sign * vec3_dot(wrong->patch.normal, g->old->normal) < -0.7f;
}

/* A triangle's own normal, from the piece towards it: right for all but contacts at its rim. */
static still_vec3 first_guess(const convex *piece, const convex *other)
{
    if (other->core != CORE_TRIANGLE)
        return VEC3_ZERO;
    dvec3 normal = dvec3_cross(other->frame.axis[1], other->frame.axis[2]);
    bool faces_piece = dvec3_dot(normal, dvec3_sub(piece->frame.origin, other->frame.origin)) > 0;
    return dvec3_narrow(dvec3_unit_or(faces_piece ? dvec3_negate(normal) : normal, (dvec3){0}));
}

/* The shortest way out of each triangle is sideways for a thin tip that has gone through a mesh,
 * and each neighbour would push it back. It has to leave towards the side that its middle is on. */
static void note_piercing(gathering *g, const convex *other, const cluster *met)
{
    const convex *piece = &g->piece->shape;
    if (other->core != CORE_TRIANGLE || piece->core == CORE_TRIANGLE || depth_rank(met) >= 0)
        return;
    float depth = float_max(g->spacing - depth_rank(met), -depth_rank(&g->pierced));
    patch tip;
    if (still_tip_pierces(piece, other, first_guess(piece, other), depth, g->origin, &tip))
        g->pierced = (cluster){tip, tip, met->friction, met->restitution, 0};
}

static bool collide_with_piece(void *context, const body_piece *found)
{
    gathering *g = context;
    cluster met;
    met.give = 0;
    met.patch.normal = first_guess(&g->piece->shape, &found->shape);
    float gap = still_collide(&g->piece->shape, &found->shape, g->origin, g->spacing, &met.patch);
    g->gap = float_min(g->gap, gap);
    if (met.patch.count > 0) {
        still_feature_under(&found->shape, &met.patch, g->origin, g->spacing, &met.features);
        mix_materials(&met, g->piece->element.material, found->element.material);
        add_cluster(&g->of_piece, met, g->spacing);
        note_piercing(g, &found->shape, &met);
    }
    return true;
}

static void keep_visible(gathering *g)
{
    cluster_set *set = &g->of_piece;
    if (g->pierced.patch.count > 0) {
        /* A spike that only dents a plate near its corner can cross the same line. */
        if (depth_rank(&set->at[0]) < -still_convex_inner_radius(&g->piece->shape) / 2)
            add_cluster(set, g->pierced, g->spacing);
        g->pierced = (cluster){0};
    }
    for (uint32_t i = set->count; i-- > 0;) {
        bool hidden = false;
        for (uint32_t j = 0; j < set->count && !hidden; j++)
            hidden = is_hidden_by(&set->at[i], &set->at[j], g) ||
                     is_pinching(&set->at[i], &set->at[j], g);
        if (hidden)
            remove_cluster(set, i);
    }
    for (uint32_t i = 0; i < set->count; i++) {
        set->at[i].features.count = 0;
        add_cluster(&g->of_body, set->at[i], g->spacing);
    }
    set->count = 0;
}

static bool collide_with_body(void *context, const body_piece *piece)
{
    gathering *g = context;
    g->piece = piece;
    still_pieces_in_order(g->second, &piece->shape, CONTACT_MARGIN, collide_with_piece, g);
    keep_visible(g);
    return true;
}

/* For a few parts on each side, trying all pairs beats any tree, and also bounds the gap. */
static bool collide_few_with_few(gathering *g, const body_record *first)
{
    few_parts a, b;
    if (!still_few_parts(&b, g->second) || !still_few_parts(&a, first))
        return false;
    g->gap = INFINITY;
    for (uint32_t i = 0; i < a.count; i++) {
        for (uint32_t j = 0; j < b.count; j++) {
            float gap = (float)dvec3_length(dvec3_sub(a.centres[i], b.centres[j])) -
                        (a.radii[i] + b.radii[j]);
            if (gap > CONTACT_MARGIN) {
                g->gap = float_min(g->gap, gap);
                continue;
            }
            g->piece = still_few_parts_piece(&a, i);
            collide_with_piece(g, still_few_parts_piece(&b, j));
        }
        keep_visible(g);
    }
    return true;
}

/* The first body of a gathering should be the one that slides over the other's seams. */
static float seam_rank(const placed_shape *shape)
{
    if (placed_is_convex(shape))
        return 0;
    return shape->kind == STILL_SHAPE_COMPOUND ? still_placed_radius(shape) : INFINITY;
}

static void turn_round(patch *p)
{
    for (uint32_t i = 0; i < p->count; i++)
        p->points[i].at = vec3_add_scaled(p->points[i].at, p->normal, -p->points[i].separation);
    p->normal = vec3_negate(p->normal);
}

static uint32_t gather_clusters(collision *pair, const manifold *old, uint32_t old_count,
                                float spacing, cluster found[MAX_MANIFOLDS])
{
    bool swapped = seam_rank(&pair->a->placed) > seam_rank(&pair->b->placed);
    cluster scratch[3 * MAX_MANIFOLDS];
    gathering g = {.second = swapped ? pair->a : pair->b,
                   .origin = vec3_widen(swapped ? pair->centre_b : pair->centre_a),
                   .thickness = pair->thickness,
                   .spacing = spacing,
                   .old = old,
                   .old_count = old_count,
                   .sign = swapped ? -1 : 1,
                   .of_piece = {0, 3 * MAX_MANIFOLDS, scratch},
                   .of_body = {0, MAX_MANIFOLDS, found}};
    const body_record *first = swapped ? pair->b : pair->a;
    if (!collide_few_with_few(&g, first)) {
        convex middle = convex_point(g.second->placed.position);
        g.gap = CONTACT_MARGIN;
        still_pieces_in_order(first, &middle,
                              still_placed_radius(&g.second->placed) + CONTACT_MARGIN,
                              collide_with_body, &g);
    }
    for (uint32_t i = 0; swapped && i < g.of_body.count; i++)
        turn_round(&found[i].patch);
    pair->origin = swapped ? pair->centre_b : pair->centre_a;
    pair->gap = g.gap;

    return g.of_body.count;
}

/* Its faces stay where they are. */
static void round_edges(convex *piece, float radius)
{
    if (convex_shrinks_exactly(piece) && !piece->skewed) {
        *piece = still_convex_shrunk(piece, radius);
        piece->radius = radius;
    }
}

static uint32_t convex_cluster(collision *pair, float spacing, cluster *found)
{
    convex a, b;
    still_convex_from_placed(&a, &pair->a->placed, NULL);
    still_convex_from_placed(&b, &pair->b->placed, NULL);
    found->give = 0;
    if (pair->is_blunt) {
        /* By kind and not by the number of points, which comes and goes and keeps a heap awake. */
        if (a.radius > 0 || b.radius > 0)
            found->give = float_min(MAX_GIVE, GIVE_SHARE * pair->thickness);
        float radius = float_min(MAX_ROUNDING, ROUNDING_SHARE * pair->thickness);
        round_edges(&a, radius);
        round_edges(&b, radius);
    }
    pair->origin = a.extent <= b.extent ? pair->centre_a : pair->centre_b;
    found->patch.normal = pair->axis;
    pair->gap = still_collide(&a, &b, vec3_widen(pair->origin), spacing, &found->patch);
    pair->axis = found->patch.normal;
    mix_materials(found, &pair->a->material, &pair->b->material);
    return found->patch.count > 0;
}

static void start_manifold(manifold *m, const cluster *c, const collision *pair)
{
    *m = (manifold){.normal = c->patch.normal,
                    .friction = c->friction,
                    .restitution = c->restitution,
                    .give = c->give,
                    .separation = depth_rank(c),
                    .count = c->patch.count};
    for (uint32_t i = 0; i < m->count; i++) {
        const patch_point *p = &c->patch.points[i];
        still_vec3 between = vec3_add_scaled(p->at, m->normal, -p->separation / 2);
        m->points[i].arm_a = vec3_add(between, vec3_sub(pair->origin, pair->centre_a));
        m->points[i].arm_b = vec3_add(between, vec3_sub(pair->origin, pair->centre_b));
        m->points[i].separation = p->separation;
    }
}

/* Each old impulse goes to the nearest new point, so the load as a whole is kept. */
static void inherit(manifold *heir, const manifold *old)
{
    heir->friction_impulse = vec3_add(heir->friction_impulse, old->friction_impulse);
    heir->twist_impulse += old->twist_impulse;
    for (uint32_t i = 0; i < old->count; i++) {
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t j = 0; j < heir->count; j++) {
            still_vec3 on_a = vec3_sub(heir->points[j].arm_a, old->points[i].arm_a);
            still_vec3 on_b = vec3_sub(heir->points[j].arm_b, old->points[i].arm_b);
            float squared = float_min(vec3_dot(on_a, on_a), vec3_dot(on_b, on_b));
            nearest = squared < least ? j : nearest;
            least = float_min(least, squared);
        }
        heir->points[nearest].impulse += old->points[i].impulse;
    }
}

uint32_t still_manifolds_update(collision *pair, manifold *manifolds, uint32_t count)
{
    cluster found[MAX_MANIFOLDS];
    float spacing = 0.1f * pair->thickness;
    uint32_t found_count = placed_is_convex(&pair->a->placed) && placed_is_convex(&pair->b->placed)
                               ? convex_cluster(pair, spacing, found)
                               : gather_clusters(pair, manifolds, count, spacing, found);
    if (found_count == 0)
        return 0;

    manifold old[MAX_MANIFOLDS];
    for (uint32_t i = 0; i < count; i++)
        old[i] = manifolds[i];
    for (uint32_t i = 0; i < found_count; i++)
        start_manifold(&manifolds[i], &found[i], pair);
    for (uint32_t i = 0; i < count; i++) {
        manifold *heir = NULL;
        float best = SIMILAR_NORMAL;
        for (uint32_t j = 0; j < found_count; j++) {
            float cosine = vec3_dot(manifolds[j].normal, old[i].normal);
            if (cosine > best - 1e-4f &&
                (cosine > best || manifolds[j].friction == old[i].friction)) {
                heir = &manifolds[j];
                best = cosine;
            }
        }
        if (heir)
            inherit(heir, &old[i]);
    }
    return found_count;
}
