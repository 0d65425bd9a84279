/** @file
 * Joints between bodies. These calls follow the rules at the top of world.h, and give
 * #STILL_STALE_HANDLE for a joint that the world lacks. Each edit wakes the joint's bodies.
 */
#ifndef STILLFRAME_JOINT_H
#define STILLFRAME_JOINT_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** A joint of a live world. All zero is no joint. Removing either of its bodies removes it. */
typedef struct still_joint {
    uint32_t slot;       /**< Its place among the joints; a freed one is used first. */
    uint32_t generation; /**< Tells apart the joints that have had that slot. */
} still_joint;

/** What a joint leaves free. That freedom is its position, which limits and motors act on. */
typedef enum still_joint_kind {
    STILL_JOINT_FIXED,     /**< Nothing; it takes no limit or motor. */
    STILL_JOINT_REVOLUTE,  /**< Turning about the axis: radians, 0 when it is added. */
    STILL_JOINT_SPHERICAL, /**< All turning. Its position is the twist about the axis. */
    STILL_JOINT_PRISMATIC, /**< Sliding along the axis: metres, 0 when it is added. */
    STILL_JOINT_DISTANCE,  /**< All but the distance between two anchors, unless limits free it. */
} still_joint_kind;

/** The range of a joint's position, in metres or radians. */
typedef struct still_joint_limits {
    bool enabled; /**< Otherwise the rest is not used. */
    float lower;  /**< An angle is at least -pi, and a distance at least 0. */
    float upper;  /**< At least `lower`. An angle is at most pi. */
    float swing;  /**< Spherical: how far the axis of `b` may lean from that of `a`; 0 to pi. */
} still_joint_limits;

/** Drives a joint's position. At speed 0 it is a brake. A spherical one also brakes the swing. */
typedef struct still_joint_motor {
    float speed;     /**< rad/s or m/s. */
    float max_force; /**< N m or N. 0: no motor. */
} still_joint_motor;

/** A joint to add, in world space, with the bodies as they lie now. Start from {0}. */
typedef struct still_joint_desc {
    still_joint_kind kind;     /**< What it leaves free. */
    still_body a;              /**< Positions are measured from this. All zero: the world. */
    still_body b;              /**< All zero: the world. It must differ from `a`. */
    still_vec3 anchor;         /**< Where they are joined; in a distance joint, the end on `a`. */
    still_vec3 anchor_b;       /**< Distance joints only: the end on `b`. */
    still_vec3 axis;           /**< Of any length. Zero only where nothing uses it. */
    still_joint_limits limits; /**< Default: none. */
    still_joint_motor motor;   /**< Default: none. */
    bool collide;              /**< Whether the two bodies still collide. Default false. */
} still_joint_desc;

/** A joint as it is now. */
typedef struct still_joint_state {
    float position;    /**< See #still_joint_kind. An angle is from -pi to pi. */
    still_vec3 force;  /**< On `b`, in newtons, at the end of the last step that moved it. */
    still_vec3 torque; /**< On `b` about its anchor, in N m. */
} still_joint_state;

/**
 * Adds a joint. It acts while both bodies are enabled and one is dynamic. `handle` may be NULL.
 *
 * @return #STILL_INVALID_ARGUMENT for a joint from a body to itself, a missing axis, limits out of
 *         order or range, or a distance joint of no length that has no limits.
 */
STILL_API still_status still_world_add_joint(still_world *world, const still_joint_desc *desc,
                                             still_joint *handle);

/** Removes a joint. Its handle is stale from then on. */
STILL_API still_status still_world_remove_joint(still_world *world, still_joint handle);

/** Replaces the limits. */
STILL_API still_status still_world_set_joint_limits(still_world *world, still_joint handle,
                                                    still_joint_limits limits);

/** Replaces the motor. */
STILL_API still_status still_world_set_joint_motor(still_world *world, still_joint handle,
                                                   still_joint_motor motor);

/** Reads a joint's position and load; the load can tell a game when to break it. */
STILL_API still_status still_world_get_joint(const still_world *world, still_joint handle,
                                             still_joint_state *state);

STILL_END_C

#endif
