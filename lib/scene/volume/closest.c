/* Sweeps and nearest points: the first piece of all, or the first of each body. */
#include "lib/scene/volume/offer.h"
#include "lib/scene/volume/ranking.h"
#include "lib/shape/convex/placed_gap.h"

STILL_INLINE bool passes_flags(const ranking *self, const body_piece *piece, float distance)
{
    const probe *p = &self->probe;
    const search *s = self->request->search;
    if (search_has_flag(s, STILL_SKIP_START_INSIDE) && distance == 0 && !piece->element.is_surface)
        return false;
    return !p->sweeping || !search_has_flag(s, STILL_SKIP_RESTING) ||
           STILL_ISA_NAME(still_convex_moves_into)(p->shape, p->direction, &piece->shape);
}

/* A leader sets the limit, so only a tie takes a look at it. */
STILL_INLINE bool leads_at(const ranking *self, const body_piece *piece, float distance)
{
    return distance < self->probe.limit ||
           (distance == self->probe.limit && would_lead(&self->best, piece, distance));
}

static void test_piece(probe *p, const body_piece *piece)
{
    ranking *self = (ranking *)p;
    if (!would_lead(&self->best, piece, 0) || probe_skips_face(p, self->request->search, piece))
        return;
    convex_contact contact = {0};
    double limit = exact_limit(p->limit);
    if (!piece->touches &&
        !(p->sweeping
              ? STILL_ISA_NAME(still_convex_cast)(p->shape, p->direction, &piece->shape, limit,
                                                  &contact)
              : STILL_ISA_NAME(still_convex_distance)(p->shape, &piece->shape, limit, &contact)))
        return;
    float distance = (float)contact.distance;
    if (leads_at(self, piece, distance) && passes_flags(self, piece, distance))
        ranking_offer(self, piece, &contact);
    if (self->best.found && self->best.distance == 0)
        p->rival = &self->best.piece.element;
}

static void test_piece_at_point(probe *p, const body_piece *piece)
{
    ranking *self = (ranking *)p;
    convex_contact contact;
    placed_gap gap = piece->element.is_surface && !probe_skips_face(p, self->request->search, piece)
                         ? measure_triangle(&piece->shape, p->shape->frame.origin,
                                            exact_limit(p->limit), &contact)
                         : GAP_MAY_TOUCH;
    if (gap == GAP_MEASURED && leads_at(self, piece, (float)contact.distance))
        ranking_offer(self, piece, &contact);
    else if (gap == GAP_MAY_TOUCH)
        test_piece(p, piece);
}

static STILL_NOINLINE void test_solid(probe *p, const body_record *record)
{
    /* The closed forms of a ball cost no more than this screen. */
    if (p->shape->core != CORE_POINT && probe_misses_ball(p, &record->placed, NULL))
        return;
    body_piece piece;
    element whole = element_of_body(record);
    piece_of_solid(&piece, &record->placed, NULL, &whole, 0);
    p->shapes_tested++;
    test_piece(p, &piece);
}

/* For a LEAF_PRIMITIVE or a LEAF_HULL. False if it takes test_solid to decide. */
STILL_INLINE bool test_at_point(ranking *self, const body_record *record, uint32_t leaf)
{
    probe *p = &self->probe;
    convex_contact contact;
    const dvec3 *point = &p->shape->frame.origin;
    double limit = exact_limit(p->limit);
    placed_gap gap =
        leaf == LEAF_PRIMITIVE
            ? measure_primitive(&record->placed, *point, limit, &contact)
            : STILL_ISA_NAME(still_measure_hull)(&record->placed, point, limit, &contact);
    if (gap == GAP_MAY_TOUCH)
        return false;
    p->shapes_tested++;
    if (gap == GAP_MEASURED) {
        body_piece piece;
        piece.element = element_of_body(record);
        piece.path = 0;
        piece.mirrored = false;
        if (leads_at(self, &piece, (float)contact.distance))
            ranking_offer_bare(self, &piece, &contact);
    }
    return true;
}

STILL_INLINE void test_body(ranking *self, const body_record *record, uint32_t leaf, bool sweeping)
{
    if (!sweeping && (leaf == LEAF_PRIMITIVE || leaf == LEAF_HULL) &&
        test_at_point(self, record, leaf))
        return;
    if (placed_is_convex(&record->placed))
        test_solid(&self->probe, record);
    else
        probe_body(&self->probe, record, leaf);
}

/* At a distance of 0 the tests stop early. Only a leader needs the shortest way out. */
STILL_INLINE void finish_leader(ranking *self)
{
    leader *best = &self->best;
    if (!best->found || best->distance > 0)
        return;
    const convex *shape = self->probe.shape;
    STILL_ISA_NAME(still_convex_separation)(shape, &best->piece.shape, INFINITY, &best->contact);
    if (!self->probe.sweeping)
        best->contact.point = shape->frame.origin;
}

/* Whether a body could still beat a leader at a distance of 0. */
STILL_INLINE bool may_lead(const element *rival, const body_record *record)
{
    bool is_lower = record->slot < rival->record->slot;
    return placed_is_convex(&record->placed) ? is_lower && !rival->is_surface
                                             : is_lower || !rival->is_surface;
}

STILL_INLINE void offer_to_first(probe *p, const body_record *record, uint32_t leaf, bool sweeping)
{
    ranking *self = (ranking *)p;
    if ((!p->rival || may_lead(p->rival, record)) && request_sees(self->request, record))
        test_body(self, record, leaf, sweeping);
}

STILL_INLINE void find_first(const volume_request *request, const convex *shape,
                             const dvec3 *direction, bool sweeping, float reach, still_hit *hit)
{
    ranking self;
    ranking_begin(&self, request, shape, direction, sweeping ? test_piece : test_piece_at_point);
    probe_set_limit(&self.probe, reach);
    probe_scene(&self.probe, request->search->scene, sweeping, offer_to_first);
    finish_leader(&self);
    STILL_ISA_NAME(still_leader_hit)(&self.best, request->search->scene, hit);
    probe_add_work(&self.probe, request->search);
}

void STILL_ISA_NAME(still_search_sweep)(const volume_request *request, const convex *shape,
                                        const dvec3 *direction, float reach, still_hit *hit)
{
    find_first(request, shape, direction, true, reach, hit);
}

void STILL_ISA_NAME(still_search_nearest)(const volume_request *request, const still_vec3 *point,
                                          float reach, still_hit *hit)
{
    convex shape;
    convex_from_point(&shape, vec3_widen(*point));
    find_first(request, &shape, NULL, false, reach, hit);
}

typedef struct listing {
    ranking ranking;
    result_list *hits;
} listing;

static void offer_to_list(probe *p, const body_record *record, uint32_t leaf, bool sweeping)
{
    listing *self = (listing *)p;
    const volume_request *request = self->ranking.request;
    result_list *hits = self->hits;
    if (!request_sees(request, record))
        return;
    float limit = p->limit;
    self->ranking.best.found = false;
    p->rival = NULL;
    test_body(&self->ranking, record, leaf, sweeping);
    if (!self->ranking.best.found)
        return;
    finish_leader(&self->ranking);
    STILL_ISA_NAME(still_hits_add)(hits, &self->ranking.best, request->search->scene);
    /* Only a sweep must go on until it knows whether more exist than fit. */
    if (hits->truncated || (!sweeping && hits->count == hits->capacity))
        limit = hits->count > 0 ? ((const still_hit *)hits->items)->distance : -1;
    probe_set_limit(p, limit);
}

void STILL_ISA_NAME(still_search_each)(const volume_request *request, const convex *shape,
                                       const dvec3 *direction, float reach, result_list *hits)
{
    listing self;
    ranking_begin(&self.ranking, request, shape, direction,
                  direction ? test_piece : test_piece_at_point);
    self.hits = hits;
    probe_set_limit(&self.ranking.probe, reach);
    probe_scene(&self.ranking.probe, request->search->scene, direction, offer_to_list);
    STILL_ISA_NAME(still_hits_sort)(hits);
    probe_add_work(&self.ranking.probe, request->search);
}
