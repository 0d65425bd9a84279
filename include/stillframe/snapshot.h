/** @file
 * Snapshots: frozen worlds that any number of threads may read.
 *
 * A call that takes a world belongs to the world's thread. Any thread may make the others, which
 * take no lock. NULL where an object or an output is needed gives #STILL_INVALID_ARGUMENT, or zero
 * from a call that returns no status.
 */
#ifndef STILLFRAME_SNAPSHOT_H
#define STILLFRAME_SNAPSHOT_H

#include <stillframe/world.h>

STILL_BEGIN_C

/**
 * Freezes the world, with every edit so far, at a cost that follows the bodies changed since the
 * last capture. Nothing changes the result, not even the world's destruction.
 *
 * @return A reference for the caller to release; NULL when out of memory.
 */
STILL_API const still_snapshot *still_capture(still_world *world);

/**
 * The live world, for any query, with the same answers as a capture would give. It is borrowed
 * until the world's next edit, step, capture or trim; until then other threads may read it too.
 * It cannot be retained, published or interpolated. Its owners resolve like a capture's.
 *
 * @return NULL when out of memory.
 */
STILL_API const still_snapshot *still_world_view(still_world *world);

/** Adds a reference and returns `snapshot`. Returns NULL for NULL, and for a view. */
STILL_API const still_snapshot *still_snapshot_retain(const still_snapshot *snapshot);

/**
 * Drops a reference. While the world lives this never calls the allocator: the world reuses the
 * memory at its next capture. Does nothing for NULL or a view.
 */
STILL_API void still_snapshot_release(const still_snapshot *snapshot);

/** The world's stamp when it was captured. */
STILL_API still_stamp still_snapshot_stamp(const still_snapshot *snapshot);

/** How many slots the world had handed out, disabled and freed ones too. */
STILL_API size_t still_snapshot_slot_count(const still_snapshot *snapshot);

/** How many bodies it holds, disabled ones too. */
STILL_API size_t still_snapshot_body_count(const still_snapshot *snapshot);

/**
 * A hash of all that a query can see: slots, generations, poses, shapes, geometry content,
 * materials, layers, user ids and flags. Not of the stamp, token, velocities or index. Equal on
 * every platform. It reads every body.
 */
STILL_API uint64_t still_snapshot_hash(const still_snapshot *snapshot);

/**
 * Whether `owner` names a body of this very snapshot.
 *
 * @return #STILL_FOREIGN_OWNER if it comes from another capture or world, and
 *         #STILL_STALE_HANDLE if its slot and generation name no body here.
 */
STILL_API still_status still_snapshot_check_owner(const still_snapshot *snapshot,
                                                  still_owner owner);

/**
 * The live handle of a body that one of this world's snapshots held.
 *
 * @return #STILL_FOREIGN_OWNER for an owner from another world, and #STILL_STALE_HANDLE if the body
 *         has been removed or a rollback has abandoned that capture.
 */
STILL_API still_status still_world_resolve(const still_world *world, still_owner owner,
                                           still_body *body);

/** The owner under which the snapshot holds `body`; #STILL_STALE_HANDLE if it does not. */
STILL_API still_status still_snapshot_find(const still_snapshot *snapshot, still_body body,
                                           still_owner *owner);

/** A body as a snapshot holds it. */
typedef struct still_body_info {
    still_owner owner;       /**< The body. */
    uint64_t user;           /**< Its user id. */
    still_pose pose;         /**< Its pose. */
    still_shape shape;       /**< The geometry is borrowed from the snapshot. */
    still_bounds bounds;     /**< Holds the shape, in world space. */
    still_material material; /**< Its material. */
    uint32_t layers;         /**< Its layers. */
    bool enabled;            /**< Whether queries see it. */
    bool sensor;             /**< Whether it is a sensor. */
} still_body_info;

/** Reads one body. Fails as still_snapshot_check_owner() does, and then zeroes `info`. */
STILL_API still_status still_snapshot_body(const still_snapshot *snapshot, still_owner owner,
                                           still_body_info *info);

/**
 * Lists the bodies by rising slot, disabled ones too.
 *
 * @return #STILL_TRUNCATED if there are more than `capacity`; the lowest slots are kept.
 */
STILL_API still_status still_snapshot_bodies(const still_snapshot *snapshot, still_owner *owners,
                                             size_t capacity, size_t *written);

/** The union of the enabled bodies' bounds, sensors too; empty if there are none. */
STILL_API still_bounds still_snapshot_bounds(const still_snapshot *snapshot);

/** Bits of still_change::what. */
enum still_change_flags {
    STILL_ADDED = 1 << 0,   /**< Only the second snapshot has the body. */
    STILL_REMOVED = 1 << 1, /**< Only the first has it. */
    STILL_MOVED = 1 << 2,   /**< Its pose differs. */
    STILL_CHANGED = 1 << 3, /**< Its shape, material, layers, user id or flags differ. */
};

/** One body that differs between two snapshots. */
typedef struct still_change {
    still_owner before; /**< In the first snapshot; all zero if it was added. */
    still_owner after;  /**< In the second; all zero if it was removed. */
    uint64_t user;      /**< Its user id; the second snapshot's if both have it. */
    uint32_t what;      /**< Of #still_change_flags. */
} still_change;

/**
 * Lists the bodies that differ, by rising slot; in a slot that was reused, the removal comes first.
 * For two captures of one world, in either order, the time follows the edits between them. Any
 * other pair is compared slot by slot. Allocates nothing.
 *
 * @param[out] total  NULL, or gets the number of changes, written or not.
 * @return #STILL_TRUNCATED if there are more than `capacity`; the lowest slots are kept.
 */
STILL_API still_status still_snapshot_diff(const still_snapshot *before,
                                           const still_snapshot *after, still_change *changes,
                                           size_t capacity, size_t *written, size_t *total);

/**
 * The world part of the way from one capture to another, for lag compensation and for picking what
 * a renderer drew. Positions move in a straight line, and rotations at an even speed along the
 * shorter arc. Everything else happens on arrival, at `fraction` 1: until then an added body is
 * absent, a removed, disabled or teleported one stays where it was, and shapes, materials, flags
 * and the tick are those of `from`. The time is blended.
 *
 * It allocates from the world's allocator, in proportion to the edits between the two. Its owners
 * are its own, and resolve in the world.
 *
 * @param fraction  From 0 to 1.
 * @return A reference to release, or NULL with `error` set: #STILL_FOREIGN_OWNER for captures of
 *         two worlds, #STILL_INVALID_ARGUMENT for a view or an interpolated snapshot.
 */
STILL_API const still_snapshot *still_snapshot_interpolate(const still_snapshot *from,
                                                           const still_snapshot *to, float fraction,
                                                           still_error *error);

/** The memory behind a snapshot at one moment, without its geometry. */
typedef struct still_snapshot_memory {
    size_t own_bytes;    /**< What nothing else holds. */
    size_t shared_bytes; /**< What the world or other snapshots hold too. */
    uint32_t tier_count; /**< The trees that a query walks. */
} still_snapshot_memory;

/** Measures a snapshot. A released one still shares until the world's next capture or trim. */
STILL_API still_snapshot_memory still_snapshot_measure(const still_snapshot *snapshot);

STILL_END_C

#endif
