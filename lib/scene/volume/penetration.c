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

typedef struct depth_probe {
    ranking ranking;
    screen whole;
    /* EPA always settles. Where it may overstate a depth, culling by depth would let order show. */
    bool has_exact_depths;
} depth_probe;

/* Only what reaches into this smaller screen can lie `depth` deep in the whole one. The corner of a
 * box retreats sqrt(3) times as far as its faces. */
static void erode_screen(depth_probe *self, float depth)
{
    probe *p = &self->ranking.probe;
    float in_box = 0.577f * float_max(depth - self->whole.radius, 0);
    p->screen.radius = float_max(self->whole.radius - depth, 0);
    p->screen.half = vec3_max(vec3_sub(self->whole.half, (still_vec3){in_box, in_box, in_box}),
                              (still_vec3){0, 0, 0});
    probe_set_limit(p, 0);
}

static void test_piece(probe *p, const body_piece *piece)
{
    depth_probe *self = (depth_probe *)p;
    const leader *best = &self->ranking.best;
    convex_contact contact;
    double limit = best->found ? double_min(best->distance * (1 - 0x1p-23) + 0x1p-149, 0) : 0;
    if (probe_skips_face(p, self->ranking.request->search, piece) ||
        !STILL_ISA_NAME(still_convex_separation)(p->shape, &piece->shape, limit, &contact) ||
        !would_lead(best, piece, (float)contact.distance))
        return;
    ranking_offer(&self->ranking, piece, &contact);
    if (best->found && self->has_exact_depths)
        erode_screen(self, -best->distance);
}

static bool test_own_piece(void *context, const body_piece *own)
{
    penetration *whole = context;
    depth_probe self;
    probe *p = &self.ranking.probe;
    ranking_begin(&self.ranking, whole->request, &own->shape, NULL, test_piece);
    self.whole = p->screen;
    self.has_exact_depths = p->screen.exact && whole->body->placed.kind != STILL_SHAPE_COMPOUND;
    STILL_ISA_NAME(still_probe_body)(p, whole->body);
    probe_add_work(p, whole->request->search);
    const leader *best = &self.ranking.best;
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
    still_bounds box = still_placed_tree_bounds(shape);
    STILL_ISA_NAME(still_records_within)(request->search, &box, test_body, &whole);
    STILL_ISA_NAME(still_hits_sort)(hits);
}
