/** @file
 * The live world: bodies that can be added, edited and removed.
 *
 * One thread at a time may use a world, calls that only read it included. A call that fails changes
 * nothing and leaves its outputs zero; still_world_error() then names the cause. Besides the
 * statuses that it lists, a call may give #STILL_INVALID_ARGUMENT for NULL or NaN,
 * #STILL_STALE_HANDLE for a body that the world lacks, and, if it edits, #STILL_OUT_OF_MEMORY.
 * Setting a field to the bits that it has is no change, and costs the next capture nothing.
 */
#ifndef STILLFRAME_WORLD_H
#define STILLFRAME_WORLD_H

#include <stillframe/shape.h>

STILL_BEGIN_C

/** The most slots in a world. Past it still_world_add() gives #STILL_OVER_LIMIT. */
#define STILL_MAX_BODIES 16000000

/** The largest still_world_desc::substep_count. */
#define STILL_MAX_SUBSTEPS 64

/** An owner that was captured more than this many rollbacks ago may no longer resolve. */
#define STILL_REMEMBERED_ROLLBACKS 1024

/** What moves a body in a step. The host may set the pose of any body. */
typedef enum still_motion {
    STILL_STATIC,    /**< Nothing. */
    STILL_KINEMATIC, /**< Its velocity alone. */
    STILL_DYNAMIC,   /**< Gravity, forces and contacts. */
} still_motion;

/** Bits of still_body_desc::locks: the world axes that a step does not move along or turn about. */
enum still_locks {
    STILL_LOCK_LINEAR_X = 1 << 0,  /**< No motion along x. */
    STILL_LOCK_LINEAR_Y = 1 << 1,  /**< No motion along y. */
    STILL_LOCK_LINEAR_Z = 1 << 2,  /**< No motion along z. */
    STILL_LOCK_ANGULAR_X = 1 << 3, /**< No turning about x. */
    STILL_LOCK_ANGULAR_Y = 1 << 4, /**< No turning about y. */
    STILL_LOCK_ANGULAR_Z = 1 << 5, /**< No turning about z. */
};

/** When a world was as it is. */
typedef struct still_stamp {
    uint64_t tick; /**< Steps so far, or the host's own count. */
    double time;   /**< Seconds. */
} still_stamp;

/** How to make a world. Start from still_world_desc_default(). */
typedef struct still_world_desc {
    still_vec3 gravity;               /**< m/s^2. Default (0, -9.81, 0). */
    bool allow_sleep;                 /**< Whether steps skip bodies at rest. Default true. */
    uint32_t substep_count;           /**< Solver passes in each step. Default 4, as is 0. */
    const still_allocator *allocator; /**< Copied; snapshots use it too. Default NULL. */
    const still_executor *executor;   /**< Copied; used until the world goes. Default NULL. */
} still_world_desc;

/** A body to add. Start from still_body_desc_default(). Only steps read the fields from `mass` on.
 */
typedef struct still_body_desc {
    still_shape shape;           /**< Required. The body retains its geometry. */
    still_pose pose;             /**< Default: the identity. */
    still_motion motion;         /**< Default #STILL_STATIC. */
    still_material material;     /**< Default: friction 0.6, restitution 0, density 1000. */
    uint32_t layers;             /**< Bits that filters test. Default 1. */
    uint64_t user;               /**< The caller's own id, returned in every result. */
    bool enabled;                /**< Default true. A disabled body is never found. */
    bool sensor;                 /**< Found only with #STILL_INCLUDE_SENSORS; blocks nothing. */
    float mass;                  /**< kg. Default 0: from density and volume. */
    still_vec3 linear_velocity;  /**< m/s. */
    still_vec3 angular_velocity; /**< rad/s, in world space. */
    float linear_damping;        /**< 1/s. Default 0. */
    float angular_damping;       /**< 1/s. Default 0. */
    float gravity_factor;        /**< Multiplies the world's gravity. Default 1. */
    uint32_t locks;              /**< Of #still_locks. Default 0. */
    uint32_t ignore_layers;      /**< It never collides with a body on one of these. Default 0. */
    uint32_t group;              /**< Bodies of one group never collide. Default 0: none. */
    bool bullet;                 /**< Swept against moving bodies too. Default false. */
} still_body_desc;

/** The defaults that the fields name. Any thread. */
STILL_API still_world_desc still_world_desc_default(void);

/** The defaults that the fields name, and no shape. Any thread. */
STILL_API still_body_desc still_body_desc_default(void);

/**
 * An empty world, for the caller to destroy. Any thread. `desc` and `error` may be NULL.
 *
 * @return NULL after #STILL_INVALID_ARGUMENT, #STILL_OVER_LIMIT or #STILL_OUT_OF_MEMORY.
 */
STILL_API still_world *still_world_create(const still_world_desc *desc, still_error *error);

/**
 * A new world with the slots, generations, bodies and stamp of `snapshot`, so that its first
 * capture has the same hash. Snapshots hold no motion, so every body starts static. The snapshot's
 * owners do not resolve in it, but their slots and generations are its handles.
 *
 * @return NULL with `error` set. `desc` and `error` may be NULL.
 */
STILL_API still_world *still_world_from_snapshot(const still_snapshot *snapshot,
                                                 const still_world_desc *desc, still_error *error);

/** Frees the world. Its snapshots and saved states stay valid. Accepts NULL. */
STILL_API void still_world_destroy(still_world *world);

/** Why the world's last failed call failed; empty if none has. It lasts until the next failure. */
STILL_API const char *still_world_error(const still_world *world);

/**
 * Gives back the memory that is kept for later captures, that of released snapshots, and geometry
 * that only removed bodies used. It may rebuild the index to do so, so call it between levels, not
 * in each frame. Accepts NULL.
 */
STILL_API void still_world_trim(still_world *world);

/**
 * Adds a body. `body` may be NULL.
 *
 * @return #STILL_OVER_LIMIT past #STILL_MAX_BODIES or #STILL_MAX_COORDINATE.
 */
STILL_API still_status still_world_add(still_world *world, const still_body_desc *desc,
                                       still_body *body);

/** Removes a body and frees its slot. Snapshots that hold it are not changed. */
STILL_API still_status still_world_remove(still_world *world, still_body body);

/** Replaces the shape, and retains its geometry. #STILL_OVER_LIMIT for a size past the limit. */
STILL_API still_status still_world_set_shape(still_world *world, still_body body,
                                             still_shape shape);

/** Replaces the material. A negative number in it is invalid. */
STILL_API still_status still_world_set_material(still_world *world, still_body body,
                                                still_material material);

/** Replaces the layers. */
STILL_API still_status still_world_set_layers(still_world *world, still_body body, uint32_t layers);

/** Replaces the caller's own id. */
STILL_API still_status still_world_set_user(still_world *world, still_body body, uint64_t user);

/** A disabled body keeps its slot and its handle, but no query or step sees it. */
STILL_API still_status still_world_set_enabled(still_world *world, still_body body, bool enabled);

/** Makes the body a sensor, or solid again. */
STILL_API still_status still_world_set_sensor(still_world *world, still_body body, bool sensor);

/** Changes what moves the body. Snapshots do not hold this. */
STILL_API still_status still_world_set_motion(still_world *world, still_body body,
                                              still_motion motion);

/**
 * Puts the body there, with no sweep. An interpolated snapshot blends the move.
 *
 * @return #STILL_OVER_LIMIT for a position beyond #STILL_MAX_COORDINATE.
 */
STILL_API still_status still_world_set_pose(still_world *world, still_body body, still_pose pose);

/**
 * still_world_set_pose() for `count` bodies, in order: all or none.
 *
 * @param[out] failed  NULL, or gets the first bad element; `count` if none is bad.
 */
STILL_API still_status still_world_set_poses(still_world *world, const still_body *bodies,
                                             const still_pose *poses, size_t count, size_t *failed);

/** Like still_world_set_pose(), but an interpolated snapshot does not blend the move. */
STILL_API still_status still_world_teleport(still_world *world, still_body body, still_pose pose);

/** The pose, with its rotation normalised. */
STILL_API still_status still_world_get_pose(const still_world *world, still_body body,
                                            still_pose *pose);

/** The body as it is now. The shape's geometry is borrowed until the body's next edit. */
STILL_API still_status still_world_get_body(const still_world *world, still_body body,
                                            still_body_desc *desc);

/** Sets what the next capture is stamped with. A step adds one tick and its time. */
STILL_API void still_world_set_stamp(still_world *world, still_stamp stamp);

/** The stamp now; zero for NULL. */
STILL_API still_stamp still_world_stamp(const still_world *world);

/** All of a world at one moment, the state of its steps included. Immutable. */
typedef struct still_saved_world still_saved_world;

/** Copies the world's state, for the caller to restore and destroy. NULL when out of memory. */
STILL_API still_saved_world *still_world_save(still_world *world);

/**
 * Rolls the world back, or forward, to a state that it saved: bodies, generations, free slots and
 * stamp. The same calls then give the same handles and the same bits again. Snapshots are not
 * changed, but owners that were captured in the abandoned future no longer resolve.
 *
 * @return #STILL_INVALID_ARGUMENT if another world saved it.
 */
STILL_API still_status still_world_restore(still_world *world, const still_saved_world *saved);

/** Frees a saved state, before or after its world, on any thread. Accepts NULL. */
STILL_API void still_saved_world_destroy(still_saved_world *saved);

STILL_END_C

#endif
