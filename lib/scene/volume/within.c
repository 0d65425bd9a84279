/* What lies within a box: the bodies of a scene, and the pieces of a body. */
#include "lib/scene/volume/probe.h"

typedef struct box_probe {
    probe probe;
    convex box;
    const search *search;
    piece_visitor *visit_piece;
    record_visitor *visit_record;
    void *context;
} box_probe;

static void pass_piece_on(probe *p, const body_piece *piece)
{
    const box_probe *self = (const box_probe *)p;
    if (!self->visit_piece(self->context, piece))
        probe_stop(p);
}

static void pass_record_on(probe *p, const body_record *record)
{
    const box_probe *self = (const box_probe *)p;
    if (search_sees(self->search, record) && !self->visit_record(self->context, record))
        probe_stop(p);
}

static void box_probe_begin(box_probe *self, still_bounds box, bool linear, void *context)
{
    /* Nothing lies farther out than this, and an infinite side would have no centre. */
    const still_vec3 far = {0x1p70f, 0x1p70f, 0x1p70f};
    dvec3 low = vec3_widen(vec3_min(vec3_max(box.min, vec3_negate(far)), far));
    dvec3 high = vec3_widen(vec3_max(vec3_min(box.max, far), vec3_negate(far)));
    dvec3 half = dvec3_scale(dvec3_abs(dvec3_sub(high, low)), 0.5);
    self->box = (convex){.frame = {{{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}},
                                   dvec3_scale(dvec3_add(low, high), 0.5)},
                         .extent = dvec3_max_abs(half),
                         .core = CORE_BOX};
    self->context = context;
    probe_begin(&self->probe, &self->box, NULL, linear, pass_piece_on);
}

bool STILL_ISA_NAME(still_pieces_within)(const body_record *record, still_bounds box,
                                         piece_visitor *visit, void *context)
{
    box_probe self;
    box_probe_begin(&self, box, false, context);
    self.visit_piece = visit;
    STILL_ISA_NAME(still_probe_body)(&self.probe, record);
    return !probe_has_stopped(&self.probe);
}

bool STILL_ISA_NAME(still_records_within)(const search *s, still_bounds box, record_visitor *visit,
                                          void *context)
{
    box_probe self;
    box_probe_begin(&self, box, search_has_flag(s, STILL_LINEAR_SCAN), context);
    /* An unused lane of a node is infinitely far only from a finite box. */
    box.min = vec3_max(box.min, (still_vec3){-FLT_MAX, -FLT_MAX, -FLT_MAX});
    box.max = vec3_min(box.max, (still_vec3){FLT_MAX, FLT_MAX, FLT_MAX});
    self.search = s;
    self.visit_record = visit;
    probe_region(&self.probe, &(region){.low = box.min, .high = box.max}, s->scene, WALK_NEAR,
                 pass_record_on);
    probe_add_work(&self.probe, s);
    return !probe_has_stopped(&self.probe);
}
