/** @file
 * What happened in a step. Events are read on the world's thread, and are in world space.
 */
#ifndef STILLFRAME_EVENT_H
#define STILLFRAME_EVENT_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** Every begin gets its end, and every enter its exit, whatever becomes of the bodies. */
typedef enum still_event_kind {
    STILL_CONTACT_BEGIN, /**< Two solid bodies, one of them dynamic, came to touch. */
    STILL_CONTACT_END,   /**< They parted, or one was removed, disabled or filtered out. */
    STILL_SENSOR_ENTER,  /**< A body that is no sensor came to overlap a sensor. */
    STILL_SENSOR_STAY,   /**< It still does, awake or not. */
    STILL_SENSOR_EXIT,   /**< It no longer does, or one was removed, disabled or filtered out. */
    STILL_BODY_STOPPED,  /**< `a` would have passed the world's limits, and was stopped. */
} still_event_kind;

/** One event. The handles in an end or an exit may be stale. */
typedef struct still_event {
    still_event_kind kind; /**< What happened. */
    still_body a;          /**< The sensor; in a contact, the body with the lower slot. */
    still_body b;          /**< The other body, if there is one. */
    uint64_t user_a;       /**< The user id of `a`. */
    uint64_t user_b;       /**< The user id of `b`. */
    still_vec3 point;      /**< Contacts: where they touch, or last did. Stops: the position. */
    still_vec3 normal;     /**< Contacts: of unit length, from `a` to `b`. */
    float impulse;         /**< A begin: the push between them during the step, in N s. */
} still_event;

/**
 * All the events of the last step that succeeded, in an order that is the same on every platform
 * and in every replay. Ends and exits that edits caused come first. The array belongs to the world
 * and lasts until the next step or restore, so bodies may be edited while it is read.
 *
 * @param[out] count  Their number; 0 for a NULL world.
 */
STILL_API const still_event *still_world_events(const still_world *world, size_t *count);

STILL_END_C

#endif
