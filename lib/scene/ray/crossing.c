#include "lib/scene/ray/crossing.h"

/* A triangle that lies in several leaves is met again, just at the reach. */
static bool is_the_answer(const probe *p, const shape_path *path, uint32_t number)
{
    return p->goal == FIND_NEAREST && !path->outer && p->answer.hit->triangle == number &&
           p->answer.hit->owner.source_slot == path->record->slot;
}

void STILL_ISA_NAME(still_try_triangles)(const search *s, probe *p, const shape_path *path,
                                         const exact_ray *local, const triangle_leaf *leaf,
                                         uint32_t clear, uint32_t unsure)
{
    /* A line that surely crosses a triangle, from either side, needs only the callback's word. */
    if (p->goal == FIND_ANY && !search_has_flag(s, STILL_SKIP_BACK_FACES)) {
        for (clear &= ~unsure; clear && !probe_is_over(p); clear &= clear - 1) {
            element found = surface_element(path, leaf->number[lowest_bit(clear)]);
            (void)claim(s, p, FIND_ANY, &found);
        }
    }
    for (uint32_t triangles = clear | unsure; triangles && !probe_is_over(p);
         triangles &= triangles - 1) {
        uint32_t lane = lowest_bit(triangles);
        if (is_the_answer(p, path, leaf->number[lane]))
            continue;
        exact_triangle corners = leaf_triangle(leaf, lane);
        exact_ray ray = local ? *local : probe_exact_ray(p);
        exact_crossing exact = still_cross_triangle(&corners, &ray, p->length);
        crossing at = crossing_narrow(&exact);
        if (!probe_spans(p, at.distance))
            continue;
        at.distance = fabsf(at.distance); /* never -0 */
        quad normal = normal_in_world(facing_normal(&exact), path);
        if (vec3_within(quad_to_vec3(normal), 0))
            normal = quad_sub(quad_splat(0), quad_load(p->ray.unit));
        report_crossing(s, p, p->goal, path, leaf->number[lane], &at, normal);
    }
}
