/* The hull of a few points, by gift wrapping (Chand and Kapur, 1970) from eight faces at once.
 *
 * Rounding can mislead the wrap, so nothing that it finds is trusted. One pass over the points
 * checks a face against them all, and finds its neighbours from the same depths. No step is
 * `loose`, so every instruction set declines the same clouds. */
#include "index/lanes.h"
#include "lib/shape/hull_draft.h"

enum {
    INDEX_BITS = 6,
    INDEX_MASK = (1 << INDEX_BITS) - 1,
    /* A failing wrap may overshoot by the neighbours of a block, and a block of padding follows. */
    FACE_ROOM = 2 * SMALL_HULL_POINTS + 3 * LANE_COUNT,
};

/* Point numbers, counter-clockwise from outside. They are doubled, so that they can address the
 * points directly. The face across the edge from the first to the second is known. */
typedef struct triangle {
    alignas(4) uint8_t twice[3];
} triangle;

typedef struct wrap {
    /* About the centre. The fourth value is the point's number, as an integer. */
    alignas(32) float points[SMALL_HULL_POINTS][4];
    float planes[4][FACE_ROOM]; /* the rows of a hull_plane_block */
    triangle faces[FACE_ROOM];
    uint32_t least_edges[LANE_COUNT];                /* of the faces that are being added */
    uint8_t is_new[SMALL_HULL_POINTS << INDEX_BITS]; /* by a face's least edge */
} wrap;

/* Eight points and their numbers. */
typedef struct picked {
    lanes3 at;
    lanes number;
} picked;

STILL_INLINE picked pick(const wrap *w, const triangle from[LANE_COUNT], int corner)
{
#define POINT(lane) ((const char *)w->points + 8 * (size_t)from[lane].twice[corner])
    const void *const items[LANE_COUNT] = {POINT(0), POINT(1), POINT(2), POINT(3),
                                           POINT(4), POINT(5), POINT(6), POINT(7)};
#undef POINT
    lanes fields[4];
    lanes_gather_quads(items, 0, fields);
    return (picked){{fields[0], fields[1], fields[2]}, fields[3]};
}

STILL_INLINE lanes triangles_of(lanes a, lanes b, lanes c)
{
    return lanes_or(lanes_or(lanes_shift_left(a, 1), lanes_shift_left(b, 9)),
                    lanes_shift_left(c, 17));
}

STILL_INLINE lanes edges_of(lanes from, lanes to)
{
    return lanes_or(lanes_shift_left(from, INDEX_BITS), to);
}

STILL_INLINE lanes along(lanes3 direction, const float point[4])
{
    return lanes3_dot(direction, lanes3_splat_array(point));
}

/* Puts a point's number in the lowest bits of a score, so that one maximum finds both. */
STILL_INLINE lanes numbered(lanes score, lanes number)
{
    return lanes_or(lanes_and_not(score, lanes_int_splat(INDEX_MASK)), number);
}

STILL_INLINE lanes number_of(lanes score)
{
    return lanes_and(score, lanes_int_splat(INDEX_MASK));
}

/* Appends those of eight faces that are new, and returns the count. */
STILL_INLINE size_t add_faces(wrap *w, size_t count, lanes a, lanes b, lanes c)
{
    uint32_t *least = w->least_edges, added = 0;
    lanes_store(least,
                lanes_int_min(lanes_int_min(edges_of(a, b), edges_of(b, c)), edges_of(c, a)));
    for (int lane = LANE_COUNT - 1; lane >= 0; lane--) {
        added = 2 * added + w->is_new[least[lane]];
        w->is_new[least[lane]] = 0;
    }
    lanes_store(&w->faces[count], lanes_permute(triangles_of(a, b, c), lanes_packing(added)));
    return count + count_bits(added);
}

/* Copies the points, and finds their bounds, their mean, and the two that are highest in a
 * direction in each octant. Those are the ends of an edge, if both are corners. */
STILL_INLINE void survey(const still_vec3 *points, wrap *w, hull_draft *draft,
                         triangle edges[LANE_COUNT])
{
    /* Off the diagonals, on which regular solids have their corners. */
    static const float directions[3][LANE_COUNT] = {
        {0.71f, -0.53f, 0.47f, -0.67f, 0.59f, -0.43f, 0.61f, -0.73f},
        {0.43f, 0.73f, -0.61f, -0.47f, 0.71f, 0.59f, -0.67f, -0.53f},
        {0.59f, 0.47f, 0.67f, 0.61f, -0.43f, -0.71f, -0.53f, -0.41f}};
    const lanes3 up = lanes3_load(directions);
    const size_t last = draft->vertex_count - 1;
    /* Loading four floats would overrun the last point. */
    quad low = quad_from_vec3(points[last]), high = low, sum = low;
    for (size_t i = 0; i < LANE_COUNT; i++)
        quad_store(w->points[last - last % LANE_COUNT + i], low);
    lanes first =
        numbered(lanes3_dot(up, lanes3_splat(points[last])), lanes_int_splat((uint32_t)last));
    lanes second = lanes_splat(-INFINITY), number = lanes_zero();
    for (size_t i = 0; i < last; i++, number = lanes_int_add(number, lanes_int_splat(1))) {
        lanes height = numbered(lanes3_dot(up, lanes3_splat(points[i])), number);
        second = lanes_max(lanes_min(height, first), second);
        first = lanes_max(height, first);
        quad point = quad_load(&points[i]);
        quad_store(w->points[i], point);
        low = quad_min(low, point);
        high = quad_max(high, point);
        sum = quad_add(sum, point);
    }
    lanes_store(edges, triangles_of(number_of(first), number_of(second), lanes_zero()));
    draft->bounds = (still_bounds){quad_to_vec3(low), quad_to_vec3(high)};
    draft->centre = quad_to_vec3(quad_div(sum, quad_splat((float)draft->vertex_count)));
}

/* Also makes every face new. False for a cloud so large or small that products of four lengths
 * could leave the float range. */
STILL_INLINE bool centre_points(wrap *w, hull_draft *draft)
{
    const lanes3 centre = lanes3_splat(draft->centre);
    hull_vertex_block *vertices = draft->vertices;
    lanes outer = lanes_zero();
    for (uint32_t first = 0, count = draft->vertex_count; first < count; first += LANE_COUNT) {
        float(*at)[4] = &w->points[first];
        void *const items[LANE_COUNT] = {at,     at + 1, at + 2, at + 3,
                                         at + 4, at + 5, at + 6, at + 7};
        lanes fields[4];
        lanes_gather_quads((const void *const *)items, 0, fields);
        for (int axis = 0; axis < 3; axis++)
            lanes_store(vertices[first / LANE_COUNT].position[axis], fields[axis]);
        lanes3 local = lanes3_sub((lanes3){fields[0], fields[1], fields[2]}, centre);
        outer = lanes_max(outer, lanes3_dot(local, local));
        lanes numbers = lanes_int_add(lanes_numbers(), lanes_int_splat(first));
        lanes_scatter_quads(items, 0, (const lanes[4]){local.x, local.y, local.z, numbers});
        for (size_t i = 0; i < LANE_COUNT << INDEX_BITS; i += sizeof(lanes))
            lanes_store(&w->is_new[(first << INDEX_BITS) + i], lanes_int_splat(0x01010101));
    }
    draft->outer_radius = sqrtf(lanes_greatest(outer)) * (1 + 4 * FLT_EPSILON);
    draft->slack = hull_coplanar_slack(draft->bounds, draft->outer_radius);
    return vec3_within(draft->centre, 0x1p30f) && draft->outer_radius > 0x1p-16f &&
           draft->outer_radius < 0x1p16f;
}

/* Adds the faces on both sides of the edges, and counts them. Seen along an edge, theirs are the
 * points at the widest angles from the centre. */
STILL_INLINE size_t seed(wrap *w, const hull_draft *draft, const triangle edges[LANE_COUNT])
{
    picked a = pick(w, edges, 0), b = pick(w, edges, 1);
    lanes3 edge = lanes3_sub(b.at, a.at), side = lanes3_cross(a.at, edge);
    lanes3 outwards = lanes3_cross(edge, side);
    lanes top = lanes3_dot(outwards, a.at);
    lanes noise = lanes_mul(lanes3_max_abs(edge), lanes_splat(draft->slack * draft->outer_radius));
    lanes left = lanes_splat(INFINITY), right = lanes_splat(-INFINITY);
    for (size_t i = 0; i < draft->vertex_count; i++) {
        const float *point = w->points[i];
        lanes aside = along(side, point), depth = lanes_sub(top, along(outwards, point));
        lanes cotangent = numbered(lanes_div(depth, aside), lanes_splat(point[3]));
        /* A mask is NaN, which these pass over. */
        left = lanes_min(lanes_or(cotangent, lanes_less_equal(aside, noise)), left);
        right = lanes_max(lanes_or(cotangent, lanes_less_equal(lanes_negate(noise), aside)), right);
    }
    /* Where the angles are too wide for an edge, the faces get one that is never new. */
    lanes is_edge = lanes_less(right, left);
    lanes from = lanes_and(a.number, is_edge), to = lanes_and(b.number, is_edge);
    w->is_new[0] = 0;
    size_t count = add_faces(w, 0, from, to, number_of(left));
    return add_faces(w, count, to, from, number_of(right));
}

/* Eight faces from a to b to c. Heights are in multiples of the normals' lengths, so that a pass
 * need not wait for a root and a quotient. */
typedef struct face_block {
    lanes a, b, c;
    lanes3 normal;
    lanes lowest, top;          /* the height of the highest corner, less and plus the slack */
    lanes3 past_bc, past_ca;    /* the normals of the planes through the centre and those edges */
    lanes beyond_bc, beyond_ca; /* the neighbours' other corners */
} face_block;

/* Fits the planes of the faces from `first` on. Gives each one's offset if its own corners are
 * within the slack of it, and else 0. */
STILL_INLINE lanes fit_planes(wrap *w, size_t first, lanes slack, face_block *block)
{
    const triangle *faces = &w->faces[first];
    picked c = pick(w, faces, 2), a = pick(w, faces, 0), b = pick(w, faces, 1);
    lanes3 ac = lanes3_sub(c.at, a.at), cb = lanes3_sub(b.at, c.at);
    lanes3 normal = lanes3_cross(cb, ac);
    lanes squared = lanes3_dot(normal, normal), length = lanes_sqrt(squared);
    lanes at_a = lanes3_dot(normal, a.at), at_b = lanes3_dot(normal, b.at);
    lanes at_c = lanes3_dot(normal, c.at), highest = lanes_max(lanes_max(at_a, at_b), at_c);
    *block = (face_block){.a = a.number,
                          .b = b.number,
                          .c = c.number,
                          .normal = normal,
                          .lowest = lanes_sub(highest, lanes_mul(slack, length)),
                          .top = lanes_add(highest, lanes_mul(slack, length)),
                          .past_bc = lanes3_cross(c.at, cb),
                          .past_ca = lanes3_cross(c.at, ac)};

    lanes per_length = lanes_div(lanes_splat(1), length), offset = lanes_mul(highest, per_length);
    lanes_store(&w->planes[0][first], lanes_mul(normal.x, per_length));
    lanes_store(&w->planes[1][first], lanes_mul(normal.y, per_length));
    lanes_store(&w->planes[2][first], lanes_mul(normal.z, per_length));
    lanes_store(&w->planes[3][first], offset);
    lanes fits = lanes_less(block->lowest, lanes_min(lanes_min(at_a, at_b), at_c));
    return lanes_and(lanes_and(fits, lanes_less(lanes_splat(FLT_MIN), squared)), offset);
}

/* Marks the planes that have just three points above them or within the slack. With `tilts`, it
 * also finds the first point that each would touch if it were tilted about an edge. */
STILL_INLINE lanes scan_points(const wrap *w, size_t point_count, face_block *block, bool tilts)
{
    lanes touching = lanes_zero(), best_bc = lanes_zero(), best_ca = lanes_zero();
    for (size_t i = 0; i < point_count; i++) {
        const float *point = w->points[i];
        lanes height = along(block->normal, point);
        touching = lanes_int_sub(touching, lanes_less(block->lowest, height));
        if (!tilts)
            continue;
        /* From just above the corners, or those on the hinge would score 0 / 0. */
        lanes nearness = lanes_div(block->top, lanes_sub(block->top, height));
        lanes score_bc = lanes_mul(along(block->past_bc, point), nearness);
        lanes score_ca = lanes_mul(along(block->past_ca, point), nearness);
        best_bc = lanes_max(numbered(score_bc, lanes_splat(point[3])), best_bc);
        best_ca = lanes_max(numbered(score_ca, lanes_splat(point[3])), best_ca);
    }
    block->beyond_bc = number_of(best_bc);
    block->beyond_ca = number_of(best_ca);
    return lanes_int_equal(touching, lanes_int_splat(3));
}

/* Checks the first `count` faces and adds their neighbours until none is left, and returns how many
 * there are. Gives 0 unless each is one of the true hull's, and well clear of the centre. */
STILL_INLINE size_t close_surface(wrap *w, size_t count, hull_draft *draft)
{
    const size_t point_count = draft->vertex_count, most = draft->face_count;
    const lanes slack = lanes_splat(draft->slack);
    const lanes least_offset = lanes_splat(draft->slack / HULL_MOST_SLACK);
    const lanes padding = lanes_permute(lanes_load(w->faces), lanes_zero());
    lanes inner = lanes_splat(INFINITY);
    for (size_t done = 0; done < count;) {
        face_block block;
        size_t first = done;
        done += LANE_COUNT;
        if (done > count) {
            lanes_store(&w->faces[count], padding);
            done = count;
        }
        inner = lanes_min(inner, fit_planes(w, first, slack, &block));
        if (count < most) {
            inner = lanes_and(inner, scan_points(w, point_count, &block, true));
            count = add_faces(w, count, block.c, block.b, block.beyond_bc);
            count = add_faces(w, count, block.a, block.c, block.beyond_ca);
        } else {
            inner = lanes_and(inner, scan_points(w, point_count, &block, false));
        }
        if (lanes_bits(lanes_less(least_offset, inner)) != 0xff)
            return 0;
    }
    draft->inner_radius = lanes_least(inner);
    return count;
}

STILL_INLINE void write_faces(wrap *w, const hull_draft *draft)
{
    const size_t count = draft->face_count;
    hull_plane_block *planes = draft->planes;
    uint16_t *corners = draft->corners;
    for (int row = 0; row < 4; row++)
        lanes_store(&w->planes[row][count], lanes_splat(w->planes[row][0]));
    for (size_t first = 0; first < count; first += LANE_COUNT, planes++) {
        for (int axis = 0; axis < 3; axis++)
            lanes_store(planes->normal[axis], lanes_load(&w->planes[axis][first]));
        lanes_store(planes->offset, lanes_load(&w->planes[3][first]));
    }
    for (size_t face = 0; face < count; face++)
        for (size_t corner = 0; corner < 3; corner++)
            corners[3 * face + corner] = w->faces[face].twice[corner] / 2;
}

static uint32_t keep_corners(const wrap *w, size_t face_count, const still_vec3 *points,
                             uint32_t count, still_vec3 *kept)
{
    bool is_corner[SMALL_HULL_POINTS] = {0};
    for (size_t face = 0; face < face_count; face++)
        for (int corner = 0; corner < 3; corner++)
            is_corner[w->faces[face].twice[corner] / 2] = true;
    uint32_t corner_count = 0;
    for (uint32_t i = 0; i < count; i++)
        corner_count += is_corner[i];
    /* So many different faces are all that a hull of their corners has. */
    if (face_count != hull_triangle_count(corner_count))
        return 0;
    for (uint32_t i = 0; i < count; i++)
        if (is_corner[i])
            *kept++ = points[i];
    return corner_count;
}

uint32_t STILL_ISA_NAME(still_small_hull)(const still_vec3 *points, hull_draft *draft,
                                          still_vec3 *kept)
{
    wrap w;
    triangle edges[LANE_COUNT];
    survey(points, &w, draft, edges);
    if (!centre_points(&w, draft))
        return 0;
    size_t face_count = close_surface(&w, seed(&w, draft, edges), draft);
    if (face_count != draft->face_count)
        return keep_corners(&w, face_count, points, draft->vertex_count, kept);
    write_faces(&w, draft);
    return draft->vertex_count;
}
