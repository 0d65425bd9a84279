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

static bool touches_body(overlap_probe *self, const body_record *record,
                         probe_body_function *descend)
{
    descend(&self->probe, record);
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

static void test_body(overlap_probe *self, const body_record *record, probe_body_function *descend)
{
    if (request_sees(self->request, record) && touches_body(self, record, descend))
        report(self, record);
}

/* Lists those of some bodies that a request sees. A screen has shown that they touch. */
STILL_INLINE void list_seen(match_list *matches, const volume_request *request, const gathered *g,
                            uint32_t touching)
{
    const char *tree = g->tree;
    uint32_t waiting = matches_make_room(matches, count_bits(touching));
    for (; touching; touching &= touching - 1) {
        const body_record *record = tree_at(tree, g->leaves[lowest_bit(touching)]);
        if (STILL_LIKELY(request_sees(request, record)))
            matches_put(matches, waiting++, record);
    }
    matches->waiting = waiting;
}

STILL_INLINE void accept_touching(overlap_probe *self, const gathered *g, uint32_t touching)
{
    const volume_request *request = self->request;
    const still_filter *filter = request->search->filter;
    if (STILL_LIKELY(self->matches && !filter->accept && !filter_names_bodies(filter))) {
        /* Copies, in which the compiler sees what is absent, and that no store changes it. */
        const scene in = *request->search->scene;
        const search plain = {&in, &(const still_filter){.flags = filter->flags}, 0};
        list_seen(self->matches, &(volume_request){&plain, request->ignore, 0}, g, touching);
        return;
    }
    for (; touching; touching &= touching - 1) {
        const body_record *record = gathered_record(g, lowest_bit(touching));
        element whole = element_of_body(record);
        if (request_sees(request, record) &&
            search_accepts(request->search, &whole, request->index))
            report(self, record);
    }
}

STILL_INLINE screen_verdict screen_gathered(const screen *s, const gathered *g, bool is_ball)
{
    screen_verdict all = {0, 0};
    uint32_t hulls = 0;
    for (uint32_t i = 0; i < g->count; i += LANE_COUNT) {
        lanes refs = lanes_load(g->leaves + i);
        uint32_t known =
            lanes_bits(lanes_or(refs_of_kind(refs, LEAF_PRIMITIVE), refs_of_kind(refs, LEAF_HULL)));
        if (!known)
            continue;
        const void *records[LANE_COUNT];
        gathered_records(g, i, records);
        screen_verdict verdict = screen_solids(s, records, is_ball);
        hulls |= lanes_bits(refs_of_kind(refs, LEAF_HULL)) << i;
        all.touching |= (verdict.touching & known) << i;
        all.apart |= (verdict.apart & known) << i;
    }
    hulls &= is_ball ? gathered_bits(g) & ~(all.touching | all.apart) : 0;
    for (; hulls; hulls &= hulls - 1) {
        screen_verdict verdict =
            screen_hull_ball(s, &gathered_record(g, lowest_bit(hulls))->placed);
        all.touching |= verdict.touching << lowest_bit(hulls);
        all.apart |= verdict.apart << lowest_bit(hulls);
    }
    return all;
}

STILL_INLINE void test_gathered(overlap_probe *self, const gathered *g, bool is_ball)
{
    screen_verdict verdict = screen_gathered(&self->probe.screen, g, is_ball);
    uint32_t touching = gathered_bits(g) & verdict.touching;
    uint32_t open = gathered_bits(g) & ~(verdict.touching | verdict.apart);
    self->probe.shapes_tested += g->count - count_bits(open);
    accept_touching(self, g, touching);
    for (; open && !self->ended; open &= open - 1)
        test_body(self, gathered_record(g, lowest_bit(open)), STILL_ISA_NAME(still_probe_body));
}

STILL_INLINE void test_tier(overlap_probe *self, const scene_tier *tier, const gather_space *space,
                            bool is_ball)
{
    if (self->probe.linear || is_lone_body(self->request->search->scene)) {
        for (uint32_t i = 0; i < tier->record_count && !self->ended; i++)
            test_body(self, &tier->records[i], STILL_ISA_NAME(still_probe_body));
        return;
    }
    gathered g;
    gather_begin(&g, tier);
    while (!self->ended && gather_more(&g, space, &self->probe.nodes_visited))
        test_gathered(self, &g, is_ball);
    if (tier->level && !self->ended)
        test_body(self, tier->level, STILL_ISA_NAME(still_probe_level));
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
STILL_INLINE bool overlap_scene(const volume_request *request, const placed_shape *placed,
                                bool is_sphere, match_list *matches)
{
    convex shape;
    convex_from_placed(&shape, placed, NULL);
    bool is_ball = is_sphere || shape.core == CORE_POINT;
    overlap_probe self;
    overlap_begin(&self, request, &shape);
    self.matches = matches;
    gather_space space = space_of_probe(&self.probe, is_ball);
    const scene *in = request->search->scene;
    for (uint32_t i = 0; i < in->tier_count; i++)
        test_tier(&self, &in->tiers[i], &space, is_ball);
    probe_add_work(&self.probe, request->search);
    return !self.ended;
}

static STILL_NOINLINE bool overlap_convex(const volume_request *request, const placed_shape *placed,
                                          match_list *matches)
{
    return overlap_scene(request, placed, false, matches);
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
    bool touched = touches_body(&self, whole->body, STILL_ISA_NAME(still_probe_body));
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
        return overlap_convex(request, shape, matches);
    compound_overlap whole = {.request = request, .query.placed = *shape, .matches = matches};
    still_bounds box = still_placed_tree_bounds(shape);
    return STILL_ISA_NAME(still_records_within)(request->search, &box, test_compound, &whole);
}

void STILL_ISA_NAME(still_search_matches)(const volume_request *request, const placed_shape *shape,
                                          result_list *results)
{
    match_list matches;
    matches_begin(&matches, request->search->scene, results);
    /* The commonest overlap gets a copy of its own, in which most of the set-up folds away. */
    if (shape->kind == STILL_SHAPE_SPHERE)
        overlap_scene(request, shape, true, &matches);
    else
        overlap_placed(request, shape, &matches);
    matches_finish(&matches);
}

bool STILL_ISA_NAME(still_search_any)(const volume_request *request, const placed_shape *shape)
{
    return !overlap_placed(request, shape, NULL);
}
