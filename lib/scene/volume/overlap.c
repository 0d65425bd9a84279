/* Which bodies a shape touches. */
#include "lib/scene/volume/gather.h"
#include "lib/scene/volume/matches.h"
#include "lib/shape/convex/screen_solids.h"

typedef struct overlap_probe {
    probe probe;
    const volume_request *request;
    match_list *matches; /* NULL: the first body ends the search */
    bool ended;
} overlap_probe;

static void test_piece(probe *p, const body_piece *piece)
{
    const volume_request *request = ((const overlap_probe *)p)->request;
    if (!probe_skips_face(p, request->search, piece) &&
        (piece->touches || STILL_ISA_NAME(still_convex_touch)(p->shape, &piece->shape)) &&
        search_accepts(request->search, &piece->element, request->index))
        probe_stop(p);
}

static bool touches_body(overlap_probe *self, const body_record *record)
{
    STILL_ISA_NAME(still_probe_body)(&self->probe, record);
    bool touched = probe_has_stopped(&self->probe);
    self->probe.limit = 0;
    return touched;
}

STILL_INLINE void report(overlap_probe *self, const body_record *record)
{
    if (STILL_LIKELY(self->matches))
        matches_add(self->matches, record);
    else
        self->ended = true;
}

static void test_body(overlap_probe *self, const body_record *record)
{
    if (request_sees(self->request, record) && touches_body(self, record))
        report(self, record);
}

/* For a body that a screen has shown to touch. */
STILL_INLINE void accept_body(overlap_probe *self, const volume_request *request,
                              const body_record *record)
{
    element whole = element_of_body(record);
    if (request_sees(request, record) && search_accepts(request->search, &whole, request->index))
        report(self, record);
}

STILL_INLINE void test_screened(overlap_probe *self, const gathered *g)
{
    uint32_t touching = 0, open = 0;
    uint32_t count = g->counts[GATHER_SCREENED];
    for (uint32_t i = 0; i < count; i += LANE_COUNT) {
        const void *records[LANE_COUNT];
        uint32_t used = gathered_records(g, GATHER_SCREENED, i, records);
        screen_verdict verdict = screen_solids(&self->probe.screen, records);
        touching |= (used & verdict.touching) << i;
        open |= (used & ~(verdict.touching | verdict.apart)) << i;
    }
    self->probe.shapes_tested += count - count_bits(open);
    /* Copies, which no store in the loop can be suspected of changing. */
    const search s = *self->request->search;
    const volume_request request = {&s, self->request->ignore, self->request->index};
    const tree_ref *leaves = g->leaves[GATHER_SCREENED];
    const char *tree = g->tree;
    for (; touching; touching &= touching - 1)
        accept_body(self, &request, tree_at(tree, leaves[lowest_bit(touching)]));
    for (; open && !self->ended; open &= open - 1)
        test_body(self, tree_at(tree, leaves[lowest_bit(open)]));
}

STILL_INLINE void test_gathered(overlap_probe *self, const gathered *g)
{
    test_screened(self, g);
    for (uint32_t i = 0; i < g->counts[GATHER_OTHERS] && !self->ended; i++)
        test_body(self, tree_at(g->tree, g->leaves[GATHER_OTHERS][i]));
}

static void test_tier(overlap_probe *self, const scene_tier *tier, const region *r)
{
    if (self->probe.linear) {
        for (uint32_t i = 0; i < tier->record_count && !self->ended; i++)
            test_body(self, &tier->records[i]);
        return;
    }
    gathered g;
    gather_begin(&g, tier);
    while (!self->ended &&
           gather_more(&g, r->box, self->probe.cutoff, true, &self->probe.nodes_visited))
        test_gathered(self, &g);
    if (tier->level && !self->ended)
        test_body(self, tier->level);
}

STILL_INLINE void overlap_begin(overlap_probe *self, const volume_request *request,
                                const convex *shape)
{
    probe_begin(&self->probe, shape, NULL, search_has_flag(request->search, STILL_LINEAR_SCAN),
                test_piece);
    self->request = request;
    self->ended = false;
}

/* False if it has no `matches`, and finds one. */
static bool overlap_scene(const volume_request *request, const placed_shape *placed,
                          match_list *matches)
{
    convex shape;
    convex_from_placed(&shape, placed, NULL);
    overlap_probe self;
    overlap_begin(&self, request, &shape);
    self.matches = matches;
    region r;
    region_of_world(&r, &self.probe);
    const scene *in = request->search->scene;
    for (uint32_t i = 0; i < in->tier_count; i++)
        test_tier(&self, &in->tiers[i], &r);
    probe_add_work(&self.probe, request->search);
    return !self.ended;
}

/* A compound query meets each body near it with those of its own pieces that are near that body. */
typedef struct compound_overlap {
    const volume_request *request;
    body_record query;
    const body_record *body;
    match_list *matches;
} compound_overlap;

static bool piece_misses_body(void *context, const body_piece *piece)
{
    const compound_overlap *whole = context;
    overlap_probe self;
    overlap_begin(&self, whole->request, &piece->shape);
    bool touched = touches_body(&self, whole->body);
    probe_add_work(&self.probe, whole->request->search);
    return !touched;
}

static bool test_compound(void *context, const body_record *record)
{
    compound_overlap *whole = context;
    whole->body = record;
    if (record_is(record, whole->request->ignore) ||
        STILL_ISA_NAME(still_pieces_within)(&whole->query, quick_bounds(&record->placed),
                                            piece_misses_body, whole))
        return true;
    if (whole->matches)
        matches_add(whole->matches, record);
    return whole->matches;
}

STILL_INLINE bool overlap_placed(const volume_request *request, const placed_shape *shape,
                                 match_list *matches)
{
    if (shape->kind != STILL_SHAPE_COMPOUND)
        return overlap_scene(request, shape, matches);
    compound_overlap whole = {.request = request, .query.placed = *shape, .matches = matches};
    still_bounds box = still_placed_tree_bounds(shape);
    return STILL_ISA_NAME(still_records_within)(request->search, &box, test_compound, &whole);
}

void STILL_ISA_NAME(still_search_matches)(const volume_request *request, const placed_shape *shape,
                                          result_list *results)
{
    match_list matches;
    matches_begin(&matches, request->search->scene, results);
    overlap_placed(request, shape, &matches);
    matches_finish(&matches);
}

bool STILL_ISA_NAME(still_search_any)(const volume_request *request, const placed_shape *shape)
{
    return !overlap_placed(request, shape, NULL);
}
