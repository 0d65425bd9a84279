/* Adding and steering characters. walk.c moves them. */
#include "lib/step/stepper.h"

still_character_desc still_character_desc_default(void)
{
    return (still_character_desc){.up = {0, 1, 0},
                                  .radius = 0.3f,
                                  .half_height = 0.6f,
                                  .max_slope = 0.87f,
                                  .step_height = 0.35f,
                                  .stick_distance = 0.4f,
                                  .strength = 500,
                                  .layers = 1};
}

static still_status check_desc(const still_character_desc *desc, still_error *error)
{
    const struct {
        const char *name;
        float value, least, most;
    } fields[] = {
        {"radius", desc->radius, FLT_MIN, STILL_MAX_COORDINATE},
        {"slope limit", desc->max_slope, 0, PI / 2},
        {"step height", desc->step_height, 0, STILL_MAX_COORDINATE},
        {"stick distance", desc->stick_distance, 0, STILL_MAX_COORDINATE},
        {"strength", desc->strength, 0, FLT_MAX},
    };
    for (size_t i = 0; i < sizeof fields / sizeof fields[0]; i++)
        if (!(fields[i].value >= fields[i].least && fields[i].value <= fields[i].most))
            return still_fail(error, STILL_INVALID_ARGUMENT,
                              "the character's %s is %g, but must be from %g to %g", fields[i].name,
                              fields[i].value, fields[i].least, fields[i].most);
    return direction_check(desc->up, "the character's up axis", error);
}

/* Turns the y axis to `up`. */
static still_quat standing_rotation(still_vec3 up)
{
    const still_vec3 y = {0, 1, 0};
    still_vec3 axis = vec3_unit_or(vec3_cross(y, up), (still_vec3){1, 0, 0});
    return quat_normalise(quat_from_turn(vec3_scale(axis, angle_between(y, up))));
}

still_status still_world_add_character(still_world *world, const still_character_desc *desc,
                                       still_body *body)
{
    if (body)
        *body = (still_body){0};
    if (!world || !desc)
        return null_argument(world, "the character's descriptor");
    still_status status = check_desc(desc, &world->error);
    if (status != STILL_OK)
        return status;
    stepper *s = still_stepper_of(world);
    if (!s || !stepper_reserve(s, characters, s->characters.count + 1) ||
        !still_stepper_reserve_slots(s, world->slot_count + 1))
        return still_fail_out_of_memory(&world->error);

    still_vec3 up = direction_of(desc->up);
    still_body_desc capsule = still_body_desc_default();
    capsule.shape = still_capsule(desc->radius, desc->half_height);
    capsule.pose = (still_pose){desc->position, standing_rotation(up)};
    capsule.motion = STILL_KINEMATIC;
    capsule.layers = desc->layers;
    capsule.user = desc->user;
    still_body added;
    status = still_world_add(world, &capsule, &added);
    if (status != STILL_OK)
        return status;

    still_stepper_of(world); /* covers the new slot, in the room that was reserved */
    s->rigids.at[added.slot].character = (uint32_t)s->characters.count;
    float cosine = quat_from_turn((still_vec3){2 * desc->max_slope, 0, 0}).w;
    list_append(&s->characters) = (character){.slot = added.slot,
                                              .up = up,
                                              .min_ground_cosine = float_max(cosine - 1e-5f, 0.02f),
                                              .step_height = desc->step_height,
                                              .stick_distance = desc->stick_distance,
                                              .strength = desc->strength};
    if (body)
        *body = added;
    return STILL_OK;
}

void still_character_forget(stepper *s, uint32_t slot)
{
    uint32_t index = s->rigids.at[slot].character;
    if (index == NONE)
        return;
    s->characters.at[index] = s->characters.at[--s->characters.count];
    s->rigids.at[s->characters.at[index].slot].character = index;
    s->rigids.at[slot].character = NONE;
}

static still_status find_character(const still_world *world, still_body body, character **found)
{
    still_status status = still_world_check_body(world, body);
    if (status != STILL_OK)
        return status;
    const rigid *known = still_rigid_find(world, body.slot);
    if (!known || known->character == NONE)
        return still_fail(world_error(world), STILL_WRONG_MOTION,
                          "the body in slot %u is not a character", body.slot);
    *found = &((const stepper *)world->extension)->characters.at[known->character];
    return STILL_OK;
}

still_status still_character_walk(still_world *world, still_body body, still_vec3 velocity)
{
    character *c;
    still_status status = find_character(world, body, &c);
    if (status == STILL_OK)
        status = still_velocity_check(velocity, "the walking velocity", &world->error);
    if (status == STILL_OK)
        c->walk = vec3_add_scaled(velocity, c->up, -vec3_dot(velocity, c->up));
    return status;
}

still_status still_character_jump(still_world *world, still_body body, float speed)
{
    character *c;
    still_status status = find_character(world, body, &c);
    if (status != STILL_OK)
        return status;
    if (!(speed >= 0 && speed <= STILL_MAX_SPEED))
        return still_fail(&world->error, STILL_INVALID_ARGUMENT,
                          "the jump's speed is %g, but must be from 0 to %g", speed,
                          STILL_MAX_SPEED);
    c->jump_speed = speed;
    return STILL_OK;
}

still_status still_character_get_state(const still_world *world, still_body body,
                                       still_character_state *state)
{
    if (!state)
        return null_argument(world, "the state");
    character *c;
    still_status status = find_character(world, body, &c);
    *state = status == STILL_OK ? c->state : (still_character_state){0};
    return status;
}
