/* Making hulls and reading them back. */
#include "index/base/memory.h"
#include "lib/shape/hull_exact.h"

#include <stdio.h>

static void hash_points(uint64_t hash[2], const still_vec3 *points, size_t count)
{
    hash[0] = STILL_SHAPE_HULL;
    hash[1] = 0;
    still_hash_add(hash, points, count * sizeof *points);
}

/* Past this ratio of outer to inner radius, a hull's corners are worth measuring. */
#define THIN_HULL 256

static dvec3 draft_normal(const hull_draft *draft, uint32_t face)
{
    const hull_plane_block *block = &draft->planes[face / TREE_WIDTH];
    return vec3_widen(block_vector(block->normal, face % TREE_WIDTH));
}

/* How many times farther the hull may grow than its planes are pushed out; 0 if memory ran out.
 *
 * Any unit direction is a positive sum of the normals that meet at some corner, and the hull grows
 * that way by the push times the sum of the weights. If each of those normals has a cosine of at
 * least c with one axis, that sum is at most 1 / c. The line from the centre is always such an
 * axis, with c = inner_radius / outer_radius. At a blunt corner the mean normal is far better. */
static float measure_growth(const hull_draft *draft, const still_allocator *allocator)
{
    float from_centre = draft->outer_radius / draft->inner_radius;
    if (STILL_LIKELY(from_centre <= THIN_HULL))
        return from_centre;
    dvec3 *axes = still_allocate(allocator, draft->vertex_count, sizeof *axes);
    if (!axes)
        return 0;
    memset(axes, 0, draft->vertex_count * sizeof *axes);
    const uint32_t *start = draft->face_start;
    for (uint32_t face = 0; face < draft->face_count; face++)
        for (uint32_t at = start[face]; at < start[face + 1]; at++)
            axes[draft->corners[at]] =
                dvec3_add(axes[draft->corners[at]], draft_normal(draft, face));

    double least = 1;
    for (uint32_t face = 0; face < draft->face_count; face++) {
        for (uint32_t at = start[face]; at < start[face + 1]; at++) {
            dvec3 axis = axes[draft->corners[at]];
            double along = dvec3_dot(axis, draft_normal(draft, face));
            least = double_min(least, along > 0 ? along / dvec3_length(axis) : 0);
        }
    }
    still_deallocate(allocator, axes, draft->vertex_count, sizeof *axes);
    return least * from_centre > 1 ? (float)(1 / least) : from_centre;
}

/* Makes a hull of these vertices with the draft's counts, and points the draft's arrays into it.
 * `face_start` gets a copy, unless it is shared and `start_count` is 0. NULL when out of memory. */
static hull_geometry *allocate_hull(hull_draft *draft, const still_vec3 *points, size_t start_count,
                                    size_t corner_count, const still_allocator *allocator)
{
    size_t planes_at = round_up(sizeof(hull_geometry), CACHE_LINE);
    size_t vertices_at = planes_at + hull_block_count(draft->face_count) * sizeof *draft->planes;
    size_t starts_at =
        vertices_at + hull_block_count(draft->vertex_count) * sizeof *draft->vertices;
    size_t corners_at = starts_at + start_count * sizeof *draft->face_start;
    size_t bytes = corners_at + corner_count * sizeof *draft->corners;
    char *block = still_allocate(allocator, bytes, 1);
    if (!block)
        return NULL;

    hull_geometry *hull = (hull_geometry *)block;
    geometry_init(&hull->geometry, STILL_SHAPE_HULL, allocator, still_geometry_free_block);
    hull->geometry.bytes = bytes;
    hash_points(hull->geometry.content_hash, points, draft->vertex_count);
    hull->vertex_count = draft->vertex_count;
    hull->face_count = draft->face_count;
    hull->planes = draft->planes = (hull_plane_block *)(block + planes_at);
    hull->vertices = draft->vertices = (hull_vertex_block *)(block + vertices_at);
    hull->corners = draft->corners = (uint16_t *)(block + corners_at);
    hull->face_start = start_count > 0
                           ? memcpy(block + starts_at, draft->face_start, corners_at - starts_at)
                           : draft->face_start;
    return hull;
}

static const still_geometry *no_memory(still_error *error)
{
    (void)still_fail_out_of_memory(error);
    return NULL;
}

/* Gives a hull, whose arrays are filled, its measures. Frees it if memory runs out. */
static const still_geometry *finish_hull(hull_geometry *hull, const hull_draft *draft,
                                         still_error *error)
{
    still_geometry *geometry = &hull->geometry;
    float growth = measure_growth(draft, &geometry->allocator);
    if (growth == 0) {
        still_geometry_free_block(geometry);
        return no_memory(error);
    }
    hull->centre = draft->centre;
    hull->outer_radius = draft->outer_radius;
    hull->inner_radius = draft->inner_radius;
    geometry->bounds = draft->bounds;
    geometry->radius =
        (float)((dvec3_length(vec3_widen(hull->centre)) + hull->outer_radius) * (1 + FLT_EPSILON));
    geometry->margin = (tree_pad(hull->outer_radius) + draft->slack) * growth;
    return geometry;
}

const still_geometry *still_hull_assemble(const hull_draft *draft, const still_vec3 *points,
                                          const still_allocator *allocator, still_error *error)
{
    hull_draft copy = *draft;
    size_t corner_count = draft->face_start[draft->face_count];
    hull_geometry *hull =
        allocate_hull(&copy, points, draft->face_count + 1, corner_count, allocator);
    if (!hull)
        return no_memory(error);
    memcpy(copy.planes, draft->planes, hull_block_count(copy.face_count) * sizeof *copy.planes);
    memcpy(copy.vertices, draft->vertices,
           hull_block_count(copy.vertex_count) * sizeof *copy.vertices);
    memcpy(copy.corners, draft->corners, corner_count * sizeof *copy.corners);
    return finish_hull(hull, draft, error);
}

/* The points that may still be corners. */
typedef struct cloud {
    const still_vec3 *points;
    uint32_t count;
    still_vec3 *owned; /* room for those that the exact hull keeps, or NULL */
    uint32_t owned_count;
    still_vec3 *few; /* room for those that a small hull keeps */
} cloud;

static still_status measure_cloud(const cloud *left, still_bounds *bounds, still_error *error)
{
    still_bounds box = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < left->count; i++) {
        still_vec3 point = left->points[i];
        if (STILL_UNLIKELY(!vec3_within(point, STILL_MAX_COORDINATE))) {
            char name[32];
            (void)snprintf(name, sizeof name, "point %u", i);
            return point_check(point, name, error);
        }
        box = bounds_include(box, point);
    }
    *bounds = box;
    return STILL_OK;
}

static still_status keep_corners(cloud *left, const exact_hull *hull, uint32_t corner_count,
                                 still_error *error)
{
    if (!left->owned) {
        left->owned = still_allocate(hull->allocator, corner_count, sizeof *left->owned);
        left->owned_count = corner_count;
        if (!left->owned)
            return still_fail_out_of_memory(error);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < left->count; i++)
        if (hull->points[i].link)
            left->owned[kept++] = left->points[i];
    left->points = left->owned;
    left->count = kept;
    return STILL_OK;
}

/* True if it only made the cloud smaller. Else `made` is the hull, or NULL after a failure. */
static bool reduce_exactly(cloud *left, const still_allocator *allocator,
                           const still_geometry **made, still_error *error)
{
    still_bounds bounds = BOUNDS_EMPTY;
    if (measure_cloud(left, &bounds, error) != STILL_OK)
        return false;
    exact_hull hull;
    bool reduced = false;
    if (still_exact_hull_build(&hull, left->points, left->count, bounds, allocator, error) ==
        STILL_OK) {
        uint32_t corner_count = still_exact_hull_mark_corners(&hull);
        if (corner_count > STILL_MAX_HULL_VERTICES)
            fail_too_many_corners(error);
        else if (corner_count == left->count)
            *made = still_exact_hull_finish(&hull, left->points, error);
        else
            reduced = keep_corners(left, &hull, corner_count, error) == STILL_OK;
    }
    still_exact_hull_free(&hull);
    return reduced;
}

#define FOUR_STARTS(at) 3 * (at), 3 * (at) + 3, 3 * (at) + 6, 3 * (at) + 9
#define SIXTEEN_STARTS(at) \
    FOUR_STARTS(at), FOUR_STARTS((at) + 4), FOUR_STARTS((at) + 8), FOUR_STARTS((at) + 12)

/* The `face_start` of every small hull. */
static const uint32_t triangle_starts[2 * SMALL_HULL_POINTS] = {
    SIXTEEN_STARTS(0),  SIXTEEN_STARTS(16), SIXTEEN_STARTS(32), SIXTEEN_STARTS(48),
    SIXTEEN_STARTS(64), SIXTEEN_STARTS(80), SIXTEEN_STARTS(96), SIXTEEN_STARTS(112)};

/* Like reduce_exactly, which it falls back on. Most small clouds are all corners, so it wraps them
 * straight into a hull of that size. */
static bool reduce_small(cloud *left, const still_allocator *allocator, const still_geometry **made,
                         still_error *error)
{
    hull_draft draft;
    draft.vertex_count = left->count;
    draft.face_count = hull_triangle_count(left->count);
    draft.face_start = triangle_starts;
    hull_geometry *hull =
        allocate_hull(&draft, left->points, 0, 3 * (size_t)draft.face_count, allocator);
    if (!hull) {
        *made = no_memory(error);
        return false;
    }
    uint32_t corner_count = STILL_ISA_PICK(still_small_hull)(left->points, &draft, left->few);
    if (corner_count == left->count) {
        *made = finish_hull(hull, &draft, error);
        return false;
    }
    still_geometry_free_block(&hull->geometry);
    if (corner_count == 0)
        return reduce_exactly(left, allocator, made, error);
    left->points = left->few;
    left->count = corner_count;
    return true;
}

static still_status check_desc(const still_hull_desc *desc, still_error *error)
{
    if (!desc)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the hull's descriptor is NULL");
    if (desc->point_count < 4)
        return still_fail(error, STILL_INVALID_ARGUMENT,
                          "a hull needs at least 4 points, but this has %zu", desc->point_count);
    if (desc->point_count > STILL_MAX_HULL_POINTS)
        return still_fail(error, STILL_OVER_LIMIT, "%zu points are more than the limit of %d",
                          desc->point_count, STILL_MAX_HULL_POINTS);
    if (!desc->points)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the hull's points are NULL");
    return STILL_OK;
}

const still_geometry *still_hull_create(const still_hull_desc *desc, still_error *error)
{
    still_allocator allocator;
    if (check_desc(desc, error) != STILL_OK ||
        still_allocator_adopt(desc->allocator, &allocator, error) != STILL_OK)
        return NULL;

    uint64_t key[2] = {0, 0};
    if (desc->cache)
        hash_points(key, desc->points, desc->point_count);
    const still_geometry *known = still_cache_find(desc->cache, key);
    if (known) {
        succeed(error);
        return known;
    }

    still_vec3 few[SMALL_HULL_POINTS];
    cloud left = {.points = desc->points, .count = (uint32_t)desc->point_count, .few = few};
    const still_geometry *made = NULL;
    for (bool reduced = true; reduced;)
        reduced = left.count <= SMALL_HULL_POINTS ? reduce_small(&left, &allocator, &made, error)
                                                  : reduce_exactly(&left, &allocator, &made, error);
    still_deallocate(&allocator, left.owned, left.owned_count, sizeof *left.owned);
    return still_cache_keep(desc->cache, key, made, error);
}

size_t still_hull_points(const still_geometry *hull, still_vec3 *points, size_t capacity)
{
    if (still_geometry_kind(hull) != STILL_SHAPE_HULL)
        return 0;
    uint32_t count = as_hull(hull)->vertex_count;
    for (uint32_t i = 0; points && i < count && i < capacity; i++)
        points[i] = hull_vertex(as_hull(hull), i);
    return count;
}

size_t still_hull_triangles(const still_geometry *hull, uint32_t *indices, size_t capacity)
{
    if (still_geometry_kind(hull) != STILL_SHAPE_HULL)
        return 0;
    const uint32_t *face_start = as_hull(hull)->face_start;
    const uint16_t *corners = as_hull(hull)->corners;
    size_t count = 0;
    for (uint32_t face = 0; face < as_hull(hull)->face_count; face++) {
        for (uint32_t at = face_start[face] + 2; at < face_start[face + 1]; at++, count++) {
            if (!indices || count >= capacity)
                continue;
            indices[3 * count] = corners[face_start[face]];
            indices[3 * count + 1] = corners[at - 1];
            indices[3 * count + 2] = corners[at];
        }
    }
    return count;
}
