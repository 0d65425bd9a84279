/* From the world's bodies to the solver's movers, and back. */
#include "lib/step/stepper.h"

typedef struct motion {
    still_vec3 velocity, spin;
    still_vec3 acceleration;
    bool runs_away; /* the rest is then zero */
} motion;

static bool has_own_motion(const stepper *s, uint32_t slot)
{
    const rigid *body = &s->rigids.at[slot];
    return !(body->flags & RIGID_ASLEEP) && slot_is_enabled(s->world, slot) &&
           (slot_is_dynamic(s->world, slot) ||
            (s->world->motions[slot] == STILL_KINEMATIC && body->character == NONE));
}

static bool within_limits(still_vec3 position, still_vec3 velocity, still_vec3 spin)
{
    return vec3_within(position, STILL_MAX_COORDINATE) && vec3_within(velocity, STILL_MAX_SPEED) &&
           vec3_within(spin, STILL_MAX_SPEED);
}

/* How a body with its own motion starts the step. */
static motion motion_of(const stepper *s, uint32_t slot)
{
    const still_world *world = s->world;
    const rigid *body = &s->rigids.at[slot];
    const body_dynamics *dynamics = &world->dynamics[slot];
    still_pose pose = slot_pose(world, slot);
    motion m = {.velocity = dynamics->linear_velocity, .spin = dynamics->angular_velocity};
    if (slot_is_dynamic(world, slot)) {
        still_vec3 pull = vec3_scale(s->totals.gravity, dynamics->gravity_factor);
        m.acceleration = vec3_add_scaled(pull, body->force, 1 / body->mass.mass);
        m.acceleration = without_locked(m.acceleration, dynamics->locks);
        m.velocity = without_locked(m.velocity, dynamics->locks);
        m.spin = without_locked(m.spin, dynamics->locks >> 3);
    } else if (body->flags & RIGID_HAS_TARGET) {
        still_quat turn = quat_multiply(body->target.rotation, quat_conjugate(pose.rotation));
        m.velocity = vec3_scale(vec3_sub(body->target.position, pose.position), 1 / s->seconds);
        m.spin = vec3_scale(turn_from_quat(turn), 1 / s->seconds);
    } else if (body->flags & RIGID_MET_TARGET) {
        m.velocity = m.spin = VEC3_ZERO;
    }
    still_vec3 last = vec3_add_scaled(m.velocity, m.acceleration, s->seconds);
    if (!within_limits(vec3_add_scaled(pose.position, last, s->seconds), last, m.spin))
        return (motion){.runs_away = true};
    return m;
}

float still_planned_travel(const stepper *s, uint32_t slot)
{
    if (!has_own_motion(s, slot))
        return 0;
    motion m = motion_of(s, slot);
    float radius = s->rigids.at[slot].mass.outer_radius + FLT_EPSILON;
    return (vec3_length(m.velocity) + vec3_length(m.spin) * radius) * s->seconds;
}

still_bounds still_bounds_swept(still_bounds box, still_vec3 shift, float swing)
{
    still_bounds end = {vec3_add(box.min, shift), vec3_add(box.max, shift)};
    return bounds_grow(bounds_union(box, end), swing);
}

float still_swing_of(const stepper *s, uint32_t slot, still_vec3 turn)
{
    if (world_record(s->world, slot)->placed.kind == STILL_SHAPE_SPHERE)
        return 0;
    return float_min(vec3_length(turn), 2) * s->rigids.at[slot].mass.outer_radius;
}

still_bounds still_needed_reach(const stepper *s, uint32_t slot)
{
    still_bounds box = still_placed_tree_bounds(&world_record(s->world, slot)->placed);
    still_vec3 shift = VEC3_ZERO;
    float swing = 0;
    if (has_own_motion(s, slot)) {
        motion m = motion_of(s, slot);
        shift = vec3_scale(vec3_add_scaled(m.velocity, m.acceleration, s->seconds), s->seconds);
        swing = still_swing_of(s, slot, vec3_scale(m.spin, s->seconds));
    } else if (s->rigids.at[slot].character != NONE) {
        const character *c = &s->characters.at[s->rigids.at[slot].character];
        shift = vec3_scale(vec3_add(vec3_add(c->walk, c->flight), c->state.ground_velocity),
                           s->seconds);
    }
    return still_bounds_swept(box, shift, swing + CONTACT_MARGIN / 2);
}

static void load_mass(const stepper *s, mover *m, still_quat rotation, still_vec3 acceleration)
{
    const rigid *body = &s->rigids.at[m->slot];
    const body_dynamics *dynamics = &s->world->dynamics[m->slot];
    float h = s->seconds / (float)s->world->substep_count, inverse = 1 / still_solver_mass(body);
    float share = body->mass.mass / still_solver_mass(body);
    m->is_dynamic = true;
    m->locks = (uint8_t)dynamics->locks;
    m->inverse_mass = without_locked((still_vec3){inverse, inverse, inverse}, dynamics->locks);
    m->inverse_inertia =
        still_world_inverse_inertia(&body->mass.inverse_inertia, rotation, dynamics->locks >> 3);
    m->inverse_inertia.diagonal = vec3_scale(m->inverse_inertia.diagonal, share);
    m->inverse_inertia.across = vec3_scale(m->inverse_inertia.across, share);
    m->velocity_gain = vec3_scale(acceleration, h * share);
    m->spin_gain = vec3_scale(tensor_apply(&m->inverse_inertia, body->torque), h);
    m->velocity_kept = 1 / (1 + h * dynamics->linear_damping);
    m->spin_kept = 1 / (1 + h * dynamics->angular_damping);
}

static void load_mover(stepper *s, uint32_t slot)
{
    rigid *body = &s->rigids.at[slot];
    motion start = motion_of(s, slot);
    still_pose pose = slot_pose(s->world, slot);
    mover *m = &s->movers.at[s->movers.count];
    *m = (mover){.velocity = start.velocity,
                 .spin = start.spin,
                 .slot = slot,
                 .turned = QUAT_IDENTITY,
                 .velocity_kept = 1,
                 .spin_kept = 1,
                 .centre = pose_apply(pose, body->mass.centre)};
    if (slot_is_dynamic(s->world, slot))
        load_mass(s, m, pose.rotation, start.acceleration);
    if (start.runs_away || !vec3_within(m->spin_gain, STILL_MAX_SPEED)) {
        still_report_stop(s, slot); /* it takes part as an obstacle, and so harms nothing */
    } else if (m->is_dynamic || body->flags & RIGID_HAS_TARGET ||
               still_planned_travel(s, slot) > 0) {
        body->mover = (uint32_t)s->movers.count++;
        return;
    }
    halt(s, slot);
}

void still_movers_load(stepper *s)
{
    list_append(&s->movers) = (mover){.slot = NONE, .turned = QUAT_IDENTITY};
    for (size_t i = 0; i < s->listed.count; i++) {
        uint32_t slot = s->listed.at[i];
        rigid *body = &s->rigids.at[slot];
        if (has_own_motion(s, slot))
            load_mover(s, slot);
        else if (s->world->motions[slot] == STILL_STATIC)
            halt(s, slot);
        bool aims = body->flags & RIGID_HAS_TARGET && body->mover != FIXED_MOVER &&
                    !slot_is_dynamic(s->world, slot);
        body->flags &= ~(RIGID_HAS_TARGET | RIGID_MET_TARGET | RIGID_JUMPED | RIGID_EDITED);
        body->flags |= aims ? RIGID_MET_TARGET : 0;
        body->force = body->torque = body->shift = VEC3_ZERO;
        body->swing = 0;
    }
    s->stats.moving_bodies = (uint32_t)s->movers.count - 1;
}

/* Its manifolds may hold anything, so they start afresh. */
static void stop_runaway(stepper *s, mover *m)
{
    rigid *body = &s->rigids.at[m->slot];
    still_report_stop(s, m->slot);
    m->velocity = m->spin = m->shift = m->turn = VEC3_ZERO;
    m->turned = QUAT_IDENTITY;
    m->burden = (burden){0};
    body->flags |= RIGID_JUMPED;
    for (uint32_t link = body->first_pair; link != NONE; link = next_pair(s, link))
        linked_pair(s, link)->manifold_count = 0;
    for (uint32_t link = body->first_joint; link != NONE; link = next_joint(s, link))
        s->joints.at[link / 2].load = (joint_load){0};
}

static still_pose pose_after(const stepper *s, const mover *m)
{
    const rigid *body = &s->rigids.at[m->slot];
    if (body->flags & RIGID_MET_TARGET)
        return body->target;
    still_pose pose = slot_pose(s->world, m->slot);
    still_vec3 arm = vec3_rotate(pose.rotation, body->mass.centre);
    still_vec3 swung = vec3_sub(arm, vec3_rotate(m->turned, arm));
    return (still_pose){vec3_add(pose.position, vec3_add(m->shift, swung)),
                        quat_normalise(quat_multiply(m->turned, pose.rotation))};
}

void still_movers_store(stepper *s)
{
    for (size_t i = 1; i < s->movers.count; i++) {
        mover *m = &s->movers.at[i];
        rigid *body = &s->rigids.at[m->slot];
        still_pose pose = pose_after(s, m);
        if (within_limits(pose.position, m->velocity, m->spin)) {
            list_append(&s->moved_slots) = m->slot;
            list_append(&s->moved_poses) = pose;
        } else {
            stop_runaway(s, m);
        }
        s->world->dynamics[m->slot].linear_velocity = m->velocity;
        s->world->dynamics[m->slot].angular_velocity = m->spin;
        body->burden = m->burden;
        body->shift = m->shift;
        body->swing = still_swing_of(s, m->slot, m->turn);
        still_note_rest(body, m, s->seconds);
    }
    still_world_write_poses(s->world, s->moved_slots.at, s->moved_poses.at, s->moved_slots.count);
}
