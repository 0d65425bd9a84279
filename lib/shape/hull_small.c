/* The hull of a few points, by gift wrapping (Chand and Kapur, 1970) round eight edges at once.
 *
 * Rounding can mislead the wrap, so nothing that it finds is trusted: each face is then checked
 * against every point. No step is `loose`, so every instruction set declines the same clouds. */
#include "index/lanes.h"
#include "lib/shape/hull_draft.h"

enum {
    INDEX_BITS = 6,
    INDEX_MASK = (1 << INDEX_BITS) - 1,
    EDGE_MASK = (1 << 2 * INDEX_BITS) - 1,
};

/* Three point numbers: the first in bits 6 to 11, the second in 0 to 5 and the third in 12 to 17.
 * The low twelve bits then name the edge from the first to the second. */
typedef uint32_t triple;

typedef struct wrap {
    /* About the centre. The fourth value is the point's number, as an integer. */
    alignas(32) float points[SMALL_HULL_POINTS][4];
    uint32_t point_count, face_count;
    uint32_t next_open, open_count;
    triple faces[SMALL_HULL_FACES]; /* counter-clockwise from outside */
    /* Faces turned over, so that each starts with an edge which a neighbour must have. */
    triple open[2 * SMALL_HULL_FACES + LANE_COUNT];
    uint8_t has_edge[SMALL_HULL_POINTS << INDEX_BITS];
} wrap;

STILL_INLINE lanes triples_of(lanes first, lanes second, lanes third)
{
    return lanes_or(lanes_or(lanes_shift_left(first, INDEX_BITS), second),
                    lanes_shift_left(third, 2 * INDEX_BITS));
}

/* Eight points and their numbers. */
typedef struct picked {
    lanes3 at;
    lanes number;
} picked;

STILL_INLINE picked pick(const wrap *w, const uint32_t packed[LANE_COUNT], int shift)
{
#define POINT(lane) w->points[packed[lane] >> shift & INDEX_MASK]
    const void *const items[LANE_COUNT] = {POINT(0), POINT(1), POINT(2), POINT(3),
                                           POINT(4), POINT(5), POINT(6), POINT(7)};
#undef POINT
    lanes fields[4];
    lanes_gather_quads(items, 0, fields);
    return (picked){{fields[0], fields[1], fields[2]}, fields[3]};
}

STILL_INLINE picked pick_numbers(const wrap *w, lanes numbers)
{
    uint32_t packed[LANE_COUNT];
    lanes_store(packed, numbers);
    return pick(w, packed, 0);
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
 * centre that have that normal, and gives the first point that each one touches. */
STILL_INLINE lanes tilt(const wrap *w, lanes3 normal, lanes offset, lanes3 side)
{
    /* The points on the hinge would score 0 / 0. */
    lanes least_depth =
        lanes_add(lanes_mul(lanes_abs(offset), lanes_splat(0x1p-14f)), lanes_splat(FLT_MIN));
    lanes best = lanes_zero();
    for (uint32_t i = 0; i < w->point_count; i++) {
        const float *point = w->points[i];
        lanes depth = lanes_int_max(lanes_sub(offset, along(normal, point)), least_depth);
        best = lanes_int_max(best, numbered(lanes_div(along(side, point), depth), point));
    }
    return lanes_and(best, lanes_int_splat(INDEX_MASK));
}

/* Adds those of eight faces whose first edges are new, and opens their other two. */
STILL_INLINE void add_faces(wrap *w, lanes a, lanes b, lanes c)
{
    triple abc[LANE_COUNT], bca[LANE_COUNT], cab[LANE_COUNT], cba[LANE_COUNT], acb[LANE_COUNT];
    lanes_store(abc, triples_of(a, b, c));
    lanes_store(bca, triples_of(b, c, lanes_zero()));
    lanes_store(cab, triples_of(c, a, lanes_zero()));
    lanes_store(cba, triples_of(c, b, a));
    lanes_store(acb, triples_of(a, c, b));

    size_t face_count = w->face_count, open_count = w->open_count;
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        size_t is_new = w->has_edge[abc[lane] & EDGE_MASK] ^ 1U;
        w->has_edge[abc[lane] & EDGE_MASK] = w->has_edge[bca[lane]] = w->has_edge[cab[lane]] = 1;
        w->faces[face_count] = abc[lane];
        w->open[open_count] = cba[lane];
        w->open[open_count + 1] = acb[lane];
        face_count += is_new;
        open_count += 2 * is_new;
    }
    w->face_count = (uint32_t)face_count;
    w->open_count = (uint32_t)open_count;
}

/* Finds a face in each octant, by way of a corner and then an edge. */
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
    picked b = pick_numbers(w, tilt(w, normal, offset, side));
    lanes rise = lanes_div(lanes_sub(offset, lanes3_dot(normal, b.at)),
                           lanes_max(lanes3_dot(side, b.at), lanes_splat(0x1p-60f)));
    normal = lanes3_add_scaled(normal, side, rise);

    lanes c = tilt(w, normal, offset, lanes3_cross(a.at, b.at));
    lanes_store(w->open, triples_of(b.number, a.number, c));
    w->open_count = LANE_COUNT;
    add_faces(w, a.number, b.number, c);
}

/* Takes up to eight edges that still lack their face, and repeats the first in spare lanes. */
STILL_INLINE bool take_open(wrap *w, triple taken[LANE_COUNT])
{
    size_t count = 0, next = w->next_open;
    for (; count < LANE_COUNT && next < w->open_count; next++) {
        taken[count] = w->open[next];
        count += w->has_edge[w->open[next] & EDGE_MASK] ^ 1U;
    }
    w->next_open = (uint32_t)next;
    if (count == 0)
        return false;
    for (; count < LANE_COUNT; count++)
        taken[count] = taken[0];
    return true;
}

/* False if it finds more faces than a hull can have. */
STILL_INLINE bool close_surface(wrap *w)
{
    w->face_count = w->next_open = 0;
    memset(w->has_edge, 0, (size_t)w->point_count << INDEX_BITS);
    seed(w);
    triple taken[LANE_COUNT];
    while (take_open(w, taken) && w->face_count <= 2 * w->point_count - 4) {
        picked a = pick(w, taken, INDEX_BITS), b = pick(w, taken, 0);
        lanes3 behind = pick(w, taken, 2 * INDEX_BITS).at;
        lanes3 normal = lanes3_cross(lanes3_sub(behind, a.at), lanes3_sub(b.at, a.at));
        lanes c = tilt(w, normal, lanes3_dot(normal, a.at), lanes3_cross(a.at, b.at));
        add_faces(w, a.number, b.number, c);
    }
    return w->face_count <= 2 * w->point_count - 4;
}

/* Writes the planes of eight faces. Gives each one's offset if its own corners are within the slack
 * of it and all other points are farther below, and else 0. */
STILL_INLINE lanes fit_planes(const wrap *w, const triple faces[LANE_COUNT], lanes slack,
                              hull_plane_block *planes)
{
    lanes3 a = pick(w, faces, INDEX_BITS).at, b = pick(w, faces, 0).at;
    lanes3 c = pick(w, faces, 2 * INDEX_BITS).at;
    lanes3 normal = lanes3_cross(lanes3_sub(b, a), lanes3_sub(c, a));
    lanes squared = lanes3_dot(normal, normal);
    normal = lanes3_scale(normal, lanes_div(lanes_splat(1), lanes_sqrt(squared)));

    lanes at_a = lanes3_dot(normal, a), at_b = lanes3_dot(normal, b), at_c = lanes3_dot(normal, c);
    lanes offset = lanes_max(lanes_max(at_a, at_b), at_c);
    lanes lowest = lanes_sub(offset, slack);
    lanes_store(planes->normal[0], normal.x);
    lanes_store(planes->normal[1], normal.y);
    lanes_store(planes->normal[2], normal.z);
    lanes_store(planes->offset, offset);

    lanes strangers = lanes_int_splat((uint32_t)-3);
    for (uint32_t i = 0; i < w->point_count; i++)
        strangers = lanes_int_sub(strangers, lanes_less(lowest, along(normal, w->points[i])));
    lanes sound = lanes_and(lanes_int_equal(strangers, lanes_zero()),
                            lanes_less(lowest, lanes_min(lanes_min(at_a, at_b), at_c)));
    return lanes_and(lanes_and(sound, lanes_less(lanes_splat(FLT_MIN), squared)), offset);
}

/* A closed surface of faces that pass, each looking away from the centre, is the whole hull. */
STILL_INLINE bool write_faces(wrap *w, small_hull *hull)
{
    hull_draft *draft = &hull->draft;
    lanes_store(&w->faces[w->face_count], lanes_int_splat(w->faces[0]));
    lanes inner = lanes_splat(INFINITY);
    for (uint32_t first = 0; first < w->face_count; first += LANE_COUNT)
        inner = lanes_min(inner, fit_planes(w, &w->faces[first], lanes_splat(draft->slack),
                                            &hull->planes[first / LANE_COUNT]));
    draft->inner_radius = lanes_least(inner);
    draft->face_count = w->face_count;

    for (uint32_t face = 0; face < w->face_count; face++) {
        uint16_t *corners = &hull->corners[(size_t)3 * face];
        corners[0] = w->faces[face] >> INDEX_BITS & INDEX_MASK;
        corners[1] = w->faces[face] & INDEX_MASK;
        corners[2] = (uint16_t)(w->faces[face] >> 2 * INDEX_BITS);
    }
    for (uint32_t face = 0; face <= w->face_count; face++)
        hull->face_start[face] = 3 * face;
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
    return w.face_count == 2 * count - 4 ? count : keep_corners(points, count, hull);
}
