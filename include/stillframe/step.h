/** @file
 * Stepping a world, and acting on its bodies between steps.
 *
 * These calls follow the rules at the top of world.h. The same calls in the same order give the
 * same bits on every platform, with any executor, and whether or not the world is captured.
 * Vectors are in world space. A call that sets a sleeping body in motion wakes its whole island.
 */
#ifndef STILLFRAME_STEP_H
#define STILLFRAME_STEP_H

#include <stillframe/character.h>
#include <stillframe/clock.h>
#include <stillframe/event.h>
#include <stillframe/inspect.h>
#include <stillframe/joint.h>
#include <stillframe/world.h>

STILL_BEGIN_C

/** The longest step, in seconds. Steps are tuned for 1/30 s and less. */
#define STILL_MAX_STEP 60.0f

/** The greatest speed along any axis, in m/s, and about any axis, in rad/s. */
#define STILL_MAX_SPEED 1e9f

/**
 * Moves the world on by `seconds`, and adds one tick and that time to its stamp. A step of less
 * than a nanosecond changes only the stamp, and has no events.
 *
 * A body that would pass #STILL_MAX_COORDINATE or #STILL_MAX_SPEED stops where it is, with a
 * #STILL_BODY_STOPPED event, and the step succeeds.
 *
 * @return #STILL_INVALID_ARGUMENT for a negative step, and while an enabled dynamic body has no
 *         mass or has a mesh or heightfield; #STILL_OVER_LIMIT past #STILL_MAX_STEP. After any
 *         failure, running out of memory included, the world is as it was.
 */
STILL_API still_status still_world_step(still_world *world, float seconds);

/** Replaces the gravity, in m/s^2, and wakes every body. */
STILL_API still_status still_world_set_gravity(still_world *world, still_vec3 gravity);

/** The velocity of the centre of mass, in m/s, and the spin, in rad/s. Either may be NULL. */
STILL_API still_status still_world_get_velocity(const still_world *world, still_body body,
                                                still_vec3 *linear, still_vec3 *angular);

/**
 * Sets both velocities, but for their locked axes, and cancels any target.
 *
 * @return #STILL_WRONG_MOTION for a static body or a character; #STILL_OVER_LIMIT past
 *         #STILL_MAX_SPEED.
 */
STILL_API still_status still_world_set_velocity(still_world *world, still_body body,
                                                still_vec3 linear, still_vec3 angular);

/**
 * Has the next step take a kinematic body to `target`, pushing and carrying what it meets. It then
 * stays there, though still_world_get_velocity() gives the speed of the move until the step after.
 *
 * @return #STILL_WRONG_MOTION for any other body, and for a character.
 */
STILL_API still_status still_world_move_to(still_world *world, still_body body, still_pose target);

/**
 * Adds a force, in newtons, at the centre of mass for the next step.
 *
 * @return This and the five calls below give #STILL_WRONG_MOTION unless the body is dynamic, and
 *         #STILL_INVALID_ARGUMENT if a step would refuse it.
 */
STILL_API still_status still_world_apply_force(still_world *world, still_body body,
                                               still_vec3 force);

/** Adds a force at `point` for the next step. */
STILL_API still_status still_world_apply_force_at(still_world *world, still_body body,
                                                  still_vec3 force, still_vec3 point);

/** Adds a torque, in N m, for the next step. */
STILL_API still_status still_world_apply_torque(still_world *world, still_body body,
                                                still_vec3 torque);

/**
 * Changes the velocity at once by an impulse, in N s, at the centre of mass.
 *
 * @return This and the two calls below give #STILL_OVER_LIMIT for a result past #STILL_MAX_SPEED.
 */
STILL_API still_status still_world_apply_impulse(still_world *world, still_body body,
                                                 still_vec3 impulse);

/** Changes both velocities at once by an impulse at `point`. */
STILL_API still_status still_world_apply_impulse_at(still_world *world, still_body body,
                                                    still_vec3 impulse, still_vec3 point);

/** Changes the spin at once by an angular impulse, in N m s. */
STILL_API still_status still_world_apply_angular_impulse(still_world *world, still_body body,
                                                         still_vec3 impulse);

/** Wakes a dynamic body and its island. #STILL_WRONG_MOTION for any other. */
STILL_API still_status still_world_wake(still_world *world, still_body body);

/**
 * Stops a dynamic body and its island, and puts them to sleep until something disturbs them. This
 * works without still_world_desc::allow_sleep too. #STILL_WRONG_MOTION for any other body.
 */
STILL_API still_status still_world_sleep(still_world *world, still_body body);

/** Whether the body is asleep. Only dynamic ones ever are. */
STILL_API still_status still_world_is_asleep(const still_world *world, still_body body,
                                             bool *asleep);

/** What a body's shape, materials and given mass come to. */
typedef struct still_mass {
    float mass;        /**< kg. Meshes and heightfields add none. */
    still_vec3 centre; /**< In the body's frame. */
} still_mass;

/** The mass that the body has, or would have if it were dynamic. */
STILL_API still_status still_world_get_mass(const still_world *world, still_body body,
                                            still_mass *mass);

/** Replaces still_body_desc::mass. 0 goes back to density and volume. */
STILL_API still_status still_world_set_mass(still_world *world, still_body body, float mass);

/** Replaces still_body_desc::linear_damping and still_body_desc::angular_damping. */
STILL_API still_status still_world_set_damping(still_world *world, still_body body, float linear,
                                               float angular);

/** Replaces still_body_desc::gravity_factor. */
STILL_API still_status still_world_set_gravity_factor(still_world *world, still_body body,
                                                      float factor);

/** Replaces still_body_desc::locks. They bind dynamic bodies only. */
STILL_API still_status still_world_set_locks(still_world *world, still_body body, uint32_t locks);

/** Replaces still_body_desc::bullet. */
STILL_API still_status still_world_set_bullet(still_world *world, still_body body, bool bullet);

/** Replaces still_body_desc::ignore_layers and still_body_desc::group. */
STILL_API still_status still_world_set_collision_filter(still_world *world, still_body body,
                                                        uint32_t ignore_layers, uint32_t group);

/**
 * Says whether each of the layers in `first` collides with each of those in `second`; at first all
 * do. Two bodies pass through each other if both have layers and no two of those collide. Sensors
 * and characters follow this too; queries do not.
 */
STILL_API still_status still_world_set_layers_collide(still_world *world, uint32_t first,
                                                      uint32_t second, bool collide);

STILL_END_C

#endif
