/* A ray against whatever needs a frame of its own: instanced surfaces, compounds and their parts,
 * cylinders, cones and scaled hulls. The ray goes from frame to frame in double precision. */
#include "lib/scene/ray/bodies.h"
#include "lib/shape/compound.h"

static STILL_NOINLINE void scan_surface(const search *s, probe *p, const shape_path *path,
                                        const screen_ray *screen, const exact_ray *local)
{
    const still_geometry *surface = path->placed->geometry;
    uint32_t count = still_surface_leaf_count(surface);
    for (uint32_t i = 0; i < count && !probe_is_over(p); i++) {
        triangle_leaf scratch;
        const triangle_leaf *leaf =
            surface_leaf(surface, still_surface_leaf_ref(surface, i), &scratch);
        screened found = screen_leaf(screen, IN_ANY_FRAME, p->reach, leaf);
        if (found.clear | found.unsure)
            STILL_ISA_NAME(still_try_triangles)
        (s, p, path, local, leaf, 0, found.clear | found.unsure);
        search_count_work(s, 0, TREE_WIDTH);
    }
}

static STILL_NOINLINE void trace_surface(const search *s, probe *p, const shape_path *path,
                                         const exact_ray *local)
{
    slab_ray boxes;
    screen_ray screen;
    lone_ray narrowed = narrow_ray(local, p->length);
    boxes_aim(&boxes, narrowed);
    screen_aim(&screen, narrowed);
    if (search_has_flag(s, STILL_LINEAR_SCAN))
        scan_surface(s, p, path, &screen, local);
    else if (p->goal == FIND_ANY)
        walk_surface(s, p, FIND_ANY, path, &boxes, &screen, IN_ANY_FRAME, local);
    else
        walk_surface(s, p, p->goal, path, &boxes, &screen, IN_ANY_FRAME, local);
}

static void trace_part(const search *s, probe *p, const shape_path *compound,
                       const placed_shape *part, const exact_ray *local)
{
    shape_path path = {part,
                       compound,
                       compound->record,
                       geometry_material(compound->placed->geometry, part->tag, compound->material),
                       compound->part != STILL_NO_INDEX ? compound->part : part->tag,
                       false};
    STILL_ISA_NAME(still_trace_shape)(s, p, &path, local);
}

static STILL_NOINLINE void walk_parts(const search *s, probe *p, const shape_path *path,
                                      const exact_ray *local)
{
    const still_geometry *compound = path->placed->geometry;
    slab_ray boxes;
    boxes_aim(&boxes, narrow_ray(local, p->length));
    /* In any order, since the keys would double a stack that every level of nesting has. */
    tree_ref refs[TREE_STACK_SIZE];
    size_t depth = 0;
    refs[depth++] = compound->root;
    while (depth > 0 && !probe_is_over(p)) {
        tree_ref ref = refs[--depth];
        if (tree_kind(ref) == TREE_NODE) {
            const tree_node *node = tree_at(compound->tree, ref);
            lanes entry;
            lanes touched = slab_test(&boxes, node, p->start, p->reach, &entry);
            depth += push_unordered(refs + depth, node, lanes_bits(touched));
            search_count_work(s, 1, 0);
        } else {
            trace_part(s, p, path, tree_at(compound->tree, ref), local);
        }
    }
}

static void trace_compound(const search *s, probe *p, const shape_path *path,
                           const exact_ray *local)
{
    const compound_geometry *compound = as_compound(path->placed->geometry);
    if (compound->part_count > 1 && !search_has_flag(s, STILL_LINEAR_SCAN)) {
        walk_parts(s, p, path, local);
        return;
    }
    for (uint32_t i = 0; i < compound->part_count && !probe_is_over(p); i++)
        trace_part(s, p, path, &compound->parts[i], local);
}

/* Runs a single-precision kernel from just outside the solid, so that what rounding costs depends
 * on the solid's size alone. Returns as still_ray_enter_lathed does. */
static double enter_from_nearby(const exact_ray *ray, const placed_shape *placed, dvec3 *normal)
{
    const hull_geometry *hull = as_hull(placed->geometry);
    dvec3 centre = hull ? vec3_widen(hull->centre) : (dvec3){0, 0, 0};
    double radius = hull ? hull->outer_radius : placed->size.x + placed->size.y + placed->size.z;

    double speed = dvec3_length(ray->direction);
    dvec3 unit = dvec3_scale(ray->direction, 1 / speed);
    dvec3 origin = dvec3_sub(ray->origin, centre);
    double moved = double_max(-dvec3_dot(origin, unit) - 2 * radius, 0);
    origin = dvec3_add_scaled(origin, unit, moved);
    if (dvec3_dot(origin, origin) > 9 * radius * radius)
        return NAN;

    eight_rays near = {lanes3_splat(dvec3_narrow(origin)), lanes3_splat(dvec3_narrow(unit))};
    if (hull) {
        hull_entry entry = enter_hull(hull, near, 0);
        *normal = vec3_widen(hull_normal(hull, entry.face));
        return entry.found ? (moved + entry.t) / speed : NAN;
    }
    eight_entries entry = enter_primitive(near, placed);
    *normal = vec3_widen(lanes3_first(entry.normal));
    return lanes_first_int(entry.found) ? (moved + lanes_first(entry.t)) / speed : NAN;
}

static STILL_NOINLINE void trace_solid(const search *s, probe *p, const shape_path *path,
                                       const exact_ray *local)
{
    exact_ray ray = {
        dvec3_add_scaled(local->origin, local->direction, (double)p->start / p->length),
        local->direction};
    uint32_t kind = path->placed->kind;
    dvec3 normal = {0, 0, 0};
    double entry = kind == STILL_SHAPE_CYLINDER || kind == STILL_SHAPE_CONE
                       ? still_ray_enter_lathed(&ray, path->placed, &normal)
                       : enter_from_nearby(&ray, path->placed, &normal);
    search_count_work(s, 0, 1);

    float past_start = (float)(entry * p->length);
    if (claim_solid(s, p, p->goal, path, past_start))
        report_solid(s, p, p->goal, path, past_start,
                     solid_normal(p, lanes3_splat(world_normal(normal, path)), past_start));
}

void STILL_ISA_NAME(still_trace_shape)(const search *s, probe *p, const shape_path *path,
                                       const exact_ray *outer)
{
    exact_ray local = exact_ray_into(outer, path->placed);
    if (placed_leaf_kind(path->placed) == LEAF_SURFACE)
        trace_surface(s, p, path, &local);
    else if (path->placed->kind == STILL_SHAPE_COMPOUND)
        trace_compound(s, p, path, &local);
    else
        trace_solid(s, p, path, &local);
}
