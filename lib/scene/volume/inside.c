/* The queries for which a closed mesh has an inside: what holds a point, and how deep. */
#include "lib/scene/volume/matches.h"
#include "lib/scene/volume/offer.h"
#include "lib/scene/volume/parity.h"
#include "lib/scene/volume/ranking.h"

#include <stillframe/mesh.h>

typedef struct inside_probe {
    ranking ranking;
    match_list matches;
} inside_probe;

static void rank_by_distance(probe *p, const body_piece *piece)
{
    ranking *self = (ranking *)p;
    convex_contact contact;
    if (STILL_ISA_NAME(still_convex_separation)(p->shape, &piece->shape, exact_limit(p->limit),
                                                &contact) &&
        (float)contact.distance <= p->limit &&
        would_lead(&self->best, piece, (float)contact.distance))
        ranking_offer(self, piece, &contact);
}

/* The nearest triangle of one mesh within `reach`, whatever the filter's callback would say. */
static STILL_NOINLINE void nearest_triangle(const ranking *outer, const site *mesh, float reach,
                                            leader *nearest)
{
    still_filter filter = *outer->request->search->filter;
    filter.accept = NULL;
    search s = {outer->request->search->scene, &filter, 0};
    volume_request request = {.search = &s};
    ranking self;
    ranking_begin(&self, &request, outer->probe.shape, NULL, rank_by_distance);
    probe_set_limit(&self.probe, reach);
    STILL_ISA_NAME(still_probe_triangles)(&self.probe, mesh);
    probe_add_work(&self.probe, &s);
    *nearest = self.best;
}

static bool encloses(const ranking *self, const site *surface)
{
    return STILL_ISA_NAME(still_mesh_encloses)(surface, self->probe.shape->frame.origin,
                                               self->request->search);
}

static void stop_if_accepted(ranking *self, const element *found)
{
    if (search_accepts(self->request->search, found, self->request->index))
        probe_stop(&self->probe);
}

static void test_solid(probe *p, const body_piece *piece)
{
    if (STILL_ISA_NAME(still_convex_touch)(p->shape, &piece->shape))
        stop_if_accepted((ranking *)p, &piece->element);
}

static void test_surface(probe *p, const site *surface)
{
    ranking *self = (ranking *)p;
    if (!still_mesh_is_closed(surface->geometry))
        return;
    leader on = {.found = encloses(self, surface)};
    if (!on.found)
        nearest_triangle(self, surface, 0, &on);
    if (on.found)
        stop_if_accepted(self, &surface->element);
}

static bool list_if_inside(void *context, const body_record *record)
{
    inside_probe *self = context;
    probe *p = &self->ranking.probe;
    STILL_ISA_NAME(still_probe_body)(p, record);
    if (probe_has_stopped(p))
        matches_add(&self->matches, record);
    p->limit = 0;
    return true;
}

void STILL_ISA_NAME(still_search_contains)(const volume_request *request, still_vec3 point,
                                           result_list *results)
{
    convex shape;
    convex_from_point(&shape, vec3_widen(point));
    inside_probe self;
    ranking_begin(&self.ranking, request, &shape, NULL, test_solid);
    self.ranking.probe.meet_surface = test_surface;
    matches_begin(&self.matches, request->search->scene, results);
    still_bounds box = bounds_around(point, probe_world_half(&self.ranking.probe));
    STILL_ISA_NAME(still_records_within)(request->search, &box, list_if_inside, &self);
    matches_finish(&self.matches);
    probe_add_work(&self.ranking.probe, request->search);
}

static void rank_surface(probe *p, const site *surface)
{
    ranking *self = (ranking *)p;
    if (!still_mesh_is_closed(surface->geometry) || !encloses(self, surface)) {
        STILL_ISA_NAME(still_probe_triangles)(p, surface);
        return;
    }
    leader way_out;
    nearest_triangle(self, surface, INFINITY, &way_out);
    way_out.contact.distance = 0 - fabs(way_out.contact.distance);
    way_out.contact.normal = dvec3_negate(way_out.contact.normal);
    if (would_lead(&self->best, &way_out.piece, (float)way_out.contact.distance))
        ranking_offer(self, &way_out.piece, &way_out.contact);
}

static void offer_to_ranking(probe *p, const body_record *record, uint32_t leaf, bool sweeping)
{
    (void)sweeping;
    if (request_sees(((const ranking *)p)->request, record))
        probe_body(p, record, leaf);
}

void STILL_ISA_NAME(still_search_signed)(const volume_request *request, const still_vec3 *point,
                                         float reach, still_hit *hit)
{
    convex shape;
    convex_from_point(&shape, vec3_widen(*point));
    ranking self;
    ranking_begin(&self, request, &shape, NULL, rank_by_distance);
    self.probe.meet_surface = rank_surface;
    probe_set_limit(&self.probe, reach);
    probe_scene(&self.probe, request->search->scene, false, offer_to_ranking);
    STILL_ISA_NAME(still_leader_hit)(&self.best, request->search->scene, hit);
    hit->started_inside |= hit->distance < 0;
    probe_add_work(&self.probe, request->search);
}
