/* Adding, removing and editing single bodies. */
#include "index/base/pose.h"
#include "lib/shape/material.h"
#include "lib/world/store.h"

#include <stillframe/geometry.h>
#include <stillframe/step.h>

enum {
    ALL_LOCKS = 2 * STILL_LOCK_ANGULAR_Z - 1
};

static const still_body_desc default_desc = {.pose = {.rotation = {0, 0, 0, 1}},
                                             .material = {.friction = 0.6f, .density = 1000},
                                             .layers = 1,
                                             .enabled = true,
                                             .gravity_factor = 1};

still_body_desc still_body_desc_default(void)
{
    return default_desc;
}

static still_status check_material(still_material material, still_error *error)
{
    if (material_is_valid(material))
        return STILL_OK;
    return still_fail(error, STILL_INVALID_ARGUMENT,
                      "the material's friction %g, restitution %g and density %g must be finite "
                      "and not negative",
                      material.friction, material.restitution, material.density);
}

static still_status check_motion(still_motion motion, still_error *error)
{
    if ((unsigned)motion <= STILL_DYNAMIC)
        return STILL_OK;
    return still_fail(error, STILL_INVALID_ARGUMENT, "the motion %d is unknown", (int)motion);
}

static still_status check_amount(float amount, const char *what, still_error *error)
{
    if (amount >= 0 && amount <= FLT_MAX)
        return STILL_OK;
    return still_fail(error, STILL_INVALID_ARGUMENT, "%s %g must be finite and not negative", what,
                      amount);
}

still_status still_velocity_check(still_vec3 velocity, const char *what, still_error *error)
{
    if (finite_check(velocity, what, error) != STILL_OK)
        return STILL_INVALID_ARGUMENT;
    if (vec3_within(velocity, STILL_MAX_SPEED))
        return STILL_OK;
    return still_fail(error, STILL_OVER_LIMIT, "%s (%g, %g, %g) is beyond the limit of %g", what,
                      velocity.x, velocity.y, velocity.z, STILL_MAX_SPEED);
}

still_status still_dynamics_check(const body_dynamics *dynamics, still_error *error)
{
    if (dynamics->locks & ~(uint32_t)ALL_LOCKS)
        return still_fail(error, STILL_INVALID_ARGUMENT, "the locks have unknown bits 0x%x",
                          (unsigned)(dynamics->locks & ~(uint32_t)ALL_LOCKS));
    if (!isfinite(dynamics->gravity_factor))
        return still_fail(error, STILL_INVALID_ARGUMENT, "the gravity factor %g is not finite",
                          dynamics->gravity_factor);
    still_status status =
        still_velocity_check(dynamics->linear_velocity, "the linear velocity", error);
    if (status == STILL_OK)
        status = still_velocity_check(dynamics->angular_velocity, "the angular velocity", error);
    if (status == STILL_OK)
        status = check_amount(dynamics->mass, "the mass", error);
    if (status == STILL_OK)
        status = check_amount(dynamics->linear_damping, "the linear damping", error);
    if (status == STILL_OK)
        status = check_amount(dynamics->angular_damping, "the angular damping", error);
    return status;
}

/* Copies the fields that still_body_desc and body_dynamics share, in either direction. */
#define COPY_DYNAMICS(to, from)                            \
    do {                                                   \
        (to)->linear_velocity = (from)->linear_velocity;   \
        (to)->angular_velocity = (from)->angular_velocity; \
        (to)->mass = (from)->mass;                         \
        (to)->linear_damping = (from)->linear_damping;     \
        (to)->angular_damping = (from)->angular_damping;   \
        (to)->gravity_factor = (from)->gravity_factor;     \
        (to)->locks = (from)->locks;                       \
        (to)->ignore_layers = (from)->ignore_layers;       \
        (to)->group = (from)->group;                       \
        (to)->bullet = (from)->bullet;                     \
    } while (0)

STILL_INLINE bool has_default_dynamics(const still_body_desc *desc)
{
    const size_t first = offsetof(still_body_desc, mass);
    return !desc->bullet &&
           same_bits(&desc->mass, &default_desc.mass, offsetof(still_body_desc, bullet) - first);
}

static body_dynamics dynamics_of(const still_body_desc *desc)
{
    body_dynamics dynamics;
    COPY_DYNAMICS(&dynamics, desc);
    return dynamics;
}

static still_status prepare_dynamics(still_world *world, const still_body_desc *desc)
{
    body_dynamics dynamics = dynamics_of(desc);
    still_status status = still_dynamics_check(&dynamics, &world->error);
    return status != STILL_OK ? status : still_world_need_dynamics(world);
}

STILL_INLINE still_status check_desc(const still_body_desc *desc, still_error *error)
{
    still_status status =
        shape_is_plain(&desc->shape) ? STILL_OK : still_shape_check(&desc->shape, error);
    if (status == STILL_OK)
        status = pose_check(desc->pose, error);
    if (status == STILL_OK)
        status = check_motion(desc->motion, error);
    return status != STILL_OK ? status : check_material(desc->material, error);
}

STILL_INLINE still_status prepare_add(still_world *world, uint32_t slot,
                                      const still_body_desc *desc)
{
    still_status status = check_desc(desc, &world->error);
    if (status == STILL_OK && !has_default_dynamics(desc))
        status = prepare_dynamics(world, desc);
    if (status == STILL_OK && (slot >= world->slot_capacity || slot >= STILL_MAX_BODIES))
        status = still_world_reserve_slots(world, (size_t)slot + 1);
    const tier *stage = world->store->stage;
    if (status == STILL_OK && (!stage || stage->count == stage->capacity))
        status = still_stage_reserve(world, 1, world->known_slots + 1);
    return status;
}

still_status still_world_add(still_world *world, const still_body_desc *desc, still_body *body)
{
    if (body)
        *body = (still_body){0};
    if (!world)
        return STILL_INVALID_ARGUMENT;
    if (!desc)
        return still_fail(&world->error, STILL_INVALID_ARGUMENT, "the body's descriptor is NULL");
    bool reuses = world->free_count > 0;
    uint32_t slot = reuses ? world->free_slots[world->free_count - 1] : world->slot_count;
    still_status status = prepare_add(world, slot, desc);
    if (status != STILL_OK)
        return status;
    placed_shape placed;
    place_bare(&placed, &desc->shape, &desc->pose);
    if (STILL_UNLIKELY(shape_has_offset(&desc->shape))) {
        placed_shape wrapped = placed;
        status = still_placed_set_shape(&wrapped, &desc->shape, &world->allocator, &world->error);
        if (status != STILL_OK)
            return status;
        placed = wrapped;
    } else if (placed.geometry) {
        still_geometry_retain(placed.geometry);
    }
    placed.tag = desc->layers;
    body_record state = {.placed = placed,
                         .slot = slot,
                         .generation = reuses ? world_record(world, slot)->generation + 1 : 1,
                         .user = desc->user,
                         .material = desc->material,
                         .flags = BODY_ALIVE | (desc->enabled ? BODY_ENABLED : 0) |
                                  (desc->sensor ? BODY_SENSOR : 0)};
    stage_state(world, &state);
    world->free_count -= reuses;
    world->slot_count += !reuses;
    world->motions[slot] = (uint8_t)desc->motion;
    if (world->dynamics)
        world->dynamics[slot] = dynamics_of(desc);
    if (body)
        *body = (still_body){slot, state.generation};
    return world_announce(world, slot, EDIT_ADDED);
}

still_status still_world_remove(still_world *world, still_body body)
{
    still_status status = still_world_check_body(world, body);
    if (status == STILL_OK)
        status = still_world_reserve(world, 1);
    if (status != STILL_OK)
        return status;
    still_world_vacate(world, body.slot, body.generation);
    world_offer_slot(world, body.slot, body.generation);
    return world_announce(world, body.slot, EDIT_REMOVED);
}

/* An offset's wrapper is new each time, so this compares what was wrapped. */
static bool same_shape(const placed_shape *a, const placed_shape *b)
{
    still_shape one = still_placed_get_shape(a), other = still_placed_get_shape(b);
    return one.kind == other.kind && one.geometry == other.geometry &&
           same_bits(&one.size, &other.size, sizeof one.size) &&
           same_bits(&one.offset, &other.offset, sizeof one.offset);
}

still_status still_world_set_shape(still_world *world, still_body body, still_shape shape)
{
    still_status status = still_world_check_body(world, body);
    if (status == STILL_OK)
        status = still_shape_check(&shape, &world->error);
    if (status != STILL_OK)
        return status;
    placed_shape placed = world_record(world, body.slot)->placed;
    status = still_placed_set_shape(&placed, &shape, &world->allocator, &world->error);
    if (status != STILL_OK)
        return status;
    if (same_shape(&placed, &world_record(world, body.slot)->placed) ||
        (status = still_world_reserve(world, 1)) != STILL_OK) {
        still_geometry_release(placed.geometry);
        return status;
    }
    stage_place(world, body.slot, &placed);
    return world_announce(world, body.slot, EDIT_OTHER);
}

/* Sets the `size` bytes at `offset` in a body's record. */
static still_status set_field(still_world *world, still_body body, size_t offset, const void *value,
                              size_t size)
{
    still_status status = still_world_check_body(world, body);
    if (status != STILL_OK ||
        same_bits((const char *)world_record(world, body.slot) + offset, value, size))
        return status;
    status = still_world_reserve(world, 1);
    if (status != STILL_OK)
        return status;
    memcpy((char *)still_stage_edit(world, body.slot) + offset, value, size);
    return world_announce(world, body.slot, EDIT_OTHER);
}

still_status still_world_set_material(still_world *world, still_body body, still_material material)
{
    if (!world || check_material(material, &world->error) != STILL_OK)
        return STILL_INVALID_ARGUMENT;
    return set_field(world, body, offsetof(body_record, material), &material, sizeof material);
}

still_status still_world_set_layers(still_world *world, still_body body, uint32_t layers)
{
    return set_field(world, body, offsetof(body_record, placed.tag), &layers, sizeof layers);
}

still_status still_world_set_user(still_world *world, still_body body, uint64_t user)
{
    return set_field(world, body, offsetof(body_record, user), &user, sizeof user);
}

static still_status set_flag(still_world *world, still_body body, uint32_t flag, bool on)
{
    still_status status = still_world_check_body(world, body);
    if (status != STILL_OK)
        return status;
    uint32_t flags = (world_record(world, body.slot)->flags & ~flag) | (on ? flag : 0);
    return set_field(world, body, offsetof(body_record, flags), &flags, sizeof flags);
}

still_status still_world_set_enabled(still_world *world, still_body body, bool enabled)
{
    return set_flag(world, body, BODY_ENABLED, enabled);
}

still_status still_world_set_sensor(still_world *world, still_body body, bool sensor)
{
    return set_flag(world, body, BODY_SENSOR, sensor);
}

still_status still_world_set_motion(still_world *world, still_body body, still_motion motion)
{
    still_status status = still_world_check_body(world, body);
    if (status == STILL_OK)
        status = check_motion(motion, &world->error);
    if (status != STILL_OK || world->motions[body.slot] == motion)
        return status;
    world->motions[body.slot] = (uint8_t)motion;
    return world_announce(world, body.slot, EDIT_OTHER);
}

still_status still_world_get_body(const still_world *world, still_body body, still_body_desc *desc)
{
    if (!desc)
        return world_refuse_null(world, "the descriptor");
    *desc = (still_body_desc){0};
    still_status status = still_world_check_body(world, body);
    if (status != STILL_OK)
        return status;
    const body_record *record = world_record(world, body.slot);
    *desc = (still_body_desc){.shape = still_placed_get_shape(&record->placed),
                              .pose = placed_pose(&record->placed),
                              .motion = (still_motion)world->motions[body.slot],
                              .material = record->material,
                              .layers = record->placed.tag,
                              .user = record->user,
                              .enabled = record->flags & BODY_ENABLED,
                              .sensor = record->flags & BODY_SENSOR};
    body_dynamics dynamics = world->dynamics ? world->dynamics[body.slot] : DYNAMICS_DEFAULT;
    COPY_DYNAMICS(desc, &dynamics);
    return STILL_OK;
}
