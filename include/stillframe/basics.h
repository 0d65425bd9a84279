/** @file
 * Values, statuses and host services that the whole interface shares.
 */
#ifndef STILLFRAME_BASICS_H
#define STILLFRAME_BASICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** @cond */
#if defined(_WIN32) && defined(STILL_BUILDING)
#define STILL_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define STILL_API __attribute__((visibility("default")))
#else
#define STILL_API
#endif

#ifdef __cplusplus
#define STILL_BEGIN_C extern "C" {
#define STILL_END_C }
#else
#define STILL_BEGIN_C
#define STILL_END_C
#endif
/** @endcond */

STILL_BEGIN_C

#define STILL_VERSION_MAJOR 0 /**< Of these headers. */
#define STILL_VERSION_MINOR 1 /**< Before 1.0, a new one may change the interface. */
#define STILL_VERSION_PATCH 0 /**< A new one changes no interface. */
#define STILL_VERSION "0.1.0" /**< The three as text. */

/** The #STILL_VERSION of the library that is running. Static storage. Any thread. */
STILL_API const char *still_version(void);

/** The largest coordinate or size, in metres. Past it a call gives #STILL_OVER_LIMIT. */
#define STILL_MAX_COORDINATE 1e12f

/** The part or triangle of a shape that has none. */
#define STILL_NO_INDEX UINT32_MAX

/** A point or a direction. No axis is assumed to be up. */
typedef struct still_vec3 {
    float x; /**< Along the first axis. */
    float y; /**< Along the second. */
    float z; /**< Along the third. */
} still_vec3;

/**
 * A rotation, within 1e-3 of unit length; the identity is {0, 0, 0, 1}. Whatever takes one
 * normalises it, in such a way that normalising again changes nothing.
 */
typedef struct still_quat {
    float x; /**< The axis's x, times the sine of half the angle. */
    float y; /**< Likewise its y. */
    float z; /**< Likewise its z. */
    float w; /**< The cosine of half the angle. */
} still_quat;

/** Maps a local point p to `rotation * p + position`. */
typedef struct still_pose {
    still_vec3 position; /**< Of the local origin, in metres. */
    still_quat rotation; /**< About that origin. */
} still_pose;

/** An axis-aligned box, boundary included. It is empty when `min` exceeds `max` on any axis. */
typedef struct still_bounds {
    still_vec3 min; /**< The lowest corner, in metres. */
    still_vec3 max; /**< The highest corner, in metres. */
} still_bounds;

/** What a surface is made of. The three numbers are finite and not negative. */
typedef struct still_material {
    float friction;    /**< Coulomb coefficient. */
    float restitution; /**< The share of the closing speed that a bounce gives back. */
    float density;     /**< kg/m^3. */
    uint32_t id;       /**< The caller's own; Stillframe only returns it. */
} still_material;

/**
 * A body of a live world. All zero is no body. A new world hands out slots 0, 1, 2...; a freed
 * slot is used first, with a generation that it has never had.
 */
typedef struct still_body {
    uint32_t slot;       /**< Its place in the world. */
    uint32_t generation; /**< Tells apart the bodies that have held that slot. */
} still_body;

/**
 * A body as one capture held it: a plain value that outlives the snapshot and the world.
 * It is not a live handle; still_world_resolve() makes one.
 */
typedef struct still_owner {
    uint64_t world;             /**< Names the world. */
    uint64_t token;             /**< Names the capture. No two in a process share one. */
    uint32_t source_slot;       /**< The body's slot at the time. */
    uint32_t source_generation; /**< The body's generation at the time. */
} still_owner;

/** The live world. One thread at a time may use it. */
typedef struct still_world still_world;

/** A frozen world. Any number of threads may query it at once. */
typedef struct still_snapshot still_snapshot;

/** Says only whether a call worked. A miss is an answer, not an error. */
typedef enum still_status {
    STILL_OK = 0,           /**< It worked. */
    STILL_INVALID_ARGUMENT, /**< Such as NULL, NaN, a negative size or an unknown flag. */
    STILL_OUT_OF_MEMORY,    /**< The allocator returned NULL. */
    STILL_STALE_HANDLE,     /**< That body was removed, even if its slot is in use again. */
    STILL_FOREIGN_OWNER,    /**< The owner comes from another capture or another world. */
    STILL_WRONG_MOTION,     /**< Such as an impulse on a static body. */
    STILL_TRUNCATED,        /**< More results exist than fit; those written are valid. */
    STILL_EXPIRED,          /**< That tick is not, or no longer, in the history. */
    STILL_NOT_YET,          /**< That tick is later than any published. */
    STILL_OVER_LIMIT,       /**< Such as a position or size beyond #STILL_MAX_COORDINATE. */
    STILL_IO_ERROR,         /**< A file could not be opened, read or written. */
    STILL_CORRUPT_FILE,     /**< A file is not what it should be. */
} still_status;

/** The enumerator's own name, such as "STILL_OK". Static storage; never NULL. Any thread. */
STILL_API const char *still_status_name(still_status status);

/** Why a call failed. After a call that worked it holds #STILL_OK and an empty message. */
typedef struct still_error {
    still_status status; /**< The kind of failure. */
    char message[256];   /**< The cause: "triangle 12 uses vertex 90, but the mesh has 80". */
} still_error;

/**
 * Where an object's memory comes from; NULL in its place means the C heap. Whatever takes one
 * copies it. It must work, from any thread, until the last object made with it is released.
 */
typedef struct still_allocator {
    /** Returns NULL when out of memory. `alignment` is a power of two, at most 64. */
    void *(*allocate)(void *context, size_t size, size_t alignment);
    /** `size` is the one that was asked for. */
    void (*release)(void *context, void *memory, size_t size);
    void *context; /**< Passed to both. */
} still_allocator;

/** One of the pieces that an executor runs. */
typedef void still_task(void *data, size_t index);

/**
 * The host's threads; Stillframe starts none. NULL in its place means the calling thread.
 * Results are the same bits with any executor, or none.
 */
typedef struct still_executor {
    /**
     * Calls `task(data, i)` once for each i below `count`, in any order and on any threads, and
     * returns when all have returned. Tasks never wait for each other.
     */
    void (*run)(void *context, still_task *task, void *data, size_t count);
    void *context;         /**< Passed to `run`. */
    uint32_t worker_count; /**< How many tasks can run at once; 0 if unknown. Only a hint. */
} still_executor;

/**
 * The kernels in use: "avx2", "sse2", "neon" or "scalar". The environment variable `STILL_ISA`
 * lowers the choice. Answers are the same bits on all of them, in the default floating-point
 * mode. Static storage. Any thread.
 */
STILL_API const char *still_isa(void);

STILL_END_C

#endif
