/* The piece with the least distance, of whichever kind: along a sweep, from a point, or a depth
 * below zero. Kernels only. */
#ifndef LIB_SCENE_VOLUME_RANKING_H
#define LIB_SCENE_VOLUME_RANKING_H

#include "lib/scene/volume/probe.h"
#include "lib/scene/volume/results.h"

typedef struct leader {
    bool found, back_face;
    float distance;
    convex_contact contact;
    body_piece piece; /* with its shape only if it is a triangle or touches the query */
} leader;

/* A probe that ranks what it meets. */
typedef struct ranking {
    probe probe;
    const volume_request *request;
    leader best;
} ranking;

STILL_INLINE void ranking_begin(ranking *self, const volume_request *request, const convex *shape,
                                const dvec3 *direction,
                                void (*meet)(probe *p, const body_piece *piece))
{
    probe_begin(&self->probe, shape, direction, search_has_flag(request->search, STILL_LINEAR_SCAN),
                meet);
    self->request = request;
    self->best.found = false;
}

/* A limit for the exact tests that passes whatever rounds to `limit`. */
STILL_INLINE double exact_limit(float limit)
{
    return limit * (1 + 0x1p-23) + 0x1p-149;
}

STILL_INLINE bool wins_tie(const body_piece *piece, const body_piece *other)
{
    const element *a = &piece->element, *b = &other->element;
    return element_precedes(a, b) || (!element_precedes(b, a) && piece->path < other->path);
}

STILL_INLINE bool would_lead(const leader *best, const body_piece *piece, float distance)
{
    return !best->found || distance < best->distance ||
           (distance == best->distance && wins_tie(piece, &best->piece));
}

/* As ranking_offer, but it leaves out the shape, which a solid need not have. False if refused. */
STILL_INLINE bool ranking_offer_bare(ranking *self, const body_piece *piece,
                                     const convex_contact *contact)
{
    if (!search_accepts(self->request->search, &piece->element, self->request->index))
        return false;
    self->best.found = true;
    self->best.back_face = probe_sees_back(&self->probe, piece);
    self->best.distance = (float)contact->distance;
    self->best.contact = (convex_contact){contact->distance, dvec3_copy(&contact->point),
                                          dvec3_copy(&contact->normal)};
    const element *found = &piece->element;
    self->best.piece.element =
        (element){found->record, found->material, found->part, found->triangle, found->is_surface};
    self->best.piece.path = piece->path;
    self->best.piece.mirrored = piece->mirrored;
    probe_set_limit(&self->probe, float_max(self->best.distance, 0));
    return true;
}

/* Makes a piece that would_lead the leader, if the filter's callback agrees. */
STILL_INLINE void ranking_offer(ranking *self, const body_piece *piece,
                                const convex_contact *contact)
{
    if (ranking_offer_bare(self, piece, contact) &&
        (piece->element.is_surface || self->best.distance <= 0))
        self->best.piece.shape = piece->shape;
}

/* Writes a miss if there is no leader. */
typedef void leader_hit_function(const leader *best, const scene *in, still_hit *hit);
STILL_ISA_DECLARE(leader_hit_function, still_leader_hit);

/* For a list of still_hit, each of another body: adds a leader, or sorts the list. */
typedef void hits_add_function(result_list *hits, const leader *best, const scene *in);
STILL_ISA_DECLARE(hits_add_function, still_hits_add);
typedef void hits_sort_function(result_list *hits);
STILL_ISA_DECLARE(hits_sort_function, still_hits_sort);

#endif
