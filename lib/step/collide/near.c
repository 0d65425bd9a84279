#include "lib/scene/volume/probe.h"
#include "lib/shape/surface/surface.h"
#include "lib/step/collide/pieces.h"

enum {
    WINDOW_SIZE = 1 << 17 /* of triangle numbers: 16 KiB of stack */
};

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

/* A bit for each triangle sorts any number of them, in one walk for each window of numbers. */
typedef struct window_probe {
    probe probe;
    const body_piece *last;
    piece_visitor *visit;
    void *context;
    uint32_t first, next; /* where this window and the next one start */
    uint32_t met[WINDOW_SIZE / 32];
} window_probe;

static void mark_triangle(probe *p, const body_piece *piece)
{
    window_probe *self = (window_probe *)p;
    uint32_t number = piece->element.triangle, bit = number - self->first;
    if (!piece->element.is_surface || number < self->first)
        return;
    if (bit < WINDOW_SIZE)
        self->met[bit / 32] |= 1u << bit % 32;
    else if (number < self->next)
        self->next = number;
}

static void visit_marked(const window_probe *self, const site *where)
{
    for (uint32_t word = 0; word < WINDOW_SIZE / 32; word++) {
        for (uint32_t bits = self->met[word]; bits; bits &= bits - 1) {
            uint32_t number = self->first + 32 * word + lowest_bit(bits);
            still_vec3 corners[3];
            still_surface_triangle(where->geometry, number, corners);
            body_piece piece;
            piece_of_triangle(&piece, where, corners, number);
            self->visit(self->context, &piece);
        }
    }
}

static void walk_windows(probe *p, const site *where)
{
    window_probe *self = (window_probe *)p;
    if (where->path != self->last->path || where->element.part != self->last->element.part)
        return;
    while (self->next != STILL_NO_INDEX) {
        self->first = self->next;
        self->next = STILL_NO_INDEX;
        memset(self->met, 0, sizeof self->met);
        STILL_ISA_NAME(still_probe_triangles)(p, where);
        visit_marked(self, where);
    }
    probe_stop(p);
}

void STILL_ISA_NAME(still_triangles_after)(const body_record *body, const convex *shape,
                                           float limit, const body_piece *last,
                                           piece_visitor *visit, void *context)
{
    window_probe self;
    self.last = last;
    self.visit = visit;
    self.context = context;
    self.next = last->element.triangle + 1;
    probe_begin(&self.probe, shape, NULL, false, mark_triangle);
    self.probe.meet_surface = walk_windows;
    probe_set_limit(&self.probe, limit);
    STILL_ISA_NAME(still_probe_body)(&self.probe, body);
}
