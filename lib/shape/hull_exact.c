/* Quickhull (Barber, Dobkin and Huhdanpaa, 1996) on a grid of integers. Every sign is exact, so the
 * surface is always closed and convex, and no case needs a tolerance. */
#include "lib/shape/hull_exact.h"

#include "index/base/memory.h"

#define NONE STILL_NO_INDEX

enum {
    GRID_BITS = 29,
    /* Some corners of the growing hull end up inside it, so allow twice the final triangles. */
    MOST_TRIANGLES = 4 * STILL_MAX_HULL_VERTICES,
};

typedef struct grid_vector {
    int64_t x, y, z;
} grid_vector;

STILL_INLINE grid_vector grid_sub(const grid_point *a, const grid_point *b)
{
    return (grid_vector){a->x - b->x, a->y - b->y, a->z - b->z};
}

/* Exact: each component is below 2^61. */
STILL_INLINE grid_vector grid_normal(const grid_point *a, const grid_point *b, const grid_point *c)
{
    grid_vector u = grid_sub(b, a), v = grid_sub(c, a);
    return (grid_vector){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

STILL_INLINE dvec3 grid_real(grid_vector a)
{
    return (dvec3){(double)a.x, (double)a.y, (double)a.z};
}

/* How far a point is above a triangle, times its normal's length, with an exact sign.
 *
 * The terms are below 2^91, so doubles err by less than 2^43. A result that small fits 64 bits, and
 * integers that wrap round then give it exactly. */
STILL_INLINE double height_above(const exact_hull *hull, const grid_triangle *triangle,
                                 uint32_t point)
{
    const grid_point *base = &hull->points[triangle->corner[0]];
    grid_vector to = grid_sub(&hull->points[point], base);
    double height = dvec3_dot(triangle->normal, grid_real(to));
    if (STILL_LIKELY(fabs(height) > 0x1p44))
        return height;
    grid_vector normal =
        grid_normal(base, &hull->points[triangle->corner[1]], &hull->points[triangle->corner[2]]);
    uint64_t exact = (uint64_t)normal.x * (uint64_t)to.x + (uint64_t)normal.y * (uint64_t)to.y +
                     (uint64_t)normal.z * (uint64_t)to.z;
    return (double)(int64_t)exact;
}

/* A power of two, so that the largest coordinates, and all that are near them, keep every bit. */
static double grid_step(float low, float high)
{
    uint32_t exponent = float_bits(float_max(fabsf(low), fabsf(high))) & 0x7f800000U;
    return float_max(float_from_bits(exponent), FLT_MIN) * (2.0 / (1 << GRID_BITS));
}

static void snap(exact_hull *hull, const still_vec3 *points)
{
    still_bounds box = hull->bounds;
    hull->step = (dvec3){grid_step(box.min.x, box.max.x), grid_step(box.min.y, box.max.y),
                         grid_step(box.min.z, box.max.z)};
    dvec3 scale = dvec3_div((dvec3){1, 1, 1}, hull->step);
    for (uint32_t i = 0; i < hull->point_count; i++) {
        dvec3 at = dvec3_mul(vec3_widen(points[i]), scale);
        hull->points[i] = (grid_point){(int32_t)at.x, (int32_t)at.y, (int32_t)at.z, NONE};
    }
}

static grid_triangle triangle_through(const exact_hull *hull, uint32_t a, uint32_t b, uint32_t c)
{
    const grid_point *points = hull->points;
    return (grid_triangle){.normal = grid_real(grid_normal(&points[a], &points[b], &points[c])),
                           .corner = {a, b, c},
                           .outside = NONE,
                           .link = NONE,
                           .round = hull->round};
}

/* The point that is farthest from the point, line or plane through the first `known` of `simplex`;
 * or NONE if all lie on it. */
STILL_INLINE uint32_t farthest_from(const exact_hull *hull, const uint32_t simplex[4], int known)
{
    const grid_point *a = &hull->points[simplex[0]], *b = &hull->points[simplex[1]];
    grid_triangle plane = triangle_through(hull, simplex[0], simplex[1], simplex[2]);
    uint32_t found = NONE;
    double greatest = 0;
    for (uint32_t i = 0; i < hull->point_count; i++) {
        const grid_point *point = &hull->points[i];
        dvec3 away = grid_real(known == 1 ? grid_sub(point, a) : grid_normal(a, b, point));
        double distance = known == 3 ? fabs(height_above(hull, &plane, i)) : dvec3_dot(away, away);
        if (distance > greatest) {
            greatest = distance;
            found = i;
        }
    }
    return found;
}

static still_status fail_flat(const exact_hull *hull, const char *flaw, still_error *error)
{
    return still_fail(error, STILL_INVALID_ARGUMENT, "the hull is flat: its %u points %s",
                      hull->point_count, flaw);
}

/* `simplex` starts as zeros. */
static still_status find_simplex(const exact_hull *hull, uint32_t simplex[4], still_error *error)
{
    simplex[0] = farthest_from(hull, simplex, 1);
    if (simplex[0] == NONE)
        return fail_flat(hull, "are all the same", error);
    simplex[1] = farthest_from(hull, simplex, 1);
    simplex[2] = farthest_from(hull, simplex, 2);
    if (simplex[2] == NONE)
        return fail_flat(hull, "lie on one line", error);
    simplex[3] = farthest_from(hull, simplex, 3);
    return simplex[3] == NONE ? fail_flat(hull, "lie in one plane", error) : STILL_OK;
}

/* Gives a point to the first of a list of triangles that it is above, if any. */
STILL_INLINE void assign(exact_hull *hull, uint32_t point, uint32_t triangles)
{
    for (uint32_t at = triangles; at != NONE; at = hull->triangles[at].link) {
        grid_triangle *triangle = &hull->triangles[at];
        double height = height_above(hull, triangle, point);
        if (height <= 0)
            continue;
        bool is_top = height > triangle->top_height;
        uint32_t *before = is_top ? &triangle->outside : &hull->points[triangle->outside].link;
        triangle->top_height = double_max(triangle->top_height, height);
        hull->points[point].link = *before;
        *before = point;
        return;
    }
}

static void start_with(exact_hull *hull, const uint32_t simplex[4])
{
    static const uint8_t corners[4][3] = {{0, 1, 2}, {1, 0, 3}, {2, 1, 3}, {0, 2, 3}};
    static const uint8_t neighbours[4][3] = {{1, 2, 3}, {0, 3, 2}, {0, 1, 3}, {0, 2, 1}};
    grid_triangle base = triangle_through(hull, simplex[0], simplex[1], simplex[2]);
    bool inside_out = height_above(hull, &base, simplex[3]) > 0;
    uint32_t order[4] = {simplex[inside_out], simplex[!inside_out], simplex[2], simplex[3]};
    for (uint32_t i = 0; i < 4; i++) {
        grid_triangle *triangle = &hull->triangles[i];
        *triangle = triangle_through(hull, order[corners[i][0]], order[corners[i][1]],
                                     order[corners[i][2]]);
        for (int edge = 0; edge < 3; edge++)
            triangle->neighbour[edge] = neighbours[i][edge];
        triangle->link = i < 3 ? i + 1 : NONE;
    }
    hull->triangle_count = 4;
    for (uint32_t i = 0; i < hull->point_count; i++)
        assign(hull, i, 0);
}

/* Marks the triangles that `apex` is above as gone, lists them from `first`, and counts them. */
static uint32_t remove_visible(exact_hull *hull, uint32_t first, uint32_t apex)
{
    grid_triangle *triangles = hull->triangles;
    uint32_t last = first, count = 0;
    triangles[first].is_gone = true;
    triangles[first].link = NONE;
    for (uint32_t at = first; at != NONE; at = triangles[at].link, count++) {
        for (int edge = 0; edge < 3; edge++) {
            uint32_t next = triangles[at].neighbour[edge];
            if (triangles[next].is_gone || height_above(hull, &triangles[next], apex) <= 0)
                continue;
            triangles[next].is_gone = true;
            triangles[next].link = NONE;
            triangles[last].link = next;
            last = next;
        }
    }
    return count;
}

static uint32_t take_unused(exact_hull *hull)
{
    uint32_t taken = hull->unused;
    if (taken == NONE)
        return hull->triangle_count++;
    hull->unused = hull->triangles[taken].link;
    return taken;
}

/* Joins `apex` to the rim of the hole that the listed triangles leave, and lists the new ones. */
static uint32_t raise_cone(exact_hull *hull, uint32_t removed, uint32_t apex)
{
    grid_triangle *triangles = hull->triangles;
    uint32_t cone = NONE;
    for (uint32_t at = removed; at != NONE; at = triangles[at].link) {
        for (uint32_t edge = 0; edge < 3; edge++) {
            uint32_t beyond = triangles[at].neighbour[edge];
            if (triangles[beyond].is_gone)
                continue;
            uint32_t from = triangles[at].corner[edge];
            uint32_t to = triangles[at].corner[next_corner(edge)];
            uint32_t made = take_unused(hull);
            triangles[made] = triangle_through(hull, from, to, apex);
            triangles[made].neighbour[0] = beyond;
            triangles[made].link = cone;
            triangles[beyond].neighbour[corner_of(&triangles[beyond], to)] = made;
            hull->points[from].link = cone = made;
        }
    }
    for (uint32_t at = cone; at != NONE; at = triangles[at].link) {
        uint32_t following = hull->points[triangles[at].corner[1]].link;
        triangles[at].neighbour[1] = following;
        triangles[following].neighbour[2] = at;
    }
    return cone;
}

/* Adds the point that is farthest outside a triangle. */
static bool grow_from(exact_hull *hull, uint32_t first)
{
    uint32_t apex = hull->triangles[first].outside;
    hull->triangles[first].outside = hull->points[apex].link;
    /* A patch of n triangles has at most n + 2 edges on its rim. */
    size_t needed = (size_t)hull->triangle_count + remove_visible(hull, first, apex) + 2;
    if (!still_reserve(hull->allocator, &hull->triangles, &hull->triangle_capacity,
                       hull->triangle_count, needed, sizeof *hull->triangles))
        return false;

    uint32_t cone = raise_cone(hull, first, apex);
    for (uint32_t at = first; at != NONE;) {
        grid_triangle *removed = &hull->triangles[at];
        for (uint32_t point = removed->outside; point != NONE;) {
            uint32_t next = hull->points[point].link;
            assign(hull, point, cone);
            point = next;
        }
        uint32_t next = removed->link;
        removed->outside = NONE;
        removed->link = hull->unused;
        hull->unused = at;
        at = next;
    }
    return true;
}

/* Refines the whole surface a round at a time. Finishing one side first would leave long fans of
 * triangles for each later point to replace, which is quadratic on a cone or two skew arcs. */
static still_status grow(exact_hull *hull, still_error *error)
{
    for (bool grew = true; grew;) {
        grew = false;
        hull->round++;
        for (uint32_t at = 0; at < hull->triangle_count; at++) {
            if (hull->triangles[at].outside == NONE || hull->triangles[at].round == hull->round)
                continue;
            if (!grow_from(hull, at))
                return still_fail_out_of_memory(error);
            if (hull->triangle_count > MOST_TRIANGLES)
                return fail_too_many_corners(error);
            grew = true;
        }
    }
    return STILL_OK;
}

still_status still_exact_hull_build(exact_hull *hull, const still_vec3 *points, uint32_t count,
                                    still_bounds bounds, const still_allocator *allocator,
                                    still_error *error)
{
    *hull = (exact_hull){
        .allocator = allocator, .bounds = bounds, .point_count = count, .unused = NONE};
    hull->triangle_capacity = 2 * (count < 256 ? count : 256) + 32;
    hull->points = still_allocate(allocator, count, sizeof *hull->points);
    hull->triangles = still_allocate(allocator, hull->triangle_capacity, sizeof *hull->triangles);
    if (!hull->points || !hull->triangles)
        return still_fail_out_of_memory(error);
    snap(hull, points);

    uint32_t simplex[4] = {0};
    still_status status = find_simplex(hull, simplex, error);
    if (status != STILL_OK)
        return status;
    start_with(hull, simplex);
    return grow(hull, error);
}

void still_exact_hull_free(exact_hull *hull)
{
    still_deallocate(hull->allocator, hull->points, hull->point_count, sizeof *hull->points);
    still_deallocate(hull->allocator, hull->triangles, hull->triangle_capacity,
                     sizeof *hull->triangles);
}

/* A point that was a corner when it was added may end up within a face or on an edge. It then has
 * fewer than three creases. */
uint32_t still_exact_hull_mark_corners(exact_hull *hull)
{
    for (uint32_t i = 0; i < hull->point_count; i++)
        hull->points[i].link = 0;
    for (uint32_t at = 0; at < hull->triangle_count; at++) {
        const grid_triangle *triangle = &hull->triangles[at];
        for (uint32_t edge = 0; edge < 3 && !triangle->is_gone; edge++) {
            if (triangle->neighbour[edge] < at ||
                height_above(hull, triangle, point_across(hull, triangle, edge)) == 0)
                continue;
            hull->points[triangle->corner[edge]].link++;
            hull->points[triangle->corner[next_corner(edge)]].link++;
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < hull->point_count; i++) {
        hull->points[i].link = hull->points[i].link >= 3;
        count += hull->points[i].link;
    }
    return count;
}
