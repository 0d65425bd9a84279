/* What the host does to bodies between steps. */
#include "lib/step/stepper.h"

enum {
    KINEMATIC = 1 << STILL_KINEMATIC,
    DYNAMIC = 1 << STILL_DYNAMIC,
};

static still_status check_motion(still_world *world, still_body body, uint32_t allowed,
                                 const char *action)
{
    static const char *const names[] = {"static", "kinematic", "dynamic"};
    still_status status = still_world_check_body(world, body);
    if (status != STILL_OK)
        return status;
    uint32_t motion = world->motions[body.slot];
    const rigid *known = still_rigid_find(world, body.slot);
    bool walks = motion == STILL_KINEMATIC && known && known->character != NONE;
    if (allowed >> motion & 1 && !walks)
        return STILL_OK;
    return still_fail(&world->error, STILL_WRONG_MOTION,
                      "the body in slot %u is %s, so it cannot %s", body.slot,
                      walks ? "a character" : names[motion], action);
}

static body_dynamics dynamics_of(const still_world *world, uint32_t slot)
{
    return world->dynamics ? world->dynamics[slot] : DYNAMICS_DEFAULT;
}

still_status still_world_get_velocity(const still_world *world, still_body body, still_vec3 *linear,
                                      still_vec3 *angular)
{
    still_status status = still_world_check_body(world, body);
    bool moves = status == STILL_OK && world->motions[body.slot] != STILL_STATIC;
    body_dynamics dynamics = moves ? dynamics_of(world, body.slot) : DYNAMICS_DEFAULT;
    if (linear)
        *linear = dynamics.linear_velocity;
    if (angular)
        *angular = dynamics.angular_velocity;
    return status;
}

still_status still_world_set_velocity(still_world *world, still_body body, still_vec3 linear,
                                      still_vec3 angular)
{
    still_status status = check_motion(world, body, KINEMATIC | DYNAMIC, "be given a velocity");
    if (status == STILL_OK)
        status = still_velocity_check(linear, "the linear velocity", &world->error);
    if (status == STILL_OK)
        status = still_velocity_check(angular, "the angular velocity", &world->error);
    if (status == STILL_OK)
        status = still_world_need_dynamics(world);
    if (status != STILL_OK)
        return status;
    body_dynamics *dynamics = &world->dynamics[body.slot];
    uint32_t locks = slot_is_dynamic(world, body.slot) ? dynamics->locks : 0;
    dynamics->linear_velocity = without_locked(linear, locks);
    dynamics->angular_velocity = without_locked(angular, locks >> 3);
    if (still_rigid_find(world, body.slot)) {
        stepper *s = world->extension;
        s->rigids.at[body.slot].flags &= ~(RIGID_HAS_TARGET | RIGID_MET_TARGET);
        if (!vec3_within(linear, 0) || !vec3_within(angular, 0))
            still_wake(s, body.slot);
    }
    return STILL_OK;
}

still_status still_world_move_to(still_world *world, still_body body, still_pose target)
{
    still_status status = check_motion(world, body, KINEMATIC, "be moved to a target");
    if (status == STILL_OK)
        status = pose_check(target, &world->error);
    if (status != STILL_OK)
        return status;
    stepper *s = still_stepper_of(world);
    if (!s)
        return STILL_OUT_OF_MEMORY;
    s->rigids.at[body.slot].target = (still_pose){target.position, quat_normalise(target.rotation)};
    s->rigids.at[body.slot].flags |= RIGID_HAS_TARGET;
    still_wake(s, body.slot);
    return STILL_OK;
}

/* A force or an impulse, with its moment about the centre of mass. */
typedef struct push {
    bool at_once;
    still_vec3 linear, angular;
    const still_vec3 *point;
} push;

static still_status add_push(stepper *s, uint32_t slot, push p)
{
    rigid *body = &s->rigids.at[slot];
    body_dynamics *dynamics = &s->world->dynamics[slot];
    still_vec3 *linear = &body->force, *angular = &body->torque;
    if (p.point)
        p.angular = vec3_cross(vec3_sub(*p.point, slot_centre(s, slot)), p.linear);
    bool is_zero = vec3_within(p.linear, 0) && vec3_within(p.angular, 0);
    if (p.at_once) {
        tensor inverse = still_world_inverse_inertia(
            &body->mass.inverse_inertia, slot_pose(s->world, slot).rotation, dynamics->locks >> 3);
        p.linear = without_locked(vec3_scale(p.linear, 1 / body->mass.mass), dynamics->locks);
        p.angular = tensor_apply(&inverse, p.angular);
        linear = &dynamics->linear_velocity;
        angular = &dynamics->angular_velocity;
    }
    still_vec3 linear_sum = vec3_add(*linear, p.linear),
               angular_sum = vec3_add(*angular, p.angular);
    if (p.at_once &&
        !(vec3_within(linear_sum, STILL_MAX_SPEED) && vec3_within(angular_sum, STILL_MAX_SPEED)))
        return still_fail(&s->world->error, STILL_OVER_LIMIT,
                          "the impulse would take the body beyond the limit of %g m/s or rad/s",
                          STILL_MAX_SPEED);
    *linear = linear_sum;
    *angular = angular_sum;
    if (!is_zero)
        still_wake(s, slot);
    return STILL_OK;
}

static still_status apply(still_world *world, still_body body, const char *what, push p)
{
    still_status status = check_motion(world, body, DYNAMIC, "take a force or an impulse");
    if (status == STILL_OK) /* one of the two is zero */
        status = finite_check(vec3_add(p.linear, p.angular), what, &world->error);
    if (status == STILL_OK && p.point)
        status = point_check(*p.point, "the point", &world->error);
    if (status != STILL_OK)
        return status;
    stepper *s = still_stepper_of(world);
    status = s ? still_rigid_need_mass(s, body.slot) : STILL_OUT_OF_MEMORY;
    return status != STILL_OK ? status : add_push(s, body.slot, p);
}

still_status still_world_apply_force(still_world *world, still_body body, still_vec3 force)
{
    return apply(world, body, "the force", (push){.linear = force});
}

still_status still_world_apply_force_at(still_world *world, still_body body, still_vec3 force,
                                        still_vec3 point)
{
    return apply(world, body, "the force", (push){.linear = force, .point = &point});
}

still_status still_world_apply_torque(still_world *world, still_body body, still_vec3 torque)
{
    return apply(world, body, "the torque", (push){.angular = torque});
}

still_status still_world_apply_impulse(still_world *world, still_body body, still_vec3 impulse)
{
    return apply(world, body, "the impulse", (push){.at_once = true, .linear = impulse});
}

still_status still_world_apply_impulse_at(still_world *world, still_body body, still_vec3 impulse,
                                          still_vec3 point)
{
    return apply(world, body, "the impulse",
                 (push){.at_once = true, .linear = impulse, .point = &point});
}

still_status still_world_apply_angular_impulse(still_world *world, still_body body,
                                               still_vec3 impulse)
{
    return apply(world, body, "the angular impulse", (push){.at_once = true, .angular = impulse});
}

still_status still_world_wake(still_world *world, still_body body)
{
    still_status status = check_motion(world, body, DYNAMIC, "be woken");
    if (status == STILL_OK && still_rigid_find(world, body.slot))
        still_wake(world->extension, body.slot);
    return status;
}

still_status still_world_sleep(still_world *world, still_body body)
{
    still_status status = check_motion(world, body, DYNAMIC, "sleep");
    if (status != STILL_OK)
        return status;
    stepper *s = still_stepper_of(world);
    if (!s)
        return STILL_OUT_OF_MEMORY;
    still_put_to_sleep(s, body.slot);
    return STILL_OK;
}

still_status still_world_is_asleep(const still_world *world, still_body body, bool *asleep)
{
    if (!asleep)
        return null_argument(world, "the place for the answer");
    still_status status = still_world_check_body(world, body);
    const rigid *known = status == STILL_OK ? still_rigid_find(world, body.slot) : NULL;
    *asleep = known && known->flags & RIGID_ASLEEP;
    return status;
}

still_status still_world_get_mass(const still_world *world, still_body body, still_mass *mass)
{
    if (!mass)
        return null_argument(world, "the place for the mass");
    *mass = (still_mass){0};
    still_status status = still_world_check_body(world, body);
    if (status == STILL_OK) {
        const body_record *record = world_record(world, body.slot);
        mass_properties all =
            still_mass_of(&record->placed, &record->material, dynamics_of(world, body.slot).mass);
        *mass = (still_mass){all.mass, all.centre};
    }
    return status;
}

/* Replaces `size` bytes of a body's dynamics, and follows that as an edit if they differ. */
static still_status set_fields(still_world *world, still_body body, size_t offset,
                               const void *value, size_t size)
{
    still_status status = still_world_check_body(world, body);
    if (status != STILL_OK)
        return status;
    body_dynamics edited = dynamics_of(world, body.slot);
    if (memcmp((char *)&edited + offset, value, size) == 0)
        return STILL_OK;
    memcpy((char *)&edited + offset, value, size);
    status = still_dynamics_check(&edited, &world->error);
    if (status == STILL_OK)
        status = still_world_need_dynamics(world);
    if (status != STILL_OK)
        return status;
    world->dynamics[body.slot] = edited;
    world_announce(world, body.slot, EDIT_OTHER);
    return STILL_OK;
}

#define SET_FIELDS(first, value) \
    set_fields(world, body, offsetof(body_dynamics, first), &(value), sizeof(value))

still_status still_world_set_mass(still_world *world, still_body body, float mass)
{
    return SET_FIELDS(mass, mass);
}

still_status still_world_set_damping(still_world *world, still_body body, float linear,
                                     float angular)
{
    _Static_assert(offsetof(body_dynamics, angular_damping) ==
                       offsetof(body_dynamics, linear_damping) + sizeof(float),
                   "set together");
    const float both[2] = {linear, angular};
    return SET_FIELDS(linear_damping, both);
}

still_status still_world_set_gravity_factor(still_world *world, still_body body, float factor)
{
    return SET_FIELDS(gravity_factor, factor);
}

still_status still_world_set_locks(still_world *world, still_body body, uint32_t locks)
{
    return SET_FIELDS(locks, locks);
}

still_status still_world_set_bullet(still_world *world, still_body body, bool bullet)
{
    return SET_FIELDS(bullet, bullet);
}

still_status still_world_set_collision_filter(still_world *world, still_body body,
                                              uint32_t ignore_layers, uint32_t group)
{
    _Static_assert(offsetof(body_dynamics, group) ==
                       offsetof(body_dynamics, ignore_layers) + sizeof(uint32_t),
                   "set together");
    const uint32_t both[2] = {ignore_layers, group};
    return SET_FIELDS(ignore_layers, both);
}

still_status still_world_set_layers_collide(still_world *world, uint32_t first, uint32_t second,
                                            bool collide)
{
    if (!world)
        return STILL_INVALID_ARGUMENT;
    stepper *s = still_stepper_of(world);
    if (!s)
        return STILL_OUT_OF_MEMORY;
    uint32_t changed = 0;
    for (uint32_t layer = 0; layer < 32; layer++) {
        uint32_t *barred = &s->totals.layers_barred[layer], before = *barred;
        uint32_t others = (first >> layer & 1 ? second : 0) | (second >> layer & 1 ? first : 0);
        *barred = collide ? before & ~others : before | others;
        changed |= *barred ^ before;
    }
    for (uint32_t slot = 0; changed && slot < s->rigids.count; slot++)
        if (world->motions[slot] != STILL_STATIC && world_record(world, slot)->placed.tag & changed)
            still_mark_edited(s, slot);
    return STILL_OK;
}

still_status still_world_set_gravity(still_world *world, still_vec3 gravity)
{
    if (!world || finite_check(gravity, "the gravity", &world->error) != STILL_OK)
        return STILL_INVALID_ARGUMENT;
    stepper *s = still_stepper_of(world);
    if (!s)
        return STILL_OUT_OF_MEMORY;
    s->totals.gravity = gravity;
    for (uint32_t slot = 0; slot < s->rigids.count; slot++)
        if (slot_is_dynamic(world, slot))
            still_wake(s, slot);
    return STILL_OK;
}
