/* Keeps fast bodies from passing through things, by cutting their moves short after the solver.
 *
 * A body stops just inside what it would have crossed, with its speed, and the next step's contact
 * does the rest. If that obstacle moves, it takes the body along for the remainder of the step. */
#include "index/base/tasks.h"
#include "lib/step/stepper.h"

enum {
    MOVERS_PER_TASK = 256,
    MAX_ADVANCES = 100,
};

#define NO_IMPACT 2.0

/* A move at constant speeds, from time 0 to 1. */
typedef struct path {
    dvec3 centre, shift;
    still_vec3 turn;
} path;

static path path_of(const mover *m)
{
    still_vec3 turn = m->is_dynamic ? turn_from_quat(m->turned) : m->turn;
    return (path){vec3_widen(m->centre), vec3_widen(m->shift), turn};
}

static convex piece_at(const convex *start, const path *p, double time)
{
    convex piece = *start;
    if (!vec3_within(p->turn, 0)) {
        affine turn = affine_from_pose(VEC3_ZERO, quat_from_turn(vec3_scale(p->turn, (float)time)));
        piece.frame.origin = dvec3_sub(piece.frame.origin, p->centre);
        piece.frame = affine_compose(&turn, &piece.frame);
        piece.frame.origin = dvec3_add(piece.frame.origin, p->centre);
    }
    piece.frame.origin = dvec3_add_scaled(piece.frame.origin, p->shift, time);
    return piece;
}

typedef struct sweep {
    const stepper *s;
    const mover *mover;
    path path;
    still_bounds box;
    uint8_t liveliest; /* the last of the motions that count as obstacles */
    bool fixed_only;

    const convex *piece; /* of the swept body */
    uint32_t obstacle;
    path obstacle_path;
    float obstacle_travel;

    double time;
    float reach; /* how far it has moved by then, rounded up */
    uint32_t struck;
    bool may_turn; /* only its centre of mass is stopped */
} sweep;

/* The greatest speed that a spin gives a point of the core. A rod that spins about its own length
 * is slow, unless the axis of the spin `wanders` in it. */
static double fastest_turning(const convex *piece, dvec3 centre, dvec3 spin, bool wanders)
{
    double size = piece->core == CORE_HULL   ? piece->hull->outer_radius
                  : piece->core == CORE_OVAL ? 1 + piece->oval_half_height
                                             : 1;
    double sum = 0;
    for (int i = 0; i < 4; i++) {
        dvec3 arm = i < 3 ? dvec3_scale(piece->frame.axis[i], size)
                          : dvec3_sub(piece->frame.origin, centre);
        sum +=
            wanders ? dvec3_length(spin) * dvec3_length(arm) : dvec3_length(dvec3_cross(spin, arm));
    }
    return sum;
}

/* For how long from `time` the piece cannot cross a plane that turns with the obstacle and is `gap`
 * away. Its speed towards the plane is known now, and the change in that speed is bounded. */
static double safe_interval(const sweep *w, const convex *piece, double time, dvec3 normal,
                            double gap)
{
    const path *own = &w->path, *other = &w->obstacle_path;
    dvec3 spin = vec3_widen(other->turn), own_spin = dvec3_sub(vec3_widen(own->turn), spin);
    dvec3 velocity = dvec3_sub(own->shift, other->shift);
    dvec3 offset = dvec3_add_scaled(dvec3_sub(own->centre, other->centre), velocity, time);
    double swirl = fastest_turning(piece, own->centre, own_spin,
                                   dvec3_length(dvec3_cross(spin, own_spin)) > 0);

    double closing = dvec3_dot(dvec3_sub(dvec3_cross(spin, offset), velocity), normal) +
                     dvec3_length(dvec3_cross(dvec3_unit_or(own_spin, normal), normal)) * swirl;
    double speed = dvec3_length(velocity);
    double change = dvec3_length(dvec3_cross(spin, normal)) *
                    (2 * speed + dvec3_length(spin) * (dvec3_length(offset) + speed) + swirl);
    double divisor = closing + sqrt(closing * closing + 2 * change * gap);
    return divisor > 0 ? 2 * gap / divisor : NO_IMPACT;
}

/* Conservative advancement (Mirtich, 1996), from the contact at time 0: the first time at which the
 * gap is down to `target`, or -1 if that is not settled. */
static double advance(const sweep *w, const convex *a, const convex *b, convex_contact contact,
                      double target)
{
    double time = 0;
    for (int i = 0; i < MAX_ADVANCES; i++) {
        double room = double_max(contact.distance - target, 0.01 * contact.distance);
        double next = time + safe_interval(w, a, time, contact.normal, room);
        if (next >= 1)
            return NO_IMPACT;
        if (contact.distance <= 1.2 * target)
            return time;
        if (next > w->time) /* something else comes first */
            return NO_IMPACT;
        time = next;
        convex moved_a = piece_at(a, &w->path, time),
               moved_b = piece_at(b, &w->obstacle_path, time);
        STILL_ISA_PICK(still_convex_distance)(&moved_a, &moved_b, INFINITY, &contact);
        if (contact.distance <= 0)
            return time;
    }
    return a->extent == 0 && contact.distance < CONTACT_MARGIN ? time : -1;
}

/* The piece is swept a little smaller than it is, so that what it slides along does not stop it.
 * Against what it has already sunk into, only its centre is: that must never get through. */
static double time_of_impact(const sweep *w, const convex *obstacle, bool *may_turn)
{
    convex_gap_function *distance = STILL_ISA_PICK(still_convex_distance);
    double inner = still_convex_inner_radius(w->piece);
    double depth = double_min(inner / 5, CONTACT_MARGIN);
    convex_contact contact;
    convex probe = still_convex_shrunk(w->piece, depth);
    double target = double_max(depth / 2, 1e-5);
    distance(&probe, obstacle, INFINITY, &contact);
    double time =
        contact.distance > 1.3 * target ? advance(w, &probe, obstacle, contact, target) : -1;
    if (time >= 0)
        return time;

    bool is_whole = placed_is_convex(&world_record(w->s->world, w->mover->slot)->placed);
    probe = (convex){.frame.origin = is_whole ? w->path.centre : w->piece->frame.origin,
                     .core = CORE_POINT};
    *may_turn = is_whole;
    distance(&probe, obstacle, INFINITY, &contact);
    target = double_max(double_min(inner / 2, 0.7 * contact.distance), inner / 20);
    time = contact.distance > 0 ? advance(w, &probe, obstacle, contact, target) : -1;
    return time >= 0 ? time : NO_IMPACT;
}

static bool sweep_against_piece(void *context, const body_piece *found)
{
    sweep *w = context;
    bool may_turn = false;
    double time = time_of_impact(w, &found->shape, &may_turn);
    if (time == w->time && w->obstacle == w->struck)
        w->may_turn &= may_turn;
    if (time < w->time || (time == w->time && w->obstacle < w->struck)) {
        w->time = time;
        w->reach = (float)(1.001 * time * dvec3_length(w->path.shift));
        w->struck = w->obstacle;
        w->may_turn = may_turn;
    }
    return true;
}

static bool sweep_piece(void *context, const body_piece *found)
{
    sweep *w = context;
    const mover *m = w->mover;
    w->piece = &found->shape;
    /* A straight sweep of the piece, grown by all the other motion, finds what it could meet. */
    convex grown = found->shape;
    double growth =
        still_swing_of(w->s, m->slot, w->path.turn) + w->obstacle_travel + CONTACT_MARGIN;
    grown.radius += growth;
    grown.extent += growth;
    dvec3 direction = dvec3_unit_or(w->path.shift, (dvec3){0, 1, 0});
    STILL_ISA_PICK(still_pieces_near)
    (world_record(w->s->world, w->obstacle), &grown, &direction, &w->reach, sweep_against_piece, w);
    return true;
}

static float travel_of(const stepper *s, const mover *m)
{
    return m->slot == NONE ? 0 : vec3_length(m->shift) + still_swing_of(s, m->slot, m->turn);
}

static void sweep_against_body(void *context, uint32_t slot)
{
    sweep *w = context;
    const stepper *s = w->s;
    const mover *other = &s->movers.at[s->rigids.at[slot].mover];
    if (slot == w->mover->slot || s->world->motions[slot] > w->liveliest ||
        (w->fixed_only && other->slot != NONE) ||
        world_record(s->world, slot)->flags & BODY_SENSOR ||
        !still_filters_allow(s, w->mover->slot, slot))
        return;
    w->obstacle = slot;
    w->obstacle_path = path_of(other);
    w->obstacle_travel = travel_of(s, other);
    STILL_ISA_PICK(still_pieces_within)
    (world_record(s->world, w->mover->slot), w->box, sweep_piece, w);
}

/* Adds what is left of the obstacle's move after `time`. */
static void carry(mover *m, const mover *obstacle, float time)
{
    still_quat rest = quat_from_turn(vec3_scale(path_of(obstacle).turn, 1 - time));
    still_vec3 arm = vec3_add(vec3_sub(m->centre, obstacle->centre),
                              vec3_add_scaled(m->shift, obstacle->shift, -time));
    still_vec3 added =
        vec3_add_scaled(vec3_sub(vec3_rotate(rest, arm), arm), obstacle->shift, 1 - time);
    bool turns_freely = m->locks >> 3 == 0;
    m->shift = vec3_add(m->shift, without_locked(added, m->locks));
    m->turned = turns_freely ? quat_multiply(rest, m->turned) : m->turned;
}

/* Returns whether a moving obstacle took it somewhere new. */
static bool cut_short(const stepper *s, mover *m, bool fixed_only)
{
    const still_world *world = s->world;
    sweep w = {.s = s,
               .mover = m,
               .path = path_of(m),
               .liveliest = world->dynamics[m->slot].bullet ? STILL_DYNAMIC : STILL_KINEMATIC,
               .fixed_only = fixed_only,
               .time = 1,
               .reach = 1.001f * vec3_length(m->shift)};
    w.box = still_bounds_swept(still_placed_tree_bounds(&world_record(world, m->slot)->placed),
                               m->shift, still_swing_of(s, m->slot, w.path.turn));
    STILL_ISA_PICK(still_broad_query)(s, w.box, sweep_against_body, &w);
    if (w.time >= 1)
        return false;

    float time = (float)w.time;
    m->was_cut_short = true;
    m->shift = vec3_scale(m->shift, time);
    const mover *obstacle = &s->movers.at[s->rigids.at[w.struck].mover];
    if (!w.may_turn || obstacle->slot != NONE)
        m->turned = quat_from_turn(vec3_scale(w.path.turn, time));
    if (obstacle->slot != NONE) {
        carry(m, obstacle, time);
        return true;
    }
    /* It did not fall for the whole step, and would otherwise bounce higher than it should. */
    if (m->colours == 0 && !fixed_only)
        m->velocity = vec3_add_scaled(m->velocity, m->velocity_gain,
                                      (time - 1) * (float)world->substep_count);
    return false;
}

static void sweep_mover(const stepper *s, mover *m)
{
    float travel = travel_of(s, m);
    bool is_fast = is_fast_for(&s->rigids.at[m->slot], travel);
    if (m->is_dynamic && (is_fast || m->needs_sweep) && travel <= 2 * STILL_MAX_COORDINATE &&
        !(world_record(s->world, m->slot)->flags & BODY_SENSOR) && cut_short(s, m, false))
        cut_short(s, m, true);
}

static void sweep_plain_movers(void *data, size_t task)
{
    const stepper *s = data;
    size_t end = (task + 1) * MOVERS_PER_TASK;
    for (size_t i = task * MOVERS_PER_TASK; i < end && i < s->movers.count; i++)
        if (i != FIXED_MOVER && !s->world->dynamics[s->movers.at[i].slot].bullet)
            sweep_mover(s, &s->movers.at[i]);
}

/* A body that is slow itself is still swept if something fast may run it over. */
static void warn_partners(stepper *s, const mover *m)
{
    float travel = travel_of(s, m);
    for (uint32_t link = s->rigids.at[m->slot].first_pair; link != NONE;
         link = next_pair(s, link)) {
        uint32_t slot = pair_partner(s, link);
        const rigid *partner = &s->rigids.at[slot];
        if (is_fast_for(partner, travel) && (!m->is_dynamic || s->world->dynamics[slot].bullet))
            s->movers.at[partner->mover].needs_sweep = true;
    }
}

void still_sweep_fast_bodies(stepper *s)
{
    bool any_bullets = false;
    for (size_t i = 1; i < s->movers.count; i++)
        any_bullets |= s->world->dynamics[s->movers.at[i].slot].bullet;
    for (size_t i = 1; i < s->movers.count; i++)
        if (any_bullets || !s->movers.at[i].is_dynamic)
            warn_partners(s, &s->movers.at[i]);
    run_tasks(s->world->executor, sweep_plain_movers, s,
              (s->movers.count + MOVERS_PER_TASK - 1) / MOVERS_PER_TASK);
    for (size_t i = 1; i < s->movers.count; i++) {
        mover *m = &s->movers.at[i];
        if (any_bullets && s->world->dynamics[m->slot].bullet) /* these read each other's moves */
            sweep_mover(s, m);
        s->rigids.at[m->slot].flags |= m->was_cut_short ? RIGID_JUMPED : 0;
        s->stats.impacts += m->was_cut_short;
    }
}
