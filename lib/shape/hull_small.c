/* The hull of a few points, by gift wrapping (Chand and Kapur, 1970) round eight edges at once.
 *
 * Rounding can mislead the wrap, so nothing that it finds is trusted: each face is then checked
 * against every point. No step is `loose`, so every instruction set declines the same clouds. */
#include "index/lanes.h"
#include "lib/shape/hull_draft.h"

enum {
    INDEX_BITS = 6,
    INDEX_MASK = (1 << INDEX_BITS) - 1,
};

/* Three point numbers, packed so that most uses take one load. Doubled numbers can address the
 * points directly. */
typedef struct triple {
    alignas(4) uint16_t edge; /* first << INDEX_BITS | second */
    uint8_t twice_first, twice_third;
} triple;

typedef enum triple_place {
    FIRST,
    SECOND,
    THIRD
} triple_place;

typedef struct wrap {
    /* About the centre. The fourth value is the point's number, as an integer. */
    alignas(32) float points[SMALL_HULL_POINTS][4];
    uint32_t point_count, face_count;
    uint32_t open_count;
    triple faces[SMALL_HULL_FACES]; /* counter-clockwise from outside */
    /* Faces turned over, so that each starts with an edge which a neighbour must have. */
    triple open[2 * SMALL_HULL_FACES + 2 * LANE_COUNT];
    uint8_t has_edge[SMALL_HULL_POINTS << INDEX_BITS];
} wrap;

STILL_INLINE lanes edges_of(lanes first, lanes second)
{
    return lanes_or(lanes_shift_left(first, INDEX_BITS), second);
}

STILL_INLINE lanes triples_of(lanes first, lanes second, lanes third)
{
    return lanes_or(edges_of(first, second),
                    lanes_or(lanes_shift_left(first, 17), lanes_shift_left(third, 25)));
}

STILL_INLINE size_t twice_number(const triple *of, triple_place place)
{
    if (place == SECOND)
        return 2 * (size_t)(of->edge & INDEX_MASK);
    return place == FIRST ? of->twice_first : of->twice_third;
}

/* Eight points and their numbers. */
typedef struct picked {
    lanes3 at;
    lanes number;
} picked;

STILL_INLINE picked pick(const wrap *w, const triple from[LANE_COUNT], triple_place place)
{
#define POINT(lane) ((const char *)w->points + 8 * twice_number(&from[lane], place))
    const void *const items[LANE_COUNT] = {POINT(0), POINT(1), POINT(2), POINT(3),
                                           POINT(4), POINT(5), POINT(6), POINT(7)};
#undef POINT
    lanes fields[4];
    lanes_gather_quads(items, 0, fields);
    return (picked){{fields[0], fields[1], fields[2]}, fields[3]};
}

STILL_INLINE picked pick_numbers(const wrap *w, lanes numbers)
{
    triple packed[LANE_COUNT];
    lanes_store(packed, triples_of(lanes_zero(), lanes_zero(), numbers));
    return pick(w, packed, THIRD);
}

STILL_INLINE lanes along(lanes3 direction, const float point[4])
{
    return lanes3_dot(direction, lanes3_splat((still_vec3){point[0], point[1], point[2]}));
}

/* Puts the point's number in the lowest bits of a score, so that one maximum finds both. */
STILL_INLINE lanes numbered(lanes score, const float point[4])
{
    return lanes_or(lanes_and_not(score, lanes_int_splat(INDEX_MASK)), lanes_splat(point[3]));
}

STILL_INLINE lanes farthest(const wrap *w, lanes3 direction)
{
    lanes best = lanes_zero();
    for (uint32_t i = 0; i < w->point_count; i++)
        best = lanes_int_max(best, numbered(along(direction, w->points[i]), w->points[i]));
    return lanes_and(best, lanes_int_splat(INDEX_MASK));
}

/* Tilts supporting planes towards `side`, about the lines where they meet the planes through the
 * centre that have that normal, and gives the first point that each one touches. `opposite`, unless
 * it is NULL, gets those that they touch when tilted the other way. */
STILL_INLINE lanes tilt(const wrap *w, lanes3 normal, lanes offset, lanes3 side, lanes *opposite)
{
    /* The points on the hinge would score 0 / 0. */
    lanes least_depth =
        lanes_add(lanes_mul(lanes_abs(offset), lanes_splat(0x1p-14f)), lanes_splat(FLT_MIN));
    lanes best = lanes_zero(), worst = lanes_zero();
    for (uint32_t i = 0; i < w->point_count; i++) {
        const float *point = w->points[i];
        lanes depth = lanes_int_max(lanes_sub(offset, along(normal, point)), least_depth);
        lanes score = numbered(lanes_div(along(side, point), depth), point);
        best = lanes_int_max(best, score);
        worst = lanes_min(score, worst);
    }
    if (opposite)
        *opposite = lanes_and(worst, lanes_int_splat(INDEX_MASK));
    return lanes_and(best, lanes_int_splat(INDEX_MASK));
}

/* Writes the triples whose bits are set, and perhaps more after them, and counts them. */
STILL_INLINE uint32_t append(triple *to, lanes triples, uint32_t bits)
{
    lanes_store(to, lanes_permute(triples, lanes_packing(bits)));
    return count_bits(bits);
}

/* Adds those of eight faces whose first edges are new, and opens their other two. */
STILL_INLINE void add_faces(wrap *w, lanes a, lanes b, lanes c)
{
    uint32_t ab[LANE_COUNT], bc[LANE_COUNT], ca[LANE_COUNT], known = 0;
    lanes_store(ab, edges_of(a, b));
    lanes_store(bc, edges_of(b, c));
    lanes_store(ca, edges_of(c, a));
    for (int lane = LANE_COUNT - 1; lane >= 0; lane--) {
        known = 2 * known + w->has_edge[ab[lane]];
        w->has_edge[ab[lane]] = w->has_edge[bc[lane]] = w->has_edge[ca[lane]] = 1;
    }
    w->face_count += append(&w->faces[w->face_count], triples_of(a, b, c), known ^ 0xff);
    w->open_count += append(&w->open[w->open_count], triples_of(c, b, a), known ^ 0xff);
    w->open_count += append(&w->open[w->open_count], triples_of(a, c, b), known ^ 0xff);
}

/* Finds two faces in each octant, by way of a corner and then an edge. */
STILL_INLINE void seed(wrap *w)
{
    /* Off the diagonals, on which regular solids have their corners. */
    static const float directions[3][LANE_COUNT] = {
        {0.71f, -0.53f, 0.47f, -0.67f, 0.59f, -0.43f, 0.61f, -0.73f},
        {0.43f, 0.73f, -0.61f, -0.47f, 0.71f, 0.59f, -0.67f, -0.53f},
        {0.59f, 0.47f, 0.67f, 0.61f, -0.43f, -0.71f, -0.53f, -0.41f}};
    lanes3 normal = lanes3_load(directions);
    picked a = pick_numbers(w, farthest(w, normal));
    lanes offset = lanes3_dot(normal, a.at);

    lanes3 side = lanes3_cross(a.at, normal);
    picked b = pick_numbers(w, tilt(w, normal, offset, side, NULL));
    lanes rise = lanes_div(lanes_sub(offset, lanes3_dot(normal, b.at)),
                           lanes_max(lanes3_dot(side, b.at), lanes_splat(0x1p-60f)));
    normal = lanes3_add_scaled(normal, side, rise);

    lanes right, left = tilt(w, normal, offset, lanes3_cross(a.at, b.at), &right);
    w->open_count = 0;
    add_faces(w, a.number, b.number, left);
    add_faces(w, b.number, a.number, right);
}

/* Drops the open edges that have found their faces. Those before `first` are known to have. */
STILL_INLINE void drop_closed(wrap *w, uint32_t first)
{
    uint32_t kept = 0;
    /* Spare lanes get the edge from point 0 to itself, which counts as closed. */
    lanes_store(&w->open[w->open_count], lanes_zero());
    w->has_edge[0] = 1;
    for (size_t at = first; at < w->open_count; at += LANE_COUNT) {
        uint32_t closed = 0;
        for (int lane = LANE_COUNT - 1; lane >= 0; lane--)
            closed = 2 * closed + w->has_edge[w->open[at + lane].edge];
        kept += append(&w->open[kept], lanes_load(&w->open[at]), closed ^ 0xff);
    }
    w->open_count = kept;
}

/* Fills the eight places after a list with its first triple. */
STILL_INLINE void pad(triple *list, uint32_t count)
{
    uint32_t first;
    memcpy(&first, list, sizeof first);
    lanes_store(&list[count], lanes_int_splat(first));
}

/* Eight open edges from a to b, and the planes of the faces behind them. */
typedef struct hinges {
    lanes a, b;
    lanes3 normal, side;
    lanes offset;
} hinges;

STILL_INLINE hinges hinges_of(const wrap *w, const triple open[LANE_COUNT])
{
    picked a = pick(w, open, FIRST), b = pick(w, open, SECOND);
    lanes3 behind = pick(w, open, THIRD).at;
    lanes3 normal = lanes3_cross(lanes3_sub(behind, a.at), lanes3_sub(b.at, a.at));
    return (hinges){a.number, b.number, normal, lanes3_cross(a.at, b.at), lanes3_dot(normal, a.at)};
}

/* Each stage waits for the last, so two groups of edges take little longer than one. More would
 * mostly find the same faces again. */
STILL_INLINE void wrap_open_edges(wrap *w)
{
    size_t groups = w->open_count >= 2 * LANE_COUNT - 2 ? 2 : 1;
    uint32_t taken = (uint32_t)groups * LANE_COUNT;
    taken = taken < w->open_count ? taken : w->open_count;
    pad(w->open, w->open_count);

    hinges edges[2];
    lanes found[2];
    for (size_t i = 0; i < groups; i++)
        edges[i] = hinges_of(w, &w->open[i * LANE_COUNT]);
    for (size_t i = 0; i < groups; i++)
        found[i] = tilt(w, edges[i].normal, edges[i].offset, edges[i].side, NULL);
    for (size_t i = 0; i < groups; i++)
        add_faces(w, edges[i].a, edges[i].b, found[i]);
    drop_closed(w, taken);
}

/* False if it finds more faces than a hull can have. */
STILL_INLINE bool close_surface(wrap *w)
{
    uint32_t most_faces = 2 * w->point_count - 4;
    w->face_count = 0;
    memset(w->has_edge, 0, (size_t)w->point_count << INDEX_BITS);
    seed(w);
    drop_closed(w, 0);
    while (w->open_count > 0 && w->face_count <= most_faces)
        wrap_open_edges(w);
    return w->face_count <= most_faces;
}

/* Writes the planes of eight faces. Gives each one's offset if its own corners are within the slack
 * of it, and else 0. */
STILL_INLINE lanes fit_planes(const wrap *w, const triple faces[LANE_COUNT], lanes slack,
                              hull_plane_block *planes)
{
    lanes3 a = pick(w, faces, FIRST).at, b = pick(w, faces, SECOND).at;
    lanes3 c = pick(w, faces, THIRD).at;
    lanes3 normal = lanes3_cross(lanes3_sub(b, a), lanes3_sub(c, a));
    lanes squared = lanes3_dot(normal, normal);
    normal = lanes3_scale(normal, lanes_div(lanes_splat(1), lanes_sqrt(squared)));

    lanes at_a = lanes3_dot(normal, a), at_b = lanes3_dot(normal, b), at_c = lanes3_dot(normal, c);
    lanes offset = lanes_max(lanes_max(at_a, at_b), at_c);
    lanes_store(planes->normal[0], normal.x);
    lanes_store(planes->normal[1], normal.y);
    lanes_store(planes->normal[2], normal.z);
    lanes_store(planes->offset, offset);
    lanes fits = lanes_less(lanes_sub(offset, slack), lanes_min(lanes_min(at_a, at_b), at_c));
    return lanes_and(lanes_and(fits, lanes_less(lanes_splat(FLT_MIN), squared)), offset);
}

/* Marks the planes that have just three points above them or within the slack. */
STILL_INLINE lanes touch_three(const wrap *w, const hull_plane_block *planes, lanes slack)
{
    lanes3 normal = lanes3_load(planes->normal);
    lanes lowest = lanes_sub(lanes_load(planes->offset), slack);
    lanes touching = lanes_zero();
    for (uint32_t i = 0; i < w->point_count; i++)
        touching = lanes_int_sub(touching, lanes_less(lowest, along(normal, w->points[i])));
    return lanes_int_equal(touching, lanes_int_splat(3));
}

/* False unless each face is one of the true hull's, and well clear of the centre. */
STILL_INLINE bool write_faces(wrap *w, small_hull *hull)
{
    hull_draft *draft = &hull->draft;
    pad(w->faces, w->face_count);
    lanes inner = lanes_splat(INFINITY), slack = lanes_splat(draft->slack);
    size_t blocks = hull_block_count(w->face_count);
    for (size_t i = 0; i < blocks; i++)
        inner = lanes_min(inner, fit_planes(w, &w->faces[i * LANE_COUNT], slack, &hull->planes[i]));
    for (size_t i = 0; i < blocks; i++)
        inner = lanes_and(inner, touch_three(w, &hull->planes[i], slack));
    draft->inner_radius = lanes_least(inner);
    draft->face_count = w->face_count;

    for (size_t face = 0; face < w->face_count; face++)
        for (triple_place place = FIRST; place <= THIRD; place++)
            hull->corners[3 * face + place] = (uint16_t)(twice_number(&w->faces[face], place) / 2);
    for (uint32_t first = 0; first <= w->face_count; first += LANE_COUNT) {
        lanes faces = lanes_int_add(lanes_numbers(), lanes_int_splat(first));
        lanes_store(&hull->face_start[first], lanes_int_add(lanes_int_add(faces, faces), faces));
    }
    return draft->slack < draft->inner_radius * HULL_MOST_SLACK;
}

/* False for a cloud so large or small that products of four lengths could leave the float range. */
STILL_INLINE bool read_points(const still_vec3 *points, uint32_t count, wrap *w, small_hull *hull)
{
    /* Loading four floats would overrun the last point. */
    quad last = quad_from_vec3(points[count - 1]);
    quad low = last, high = last, sum = last;
    for (uint32_t i = 0; i + 1 < count; i++) {
        quad point = quad_load(&points[i]);
        quad_store(w->points[i], point);
        low = quad_min(low, point);
        high = quad_max(high, point);
        sum = quad_add(sum, point);
    }
    for (uint32_t i = count - 1; i < hull_block_count(count) * LANE_COUNT; i++)
        quad_store(w->points[i], last);

    hull_draft *draft = &hull->draft;
    draft->bounds = (still_bounds){quad_to_vec3(low), quad_to_vec3(high)};
    draft->centre = quad_to_vec3(quad_div(sum, quad_splat((float)count)));
    lanes outer = lanes_zero();
    for (uint32_t first = 0; first < count; first += LANE_COUNT) {
        float(*at)[4] = &w->points[first];
        void *const items[LANE_COUNT] = {at,     at + 1, at + 2, at + 3,
                                         at + 4, at + 5, at + 6, at + 7};
        lanes fields[4];
        lanes_gather_quads((const void *const *)items, 0, fields);
        for (int axis = 0; axis < 3; axis++)
            lanes_store(hull->vertices[first / LANE_COUNT].position[axis], fields[axis]);
        lanes3 local =
            lanes3_sub((lanes3){fields[0], fields[1], fields[2]}, lanes3_splat(draft->centre));
        outer = lanes_max(outer, lanes3_dot(local, local));
        lanes numbers = lanes_int_add(lanes_numbers(), lanes_int_splat(first));
        lanes_scatter_quads(items, 0, (const lanes[4]){local.x, local.y, local.z, numbers});
    }
    w->point_count = draft->vertex_count = count;
    draft->outer_radius = sqrtf(lanes_greatest(outer)) * (1 + 4 * FLT_EPSILON);
    draft->slack = hull_coplanar_slack(draft->bounds, draft->outer_radius);
    return vec3_within(draft->centre, 0x1p30f) && draft->outer_radius > 0x1p-16f &&
           draft->outer_radius < 0x1p16f;
}

static uint32_t keep_corners(const still_vec3 *points, uint32_t count, small_hull *hull)
{
    bool is_corner[SMALL_HULL_POINTS] = {0};
    for (uint32_t i = 0; i < 3 * hull->draft.face_count; i++)
        is_corner[hull->corners[i]] = true;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        hull->kept[kept] = points[i];
        kept += is_corner[i];
    }
    return kept;
}

uint32_t STILL_ISA_NAME(still_small_hull)(const still_vec3 *points, uint32_t count,
                                          small_hull *hull)
{
    wrap w;
    if (!read_points(points, count, &w, hull) || !close_surface(&w) || !write_faces(&w, hull))
        return 0;
    hull->draft.planes = hull->planes;
    hull->draft.vertices = hull->vertices;
    hull->draft.face_start = hull->face_start;
    hull->draft.corners = hull->corners;
    /* By Euler's formula, so many different faces are all that a hull of its corners has. */
    if (w.face_count == 2 * count - 4)
        return count;
    uint32_t kept = keep_corners(points, count, hull);
    return w.face_count == 2 * kept - 4 ? kept : 0;
}
