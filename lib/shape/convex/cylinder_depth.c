/* How deep a cylinder lies in a box, a segment or another cylinder, without a polytope.
 *
 * Their difference is a sum of segments and discs. Its nearest boundary lies across a face, two
 * edges, two rims, or an edge and a rim or a corner; the side of a cylinder counts as an edge. This
 * tries them all. */
#include "lib/shape/convex/circle_pair.h"
#include "lib/shape/convex/closed.h"

enum {
    MOST_EDGES = 4,
    ELLIPSE_MOST_STEPS = 32
};

typedef struct edge {
    dvec3 along; /* of unit length */
    double half;
    double radius; /* of the cylinder that it is the axis of, or 0 */
    bool is_on_b;
} edge;

typedef struct way_out {
    dvec3 normal;
    double depth;
    const edge *flat;    /* NULL, or one of a piece that meets the other with more than a point */
    const edge *crossed; /* NULL, or the other's edge if it does so too */
} way_out;

typedef struct edge_sum {
    dvec3 offset;
    double apart;           /* the widest gap between cores that count as meeting */
    edge edges[MOST_EDGES]; /* the last is a cylinder's */
    uint32_t count;
    way_out best;
} edge_sum;

/* False if the piece is flat. */
STILL_INLINE bool add_edges(edge_sum *sum, const convex *piece, bool is_on_b)
{
    const dvec3 *axis = piece->frame.axis;
    double half[3] = {dvec3_length(axis[0]), dvec3_length(axis[1]), dvec3_length(axis[2])};
    if (piece->core != CORE_SEGMENT ? half[0] * half[1] * half[2] == 0 : half[1] == 0)
        return false;
    bool is_box = piece->core == CORE_BOX;
    for (int i = 0; i < 3; i++)
        if (is_box || i == 1)
            sum->edges[sum->count++] =
                (edge){dvec3_scale(axis[i], 1 / half[i]), half[i], is_box ? 0 : half[0], is_on_b};
    return true;
}

/* Pieces that are square to each other meet along whole edges and faces, where a polytope is quick
 * and a support point is no witness. */
STILL_INLINE bool is_askew(const edge_sum *sum)
{
    const edge *axis = &sum->edges[sum->count - 1];
    for (const edge *e = sum->edges; e != axis; e++) {
        double cosine = fabs(dvec3_dot(e->along, axis->along));
        if (cosine < 0x1p-12 || cosine > 1 - 0x1p-24)
            return false;
    }
    return true;
}

/* Tries a unit vector, or its opposite. */
STILL_INLINE void try_normal(edge_sum *sum, dvec3 normal, const edge *flat, const edge *crossed)
{
    double height = dvec3_dot(normal, sum->offset), depth = -fabs(height);
    for (uint32_t i = 0; i < sum->count; i++) {
        const edge *e = &sum->edges[i];
        depth += e->half * fabs(dvec3_dot(normal, e->along));
        if (e->radius > 0)
            depth += e->radius * dvec3_length(dvec3_cross(normal, e->along));
    }
    if (depth < sum->best.depth)
        sum->best = (way_out){dvec3_scale(normal, copysign(1, height)), depth, flat, crossed};
}

/* The normal where the upper right quarter of an ellipse, no taller than wide, is locally nearest
 * to a point with x >= 0. False if that is nowhere.
 *
 * The normal is (x / (focal + s), y / s), for the s of y's sign at which the foot is on the
 * ellipse. The inverse of the foot's norm is concave in s, so Newton's method never passes that
 * root. */
static bool ellipse_normal(double wide, double tall, double x, double y, double normal[2])
{
    double focal = wide * wide - tall * tall, sign = copysign(1, y);
    y = double_max(fabs(y), 0x1p-60 * wide);
    double s = double_max(tall * y, sign > 0 ? wide * x - focal : 0);
    for (int step = 0; step < ELLIPSE_MOST_STEPS; step++) {
        if (focal + sign * s <= 0)
            return false;
        double over_x = 1 / (focal + sign * s), over_y = 1 / s;
        normal[0] = x * over_x;
        normal[1] = y * over_y;
        double u = wide * normal[0], v = tall * normal[1], squared = u * u + v * v;
        double slope = sign * u * u * over_x + v * v * over_y;
        if (slope <= 0)
            return false;
        double change = squared * (sqrt(squared) - 1) / slope;
        if (change <= 0x1p-32 * s)
            break;
        s += change;
    }
    return true;
}

/* Seen along one edge, the other edges sum to a polygon. */
typedef struct outline {
    dvec3 x, y;                      /* the axes of the view */
    double corner_x[8], corner_y[8]; /* from each sum of ends to the offset; a set bit is an end */
    double side_x[3], side_y[3];
    uint32_t side_count;
} outline;

STILL_INLINE void outline_of(outline *o, const edge_sum *sum, const edge *view, dvec3 x)
{
    o->x = x;
    o->y = dvec3_cross(view->along, x);
    o->corner_x[0] = dvec3_dot(sum->offset, o->x);
    o->corner_y[0] = dvec3_dot(sum->offset, o->y);
    o->side_count = sum->count - 1;
    for (uint32_t side = 0; side < o->side_count; side++) {
        const edge *e = &sum->edges[side] + (&sum->edges[side] >= view);
        uint32_t known = 1u << side;
        o->side_x[side] = e->half * dvec3_dot(e->along, o->x);
        o->side_y[side] = e->half * dvec3_dot(e->along, o->y);
        for (uint32_t i = 0; i < known; i++) {
            o->corner_x[known + i] = o->corner_x[i] - o->side_x[side];
            o->corner_y[known + i] = o->corner_y[i] - o->side_y[side];
            o->corner_x[i] += o->side_x[side];
            o->corner_y[i] += o->side_y[side];
        }
    }
}

/* Tries a direction in the view, if that corner is the farthest along it. */
STILL_INLINE void try_corner(edge_sum *sum, const outline *o, const edge *view, uint32_t corner,
                             double x, double y)
{
    uint32_t farthest = 0;
    for (uint32_t i = 0; i < o->side_count; i++)
        farthest |= (uint32_t)(o->side_x[i] * x + o->side_y[i] * y > 0) << i;
    if (farthest == corner)
        try_normal(sum, dvec3_unit_or(dvec3_add_scaled(dvec3_scale(o->x, x), o->y, y), o->x), view,
                   NULL);
}

/* The corners of a box, or the ends of a segment, against the side of a cylinder. */
STILL_INLINE void try_corners(edge_sum *sum, const edge *side, dvec3 across)
{
    outline o;
    outline_of(&o, sum, side, across);
    for (uint32_t i = 0; i < 1u << o.side_count; i++)
        try_corner(sum, &o, side, i, o.corner_x[i], o.corner_y[i]);
}

/* Whether some direction between (x, 0) and (0, y) has that corner farthest along it. */
STILL_INLINE bool faces_quarter(const outline *o, uint32_t corner, double x, double y)
{
    bool faces = true;
    for (uint32_t i = 0; i + 1 < o->side_count; i++) {
        double end = corner >> i & 1 ? 1 : -1;
        faces &= double_max(o->side_x[i] * x * end, o->side_y[i] * y * end) >= 0;
    }
    return faces;
}

/* An edge against the rims of the other piece, which it sees as ellipses. */
STILL_INLINE void try_edge(edge_sum *sum, const edge *view, const edge *axis, dvec3 across)
{
    outline o;
    outline_of(&o, sum, view, across);
    double wide = axis->radius, tall = wide * fabs(dvec3_dot(view->along, axis->along));
    double rise = copysign(1, o.side_y[o.side_count - 1]);
    const double ups[2] = {-rise, rise};
    /* A corner must be near enough to the rim both to touch it and to beat the best. */
    double lowest = double_min(view->radius - sum->best.depth, 0);
    uint32_t open = 0, last = o.side_count - 1;
    for (uint32_t i = 0; i < 2u << last; i++) {
        double x = o.corner_x[i], up = ups[i >> last], y = o.corner_y[i] * up;
        double beyond = double_max(fabs(x) - wide, y - tall) - (view->radius + sum->apart);
        bool is_near = double_max(beyond, lowest - y) <= 0, faces = faces_quarter(&o, i, x, up);
        open |= (uint32_t)(is_near & faces) << i;
    }
    for (; open; open &= open - 1) {
        uint32_t i = lowest_bit(open);
        double x = o.corner_x[i], up = ups[i >> last], normal[2];
        if (ellipse_normal(wide, tall, fabs(x), o.corner_y[i] * up, normal))
            try_corner(sum, &o, view, i, copysign(normal[0], x), normal[1] * up);
    }
}

/* Each rim of one cylinder against each of another's. False if that cannot be settled.
 *
 * Their sum is symmetric about the plane of the axes, so only the offset's side of it counts. */
STILL_INLINE bool try_rims(edge_sum *sum, const edge *first, const edge *second, dvec3 across)
{
    dvec3 x = dvec3_scale(across, copysign(1, dvec3_dot(across, sum->offset)));
    dvec3 y = dvec3_cross(first->along, x);
    double radius = first->radius, slant = dvec3_dot(y, second->along);
    for (int i = 0; i < 4; i++) {
        double end = i & 1 ? 1 : -1, other_end = i & 2 ? 1 : -1, best = sum->best.depth;
        dvec3 between = dvec3_add_scaled(sum->offset, first->along, -end * first->half);
        between = dvec3_add_scaled(between, second->along, -other_end * second->half);
        double squared = dvec3_dot(between, between), height = dvec3_dot(between, second->along);
        double reach = radius + second->radius + best;
        /* Each rim must come nearer to the other, and to its plane, than the best depth. */
        if (squared > reach * reach || -other_end * height > radius * fabs(slant) + best ||
            -end * dvec3_dot(between, first->along) > second->radius * fabs(slant) + best)
            continue;
        circle_pair circles = {{squared + radius * radius, -2 * radius * dvec3_dot(between, x),
                                -2 * radius * dvec3_dot(between, y)},
                               {height, 0, -radius * slant},
                               second->radius};
        circle_minima minima;
        if (!find_circle_minima(&circles, &minima))
            return false;
        for (uint32_t k = 0; k < minima.count; k++) {
            phase at = phase_at(minima.places[k]);
            dvec3 out = dvec3_add_scaled(dvec3_scale(x, at.cosine), y, at.sine);
            dvec3 normal =
                dvec3_cross(dvec3_cross(first->along, out),
                            dvec3_cross(second->along, dvec3_add_scaled(between, out, -radius)));
            try_normal(sum, dvec3_unit_or(normal, x), NULL, NULL);
        }
    }
    return true;
}

/* The point of b that the pieces leave each other by. */
STILL_INLINE dvec3 find_witness(const convex_pair *pair, const way_out *out)
{
    dvec3 on_b, lowest = pair_lowest(pair, out->normal, &on_b);
    dvec3 to_a = dvec3_add_scaled(lowest, out->normal, out->depth);
    if (!out->crossed)
        return out->flat && out->flat->is_on_b ? dvec3_add(on_b, to_a) : on_b;
    const edge *of_a = out->flat->is_on_b ? out->crossed : out->flat;
    const edge *of_b = out->flat->is_on_b ? out->flat : out->crossed;
    dvec3 across = dvec3_cross(of_a->along, out->normal);
    return dvec3_add_scaled(on_b, of_b->along,
                            dvec3_dot(to_a, across) / dvec3_dot(of_b->along, across));
}

STILL_INLINE double depth_in(const convex *piece, dvec3 point)
{
    if (piece->core == CORE_SEGMENT) {
        dvec3 half = piece->frame.axis[1];
        double along = double_clamp(dvec3_dot(point, half) * inverse_square(half), -1, 1);
        return -dvec3_length(dvec3_add_scaled(point, half, -along));
    }
    double depth = -INFINITY;
    dvec3 normal;
    STILL_ISA_NAME(still_convex_point_depth)(piece, point, &depth, &normal);
    return depth;
}

/* Rounding can pick the wrong end of an edge that lies almost along the contact. */
STILL_INLINE bool is_witness(const convex_pair *pair, const way_out *out, dvec3 on_b)
{
    dvec3 on_a = dvec3_add_scaled(dvec3_sub(on_b, pair->offset), out->normal, -out->depth);
    return double_min(depth_in(pair->a, on_a), depth_in(pair->b, on_b)) >= -pair->slack;
}

/* `count` repeats the sum's own, as a constant: four with a box, and two without. */
STILL_INLINE bool find_way_out(edge_sum *sum, uint32_t count)
{
    const edge *edges = sum->edges, *axis = &edges[count - 1];
    dvec3 across[MOST_EDGES - 1] = {{0, 0, 0}};
    sum->count = count;
    sum->best = (way_out){ANY_DIRECTION, INFINITY, NULL, NULL};
    try_normal(sum, axis->along, axis, NULL);
    for (uint32_t i = 0; i + 1 < count; i++) {
        across[i] = dvec3_unit_or(dvec3_cross(edges[i].along, axis->along), ANY_DIRECTION);
        try_normal(sum, edges[i].along, &edges[i], NULL);
        try_normal(sum, across[i], &edges[i], axis);
    }
    bool has_corners = count == MOST_EDGES || edges->radius == 0;
    if (has_corners)
        try_corners(sum, axis, across[0]);
    for (uint32_t i = 0; i + 1 < count; i++)
        try_edge(sum, &edges[i], axis, across[i]);
    if (has_corners)
        return true;
    try_edge(sum, axis, edges, across[0]);
    /* Going around the smaller rim loses less to rounding. */
    bool smaller = axis->radius < edges->radius;
    return try_rims(sum, &edges[smaller], &edges[!smaller], across[0]);
}

bool STILL_ISA_NAME(still_convex_cylinder_depth)(const convex_pair *pair, convex_contact *contact)
{
    bool swaps = pair->b->core != CORE_CYLINDER;
    const convex *cylinder = swaps ? pair->a : pair->b, *other = swaps ? pair->b : pair->a;
    bool has_box = other->core == CORE_BOX;
    bool is_known = has_box || other->core == CORE_CYLINDER || other->core == CORE_SEGMENT;
    if (cylinder->core != CORE_CYLINDER || !is_known || cylinder->skewed || other->skewed ||
        pair->stretch)
        return false;
    edge_sum sum;
    sum.offset = pair->offset;
    sum.apart = 4 * pair->slack;
    sum.count = 0;
    if (!add_edges(&sum, other, swaps) || !add_edges(&sum, cylinder, !swaps) || !is_askew(&sum) ||
        !(has_box ? find_way_out(&sum, MOST_EDGES) : find_way_out(&sum, 2)))
        return false;
    dvec3 on_b = find_witness(pair, &sum.best);
    if (!is_witness(pair, &sum.best, on_b))
        return false;
    pair_contact(pair, 0 - (double_max(sum.best.depth, 0) + pair->radius), on_b, sum.best.normal,
                 contact);
    return true;
}
