/* Wire frames of the live world. */
#include "lib/step/stepper.h"

enum {
    ALL_DRAW_FLAGS =
        STILL_DRAW_SHAPES | STILL_DRAW_BOUNDS | STILL_DRAW_CENTRES | STILL_DRAW_CONTACTS,
    QUARTER_SEGMENTS = 6,
};

#define MARK_LENGTH 0.1f

typedef struct pen {
    const still_draw_desc *desc;
    still_bounds region;
    uint32_t colour;
    affine frame; /* that the points of lines are in */
} pen;

static void line(const pen *p, dvec3 from, dvec3 to)
{
    p->desc->line(p->desc->context, dvec3_narrow(affine_point(&p->frame, from)),
                  dvec3_narrow(affine_point(&p->frame, to)), p->colour);
}

/* From centre + u, towards centre + v. */
static void arc(const pen *p, dvec3 centre, dvec3 u, dvec3 v, int quarters)
{
    dvec3 last = dvec3_add(centre, u);
    for (int i = 1; i <= quarters * QUARTER_SEGMENTS; i++) {
        still_quat half = quat_from_turn((still_vec3){PI * (float)i / QUARTER_SEGMENTS, 0, 0});
        dvec3 next = dvec3_add_scaled(dvec3_add_scaled(centre, u, half.w), v, half.x);
        line(p, last, next);
        last = next;
    }
}

static void draw_cube(const pen *p)
{
    for (int i = 0; i < 4; i++) {
        double a = i & 1 ? 1 : -1, b = i & 2 ? 1 : -1;
        line(p, (dvec3){-1, a, b}, (dvec3){1, a, b});
        line(p, (dvec3){a, -1, b}, (dvec3){a, 1, b});
        line(p, (dvec3){a, b, -1}, (dvec3){a, b, 1});
    }
}

/* A unit circle at -half_height, one of `top_radius` at +half_height, and the lines between. */
static void draw_tube(const pen *p, double half_height, double top_radius)
{
    static const dvec3 rim[4] = {{1, 0, 0}, {0, 0, 1}, {-1, 0, 0}, {0, 0, -1}};
    const dvec3 bottom = {0, -half_height, 0}, top = {0, half_height, 0};
    arc(p, bottom, rim[0], rim[1], 4);
    if (half_height == 0)
        return;
    arc(p, top, rim[0], rim[1], top_radius > 0 ? 4 : 0);
    for (int i = 0; i < 4; i++)
        line(p, dvec3_add(bottom, rim[i]), dvec3_add_scaled(top, rim[i], top_radius));
}

static void draw_oval(const pen *p, double half_height)
{
    draw_tube(p, half_height, 1);
    for (int end = -1; end <= 1; end += 2) {
        const dvec3 centre = {0, end * half_height, 0}, pole = {0, end, 0};
        arc(p, centre, (dvec3){1, 0, 0}, pole, 2);
        arc(p, centre, (dvec3){0, 0, 1}, pole, 2);
    }
}

/* A ball's own frame may have no size, so it is drawn in one made for it. */
static void draw_round(pen *p, const convex *piece)
{
    dvec3 along = piece->core == CORE_SEGMENT ? piece->frame.axis[1] : (dvec3){0, 0, 0};
    still_vec3 axes[3] = {[1] = dvec3_narrow(dvec3_unit_or(along, (dvec3){0, 1, 0}))};
    perpendiculars(axes[1], &axes[2], &axes[0]);
    double radius = double_max(piece->radius, FLT_MIN);
    for (int i = 0; i < 3; i++)
        p->frame.axis[i] = dvec3_scale(vec3_widen(axes[i]), radius);
    draw_oval(p, dvec3_length(along) / radius);
}

static void draw_hull(const pen *p, const hull_geometry *hull)
{
    const dvec3 centre = vec3_widen(hull->centre);
    for (uint32_t f = 0; f < hull->face_count; f++) {
        uint32_t last = hull->corners[hull->face_start[f + 1] - 1];
        for (uint32_t i = hull->face_start[f]; i < hull->face_start[f + 1]; i++) {
            if (last < hull->corners[i]) /* the other face has the edge the other way round */
                line(p, dvec3_sub(vec3_widen(hull_vertex(hull, last)), centre),
                     dvec3_sub(vec3_widen(hull_vertex(hull, hull->corners[i])), centre));
            last = hull->corners[i];
        }
    }
}

static bool draw_piece(void *context, const body_piece *found)
{
    pen *p = context;
    const convex *piece = &found->shape;
    p->frame = piece->frame;
    if (piece->core == CORE_BOX) {
        draw_cube(p);
    } else if (piece->core == CORE_TRIANGLE) {
        for (int i = 0; i < 3; i++)
            line(p, AFFINE_IDENTITY.axis[i], AFFINE_IDENTITY.axis[(i + 1) % 3]);
    } else if (piece->core == CORE_HULL) {
        draw_hull(p, piece->hull);
    } else if (piece->core == CORE_CYLINDER || piece->core == CORE_CONE) {
        draw_tube(p, 1, piece->core == CORE_CYLINDER);
    } else if (piece->core == CORE_OVAL) {
        draw_oval(p, piece->oval_half_height);
    } else {
        draw_round(p, piece);
    }
    return true;
}

static uint32_t colour_of(const still_world *world, uint32_t slot)
{
    const rigid *known = still_rigid_find(world, slot);
    if (world_record(world, slot)->flags & BODY_SENSOR)
        return STILL_COLOUR_SENSOR;
    if (slot_is_dynamic(world, slot))
        return known && known->flags & RIGID_ASLEEP ? STILL_COLOUR_ASLEEP : STILL_COLOUR_AWAKE;
    return world->motions[slot] == STILL_STATIC ? STILL_COLOUR_STATIC : STILL_COLOUR_KINEMATIC;
}

static void draw_body(pen *p, const still_world *world, uint32_t slot)
{
    const body_record *body = world_record(world, slot);
    still_bounds box = still_placed_bounds(&body->placed);
    if (!bounds_touch(box, p->region))
        return;
    p->colour = colour_of(world, slot);
    if (p->desc->flags & STILL_DRAW_SHAPES) {
        still_bounds all = still_placed_tree_bounds(&body->placed);
        still_bounds shown = bounds_intersection(all, p->region);
        STILL_ISA_PICK(still_pieces_within)(body, shown, draw_piece, p);
    }
    if (p->desc->flags & STILL_DRAW_BOUNDS) {
        p->frame = affine_from_pose(bounds_centre(box), QUAT_IDENTITY);
        affine_stretch(&p->frame, bounds_half(box));
        draw_cube(p);
    }
    if (p->desc->flags & STILL_DRAW_CENTRES && slot_is_dynamic(world, slot)) {
        still_vec3 centre = still_mass_of(&body->placed, &body->material, 0).centre;
        p->frame =
            affine_from_pose(pose_apply(placed_pose(&body->placed), centre), body->placed.rotation);
        for (int i = 0; i < 3; i++) {
            dvec3 tip = dvec3_scale(AFFINE_IDENTITY.axis[i], MARK_LENGTH);
            line(p, dvec3_negate(tip), tip);
        }
    }
}

static void draw_contacts(pen *p, const stepper *s, const pair *between)
{
    int side = !slot_is_dynamic(s->world, between->slots[0]);
    if (!(between->flags & PAIR_TOUCHING) ||
        (s->rigids.at[between->slots[0]].flags | s->rigids.at[between->slots[1]].flags) &
            RIGID_EDITED)
        return;
    still_vec3 centre = slot_centre(s, between->slots[side]);
    for (uint32_t i = 0; i < between->manifold_count; i++) {
        const manifold *m = &s->manifolds.at[between->first_manifold + i];
        for (uint32_t k = 0; k < m->count; k++) {
            still_vec3 at = vec3_add(centre, side ? m->points[k].arm_b : m->points[k].arm_a);
            if (m->points[k].separation < CONTACT_MARGIN / 4 &&
                bounds_touch(p->region, (still_bounds){at, at}))
                p->desc->line(p->desc->context, at, vec3_add_scaled(at, m->normal, MARK_LENGTH),
                              STILL_COLOUR_CONTACT);
        }
    }
}

still_status still_world_draw(const still_world *world, const still_draw_desc *desc)
{
    if (!world || !desc || !desc->line)
        return null_argument(world, "the descriptor or its line function");
    pen p = {.desc = desc,
             .region = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}}};
    if (desc->flags & ~(uint32_t)ALL_DRAW_FLAGS)
        return still_fail(world_error(world), STILL_INVALID_ARGUMENT,
                          "the draw flags 0x%x have an unknown bit", desc->flags);
    if (desc->region)
        p.region = *desc->region;
    if (!vec3_within(p.region.min, INFINITY) || !vec3_within(p.region.max, INFINITY))
        return still_fail(world_error(world), STILL_INVALID_ARGUMENT, "the region holds NaN");

    for (uint32_t slot = 0; slot < world->slot_count; slot++)
        if (slot_is_enabled(world, slot))
            draw_body(&p, world, slot);
    const stepper *s = world->extension;
    for (size_t i = 0; s && desc->flags & STILL_DRAW_CONTACTS && i < s->pairs.count; i++)
        if (s->pairs.at[i].manifold_count > 0)
            draw_contacts(&p, s, &s->pairs.at[i]);
    return STILL_OK;
}
