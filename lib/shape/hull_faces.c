/* Merges the triangles of an exact hull into faces.
 *
 * A face takes the plane of its largest triangle. That plane has the whole cloud below it, so
 * merging leaves no point outside, and errors cannot add up from one triangle to the next. */
#include "index/base/memory.h"
#include "lib/shape/hull_exact.h"

#define NONE STILL_NO_INDEX

enum {
    SIZE_CLASSES = 64
};

/* A triangle in metres, about the centre. */
typedef struct facet {
    dvec3 normal;
    double offset;
    double area; /* doubled */
    uint32_t next_in_class;
    uint32_t face;
} facet;

typedef struct merger {
    exact_hull *hull;
    hull_draft draft;
    facet *facets;   /* one for each triangle */
    uint32_t *seeds; /* for each face, the triangle that gives its plane */
    hull_plane_block *planes;
    hull_vertex_block *vertices;
    uint32_t *face_start;
    uint16_t *corners;
} merger;

/* Points the arrays into `block`, and gives its size. With NULL it only measures. */
static size_t lay_out(merger *m, char *block)
{
    size_t triangles = m->hull->triangle_count;
    size_t planes_at = triangles * sizeof *m->facets;
    size_t vertices_at = planes_at + hull_block_count((uint32_t)triangles) * sizeof *m->planes;
    size_t seeds_at = vertices_at + hull_block_count(m->hull->point_count) * sizeof *m->vertices;
    size_t starts_at = seeds_at + triangles * sizeof *m->seeds;
    size_t corners_at = starts_at + (triangles + 1) * sizeof *m->face_start;
    if (block) {
        m->facets = (facet *)block;
        m->draft.planes = m->planes = (hull_plane_block *)(block + planes_at);
        m->draft.vertices = m->vertices = (hull_vertex_block *)(block + vertices_at);
        m->seeds = (uint32_t *)(block + seeds_at);
        m->draft.face_start = m->face_start = (uint32_t *)(block + starts_at);
        m->draft.corners = m->corners = (uint16_t *)(block + corners_at);
    }
    return corners_at + 3 * triangles * sizeof *m->corners;
}

STILL_INLINE dvec3 position_of(const exact_hull *hull, uint32_t point)
{
    const grid_point *at = &hull->points[point];
    return dvec3_mul((dvec3){at->x, at->y, at->z}, hull->step);
}

STILL_INLINE double height_along(const merger *m, dvec3 normal, uint32_t point)
{
    return dvec3_dot(normal, dvec3_sub(position_of(m->hull, point), vec3_widen(m->draft.centre)));
}

/* Finds each triangle's normal, and the centre of the volume, which unlike the mean of the corners
 * is at least a quarter of the way in from every face. */
static void measure_facets(merger *m)
{
    const exact_hull *hull = m->hull;
    dvec3 step = hull->step, origin = position_of(hull, 0), moment = {0, 0, 0};
    dvec3 to_metres = {step.y * step.z, step.z * step.x, step.x * step.y};
    double volume = 0;
    for (uint32_t at = 0; at < hull->triangle_count; at++) {
        const grid_triangle *triangle = &hull->triangles[at];
        if (triangle->is_gone)
            continue;
        dvec3 normal = dvec3_mul(triangle->normal, to_metres), sum = {0, 0, 0};
        for (int corner = 0; corner < 3; corner++)
            sum = dvec3_add(sum, dvec3_sub(position_of(hull, triangle->corner[corner]), origin));
        double share = dvec3_dot(normal, sum);
        volume += share;
        moment = dvec3_add_scaled(moment, sum, share);
        double area = dvec3_length(normal);
        m->facets[at] =
            (facet){.normal = dvec3_scale(normal, 1 / area), .area = area, .face = NONE};
    }
    m->draft.centre =
        dvec3_narrow(dvec3_add_scaled(origin, moment, volume > 0 ? 0.25 / volume : 0));
}

/* False if the centre is no deeper than rounding the points could have made it, or so shallow
 * against the hull's length that no margin would be of use. */
static bool measure_depth(merger *m)
{
    still_bounds box = m->hull->bounds;
    dvec3 largest = vec3_widen(vec3_max(vec3_abs(box.min), vec3_abs(box.max)));
    dvec3 noise = dvec3_scale(dvec3_add_scaled(largest, vec3_widen(bounds_half(box)), 4), 0x1p-23);
    double inner = INFINITY;
    for (uint32_t at = 0; at < m->hull->triangle_count; at++) {
        if (m->hull->triangles[at].is_gone)
            continue;
        facet *f = &m->facets[at];
        f->offset = height_along(m, f->normal, m->hull->triangles[at].corner[0]);
        if (f->offset <= dvec3_dot(dvec3_abs(f->normal), noise) + FLT_MIN)
            return false;
        inner = double_min(inner, f->offset);
    }
    m->draft.inner_radius = (float)inner;
    return inner > vec3_max_abs(bounds_half(box)) * 0x1p-26;
}

static void write_vertices(merger *m, const still_vec3 *points)
{
    hull_draft *draft = &m->draft;
    draft->vertex_count = m->hull->point_count;
    draft->bounds = m->hull->bounds;
    double squared = 0;
    for (uint32_t i = 0; i < hull_block_count(draft->vertex_count) * TREE_WIDTH; i++) {
        still_vec3 point = points[i < draft->vertex_count ? i : 0];
        for (int axis = 0; axis < 3; axis++)
            m->vertices[i / TREE_WIDTH].position[axis][i % TREE_WIDTH] = vec3_axis(point, axis);
        dvec3 local = dvec3_sub(vec3_widen(point), vec3_widen(draft->centre));
        squared = double_max(squared, dvec3_dot(local, local));
    }
    draft->outer_radius = (float)(sqrt(squared) * (1 + FLT_EPSILON));
    draft->slack = float_min(hull_coplanar_slack(draft->bounds, draft->outer_radius),
                             draft->inner_radius * HULL_MOST_SLACK);
}

STILL_INLINE uint32_t face_across(const merger *m, const grid_triangle *triangle, uint32_t edge)
{
    return m->facets[triangle->neighbour[edge]].face;
}

static uint32_t start_face(merger *m, uint32_t seed)
{
    m->seeds[m->draft.face_count] = seed;
    return m->facets[seed].face = m->draft.face_count++;
}

/* Spreads a new face from a triangle. A point's `link` names the last face that reached it, and the
 * face stays a disc, with one rim, by never reaching a point from two sides. */
static void spread_face(merger *m, uint32_t seed)
{
    grid_triangle *triangles = m->hull->triangles;
    grid_point *points = m->hull->points;
    const facet *plane = &m->facets[seed];
    uint32_t face = start_face(m, seed), last = seed;
    triangles[seed].link = NONE;
    for (int corner = 0; corner < 3; corner++)
        points[triangles[seed].corner[corner]].link = face;

    for (uint32_t at = seed; at != NONE; at = triangles[at].link) {
        for (uint32_t edge = 0; edge < 3; edge++) {
            uint32_t next = triangles[at].neighbour[edge];
            if (m->facets[next].face != NONE)
                continue;
            uint32_t tip = point_across(m->hull, &triangles[at], edge);
            if (height_along(m, plane->normal, tip) < plane->offset - m->draft.slack)
                continue;
            int shared_edges = 0;
            for (uint32_t side = 0; side < 3; side++)
                shared_edges += face_across(m, &triangles[next], side) == face;
            if (points[tip].link == face && shared_edges != 2)
                continue;
            m->facets[next].face = points[tip].link = face;
            triangles[next].link = NONE;
            triangles[last].link = next;
            last = next;
        }
    }
}

/* Two faces that meet at a clear angle meet in a straight line, which needs only its ends. */
static bool meet_in_a_line(const merger *m, uint32_t face, uint32_t other)
{
    dvec3 line = dvec3_cross(m->facets[m->seeds[face]].normal, m->facets[m->seeds[other]].normal);
    return dvec3_dot(line, line) > 0x1p-6;
}

/* Writes the corners on the rim of a face, and counts them. */
static uint32_t trace_rim(const merger *m, uint32_t face, bool straighten, uint16_t *corners)
{
    const grid_triangle *triangles = m->hull->triangles;
    const grid_triangle *first = &triangles[m->seeds[face]];
    uint32_t first_edge = 0;
    while (face_across(m, first, first_edge) == face) {
        first_edge = next_corner(first_edge);
        first = first_edge == 0 ? &triangles[first->link] : first;
    }

    const grid_triangle *at = first;
    uint32_t edge = first_edge, count = 0;
    do {
        uint32_t other = face_across(m, at, edge);
        edge = next_corner(edge);
        uint32_t point = at->corner[edge];
        while (face_across(m, at, edge) == face) {
            at = &triangles[at->neighbour[edge]];
            edge = corner_of(at, point);
        }
        if (!straighten || face_across(m, at, edge) != other || !meet_in_a_line(m, face, other))
            corners[count++] = (uint16_t)point;
    } while (at != first || edge != first_edge);
    return count;
}

static bool is_convex(const merger *m, uint32_t face)
{
    uint32_t count = trace_rim(m, face, false, m->corners);
    dvec3 normal = m->facets[m->seeds[face]].normal;
    dvec3 at = position_of(m->hull, m->corners[count - 1]);
    dvec3 in = dvec3_sub(at, position_of(m->hull, m->corners[count - 2]));
    for (uint32_t i = 0; i < count; i++) {
        dvec3 out = dvec3_sub(position_of(m->hull, m->corners[i]), at);
        double allowed = 2 * m->draft.slack * (dvec3_length(in) + dvec3_length(out));
        if (dvec3_dot(dvec3_cross(in, out), normal) < -allowed)
            return false;
        at = dvec3_add(at, out);
        in = out;
    }
    return true;
}

/* A patch of a gently curved surface can be flat enough but not convex. It stays triangles. */
static void add_face(merger *m, uint32_t seed)
{
    grid_triangle *triangles = m->hull->triangles;
    spread_face(m, seed);
    if (triangles[seed].link == NONE || is_convex(m, m->facets[seed].face))
        return;
    for (uint32_t at = triangles[seed].link; at != NONE; at = triangles[at].link)
        start_face(m, at);
}

/* Large triangles go first, to within a factor of two, since rounding tilts their planes least. */
static void find_faces(merger *m)
{
    uint32_t classes[SIZE_CLASSES];
    memset(classes, 0xff, sizeof classes);
    double reach = m->draft.outer_radius, per_area = 1 / (8 * reach * reach);
    for (uint32_t at = 0; at < m->hull->triangle_count; at++) {
        if (m->hull->triangles[at].is_gone)
            continue;
        uint32_t halvings = 127 - (float_bits((float)(m->facets[at].area * per_area)) >> 23);
        uint32_t *first = &classes[halvings < SIZE_CLASSES ? halvings : SIZE_CLASSES - 1];
        m->facets[at].next_in_class = *first;
        *first = at;
    }
    for (uint32_t i = 0; i < m->hull->point_count; i++)
        m->hull->points[i].link = NONE;
    for (int size = 0; size < SIZE_CLASSES; size++)
        for (uint32_t at = classes[size]; at != NONE; at = m->facets[at].next_in_class)
            if (m->facets[at].face == NONE)
                add_face(m, at);
}

static void write_faces(merger *m)
{
    uint32_t count = m->draft.face_count;
    m->face_start[0] = 0;
    for (uint32_t face = 0; face < count; face++) {
        uint16_t *corners = &m->corners[m->face_start[face]];
        uint32_t corner_count = trace_rim(m, face, true, corners);
        if (corner_count < 3)
            corner_count = trace_rim(m, face, false, corners);
        m->face_start[face + 1] = m->face_start[face] + corner_count;
    }
    for (uint32_t i = 0; i < hull_block_count(count) * TREE_WIDTH; i++) {
        const facet *plane = &m->facets[m->seeds[i < count ? i : 0]];
        hull_plane_block *block = &m->planes[i / TREE_WIDTH];
        for (int axis = 0; axis < 3; axis++)
            block->normal[axis][i % TREE_WIDTH] = (float)dvec3_axis(plane->normal, axis);
        block->offset[i % TREE_WIDTH] = (float)plane->offset;
    }
}

const still_geometry *still_exact_hull_finish(exact_hull *hull, const still_vec3 *points,
                                              still_error *error)
{
    merger m = {.hull = hull};
    size_t bytes = lay_out(&m, NULL);
    char *block = still_allocate(hull->allocator, bytes, 1);
    if (!block) {
        (void)still_fail_out_of_memory(error);
        return NULL;
    }
    lay_out(&m, block);
    measure_facets(&m);

    const still_geometry *made = NULL;
    if (measure_depth(&m)) {
        write_vertices(&m, points);
        find_faces(&m);
        write_faces(&m);
        made = still_hull_assemble(&m.draft, points, hull->allocator, error);
    } else {
        (void)still_fail(error, STILL_INVALID_ARGUMENT,
                         "the hull is flat: it is no thicker than the rounding of its coordinates, "
                         "or than 2^-26 of its length");
    }
    still_deallocate(hull->allocator, block, bytes, 1);
    return made;
}
