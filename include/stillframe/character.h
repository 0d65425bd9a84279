/** @file
 * Characters: capsules that walk. These calls follow the rules at the top of world.h.
 *
 * A character is a kinematic body that each step sweeps along after the other bodies have moved.
 * Snapshots, sensors and filters see it as any other, and the calls of world.h teleport, turn,
 * disable and remove it. A teleport also ends its fall. It crouches by still_world_set_shape(), and
 * stands still while it is not kinematic or its shape is not convex.
 */
#ifndef STILLFRAME_CHARACTER_H
#define STILLFRAME_CHARACTER_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** A character to add, in metres and radians. Start from still_character_desc_default(). */
typedef struct still_character_desc {
    still_vec3 position;  /**< Of the capsule's centre. */
    still_vec3 up;        /**< Of any length. Default (0, 1, 0). */
    float radius;         /**< Above 0. Default 0.3. */
    float half_height;    /**< Without the caps. Default 0.6, so it is 1.8 m tall. */
    float max_slope;      /**< The steepest ground that it walks on; to pi / 2. Default 0.87. */
    float step_height;    /**< The highest stair that it climbs. Default 0.35. */
    float stick_distance; /**< How far down it follows the floor in one step. Default 0.4. */
    float strength;       /**< The most that it pushes dynamic bodies with, in N. Default 500. */
    uint32_t layers;      /**< Default 1. */
    uint64_t user;        /**< The caller's own id. */
} still_character_desc;

/** What a character stands on. */
typedef enum still_ground {
    STILL_IN_AIR,      /**< It touches nothing. */
    STILL_ON_GROUND,   /**< It stands, and can walk and jump. */
    STILL_TOO_STEEP,   /**< It is on a slope past its limit, and slides down. */
    STILL_UNSUPPORTED, /**< It touches something, such as a wall, that does not hold it up. */
} still_ground;

/** A character after the last step. */
typedef struct still_character_state {
    still_ground ground;        /**< #STILL_IN_AIR before the first step. */
    still_body ground_body;     /**< What it stands or slides on, or all zero. */
    still_vec3 ground_normal;   /**< Of that surface, or zero. */
    still_vec3 ground_velocity; /**< Of that surface under it, in m/s. */
    still_vec3 velocity;        /**< How it really moved, in m/s. */
} still_character_state;

/** The defaults that the fields name. Any thread. */
STILL_API still_character_desc still_character_desc_default(void);

/** Adds a character and gives its body. `body` may be NULL. */
STILL_API still_status still_world_add_character(still_world *world,
                                                 const still_character_desc *desc,
                                                 still_body *body);

/**
 * Sets the velocity, in m/s, at which it walks from now on, or steers in the air. The part along
 * its up axis is ignored.
 *
 * @return This and the calls below give #STILL_WRONG_MOTION for a body that is no character.
 */
STILL_API still_status still_character_walk(still_world *world, still_body body,
                                            still_vec3 velocity);

/** Has it leave the ground at `speed`, in m/s, in the next step. In the air this does nothing. */
STILL_API still_status still_character_jump(still_world *world, still_body body, float speed);

/** Reads what it stands on and how it moved. */
STILL_API still_status still_character_get_state(const still_world *world, still_body body,
                                                 still_character_state *state);

STILL_END_C

#endif
