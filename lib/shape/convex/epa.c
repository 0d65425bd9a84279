/* How deep two cores overlap: a polytope grows inside their difference until its nearest face lies
 * on the boundary (van den Bergen, 2001).
 *
 * The answer is the lowest support plane that was met, so moving by it always parts the pieces,
 * even where a curved core fills the polytope before it has settled. */
#include "lib/shape/convex/pair.h"

enum {
    MOST_VERTICES = 48,
    MOST_FACES = 2 * MOST_VERTICES - 4,
};

typedef struct polytope_face {
    dvec3 normal; /* outward, of unit length */
    double height;
    uint8_t corners[3];
} polytope_face;

typedef struct polytope {
    const convex_pair *pair;
    uint32_t vertex_count, face_count;
    dvec3 way_out; /* the normal of the lowest support plane so far */
    double depth;  /* its height */
    dvec3 points[MOST_VERTICES], on_b[MOST_VERTICES];
    polytope_face faces[MOST_FACES];
} polytope;

/* Writes the support point along a unit vector after the last vertex, and gives its height. */
static double probe(polytope *p, dvec3 direction)
{
    uint32_t next = p->vertex_count;
    p->points[next] = pair_lowest(p->pair, dvec3_negate(direction), &p->on_b[next]);
    double height = dvec3_dot(p->points[next], direction);
    if (height < p->depth) {
        p->depth = height;
        p->way_out = direction;
    }
    return height;
}

/* A unit vector at right angles to the point, segment or triangle so far. */
static dvec3 direction_off_span(const polytope *p)
{
    const dvec3 up = {0, 1, 0};
    if (p->vertex_count == 1)
        return up;
    dvec3 edge = dvec3_sub(p->points[1], p->points[0]), other;
    if (p->vertex_count == 3)
        other = dvec3_sub(p->points[2], p->points[0]);
    else
        other = fabs(edge.x) < fabs(edge.z) ? (dvec3){1, 0, 0} : (dvec3){0, 0, 1};
    return dvec3_unit_or(dvec3_cross(edge, other), up);
}

/* False if a plane through the origin bounds the difference: the cores only touch, or are flat. */
static bool grow_to_tetrahedron(polytope *p)
{
    while (p->vertex_count < 4) {
        dvec3 direction = direction_off_span(p);
        probe(p, dvec3_negate(direction));
        probe(p, direction);
        if (p->depth <= 2 * p->pair->slack)
            return false;
        p->vertex_count++;
    }
    return true;
}

static bool add_face(polytope *p, uint8_t a, uint8_t b, uint8_t c)
{
    dvec3 normal =
        dvec3_cross(dvec3_sub(p->points[b], p->points[a]), dvec3_sub(p->points[c], p->points[a]));
    double squared = dvec3_dot(normal, normal);
    if (squared < DBL_MIN || p->face_count == MOST_FACES)
        return false;
    normal = dvec3_scale(normal, 1 / sqrt(squared));
    p->faces[p->face_count++] = (polytope_face){normal, dvec3_dot(normal, p->points[a]), {a, b, c}};
    return true;
}

static bool add_first_faces(polytope *p)
{
    double weights[4], volume;
    tetrahedron_weights(p->points, weights, &volume);
    uint8_t a = volume > 0 ? 0 : 1, b = 1 - a;
    return volume != 0 && add_face(p, a, b, 2) && add_face(p, b, a, 3) && add_face(p, 2, b, 3) &&
           add_face(p, a, 2, 3);
}

/* The edges that the faces removed so far leave open. */
typedef struct horizon {
    uint32_t count;
    uint16_t edges[3 * MOST_FACES]; /* from << 8 | to */
} horizon;

static void horizon_toggle(horizon *open, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; i < open->count; i++) {
        if (open->edges[i] == (to << 8 | from)) {
            open->edges[i] = open->edges[--open->count];
            return;
        }
    }
    open->edges[open->count++] = (uint16_t)(from << 8 | to);
}

/* Takes in the point that was last probed. False if rounding has broken the polytope. */
static bool add_vertex(polytope *p)
{
    uint8_t vertex = (uint8_t)p->vertex_count++;
    horizon open;
    open.count = 0;
    double flat = 0x1p-44 * (p->pair->a->extent + p->pair->b->extent);
    for (uint32_t i = p->face_count; i-- > 0;) {
        const polytope_face *face = &p->faces[i];
        if (dvec3_dot(face->normal, p->points[vertex]) - face->height <= flat)
            continue;
        for (int k = 0; k < 3; k++)
            horizon_toggle(&open, face->corners[k], face->corners[(k + 1) % 3]);
        p->faces[i] = p->faces[--p->face_count];
    }
    bool whole = open.count > 0;
    for (uint32_t i = 0; i < open.count; i++)
        whole &= add_face(p, (uint8_t)(open.edges[i] >> 8), (uint8_t)open.edges[i], vertex);
    return whole;
}

static bool grow(polytope *p, dvec3 *doubt)
{
    do {
        const polytope_face *lowest = p->faces;
        for (uint32_t i = 1; i < p->face_count; i++)
            lowest = p->faces[i].height < lowest->height ? &p->faces[i] : lowest;
        probe(p, lowest->normal);
        if (p->depth - lowest->height <= p->pair->slack)
            return true;
        *doubt = dvec3_negate(lowest->normal);
    } while (p->vertex_count + 1 < MOST_VERTICES && add_vertex(p));
    return false;
}

/* The point of b's core under the way out. Coplanar faces tie for the lowest, so this asks which
 * of them holds it. */
static dvec3 find_witness(const polytope *p, const simplex *start)
{
    dvec3 target = dvec3_scale(p->way_out, p->depth);
    simplex best = *start;
    double least = INFINITY;
    for (uint32_t i = 0; i < p->face_count; i++) {
        const polytope_face *face = &p->faces[i];
        double below = face->height - dvec3_dot(face->normal, target);
        if (below * below >= least || face->height > p->depth + p->pair->slack)
            continue;
        simplex s;
        for (int k = 0; k < 3; k++) {
            s.points[k] = dvec3_sub(p->points[face->corners[k]], target);
            s.on_b[k] = p->on_b[face->corners[k]];
        }
        simplex_nearest nearest = triangle_nearest(s.points, 0, 1, 2);
        if (nearest.squared < least) {
            least = nearest.squared;
            s.used = nearest.vertices;
            best = s;
        }
    }
    return simplex_witness(&best);
}

bool STILL_ISA_NAME(still_convex_expand)(const convex_pair *pair, const simplex *start,
                                         convex_contact *contact, dvec3 *doubt)
{
    polytope p;
    p.pair = pair;
    p.vertex_count = 0;
    p.face_count = 0;
    p.depth = INFINITY;
    for (uint32_t left = start->used; left; left &= left - 1) {
        p.points[p.vertex_count] = start->points[lowest_bit(left)];
        p.on_b[p.vertex_count++] = start->on_b[lowest_bit(left)];
    }
    *doubt = (dvec3){0, 1, 0};
    bool settled = !grow_to_tetrahedron(&p) || (add_first_faces(&p) && grow(&p, doubt));
    if (p.depth == INFINITY)
        probe(&p, (dvec3){0, 1, 0});
    p.depth = double_max(p.depth, 0);
    pair_contact(pair, 0 - (p.depth + pair->radius), find_witness(&p, start),
                 dvec3_sub((dvec3){0, 0, 0}, p.way_out), contact);
    return settled;
}
