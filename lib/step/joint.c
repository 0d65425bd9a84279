/* Adding, editing and removing joints. */
#include "lib/step/stepper.h"

static bool is_world(still_body body)
{
    return body.slot == 0 && body.generation == 0;
}

static still_status invalid(still_world *world, const char *message)
{
    return still_fail(&world->error, STILL_INVALID_ARGUMENT, "%s", message);
}

/* Checks the limits and the motor against the kind, axis and length. */
static still_status check_joint(still_world *world, const joint *j)
{
    const still_joint_limits *limits = &j->limits;
    bool turns = j->kind == STILL_JOINT_REVOLUTE || j->kind == STILL_JOINT_SPHERICAL;
    if (!(fabsf(j->motor.speed) <= STILL_MAX_SPEED && j->motor.max_force >= 0))
        return still_fail(&world->error, STILL_INVALID_ARGUMENT,
                          "the motor's speed %g is not finite, or its force %g is not 0 or more",
                          j->motor.speed, j->motor.max_force);
    if (j->kind == STILL_JOINT_FIXED && (limits->enabled || j->motor.max_force > 0))
        return invalid(world, "a fixed joint takes no limits and no motor");
    bool needs_axis = j->kind == STILL_JOINT_REVOLUTE || j->kind == STILL_JOINT_PRISMATIC ||
                      (turns && (limits->enabled || j->motor.speed != 0));
    if (needs_axis && !j->has_axis)
        return invalid(world, "the joint's axis has no length");
    if (!limits->enabled) {
        if (j->kind == STILL_JOINT_DISTANCE && (j->length == 0 || j->motor.max_force > 0))
            return invalid(world, "a distance joint needs limits if it has a motor or no length");
        return STILL_OK;
    }
    float most = turns ? PI : STILL_MAX_COORDINATE;
    float least = j->kind == STILL_JOINT_DISTANCE ? 0 : -most;
    if (!(least <= limits->lower && limits->lower <= limits->upper && limits->upper <= most))
        return still_fail(&world->error, STILL_INVALID_ARGUMENT,
                          "the joint's limits %g and %g are not in order between %g and %g",
                          limits->lower, limits->upper, least, most);
    if (!(limits->swing >= 0 && limits->swing <= PI))
        return still_fail(&world->error, STILL_INVALID_ARGUMENT,
                          "the joint's swing limit %g is not from 0 to pi", limits->swing);
    return STILL_OK;
}

static still_status check_desc(still_world *world, const still_joint_desc *desc)
{
    if (!desc)
        return invalid(world, "the joint's descriptor is NULL");
    if ((unsigned)desc->kind > STILL_JOINT_DISTANCE)
        return invalid(world, "the joint's kind is unknown");
    still_status status = is_world(desc->a) ? STILL_OK : still_world_check_body(world, desc->a);
    if (status == STILL_OK && !is_world(desc->b))
        status = still_world_check_body(world, desc->b);
    if (status == STILL_OK && desc->a.slot == desc->b.slot &&
        is_world(desc->a) == is_world(desc->b))
        return invalid(world, "a joint cannot join a body, or the world, to itself");
    if (status == STILL_OK)
        status = point_check(desc->anchor, "the joint's anchor", &world->error);
    if (status == STILL_OK)
        status = point_check(desc->anchor_b, "the joint's second anchor", &world->error);
    return status != STILL_OK ? status
                              : finite_check(desc->axis, "the joint's axis", &world->error);
}

static void poses_of(const still_world *world, const joint *j, still_pose poses[2])
{
    for (int side = 0; side < 2; side++)
        poses[side] = j->slots[side] == NONE ? POSE_IDENTITY : slot_pose(world, j->slots[side]);
}

static joint joint_from(const still_world *world, const still_joint_desc *desc)
{
    joint j = {
        .slots = {is_world(desc->a) ? NONE : desc->a.slot, is_world(desc->b) ? NONE : desc->b.slot},
        .kind = desc->kind,
        .collide = desc->collide,
        .has_axis = !vec3_within(desc->axis, 0),
        .limits = desc->limits,
        .motor = desc->motor};
    still_pose poses[2];
    poses_of(world, &j, poses);
    still_vec3 second = desc->kind == STILL_JOINT_DISTANCE ? desc->anchor_b : desc->anchor;
    j.anchors[0] = pose_unapply(poses[0], desc->anchor);
    j.anchors[1] = pose_unapply(poses[1], second);
    j.length = vec3_length(vec3_sub(second, desc->anchor));
    j.axis = vec3_unrotate(poses[0].rotation, direction_of(desc->axis));
    j.rest = quat_multiply(quat_conjugate(poses[0].rotation), poses[1].rotation);
    return j;
}

/* Adding or removing a joint changes whether its bodies collide. One edited body is enough for
 * that, and a dynamic one disturbs less than a level would. */
static void rouse(stepper *s, const joint *j, bool pairing_changed)
{
    for (int side = 0; side < 2; side++)
        if (j->slots[side] != NONE && slot_is_dynamic(s->world, j->slots[side]))
            still_wake(s, j->slots[side]);
    if (pairing_changed && j->slots[0] != NONE && j->slots[1] != NONE)
        still_mark_edited(s, j->slots[slot_is_dynamic(s->world, j->slots[1])]);
}

still_status still_world_add_joint(still_world *world, const still_joint_desc *desc,
                                   still_joint *handle)
{
    if (handle)
        *handle = (still_joint){0};
    if (!world)
        return STILL_INVALID_ARGUMENT;
    still_status status = check_desc(world, desc);
    if (status != STILL_OK)
        return status;
    joint made = joint_from(world, desc);
    status = check_joint(world, &made);
    if (status != STILL_OK)
        return status;
    stepper *s = still_stepper_of(world);
    if (!s || !stepper_reserve(s, joints, s->joints.count + 1))
        return still_fail_out_of_memory(&world->error);

    uint32_t index = s->totals.free_joint;
    made.generation = index == NONE ? 1 : s->joints.at[index].generation + 1;
    if (index == NONE)
        index = (uint32_t)s->joints.count++;
    else
        s->totals.free_joint = s->joints.at[index].next[0];
    for (uint32_t side = 0; side < 2; side++) {
        if (made.slots[side] == NONE)
            continue;
        made.next[side] = s->rigids.at[made.slots[side]].first_joint;
        s->rigids.at[made.slots[side]].first_joint = 2 * index + side;
    }
    s->joints.at[index] = made;
    rouse(s, &made, true);
    if (handle)
        *handle = (still_joint){index, made.generation};
    return STILL_OK;
}

static void destroy_joint(stepper *s, uint32_t index)
{
    joint *j = &s->joints.at[index];
    rouse(s, j, true);
    for (uint32_t side = 0; side < 2; side++) {
        if (j->slots[side] == NONE)
            continue;
        uint32_t *link = &s->rigids.at[j->slots[side]].first_joint;
        while (*link != 2 * index + side)
            link = &s->joints.at[*link / 2].next[*link % 2];
        *link = j->next[side];
    }
    if (++j->generation != 0) { /* a slot that has had every generation is not used again */
        j->next[0] = s->totals.free_joint;
        s->totals.free_joint = index;
    }
}

void still_joints_forget(stepper *s, uint32_t slot)
{
    while (s->rigids.at[slot].first_joint != NONE)
        destroy_joint(s, s->rigids.at[slot].first_joint / 2);
}

static still_status find_joint(const still_world *world, still_joint handle, joint **found)
{
    if (!world)
        return STILL_INVALID_ARGUMENT;
    const stepper *s = world->extension;
    if (!s || handle.slot >= s->joints.count || handle.generation % 2 == 0 ||
        s->joints.at[handle.slot].generation != handle.generation)
        return still_fail(world_error(world), STILL_STALE_HANDLE,
                          "the world has no joint in slot %u with generation %u", handle.slot,
                          handle.generation);
    *found = &s->joints.at[handle.slot];
    return STILL_OK;
}

still_status still_world_remove_joint(still_world *world, still_joint handle)
{
    joint *j;
    still_status status = find_joint(world, handle, &j);
    if (status == STILL_OK)
        destroy_joint(world->extension, handle.slot);
    return status;
}

static still_status edit_joint(still_world *world, still_joint handle,
                               const still_joint_limits *limits, const still_joint_motor *motor)
{
    joint *j;
    still_status status = find_joint(world, handle, &j);
    if (status != STILL_OK)
        return status;
    joint edited = *j;
    edited.limits = limits ? *limits : j->limits;
    edited.motor = motor ? *motor : j->motor;
    status = check_joint(world, &edited);
    if (status == STILL_OK) {
        *j = edited;
        rouse(world->extension, j, false);
    }
    return status;
}

still_status still_world_set_joint_limits(still_world *world, still_joint handle,
                                          still_joint_limits limits)
{
    return edit_joint(world, handle, &limits, NULL);
}

still_status still_world_set_joint_motor(still_world *world, still_joint handle,
                                         still_joint_motor motor)
{
    return edit_joint(world, handle, NULL, &motor);
}

still_status still_world_get_joint(const still_world *world, still_joint handle,
                                   still_joint_state *state)
{
    if (!state)
        return null_argument(world, "the state");
    *state = (still_joint_state){0};
    joint *j;
    still_status status = find_joint(world, handle, &j);
    if (status != STILL_OK)
        return status;
    still_pose poses[2];
    poses_of(world, j, poses);
    *state = (still_joint_state){still_joint_position(j, poses), j->load.force, j->load.torque};
    return STILL_OK;
}
