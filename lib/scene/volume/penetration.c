/* How deep a shape lies in each body that it touches. */
#include "lib/scene/volume/ranking.h"

typedef struct penetration {
    const volume_request *request;
    body_record query;
    body_piece only; /* if the query is convex */
    const body_record *body;
    leader deepest;
    body_piece deepest_own; /* the query's piece in that pair, which settles the last ties */
    result_list *hits;
} penetration;

static void test_piece(probe *p, const body_piece *piece)
{
    ranking *self = (ranking *)p;
    convex_contact contact;
    if (!probe_skips_face(p, self->request->search, piece) &&
        STILL_ISA_NAME(still_convex_separation)(p->shape, &piece->shape, 0, &contact) &&
        would_lead(&self->best, piece, (float)contact.distance))
        ranking_offer(self, piece, &contact);
}

static bool test_own_piece(void *context, const body_piece *own)
{
    penetration *whole = context;
    ranking self;
    ranking_begin(&self, whole->request, &own->shape, NULL, test_piece);
    STILL_ISA_NAME(still_probe_body)(&self.probe, whole->body);
    probe_add_work(&self.probe, whole->request->search);
    const leader *best = &self.best;
    leader *deepest = &whole->deepest;
    if (best->found && (would_lead(deepest, &best->piece, best->distance) ||
                        (!would_lead(best, &deepest->piece, deepest->distance) &&
                         wins_tie(own, &whole->deepest_own)))) {
        *deepest = *best;
        whole->deepest_own = *own;
    }
    return true;
}

static bool test_body(void *context, const body_record *record)
{
    penetration *whole = context;
    whole->body = record;
    whole->deepest.found = false;
    if (placed_is_convex(&whole->query.placed))
        test_own_piece(whole, &whole->only);
    else
        STILL_ISA_NAME(still_pieces_within)
    (&whole->query, quick_bounds(&record->placed), test_own_piece, whole);
    if (whole->deepest.found)
        STILL_ISA_NAME(still_hits_add)(whole->hits, &whole->deepest, whole->request->search->scene);
    return true;
}

void STILL_ISA_NAME(still_search_penetration)(const volume_request *request,
                                              const placed_shape *shape, result_list *hits)
{
    penetration whole = {.request = request, .query.placed = *shape, .hits = hits};
    if (placed_is_convex(shape))
        still_convex_from_placed(&whole.only.shape, shape, NULL);
    STILL_ISA_NAME(still_records_within)
    (request->search, still_placed_tree_bounds(shape), test_body, &whole);
    STILL_ISA_NAME(still_hits_sort)(hits);
}
