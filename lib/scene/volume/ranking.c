#include "lib/scene/volume/ranking.h"

static void weigh_corners(const convex *triangle, dvec3 point, still_hit *hit)
{
    const dvec3 *axis = triangle->frame.axis;
    dvec3 normal = dvec3_cross(axis[1], axis[2]), local = dvec3_sub(point, triangle->frame.origin);
    double inverse = 1 / (dvec3_dot(normal, normal) + DBL_MIN);
    double u = double_clamp(dvec3_dot(dvec3_cross(local, axis[2]), normal) * inverse, 0, 1);
    double v = double_clamp(dvec3_dot(dvec3_cross(axis[1], local), normal) * inverse, 0, 1 - u);
    hit->u = (float)u;
    hit->v = (float)v;
}

void STILL_ISA_NAME(still_leader_hit)(const leader *best, const scene *in, still_hit *hit)
{
    if (!best->found) {
        hit_clear(hit);
        return;
    }
    const body_piece *piece = &best->piece;
    hit_begin(hit, in, &piece->element);
    hit->started_inside = best->distance <= 0 && !piece->element.is_surface;
    hit->back_face = best->back_face;
    hit->distance = best->distance;
    hit->point = dvec3_narrow(best->contact.point);
    hit->normal = dvec3_narrow(best->contact.normal);
    if (piece->element.is_surface)
        weigh_corners(&piece->shape, best->contact.point, hit);
}

static inline bool hit_precedes(const void *first, const void *second)
{
    const still_hit *a = first, *b = second;
    bool is_surface = a->triangle != STILL_NO_INDEX;
    if (a->distance != b->distance)
        return a->distance < b->distance;
    if (is_surface != (b->triangle != STILL_NO_INDEX))
        return is_surface;
    return a->owner.source_slot < b->owner.source_slot;
}

#define BY_DISTANCE ((result_order){sizeof(still_hit), hit_precedes})

void STILL_ISA_NAME(still_hits_add)(result_list *hits, const leader *best, const scene *in)
{
    still_hit hit;
    STILL_ISA_NAME(still_leader_hit)(best, in, &hit);
    results_add(hits, BY_DISTANCE, &hit);
}

void STILL_ISA_NAME(still_hits_sort)(result_list *hits)
{
    still_hit spare;
    results_sort(hits, BY_DISTANCE, &spare);
}
