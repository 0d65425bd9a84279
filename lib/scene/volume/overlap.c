/* Which bodies a shape touches. */
#include "lib/scene/volume/gather.h"
#include "lib/scene/volume/matches.h"
#include "lib/scene/volume/screen_bounds.h"
#include "lib/shape/convex/screen_solids.h"
#include "lib/shape/convex/support.h"

typedef struct overlap_probe {
    probe probe;
    const volume_request *request;
    match_list *matches; /* takes the bodies, unless `visit` does */
    record_visitor *visit;
    void *context;
    bool ended;
} overlap_probe;

static void test_piece(probe *p, const body_piece *piece)
{
    const volume_request *request = ((const overlap_probe *)p)->request;
    if (!probe_skips_face(p, request->search, piece) &&
        STILL_ISA_NAME(still_convex_touch)(p->shape, &piece->shape) &&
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
    if (STILL_LIKELY(!self->visit))
        matches_add(self->matches, record);
    else
        self->ended = !self->visit(self->context, record);
}

static void test_body(overlap_probe *self, const body_record *record)
{
    if (request_sees(self->request, record) && touches_body(self, record))
        report(self, record);
}

STILL_INLINE void settle(overlap_probe *self, const void *const records[LANE_COUNT], uint32_t used,
                         screen_verdict verdict)
{
    const volume_request *request = self->request;
    self->probe.shapes_tested += count_bits(used & (verdict.touching | verdict.apart));
    for (uint32_t bits = used & verdict.touching; bits && !self->ended; bits &= bits - 1) {
        const body_record *record = records[lowest_bit(bits)];
        element whole = element_of_body(record);
        if (request_sees(request, record) &&
            search_accepts(request->search, &whole, request->index))
            report(self, record);
    }
    uint32_t open = used & ~(verdict.touching | verdict.apart);
    for (; open && !self->ended; open &= open - 1)
        test_body(self, records[lowest_bit(open)]);
}

static void test_gathered(overlap_probe *self, const gathered *g)
{
    const screen *s = &self->probe.screen;
    const void *records[LANE_COUNT];
    for (uint32_t i = 0; i < g->counts[GATHER_SCREENED]; i += LANE_COUNT) {
        uint32_t used = gathered_records(g, GATHER_SCREENED, i, records);
        settle(self, records, used, screen_solids(s, records));
    }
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
    while (!self->ended && gather_more(&g, (still_bounds){r->low, r->high}, self->probe.cutoff,
                                       &self->probe.nodes_visited))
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

static bool overlap_scene(const volume_request *request, const convex *shape, match_list *matches,
                          record_visitor *visit, void *context)
{
    overlap_probe self;
    overlap_begin(&self, request, shape);
    self.matches = matches;
    self.visit = visit;
    self.context = context;
    region r;
    region_of_world(&r, &self.probe);
    const scene *in = request->search->scene;
    for (uint32_t i = 0; i < in->tier_count; i++)
        test_tier(&self, &in->tiers[i], &r);
    probe_add_work(&self.probe, request->search);
    return !self.ended;
}

bool STILL_ISA_NAME(still_search_overlap)(const volume_request *request, const convex *shape,
                                          record_visitor *visit, void *context)
{
    return overlap_scene(request, shape, NULL, visit, context);
}

/* A compound query meets each body near it with those of its own pieces that are near that body. */
typedef struct compound_overlap {
    const volume_request *request;
    body_record query;
    const body_record *body;
    record_visitor *visit;
    void *context;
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
    return record_is(record, whole->request->ignore) ||
           STILL_ISA_NAME(still_pieces_within)(&whole->query, quick_bounds(&record->placed),
                                               piece_misses_body, whole) ||
           whole->visit(whole->context, record);
}

static bool overlap_placed(const volume_request *request, const placed_shape *shape,
                           match_list *matches, record_visitor *visit)
{
    if (shape->kind != STILL_SHAPE_COMPOUND) {
        convex piece;
        convex_from_placed(&piece, shape, NULL);
        return overlap_scene(request, &piece, matches, visit, NULL);
    }
    compound_overlap whole = {.request = request,
                              .query.placed = *shape,
                              .visit = visit ? visit : matches_visit,
                              .context = matches};
    return STILL_ISA_NAME(still_records_within)(request->search, still_placed_tree_bounds(shape),
                                                test_compound, &whole);
}

void STILL_ISA_NAME(still_search_matches)(const volume_request *request, const placed_shape *shape,
                                          result_list *results)
{
    match_list matches;
    matches_begin(&matches, request->search->scene, results);
    overlap_placed(request, shape, &matches, NULL);
    matches_finish(&matches);
}

static bool end_at_once(void *context, const body_record *record)
{
    (void)context, (void)record;
    return false;
}

bool STILL_ISA_NAME(still_search_any)(const volume_request *request, const placed_shape *shape)
{
    return !overlap_placed(request, shape, NULL, end_at_once);
}

typedef struct bounds_overlap {
    const volume_request *request;
    still_bounds box;
    match_list matches;
    uint32_t waiting; /* for screen_bounds */
    const void *boxy[LANE_COUNT];
} bounds_overlap;

/* Only a side of the box that the hull's centre lies beyond needs a look at its vertices. */
static bool bounds_of_hull_touch(const placed_shape *placed, still_bounds box)
{
    convex hull;
    convex_from_placed(&hull, placed, NULL);
    for (int i = 0; i < 3; i++) {
        double centre = dvec3_axis(hull.frame.origin, i);
        double to_side =
            double_clamp(centre, vec3_axis(box.min, i), vec3_axis(box.max, i)) - centre;
        if (to_side == 0)
            continue;
        double sign = copysign(1, to_side);
        dvec3 farthest =
            core_support(&hull, (dvec3){i == 0 ? sign : 0, i == 1 ? sign : 0, i == 2 ? sign : 0});
        if (fabs(dvec3_axis(farthest, i)) + 0x1p-21 * hull.extent < fabs(to_side))
            return false;
    }
    return true;
}

/* However a hull is turned, its bounds reach this far each way from its position. Negative if they
 * may not hold the position. */
STILL_INLINE float hull_least_reach(const placed_shape *placed)
{
    const hull_geometry *hull = as_hull(placed->geometry);
    still_vec3 size = vec3_abs(placed->size);
    return (hull->inner_radius - vec3_length(hull->centre)) *
           float_min(float_min(size.x, size.y), size.z);
}

/* The same for a sphere, a capsule, a cylinder or a cone. */
STILL_INLINE float round_least_reach(const placed_shape *placed)
{
    if (placed->kind == STILL_SHAPE_CONE)
        return 0;
    return placed->kind == STILL_SHAPE_CYLINDER ? float_min(placed->size.x, placed->size.y)
                                                : placed->size.x;
}

static bool bounds_of_body_touch(const placed_shape *placed, still_bounds box)
{
    still_bounds position = {placed->position, placed->position};
    still_vec3 gap =
        vec3_max(vec3_sub(box.min, placed->position), vec3_sub(placed->position, box.max));
    if (!has_boxy_bounds(placed) &&
        float_max(float_max(gap.x, gap.y), float_max(gap.z, 0)) <
            0.999f * (placed->geometry ? hull_least_reach(placed) : round_least_reach(placed)))
        return true;
    if (placed->kind == STILL_SHAPE_HULL)
        return bounds_of_hull_touch(placed, box);
    if (!placed->geometry)
        return bounds_touch(position, box) || bounds_touch(still_placed_bounds(placed), box);
    /* Trees may clip the box of a turned body to the ball that holds it, so this does too. */
    return !bounds_is_empty(placed->geometry->bounds) &&
           bounds_touch(still_placed_bounds(placed), box) &&
           (bounds_touch(position, box) ||
            bounds_touch(bounds_grow(position, still_placed_radius(placed)), box));
}

STILL_INLINE void settle_bounds(bounds_overlap *self, const body_record *record, bool is_sure)
{
    element whole = element_of_body(record);
    if ((is_sure || bounds_of_body_touch(&record->placed, self->box)) &&
        search_accepts(self->request->search, &whole, self->request->index))
        matches_add(&self->matches, record);
}

static void settle_boxy_bounds(bounds_overlap *self)
{
    uint32_t sure = screen_bounds(self->box, self->boxy);
    for (uint32_t i = 0; i < self->waiting; i++)
        settle_bounds(self, self->boxy[i], sure >> i & 1);
    self->waiting = 0;
}

static bool test_bounds(void *context, const body_record *record)
{
    bounds_overlap *self = context;
    if (!has_boxy_bounds(&record->placed) ||
        search_has_flag(self->request->search, STILL_LINEAR_SCAN)) {
        settle_bounds(self, record, false);
        return true;
    }
    self->boxy[self->waiting++] = record;
    if (self->waiting == LANE_COUNT)
        settle_boxy_bounds(self);
    return true;
}

void STILL_ISA_NAME(still_search_bounds)(const volume_request *request, still_bounds box,
                                         result_list *results)
{
    bounds_overlap self;
    self.request = request;
    self.box = box;
    self.waiting = 0;
    static const placed_shape spare;
    for (int i = 0; i < LANE_COUNT; i++)
        self.boxy[i] = &spare;
    matches_begin(&self.matches, request->search->scene, results);
    STILL_ISA_NAME(still_records_within)(request->search, box, test_bounds, &self);
    if (self.waiting > 0)
        settle_boxy_bounds(&self);
    matches_finish(&self.matches);
}
