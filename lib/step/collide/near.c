#include "lib/scene/volume/probe.h"
#include "lib/step/collide/pieces.h"

typedef struct near_probe {
    probe probe;
    const float *limit;
    piece_visitor *visit;
    void *context;
} near_probe;

static void pass_on(probe *p, const body_piece *piece)
{
    const near_probe *self = (const near_probe *)p;
    if (self->visit(self->context, piece))
        probe_set_limit(p, *self->limit);
    else
        probe_stop(p);
}

void STILL_ISA_NAME(still_pieces_near)(const body_record *body, const convex *shape,
                                       const dvec3 *direction, const float *limit,
                                       piece_visitor *visit, void *context)
{
    near_probe self;
    self.limit = limit;
    self.visit = visit;
    self.context = context;
    probe_begin(&self.probe, shape, direction, false, pass_on);
    probe_set_limit(&self.probe, *limit);
    STILL_ISA_NAME(still_probe_body)(&self.probe, body);
}
