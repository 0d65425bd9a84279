/* One step of a character: ride, get clear, walk, fall, and find the ground. Every move is swept.
 */
#include "lib/step/stepper.h"

enum {
    MAX_SLIDES = 5,
    MAX_ESCAPES = 4,
};

/* It stops this far short of things, so that the next sweep starts clear of them. */
#define SKIN 0.005f
/* A move whose cosine to a surface's normal is above this runs along it, not into it. */
#define GRAZING (-1e-3)

typedef struct walker {
    stepper *s;
    character *c;
    convex shape; /* about the origin */
    still_bounds bounds;
    still_vec3 position;
    uint32_t ignored;   /* a slot, or NONE */
    float impulse_left; /* to push with in this step */
    bool touched;
} walker;

typedef struct obstacle {
    uint32_t slot; /* NONE if there is none */
    float distance;
    still_vec3 point, normal;
} obstacle;

/* Finds the first thing along a direction or, without one, the thing that it overlaps most. */
typedef struct probe {
    const walker *w;
    convex shape;
    dvec3 direction;
    float reach; /* falls to the best distance so far */
    uint32_t slot;
    obstacle best;
} probe;

/* Ties go by the bits, so that the order in which pieces are met does not matter. */
static bool comes_first(const obstacle *a, const obstacle *b)
{
    return a->distance != b->distance ? a->distance < b->distance : memcmp(a, b, sizeof *a) < 0;
}

static bool probe_piece(void *context, const body_piece *found)
{
    probe *p = context;
    convex_contact contact;
    bool moves = !dvec3_within(p->direction, 0);
    if (moves && !STILL_ISA_PICK(still_convex_cast)(&p->shape, p->direction, &found->shape,
                                                    p->reach, &contact))
        return true;
    if (!moves || contact.distance == 0) {
        if (!STILL_ISA_PICK(still_convex_separation)(&p->shape, &found->shape, moves ? SKIN : 0,
                                                     &contact))
            return true;
        contact.distance = moves ? 0 : contact.distance;
    }
    if (moves && dvec3_dot(contact.normal, p->direction) > GRAZING)
        return true;
    obstacle met = {p->slot, (float)contact.distance, dvec3_narrow(contact.point),
                    dvec3_narrow(contact.normal)};
    if (comes_first(&met, &p->best)) {
        p->best = met;
        p->reach = float_min(p->reach, float_max(met.distance, 0) * (1 + 2 * FLT_EPSILON));
    }
    return true;
}

static void probe_body(void *context, uint32_t slot)
{
    probe *p = context;
    const stepper *s = p->w->s;
    if (slot == p->w->c->slot || slot == p->w->ignored ||
        world_record(s->world, slot)->flags & BODY_SENSOR ||
        !still_filters_allow(s, p->w->c->slot, slot))
        return;
    p->slot = slot;
    const dvec3 *direction = dvec3_within(p->direction, 0) ? NULL : &p->direction;
    STILL_ISA_PICK(still_pieces_near)
    (world_record(s->world, slot), &p->shape, direction, &p->reach, probe_piece, p);
}

static obstacle look(const walker *w, still_vec3 direction, float reach)
{
    probe p = {.w = w,
               .shape = w->shape,
               .direction = dvec3_unit_or(vec3_widen(direction), (dvec3){0}),
               .reach = reach,
               .best = {.slot = NONE, .distance = INFINITY}};
    p.shape.frame.origin = dvec3_add(p.shape.frame.origin, vec3_widen(w->position));
    still_bounds here = {vec3_add(w->bounds.min, w->position),
                         vec3_add(w->bounds.max, w->position)};
    still_bounds box = still_bounds_swept(here, vec3_scale(direction, reach),
                                          SKIN + tree_pad(bounds_largest_coordinate(here) + reach));
    STILL_ISA_PICK(still_broad_query)(w->s, box, probe_body, &p);
    return p.best;
}

/* Goes as far as it can along a unit direction. The result's distance is how far that was. */
static obstacle advance(walker *w, still_vec3 direction, float length)
{
    obstacle met = look(w, direction, length + SKIN);
    if (met.slot != NONE)
        met.distance -= SKIN / float_max(-vec3_dot(direction, met.normal), 0.1f);
    met.distance = float_clamp(met.distance, 0, length);
    w->position = vec3_add_scaled(w->position, direction, met.distance);
    return met;
}

static still_vec3 flattened(const walker *w, still_vec3 v)
{
    return vec3_add_scaled(v, w->c->up, -vec3_dot(v, w->c->up));
}

static bool is_walkable(const walker *w, still_vec3 normal)
{
    return vec3_dot(normal, w->c->up) >= w->c->min_ground_cosine;
}

/* On the edge of a stair the contact is steep though the tread is not, so this drops a point just
 * past the edge, and takes the normal of what that lands on. */
static bool finds_footing(const walker *w, obstacle *met)
{
    if (met->slot == NONE || vec3_dot(met->normal, w->c->up) <= 0.02f)
        return false;
    if (is_walkable(w, met->normal))
        return true;
    still_vec3 outward = vec3_unit_or(flattened(w, met->normal), VEC3_ZERO);
    walker toe = *w;
    toe.shape = (convex){.core = CORE_POINT, .radius = SKIN / 2, .extent = SKIN / 2};
    toe.bounds = (still_bounds){0};
    toe.position =
        vec3_add_scaled(vec3_add_scaled(met->point, outward, -2 * SKIN), w->c->up, 4 * SKIN);
    obstacle tread = look(&toe, vec3_negate(w->c->up), 8 * SKIN);
    if (tread.slot == NONE || tread.distance == 0 || !is_walkable(w, tread.normal))
        return false;
    met->normal = tread.normal;
    return true;
}

/* Speeds a dynamic body up towards the walker's own speed, as far as its strength goes. */
static void push(walker *w, const obstacle *met, still_vec3 away)
{
    stepper *s = w->s;
    if (!slot_is_dynamic(s->world, met->slot))
        return;
    body_dynamics *dynamics = &s->world->dynamics[met->slot];
    float mass = s->rigids.at[met->slot].mass.mass;
    float lag = vec3_dot(vec3_sub(dynamics->linear_velocity, w->c->walk), away);
    float impulse = float_min(lag * mass, w->impulse_left);
    if (impulse <= 0)
        return;
    w->impulse_left -= impulse;
    dynamics->linear_velocity = vec3_add_scaled(
        dynamics->linear_velocity, without_locked(away, dynamics->locks), -impulse / mass);
    still_wake(s, met->slot);
}

/* What is left of `v` along a surface, or along the crease between it and the one before. */
static still_vec3 deflected(still_vec3 v, still_vec3 normal, still_vec3 earlier)
{
    still_vec3 along = vec3_add_scaled(v, normal, -float_min(vec3_dot(v, normal), 0));
    if (vec3_dot(along, earlier) >= 0 || vec3_dot(normal, earlier) > 0.999f)
        return along;
    still_vec3 crease = vec3_unit_or(vec3_cross(normal, earlier), VEC3_ZERO);
    return vec3_scale(crease, vec3_dot(v, crease));
}

typedef enum gait {
    CARRIED, /* slides along anything */
    WALKING, /* takes steep slopes for walls, and pushes what is in the way */
    FLYING,  /* ends on ground, and loses speed to what it meets */
} gait;

/* Returns whether something that it cannot walk on was in the way. */
static bool slide(walker *w, still_vec3 move, gait how)
{
    const still_vec3 wanted = move;
    still_vec3 earlier = VEC3_ZERO;
    bool blocked = false;
    for (int i = 0; i < MAX_SLIDES && vec3_dot(move, wanted) > 1e-12f; i++) {
        float length = vec3_length(move);
        obstacle met = advance(w, vec3_scale(move, 1 / length), length);
        if (met.slot == NONE)
            break;
        w->touched = true;
        still_vec3 normal = met.normal;
        if (how == FLYING && vec3_dot(wanted, w->c->up) < 0 && finds_footing(w, &met))
            break;
        blocked |= !is_walkable(w, normal);
        if (how == WALKING && !is_walkable(w, normal)) {
            still_vec3 wall = vec3_unit_or(flattened(w, normal), normal);
            push(w, &met, wall);
            move = flattened(w, move);
            normal = wall;
        }
        move = deflected(vec3_scale(move, 1 - met.distance / length), normal, earlier);
        if (how == FLYING)
            w->c->flight = deflected(w->c->flight, normal, earlier);
        earlier = normal;
    }
    return blocked;
}

/* Comes down by at most `depth`, if there is ground there that is no higher than `highest`. */
static bool step_down(walker *w, float depth, float highest)
{
    still_vec3 start = w->position;
    obstacle met = advance(w, vec3_negate(w->c->up), depth);
    if (finds_footing(w, &met) && vec3_dot(vec3_sub(met.point, start), w->c->up) <= highest)
        return true;
    w->position = start;
    return false;
}

/* Walks, and if that is blocked also tries it a stair higher, and keeps whichever got farther. */
static void walk(walker *w, still_vec3 move, bool on_ground)
{
    const character *c = w->c;
    walker climber = *w;
    if (!slide(w, move, WALKING) || !on_ground || c->step_height == 0)
        return;
    const still_vec3 start = climber.position;
    climber.impulse_left = 0;
    float feet = (float)dvec3_dot(
        STILL_ISA_PICK(still_convex_support)(&w->shape, vec3_widen(vec3_negate(c->up))),
        vec3_widen(c->up));
    float rise = advance(&climber, c->up, c->step_height).distance;
    slide(&climber, move, WALKING);
    float lifted = vec3_dot(vec3_sub(climber.position, start), c->up);
    if (vec3_dot(vec3_sub(climber.position, w->position), move) > 0.01f * vec3_dot(move, move) &&
        step_down(&climber, rise + SKIN, feet + c->step_height - lifted))
        w->position = climber.position;
}

/* Whatever has moved into it pushes it out, but never through anything else. */
static void get_clear(walker *w)
{
    for (int i = 0; i < MAX_ESCAPES; i++) {
        obstacle met = look(w, VEC3_ZERO, 0);
        if (met.slot == NONE)
            return;
        slide(w, vec3_scale(met.normal, SKIN - met.distance), CARRIED);
    }
}

/* How far a body's move in this step took the point that is now at `point`. */
static still_vec3 carried_by(const stepper *s, uint32_t slot, still_vec3 point)
{
    const mover *m = &s->movers.at[s->rigids.at[slot].mover];
    still_vec3 arm = vec3_sub(point, m->centre);
    return vec3_add(m->shift, vec3_sub(vec3_rotate(m->turned, arm), arm));
}

static void find_ground(walker *w, bool rises, bool wedged)
{
    character *c = w->c;
    obstacle met = look(w, vec3_negate(c->up), 12 * SKIN);
    bool is_near = met.slot != NONE && met.distance * vec3_dot(met.normal, c->up) <= 2 * SKIN;
    c->state = (still_character_state){.ground = w->touched ? STILL_UNSUPPORTED : STILL_IN_AIR};
    if (!is_near || (rises && is_walkable(w, met.normal)))
        return;
    bool stands = !rises && (finds_footing(w, &met) || wedged);
    c->state.ground = stands ? STILL_ON_GROUND : STILL_TOO_STEEP;
    c->state.ground_body = (still_body){met.slot, w->s->world->slots[met.slot].generation};
    c->state.ground_normal = met.normal;
    c->state.ground_velocity =
        vec3_scale(carried_by(w->s, met.slot, w->position), 1 / w->s->seconds);
    if (stands)
        c->flight = VEC3_ZERO;
}

static void take_step(walker *w)
{
    const stepper *s = w->s;
    character *c = w->c;
    bool on_ground = c->state.ground == STILL_ON_GROUND;
    if (on_ground && world_has(s->world, c->state.ground_body)) {
        w->ignored = c->state.ground_body.slot;
        slide(w, carried_by(s, w->ignored, w->position), CARRIED);
        w->ignored = NONE;
    }
    get_clear(w);

    bool jumps = on_ground && c->jump_speed > 0;
    walk(w, vec3_scale(c->walk, s->seconds), on_ground && !jumps);
    if (on_ground && !jumps && step_down(w, c->stick_distance + SKIN, INFINITY)) {
        find_ground(w, false, false);
        return;
    }
    /* In the step that it leaves a platform it has already been carried. */
    still_vec3 inherited = on_ground ? c->state.ground_velocity : VEC3_ZERO;
    still_vec3 gain =
        vec3_scale(s->totals.gravity, s->world->dynamics[c->slot].gravity_factor * s->seconds);
    c->flight = vec3_add(vec3_add_scaled(c->flight, c->up, jumps ? c->jump_speed : 0), gain);
    still_vec3 move = vec3_scale(vec3_add_scaled(c->flight, gain, -0.5f), s->seconds);
    if (!vec3_within(move, STILL_MAX_SPEED))
        return;
    still_vec3 before = w->position;
    float climb = vec3_dot(move, c->up);
    /* Between two steep slopes it can fall no farther, and must be able to jump out. */
    bool wedged = slide(w, move, FLYING) && climb < 0 &&
                  vec3_dot(vec3_sub(w->position, before), c->up) > 0.01f * climb;
    c->flight = vec3_add(c->flight, inherited);
    find_ground(w, climb > 0, wedged);
}

static void move_character(stepper *s, character *c)
{
    placed_shape placed = world_record(s->world, c->slot)->placed;
    still_pose pose = placed_pose(&placed);
    walker w = {.s = s,
                .c = c,
                .position = pose.position,
                .ignored = NONE,
                .impulse_left = c->strength * s->seconds};
    placed.position = VEC3_ZERO;
    still_convex_from_placed(&w.shape, &placed, NULL);
    w.bounds = still_placed_tree_bounds(&placed);
    take_step(&w);
    if (!vec3_within(w.position, STILL_MAX_COORDINATE) ||
        !vec3_within(c->flight, STILL_MAX_SPEED)) {
        still_report_stop(s, c->slot);
        w.position = pose.position;
        c->flight = VEC3_ZERO;
    }
    still_vec3 shift = vec3_sub(w.position, pose.position);
    c->state.velocity = vec3_scale(shift, 1 / s->seconds);
    s->world->dynamics[c->slot].linear_velocity = c->state.velocity;
    if (vec3_within(shift, 1e-5f)) /* the rounding of finding the floor again is no move */
        return;
    pose.position = w.position;
    s->rigids.at[c->slot].flags |= RIGID_JUMPED;
    still_world_write_poses(s->world, &c->slot, &pose, 1);
}

void still_characters_move(stepper *s)
{
    for (size_t i = 0; i < s->characters.count; i++) {
        character *c = &s->characters.at[i];
        if (slot_is_enabled(s->world, c->slot) && s->world->motions[c->slot] == STILL_KINEMATIC &&
            placed_is_convex(&world_record(s->world, c->slot)->placed))
            move_character(s, c);
        c->jump_speed = 0;
    }
}
