/** @file
 * What all queries share: filters, hits and statistics.
 *
 * A query takes no lock, allocates nothing and writes no shared memory, so any number of threads
 * may query one snapshot. It returns only a status; the `_explain` calls give the cause.
 *
 * - Origins and directions are finite. A direction is not zero, and may have any length.
 * - Reach is inclusive, in metres. Infinite is allowed, negative finds nothing, NaN is invalid.
 * - Touching counts, except that a ray in a triangle's own plane misses that triangle.
 * - A query that starts in or on a solid hits it at distance 0.
 * - Equal distances go to a surface before a solid, then to the lower slot, part and triangle.
 * - A batch answers each valid element exactly as the single call would. An invalid element finds
 *   nothing (is not visible), and the first one sets the status.
 */
#ifndef STILLFRAME_QUERY_H
#define STILLFRAME_QUERY_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** Bits of still_filter::flags. Any other bit is invalid. */
enum still_query_flags {
    STILL_INCLUDE_SENSORS = 1 << 0,   /**< Find sensors too. */
    STILL_SKIP_START_INSIDE = 1 << 1, /**< Ignore solids that hold the start. */
    STILL_SKIP_BACK_FACES = 1 << 2,   /**< Ignore triangles seen from behind. */
    STILL_SKIP_RESTING = 1 << 3,      /**< Sweeps: ignore what it touches but does not move into. */
    STILL_LINEAR_SCAN = 1 << 4,       /**< Test everything, with no index: the reference answer. */
};

/** What still_filter::accept is asked about. */
typedef struct still_candidate {
    still_owner owner;    /**< The body. */
    uint64_t user;        /**< Its user id. */
    uint32_t layers;      /**< Its layers. */
    uint32_t part;        /**< Of a compound, or #STILL_NO_INDEX. */
    uint32_t triangle;    /**< Of a mesh or heightfield, or #STILL_NO_INDEX. */
    uint32_t material_id; /**< Of that triangle or part if it has its own, else of the body. */
    size_t query_index;   /**< The element of the batch; 0 in a single call. */
} still_candidate;

/** The work that queries did. They add to it, so zero it first. Counts vary between releases. */
typedef struct still_query_stats {
    uint64_t queries;       /**< Valid queries that were run. */
    uint64_t admitted;      /**< Those that used the index, not the linear scan. */
    uint64_t axis_admitted; /**< Admitted rays that ran along a coordinate axis. */
    uint64_t nodes_visited; /**< Index nodes, of eight boxes each. */
    uint64_t shapes_tested; /**< Solids and triangles; triangles are tested eight at a time. */
} still_query_stats;

/** Which bodies a query sees, and how it runs. NULL or {0}: each enabled body but the sensors. */
typedef struct still_filter {
    uint32_t layers;          /**< A body needs one of these. 0: no such need. */
    uint32_t exclude_layers;  /**< A body with any of these is ignored. */
    uint32_t flags;           /**< Of #still_query_flags. */
    const still_body *ignore; /**< A body that the capture lacks ignores nothing. */
    size_t ignore_count;      /**< The length of `ignore`. */
    /**
     * The last word on a candidate, or NULL. It must be pure: it is called on the thread that runs
     * the query, in any order and any number of times. It may query.
     */
    bool (*accept)(void *context, const still_candidate *candidate);
    void *context;            /**< Passed to `accept`. */
    still_query_stats *stats; /**< Added to, or NULL. Give each thread its own. */
    /** Spreads a large batch over the host's threads, which then call `accept` too; or NULL. */
    const still_executor *executor;
} still_filter;

/** Where a query met a body. When `found` is false, all else is zero or #STILL_NO_INDEX. */
typedef struct still_hit {
    bool found;          /**< False after a miss or an error. */
    bool started_inside; /**< The query started in or on a solid. */
    /** Seen from the query, the triangle's corners run clockwise (before any mirroring). */
    bool back_face;
    float distance;          /**< Metres. */
    still_vec3 point;        /**< In world space, on the body. */
    still_vec3 normal;       /**< In world space, of unit length, facing the query. */
    still_owner owner;       /**< The body. */
    uint64_t user;           /**< Its user id. */
    still_material material; /**< Of the triangle or part if it has its own, else of the body. */
    uint32_t part;           /**< In the caller's numbering; a nested part gives the outermost. */
    uint32_t triangle;       /**< In the caller's numbering. */
    float u;                 /**< The weight of the triangle's second vertex. */
    float v;                 /**< The weight of the triangle's third vertex. */
} still_hit;

/** A body that a query found. */
typedef struct still_match {
    still_owner owner; /**< The body. */
    uint64_t user;     /**< Its user id. */
} still_match;

STILL_END_C

#endif
