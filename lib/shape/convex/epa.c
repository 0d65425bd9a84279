/* How deep two cores overlap: a polytope grows inside their difference until its nearest face lies
 * on the boundary (van den Bergen, 2001).
 *
 * The answer is the lowest support plane that was met, so moving by it always parts the pieces,
 * even where a curved core fills the polytope before it has settled. */
#include "lib/shape/convex/pair.h"

enum {
    MOST_VERTICES = 48,
    MOST_FACES = 2 * MOST_VERTICES - 4,
    FACE_BLOCKS = (MOST_FACES + LANE_COUNT - 1) / LANE_COUNT,
};

typedef struct polytope_face {
    dvec3 normal; /* outward, of unit length */
    double height;
    uint8_t corners[3];
} polytope_face;

/* The planes of eight faces, rounded, which narrow each search to a few. */
typedef struct face_block {
    float normal[3][LANE_COUNT];
    float height[LANE_COUNT]; /* infinite where there is no face */
} face_block;

typedef struct polytope {
    const convex_pair *pair;
    uint32_t vertex_count, face_count;
    dvec3 way_out;                      /* the normal of the lowest support plane so far */
    double depth;                       /* its height */
    uint64_t seen_edges[MOST_VERTICES]; /* scratch, left clear: bit j of [i] is from i to j */
    dvec3 points[MOST_VERTICES], on_b[MOST_VERTICES];
    polytope_face faces[MOST_FACES];
    face_block blocks[FACE_BLOCKS];
} polytope;

/* Writes the support point along a unit vector after the last vertex, and gives its height. */
STILL_INLINE double probe(polytope *p, dvec3 direction)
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
        for (int side = -1; side <= 1; side += 2)
            probe(p, dvec3_scale(direction, side));
        if (p->depth <= 2 * p->pair->slack)
            return false;
        p->vertex_count++;
    }
    return true;
}

STILL_INLINE bool set_face(polytope *p, uint32_t place, uint8_t a, uint8_t b, uint8_t c)
{
    dvec3 normal =
        dvec3_cross(dvec3_sub(p->points[b], p->points[a]), dvec3_sub(p->points[c], p->points[a]));
    double squared = dvec3_dot(normal, normal);
    if (squared < DBL_MIN || place >= MOST_FACES)
        return false;
    double inverse = 1 / sqrt(squared), height = dvec3_dot(normal, p->points[a]) * inverse;
    normal = dvec3_scale(normal, inverse);
    p->faces[place] = (polytope_face){normal, height, {a, b, c}};
    face_block *block = &p->blocks[place / LANE_COUNT];
    for (int i = 0; i < 3; i++)
        block->normal[i][place % LANE_COUNT] = (float)dvec3_axis(normal, i);
    block->height[place % LANE_COUNT] = (float)height;
    p->face_count += place == p->face_count;
    return true;
}

static bool add_first_faces(polytope *p)
{
    double weights[4], volume;
    tetrahedron_weights(p->points, weights, &volume);
    uint8_t a = volume > 0 ? 0 : 1, b = 1 - a;
    const uint8_t faces[4][3] = {{a, b, 2}, {b, a, 3}, {2, b, 3}, {a, 2, 3}};
    for (int i = 0; i < 4; i++)
        p->seen_edges[i] = 0;
    for (face_block *block = p->blocks; block != p->blocks + FACE_BLOCKS; block++) {
        for (int i = 0; i < 3; i++)
            lanes_store(block->normal[i], lanes_zero());
        lanes_store(block->height, lanes_splat(INFINITY));
    }
    bool whole = volume != 0;
    for (uint32_t i = 0; whole && i < 4; i++)
        whole = set_face(p, i, faces[i][0], faces[i][1], faces[i][2]);
    return whole;
}

/* Writes the places of some faces of the block that starts at `first`, and gives their count. */
STILL_INLINE uint32_t list_faces(uint32_t *list, uint32_t first, lanes chosen)
{
    uint32_t bits = lanes_bits(chosen);
    lanes places = lanes_or(lanes_numbers(), lanes_int_splat(first));
    lanes_store(list, lanes_permute(places, lanes_packing(bits)));
    return count_bits(bits);
}

STILL_INLINE const polytope_face *find_lowest_face(const polytope *p)
{
    lanes least = lanes_splat(INFINITY);
    for (uint32_t i = 0; i < p->face_count; i += LANE_COUNT)
        least = lanes_min(least, lanes_load(p->blocks[i / LANE_COUNT].height));
    least = lanes_splat(lanes_least(least));
    uint32_t ties[FACE_BLOCKS * LANE_COUNT], count = 0;
    ties[0] = 0;
    for (uint32_t i = 0; i < p->face_count; i += LANE_COUNT)
        count += list_faces(ties + count, i,
                            lanes_equal(lanes_load(p->blocks[i / LANE_COUNT].height), least));
    const polytope_face *lowest = &p->faces[ties[0]];
    for (uint32_t i = 1; i < count; i++)
        lowest = p->faces[ties[i]].height < lowest->height ? &p->faces[ties[i]] : lowest;
    return lowest;
}

/* Lists the faces that a point sees. Neither this nor the horizon branches on a face, which no
 * processor could predict. */
STILL_INLINE uint32_t find_seen_faces(const polytope *p, dvec3 point,
                                      uint32_t seen[FACE_BLOCKS * LANE_COUNT])
{
    lanes3 rounded = lanes3_splat(dvec3_narrow(point));
    lanes margin = lanes_splat((float)(0x1p-20 * dvec3_max_abs(point)) + FLT_MIN);
    uint32_t near_count = 0, count = 0;
    for (uint32_t i = 0; i < p->face_count; i += LANE_COUNT) {
        const face_block *block = &p->blocks[i / LANE_COUNT];
        lanes along = lanes_add(lanes3_dot(lanes3_load(block->normal), rounded), margin);
        near_count +=
            list_faces(seen + near_count, i, lanes_less(lanes_load(block->height), along));
    }
    double flat = 0x1p-44 * (p->pair->a->extent + p->pair->b->extent);
    for (uint32_t i = 0; i < near_count; i++) {
        const polytope_face *face = &p->faces[seen[i]];
        seen[count] = seen[i];
        count += dvec3_dot(face->normal, point) - face->height > flat;
    }
    return count;
}

/* The edges that only one of the seen faces has, each as from << 8 | to. */
STILL_INLINE uint32_t find_horizon(polytope *p, const uint32_t *seen, uint32_t seen_count,
                                   uint16_t horizon[3 * MOST_FACES])
{
    for (uint32_t i = 0; i < seen_count; i++) {
        const uint8_t *corners = p->faces[seen[i]].corners;
        for (int k = 0; k < 3; k++)
            p->seen_edges[corners[k]] |= (uint64_t)1 << corners[(k + 1) % 3];
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < seen_count; i++) {
        const uint8_t *corners = p->faces[seen[i]].corners;
        for (int k = 0; k < 3; k++) {
            uint32_t from = corners[k], to = corners[(k + 1) % 3];
            horizon[count] = (uint16_t)(from << 8 | to);
            count += (uint32_t)(~p->seen_edges[to] >> from & 1);
        }
    }
    return count;
}

/* Takes in the point that was last probed. False if rounding has broken the polytope. */
static bool add_vertex(polytope *p)
{
    uint8_t vertex = (uint8_t)p->vertex_count++;
    uint32_t seen[FACE_BLOCKS * LANE_COUNT];
    uint16_t horizon[3 * MOST_FACES];
    uint32_t seen_count = find_seen_faces(p, p->points[vertex], seen);
    uint32_t edge_count = find_horizon(p, seen, seen_count, horizon);
    bool whole = edge_count > 0;
    p->seen_edges[vertex] = 0;
    for (uint32_t i = 0; i < edge_count; i++) {
        uint8_t from = (uint8_t)(horizon[i] >> 8), to = (uint8_t)horizon[i];
        /* A vertex that is off the horizon is gone, so its bits may stay. */
        p->seen_edges[from] = 0;
        whole &= set_face(p, i < seen_count ? seen[i] : p->face_count, from, to, vertex);
    }
    for (uint32_t i = edge_count; i < seen_count; i++) {
        p->faces[seen[i]].height = INFINITY;
        p->blocks[seen[i] / LANE_COUNT].height[seen[i] % LANE_COUNT] = INFINITY;
    }
    return whole;
}

static bool grow(polytope *p, double least_depth, dvec3 *doubt)
{
    do {
        const polytope_face *lowest = find_lowest_face(p);
        probe(p, lowest->normal);
        if (p->depth - lowest->height <= p->pair->slack || p->depth < least_depth)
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
                                         double least_depth, convex_contact *contact, dvec3 *doubt)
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
    bool settled = !grow_to_tetrahedron(&p) ||
                   (add_first_faces(&p) && grow(&p, least_depth - pair->radius, doubt));
    if (p.depth == INFINITY)
        probe(&p, (dvec3){0, 1, 0});
    p.depth = double_max(p.depth, 0);
    pair_contact(pair, 0 - (p.depth + pair->radius), find_witness(&p, start),
                 dvec3_sub((dvec3){0, 0, 0}, p.way_out), contact);
    return settled;
}
