/* What lies within a box: the bodies of a scene, and the pieces of a body. */
#include "lib/scene/volume/gather.h"

typedef struct box_probe {
    probe probe;
    convex box;
    piece_visitor *visit_piece;
    void *context;
} box_probe;

static void pass_piece_on(probe *p, const body_piece *piece)
{
    const box_probe *self = (const box_probe *)p;
    if (!self->visit_piece(self->context, piece))
        probe_stop(p);
}

static void box_probe_begin(box_probe *self, still_bounds box, void *context)
{
    /* Nothing lies farther out than this, and an infinite side would have no centre. */
    const still_vec3 far = {0x1p70f, 0x1p70f, 0x1p70f};
    dvec3 low = vec3_widen(vec3_min(vec3_max(box.min, vec3_negate(far)), far));
    dvec3 high = vec3_widen(vec3_max(vec3_min(box.max, far), vec3_negate(far)));
    dvec3 half = dvec3_scale(dvec3_abs(dvec3_sub(high, low)), 0.5);
    convex_from_point(&self->box, dvec3_scale(dvec3_add(low, high), 0.5));
    self->box.frame.axis[0].x = half.x;
    self->box.frame.axis[1].y = half.y;
    self->box.frame.axis[2].z = half.z;
    self->box.extent = dvec3_max_abs(half);
    self->box.core = CORE_BOX;
    self->context = context;
    probe_begin(&self->probe, &self->box, NULL, false, pass_piece_on);
}

bool STILL_ISA_NAME(still_pieces_within)(const body_record *record, still_bounds box,
                                         piece_visitor *visit, void *context)
{
    box_probe self;
    box_probe_begin(&self, box, context);
    self.visit_piece = visit;
    STILL_ISA_NAME(still_probe_body)(&self.probe, record);
    return !probe_has_stopped(&self.probe);
}

typedef struct record_walk {
    const search *search;
    record_visitor *visit;
    void *context;
    uint64_t nodes_visited;
} record_walk;

STILL_INLINE bool pass_record_on(const record_walk *walk, const body_record *record)
{
    return !search_sees(walk->search, record) || walk->visit(walk->context, record);
}

STILL_INLINE bool walk_tier(record_walk *walk, const scene_tier *tier, const still_bounds *box)
{
    bool goes_on = true;
    if (search_has_flag(walk->search, STILL_LINEAR_SCAN)) {
        for (uint32_t i = 0; goes_on && i < tier->record_count; i++)
            goes_on = pass_record_on(walk, &tier->records[i]);
        return goes_on;
    }
    gather_space space = space_of_box(box);
    gathered g;
    gather_begin(&g, tier);
    while (goes_on && gather_more(&g, &space, &walk->nodes_visited))
        for (uint32_t i = 0; goes_on && i < g.count; i++)
            goes_on = pass_record_on(walk, gathered_record(&g, i));
    return goes_on && (!tier->level || pass_record_on(walk, tier->level));
}

bool STILL_ISA_NAME(still_records_within)(const search *s, const still_bounds *box,
                                          record_visitor *visit, void *context)
{
    record_walk walk = {s, visit, context, 0};
    bool goes_on = true;
    for (uint32_t i = 0; goes_on && i < s->scene->tier_count; i++)
        goes_on = walk_tier(&walk, &s->scene->tiers[i], box);
    search_count_work(s, walk.nodes_visited, 0);
    return goes_on;
}
