/* Takes a sweep or a ball to the bodies of a scene, nearest first. Kernels only. */
#ifndef LIB_SCENE_VOLUME_OFFER_H
#define LIB_SCENE_VOLUME_OFFER_H

#include "lib/scene/volume/walk.h"

enum {
    /* Beside the leaf_kinds: a scene_tier::level, which no leaf points at. */
    LEAF_LEVEL = TREE_END
};

STILL_INLINE void probe_body(probe *p, const body_record *record, uint32_t leaf)
{
    if (leaf == LEAF_LEVEL)
        STILL_ISA_NAME(still_probe_level)(p, record);
    else
        STILL_ISA_NAME(still_probe_body)(p, record);
}

/* Takes a body that a probe may meet, unfiltered. `leaf` is its leaf_kind or LEAF_LEVEL, which is
 * known before the record has been read. */
typedef void offer_function(probe *p, const body_record *record, uint32_t leaf, bool sweeping);

STILL_INLINE void offer_levels(probe *p, const scene *in, bool sweeping, offer_function *offer)
{
    for (uint32_t i = 0; i < in->tier_count; i++)
        if (in->tiers[i].level && !probe_has_stopped(p))
            offer(p, in->tiers[i].level, LEAF_LEVEL, sweeping);
}

STILL_INLINE void offer_all(probe *p, const scene *in, offer_function *offer)
{
    for (const scene_tier *tier = in->tiers; tier != in->tiers + in->tier_count; tier++)
        for (uint32_t i = 0; i < tier->record_count && !probe_has_stopped(p); i++)
            offer(p, &tier->records[i], placed_leaf_kind(&tier->records[i].placed), p->sweeping);
}

STILL_INLINE void offer_along_sweep(probe *p, const scene *in, offer_function *offer)
{
    region r;
    region_aim(&r, p->screen.centre, probe_world_half(p), p->heading);
    for (const scene_tier *tier = in->tiers; tier != in->tiers + in->tier_count; tier++) {
        probe_enter(p, tier->root);
        for (tree_ref ref;
             (ref = probe_next(p, &r, tier->tree, 0, WALK_SWEPT, sizeof(body_record))) != TREE_END;)
            offer(p, tree_at(tier->tree, ref), tree_kind(ref), true);
    }
}

STILL_INLINE void offer_around_ball(probe *p, const scene *in, offer_function *offer)
{
    for (const scene_tier *tier = in->tiers; tier != in->tiers + in->tier_count; tier++) {
        ball_walk walk;
        ball_walk_begin(&walk, p, tier->tree, tier->root, p->screen.centre, 0);
        for (tree_ref ref; (ref = ball_walk_next(&walk, p, sizeof(body_record))) != TREE_END;)
            offer(p, tree_at(tier->tree, ref), tree_kind(ref), false);
    }
}

/* Offers every body that may be within the limit. `sweeping` repeats the probe's own, as a
 * constant. One that does not sweep must be a ball. */
STILL_INLINE void probe_scene(probe *p, const scene *in, bool sweeping, offer_function *offer)
{
    if (STILL_UNLIKELY(p->linear || (!sweeping && is_lone_body(in)))) {
        offer_all(p, in, offer);
        return;
    }
    /* A sweep usually runs along a level, so a body in its way is the cheaper way to a short limit.
     * A point is usually near one, which then rules out most bodies. */
    if (sweeping) {
        offer_along_sweep(p, in, offer);
        offer_levels(p, in, true, offer);
    } else {
        offer_levels(p, in, false, offer);
        offer_around_ball(p, in, offer);
    }
}

#endif
