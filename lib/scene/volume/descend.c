/* Takes a probe through one body, down to its solids and triangles. */
#include "lib/scene/volume/walk.h"
#include "lib/shape/compound.h"
#include "lib/shape/convex/screen_triangles.h"

/* The margin for all that goes into a result at this site. */
STILL_INLINE float site_margin(const probe *p, const site *where)
{
    dvec3 offset = dvec3_sub(vec3_widen(p->screen.centre), where->frame.origin);
    return p->screen.margin +
           SCREEN_MARGIN * ((float)dvec3_max_abs(offset) + where->growth * where->geometry->radius);
}

STILL_INLINE void region_of_site(region *r, const probe *p, const site *where, float margin)
{
    dvec3 centre = dvec3_sub(vec3_widen(p->screen.centre), where->frame.origin);
    dvec3 half = dvec3_add(vec3_widen(p->half), (dvec3){margin, margin, margin});
    dvec3 rounding = {1, 1, 1}, direction = p->direction;
    if (!where->is_upright) {
        affine inverse, sizes;
        if (where->is_rigid) {
            for (int i = 0; i < 3; i++)
                inverse.axis[i] = dvec3_copy(&where->frame.axis[i]);
        } else {
            affine_inverse_rows(&where->frame, inverse.axis);
            rounding = (dvec3){dvec3_length(inverse.axis[0]), dvec3_length(inverse.axis[1]),
                               dvec3_length(inverse.axis[2])};
        }
        for (int i = 0; i < 3; i++)
            sizes.axis[i] = dvec3_abs(inverse.axis[i]);
        centre = affine_pull_back(&inverse, centre);
        half = affine_pull_back(&sizes, half);
        direction = affine_pull_back(&inverse, direction);
    }
    r->stretch = where->stretch;
    r->view = NULL;
    if (p->sweeping)
        region_aim(r, dvec3_narrow(centre),
                   dvec3_narrow(dvec3_add_scaled(half, rounding, p->screen.radius)),
                   dvec3_narrow(direction));
    else
        r->box = bounds_around(dvec3_narrow(centre), dvec3_narrow(half));
}

/* A walk needs room for its worst case, which only absurd nesting leaves it without. */
static bool scans(const probe *p)
{
    return p->linear || p->top > PROBE_STACK_SIZE - TREE_STACK_SIZE;
}

static tree_ref next_in_site(probe *p, const region *r, const char *tree, uint32_t base)
{
    if (p->sweeping)
        return probe_next(p, r, tree, base, WALK_SWEPT, sizeof(triangle_leaf));
    if (r->view)
        return probe_next(p, r, tree, base, WALK_TURNED, sizeof(triangle_leaf));
    return probe_next(p, r, tree, base, WALK_STRETCHED, sizeof(triangle_leaf));
}

typedef struct surface_visit {
    const site *where;
    surface_view view;
    still_vec3 direction; /* in the screen's frame */
} surface_visit;

static void surface_visit_begin(surface_visit *visit, const probe *p, const site *where)
{
    const screen *s = &p->screen;
    dvec3 offset = dvec3_sub(where->frame.origin, vec3_widen(s->centre));
    visit->where = where;
    for (int i = 0; i < 3; i++)
        visit->view.rows[i] =
            where->is_upright
                ? s->axis[i]
                : dvec3_narrow(affine_pull_back(&where->frame, vec3_widen(s->axis[i])));
    visit->view.offset = screen_vector(s, dvec3_narrow(offset));
    visit->view.margin = site_margin(p, where);
    visit->view.only_moved = where->is_upright && !s->turned;
    visit->direction = screen_vector(s, p->heading);
}

STILL_INLINE void meet_triangle(probe *p, const surface_visit *visit, const triangle_leaf *leaf,
                                uint32_t lane, bool touches)
{
    still_vec3 corners[3];
    for (int k = 0; k < 3; k++)
        corners[k] = leaf_corner(leaf, lane, k);
    body_piece piece;
    piece_of_triangle(&piece, visit->where, corners, leaf->number[lane]);
    piece.touches = touches;
    p->meet(p, &piece);
}

/* The lanes whose triangles would not lose a tie to the probe's rival. */
STILL_INLINE uint32_t contenders(const probe *p, const site *where, lanes numbers)
{
    const element *rival = p->rival;
    if (!rival || !rival->is_surface || rival->record != where->element.record ||
        rival->part != where->element.part)
        return 255;
    return lanes_bits(lanes_int_less(lanes_int_splat(rival->triangle), numbers)) ^ 255;
}

/* The open lane with the least bound or, among those of 0, the lowest number. */
STILL_INLINE uint32_t most_promising(uint32_t open, lanes bound, lanes numbers)
{
    lanes keys = lanes_select(lanes_less(lanes_zero(), bound), bound,
                              lanes_or(numbers, lanes_int_splat(SIGN_BIT)));
    keys = lanes_select(lanes_from_bits(open), keys, lanes_int_splat(INT32_MAX));
    return lowest_bit(lanes_bits(lanes_int_equal(keys, least_key(keys))));
}

/* `is_point` if the screen is a bare point, and the view only_moved. */
STILL_INLINE void screen_and_meet(probe *p, const surface_visit *visit, tree_ref ref, bool is_point)
{
    triangle_leaf scratch;
    const triangle_leaf *leaf = surface_leaf(visit->where->geometry, ref, &scratch);
    lanes numbers = lanes_load(leaf->number);
    /* The number of a spare lane is negative. */
    triangle_verdict found = {.open = contenders(p, visit->where, numbers) & ~lanes_bits(numbers)};
    if (!found.open)
        return;
    if (is_point)
        screen_triangles_point(&visit->view, leaf, p->limit, &found);
    else if (p->sweeping && p->limit > 0)
        screen_triangles_swept(&p->screen, &visit->view, leaf, visit->direction, p->limit, &found);
    else
        screen_triangles_near(&p->screen, &visit->view, leaf, p->limit, &found);
    p->shapes_tested += LANE_COUNT;
    for (uint32_t open = found.open; open;) {
        uint32_t lane = most_promising(open, found.bound, numbers);
        meet_triangle(p, visit, leaf, lane, found.touching >> lane & 1 && !p->linear);
        open &= ~(1u << lane) & contenders(p, visit->where, numbers) &
                lanes_bits(lanes_less_equal(found.bound, lanes_splat(p->limit)));
    }
}

static void meet_leaf(probe *p, const surface_visit *visit, tree_ref ref)
{
    screen_and_meet(p, visit, ref, false);
}

/* A ball at rest goes into the frame of a rigid surface, so that no box or corner need come out. */
static STILL_NOINLINE void walk_with_ball(probe *p, const site *where)
{
    dvec3 away = dvec3_sub(vec3_widen(p->screen.centre), where->frame.origin);
    still_vec3 centre =
        dvec3_narrow(where->is_upright ? away : affine_pull_back(&where->frame, away));
    const surface_visit visit = {.where = where,
                                 .view = {.rows = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                          .offset = vec3_negate(centre),
                                          .margin = site_margin(p, where),
                                          .only_moved = true}};
    ball_walk walk;
    ball_walk_begin(&walk, p, where->geometry->tree, where->geometry->root, centre,
                    visit.view.margin);
    for (tree_ref ref; (ref = ball_walk_next(&walk, p, sizeof(triangle_leaf))) != TREE_END;) {
        if (p->screen.radius == 0)
            screen_and_meet(p, &visit, ref, true);
        else
            meet_leaf(p, &visit, ref);
    }
}

static STILL_NOINLINE void walk_with_screen(probe *p, const site *where)
{
    const still_geometry *surface = where->geometry;
    surface_visit visit;
    surface_visit_begin(&visit, p, where);
    if (scans(p)) {
        uint32_t count = still_surface_leaf_count(surface);
        for (uint32_t i = 0; i < count && !probe_has_stopped(p); i++)
            meet_leaf(p, &visit, still_surface_leaf_ref(surface, i));
        return;
    }
    region r;
    region_of_site(&r, p, where, visit.view.margin);
    r.view = p->screen.turned && p->limit == 0 ? &visit.view : NULL;
    uint32_t base = probe_enter(p, surface->root);
    for (tree_ref ref; (ref = next_in_site(p, &r, surface->tree, base)) != TREE_END;)
        meet_leaf(p, &visit, ref);
}

STILL_INLINE bool is_ball_at_rest(const probe *p)
{
    return !p->sweeping && p->shape->core == CORE_POINT;
}

void STILL_ISA_NAME(still_probe_triangles)(probe *p, const site *where)
{
    if (is_ball_at_rest(p) && where->is_rigid && !scans(p))
        walk_with_ball(p, where);
    else
        walk_with_screen(p, where);
}

STILL_INLINE void meet_surface(probe *p, const site *where)
{
    if (p->meet_surface)
        p->meet_surface(p, where);
    else
        STILL_ISA_NAME(still_probe_triangles)(p, where);
}

static void meet_placed(probe *p, const placed_shape *placed, const site *outer,
                        const element *found, uint64_t path);

static void meet_part(probe *p, const site *compound, const placed_shape *part)
{
    element found = compound->element;
    uint64_t path = compound->path;
    if (part->tag != STILL_NO_INDEX) {
        found.material = geometry_material(compound->geometry, part->tag, found.material);
        if (found.part == STILL_NO_INDEX)
            found.part = part->tag;
        else
            path = path * 0x9e3779b97f4a7c15u + part->tag + 1;
    }
    meet_placed(p, part, compound, &found, path);
}

static void meet_parts(probe *p, const site *where)
{
    const compound_geometry *compound = as_compound(where->geometry);
    if (scans(p) || compound->part_count == 1) {
        for (uint32_t i = 0; i < compound->part_count && !probe_has_stopped(p); i++)
            meet_part(p, where, &compound->parts[i]);
        return;
    }
    region r;
    region_of_site(&r, p, where, site_margin(p, where));
    const char *tree = where->geometry->tree;
    uint32_t base = probe_enter(p, where->geometry->root);
    for (tree_ref ref; (ref = next_in_site(p, &r, tree, base)) != TREE_END;)
        meet_part(p, where, tree_at(tree, ref));
}

static void site_of_placed(site *where, const placed_shape *placed, const site *outer)
{
    bool turns = !quat_is_identity(placed->rotation), scales = placed_is_scaled(placed);
    affine frame = AFFINE_IDENTITY;
    frame.origin = vec3_widen(placed->position);
    if (turns)
        frame = affine_from_pose(placed->position, placed->rotation);
    if (scales)
        affine_stretch(&frame, placed->size);
    where->geometry = placed->geometry;
    where->frame = outer ? affine_compose(&outer->frame, &frame) : frame;
    where->is_rigid = !scales && (!outer || outer->is_rigid);
    where->is_upright = !turns && !scales && (!outer || outer->is_upright);
    where->mirrors = !where->is_rigid && affine_determinant(&where->frame) < 0;
    still_vec3 before = outer ? outer->stretch : (still_vec3){1, 1, 1};
    float least = float_min(float_min(before.x, before.y), before.z);
    where->growth = vec3_max_abs(placed->size) * (outer ? outer->growth : 1);
    where->stretch =
        vec3_mul(vec3_abs(placed->size), turns ? (still_vec3){least, least, least} : before);
}

static STILL_NOINLINE void meet_solid(probe *p, const placed_shape *placed, const site *outer,
                                      const element *found, uint64_t path)
{
    body_piece piece;
    piece_of_solid(&piece, placed, outer ? &outer->frame : NULL, found, path);
    p->shapes_tested++;
    p->meet(p, &piece);
}

/* Whether a ball at rest is surely too far from the box or the ball that holds a body's geometry.
 * Learning that from the geometry's tree would take its whole frame first. */
STILL_INLINE bool ball_misses_geometry(const probe *p, const placed_shape *placed)
{
    const screen *s = &p->screen;
    const still_bounds *bounds = &placed->geometry->bounds;
    still_vec3 away = vec3_sub(s->centre, placed->position);
    still_vec3 local = vec3_unrotate(placed->rotation, away);
    still_vec3 from = vec3_sub(vec3_mul(bounds->min, placed->size), local);
    still_vec3 to = vec3_sub(vec3_mul(bounds->max, placed->size), local);
    still_vec3 gap = vec3_max(vec3_max(vec3_min(from, to), vec3_negate(vec3_max(from, to))),
                              (still_vec3){0, 0, 0});
    float reach = s->radius + p->limit, radius = placed_radius(placed);
    reach += s->margin + SCREEN_MARGIN * (vec3_max_abs(away) + radius + reach);
    return !p->linear && (vec3_dot(gap, gap) > reach * reach ||
                          vec3_dot(away, away) > (reach + radius) * (reach + radius));
}

static void meet_placed(probe *p, const placed_shape *placed, const site *outer,
                        const element *found, uint64_t path)
{
    if (is_ball_at_rest(p) && !outer && placed->geometry ? ball_misses_geometry(p, placed)
                                                         : probe_misses_ball(p, placed, outer))
        return;
    if (placed_is_convex(placed)) {
        meet_solid(p, placed, outer, found, path);
        return;
    }
    site where;
    site_of_placed(&where, placed, outer);
    where.element = *found;
    where.path = path;
    if (placed->kind == STILL_SHAPE_COMPOUND)
        meet_parts(p, &where);
    else
        meet_surface(p, &where);
}

void STILL_ISA_NAME(still_probe_body)(probe *p, const body_record *record)
{
    element whole = element_of_body(record);
    meet_placed(p, &record->placed, NULL, &whole, 0);
}

void STILL_ISA_NAME(still_probe_level)(probe *p, const body_record *record)
{
    static const site unmoved = {.frame.axis = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                 .stretch = {1, 1, 1},
                                 .growth = 1,
                                 .is_upright = true,
                                 .is_rigid = true};
    site where = unmoved;
    where.geometry = record->placed.geometry;
    where.element = element_of_body(record);
    meet_surface(p, &where);
}
