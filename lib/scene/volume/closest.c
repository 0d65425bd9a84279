/* Sweeps and nearest points: the first piece of all, or the first of each body. */
#include "lib/scene/volume/ranking.h"

STILL_INLINE bool passes_flags(const ranking *self, const body_piece *piece, float distance)
{
    const probe *p = &self->probe;
    const search *s = self->request->search;
    if (search_has_flag(s, STILL_SKIP_START_INSIDE) && distance == 0 && !piece->element.is_surface)
        return false;
    return !p->sweeping || !search_has_flag(s, STILL_SKIP_RESTING) ||
           STILL_ISA_NAME(still_convex_moves_into)(p->shape, p->direction, &piece->shape);
}

static void test_piece(probe *p, const body_piece *piece)
{
    ranking *self = (ranking *)p;
    if (!would_lead(&self->best, piece, 0) || probe_skips_face(p, self->request->search, piece))
        return;
    convex_contact contact;
    double limit = exact_limit(p->limit);
    bool met = p->sweeping ? STILL_ISA_NAME(still_convex_cast)(p->shape, p->direction,
                                                               &piece->shape, limit, &contact)
                           : STILL_ISA_NAME(still_convex_distance)(p->shape, &piece->shape, limit,
                                                                   &contact);
    if (!met)
        return;
    float distance = (float)contact.distance;
    if (distance <= p->limit && would_lead(&self->best, piece, distance) &&
        passes_flags(self, piece, distance))
        ranking_offer(self, piece, &contact);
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
STILL_INLINE bool may_lead(const leader *best, const body_record *record)
{
    if (!best->found || best->distance > 0)
        return true;
    const element *rival = &best->piece.element;
    bool is_lower = record->slot < rival->record->slot;
    return placed_is_convex(&record->placed) ? is_lower && !rival->is_surface
                                             : is_lower || !rival->is_surface;
}

STILL_INLINE void offer_to_first(probe *p, const body_record *record)
{
    ranking *self = (ranking *)p;
    if (!may_lead(&self->best, record) || !request_sees(self->request, record))
        return;
    if (!placed_is_convex(&record->placed)) {
        STILL_ISA_NAME(still_probe_body)(p, record);
        return;
    }
    /* The closed forms of a ball cost no more than this screen. */
    if (p->shape->core != CORE_POINT && probe_misses_ball(p, &record->placed, NULL))
        return;
    body_piece piece;
    element whole = element_of_body(record);
    piece_of_solid(&piece, &record->placed, NULL, &whole, 0);
    p->shapes_tested++;
    test_piece(p, &piece);
}

static void find_first(const volume_request *request, const convex *shape, const dvec3 *direction,
                       float reach, still_hit *hit)
{
    ranking self;
    ranking_begin(&self, request, shape, direction, test_piece);
    probe_set_limit(&self.probe, reach);
    probe_scene(&self.probe, request->search->scene, offer_to_first);
    finish_leader(&self);
    STILL_ISA_NAME(still_leader_hit)(&self.best, request->search->scene, hit);
    probe_add_work(&self.probe, request->search);
}

void STILL_ISA_NAME(still_search_sweep)(const volume_request *request, const convex *shape,
                                        dvec3 direction, float reach, still_hit *hit)
{
    find_first(request, shape, &direction, reach, hit);
}

void STILL_ISA_NAME(still_search_nearest)(const volume_request *request, still_vec3 point,
                                          float reach, still_hit *hit)
{
    convex shape;
    convex_from_point(&shape, vec3_widen(point));
    find_first(request, &shape, NULL, reach, hit);
}

typedef struct listing {
    ranking ranking;
    result_list *hits;
} listing;

static void offer_to_list(probe *p, const body_record *record)
{
    listing *self = (listing *)p;
    const volume_request *request = self->ranking.request;
    result_list *hits = self->hits;
    if (!request_sees(request, record))
        return;
    float limit = p->limit;
    self->ranking.best.found = false;
    STILL_ISA_NAME(still_probe_body)(p, record);
    if (!self->ranking.best.found)
        return;
    finish_leader(&self->ranking);
    STILL_ISA_NAME(still_hits_add)(hits, &self->ranking.best, request->search->scene);
    /* Only a sweep must go on until it knows whether more exist than fit. */
    if (hits->truncated || (!p->sweeping && hits->count == hits->capacity))
        limit = hits->count > 0 ? ((const still_hit *)hits->items)->distance : -1;
    probe_set_limit(p, limit);
}

void STILL_ISA_NAME(still_search_each)(const volume_request *request, const convex *shape,
                                       const dvec3 *direction, float reach, result_list *hits)
{
    listing self;
    ranking_begin(&self.ranking, request, shape, direction, test_piece);
    self.hits = hits;
    probe_set_limit(&self.ranking.probe, reach);
    probe_scene(&self.ranking.probe, request->search->scene, offer_to_list);
    STILL_ISA_NAME(still_hits_sort)(hits);
    probe_add_work(&self.ranking.probe, request->search);
}
