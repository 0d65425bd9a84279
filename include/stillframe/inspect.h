/** @file
 * Seeing what steps do: their timings and counters, and wire frames of the live world. These calls
 * belong to the world's thread.
 */
#ifndef STILLFRAME_INSPECT_H
#define STILLFRAME_INSPECT_H

#include <stillframe/basics.h>

STILL_BEGIN_C

/** How many of its latest steps a world keeps the figures of. A restore does not rewind them. */
#define STILL_STEP_HISTORY 256

/** The figures of one step. Times are by the wall clock, and never affect a result. */
typedef struct still_step_stats {
    uint64_t tick;          /**< The stamp's, after the step. */
    uint64_t total_ns;      /**< The sum of the four times below. */
    uint64_t pairs_ns;      /**< Bounds, and finding bodies that are near each other. */
    uint64_t contacts_ns;   /**< Finding where they touch. */
    uint64_t solve_ns;      /**< Contacts, joints and motion. */
    uint64_t finish_ns;     /**< Sweeps, characters, events and sleep. */
    uint32_t moving_bodies; /**< Dynamic ones that were awake, and kinematic ones that moved. */
    uint32_t pairs;         /**< Of bodies that are near each other, asleep or not. */
    uint32_t contacts;      /**< Points that were solved. */
    uint32_t joints;        /**< Those that were solved. */
    uint32_t impacts;       /**< Bodies that a sweep kept from passing through something. */
    float deepest;          /**< The greatest overlap that the solver left, in metres; or 0. */
    still_body deepest_a;   /**< One body of that overlap, or all zero. */
    still_body deepest_b;   /**< The other. */
} still_step_stats;

/** Copies the latest steps that fit, oldest first, and returns how many. 0 for NULL. */
STILL_API size_t still_world_step_stats(const still_world *world, still_step_stats *stats,
                                        size_t capacity);

/**
 * Writes all the kept steps as CSV with a header, in whole numbers whatever the locale. As with
 * snprintf, it writes what fits and a terminator, and returns the length of the whole text.
 * `text` may be NULL to ask for that length.
 */
STILL_API size_t still_world_step_stats_csv(const still_world *world, char *text, size_t capacity);

/** Bits of still_draw_desc::flags. */
enum still_draw_flags {
    STILL_DRAW_SHAPES = 1 << 0,   /**< The edges and outlines of enabled bodies. */
    STILL_DRAW_BOUNDS = 1 << 1,   /**< Their axis-aligned boxes. */
    STILL_DRAW_CENTRES = 1 << 2,  /**< A cross at each dynamic body's centre of mass. */
    STILL_DRAW_CONTACTS = 1 << 3, /**< 10 cm of the normal at each point that touches. */
};

/** The colours of lines, as 0xRRGGBB. */
enum still_draw_colours {
    STILL_COLOUR_STATIC = 0x909090,    /**< Grey. */
    STILL_COLOUR_KINEMATIC = 0x4080ff, /**< Blue. */
    STILL_COLOUR_AWAKE = 0x40d040,     /**< Green. */
    STILL_COLOUR_ASLEEP = 0x9060c0,    /**< Purple. */
    STILL_COLOUR_SENSOR = 0xffd020,    /**< Yellow, whatever its motion. */
    STILL_COLOUR_CONTACT = 0xff3030,   /**< Red. */
};

/** What to draw, and with what. */
typedef struct still_draw_desc {
    /** Called for each line, on the calling thread. It must not edit or capture the world. */
    void (*line)(void *context, still_vec3 from, still_vec3 to, uint32_t colour);
    void *context;              /**< Passed to `line`. */
    uint32_t flags;             /**< Of #still_draw_flags. */
    const still_bounds *region; /**< What is well outside this is skipped. NULL: nothing is. */
} still_draw_desc;

/**
 * Draws the live world as it is now, with the contacts of the last step. Allocates nothing.
 *
 * @return #STILL_INVALID_ARGUMENT for NULL, an unknown flag or NaN in the region.
 */
STILL_API still_status still_world_draw(const still_world *world, const still_draw_desc *desc);

STILL_END_C

#endif
