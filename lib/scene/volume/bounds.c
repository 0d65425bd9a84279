/* Which bodies' own bounds touch a box. */
#include "lib/scene/volume/gather.h"
#include "lib/scene/volume/matches.h"
#include "lib/scene/volume/screen_bounds.h"

typedef struct bounds_overlap {
    const volume_request *request;
    still_bounds box;
    match_list matches;
} bounds_overlap;

/* However a hull is turned, its bounds reach this far each way from its position. Negative if they
 * may not hold the position. */
STILL_INLINE float hull_least_reach(const placed_shape *placed)
{
    const hull_geometry *hull = as_hull(placed->geometry);
    still_vec3 size = vec3_abs(placed->size);
    return 0.999f * (hull->inner_radius - vec3_length(hull->centre)) *
           float_min(float_min(size.x, size.y), size.z);
}

static bool bounds_of_hull_touch(const placed_shape *placed, const still_bounds *box)
{
    still_vec3 from = vec3_sub(box->min, placed->position),
               to = vec3_sub(box->max, placed->position);
    still_vec3 gap = vec3_max(from, vec3_negate(to));
    if (float_max(float_max(gap.x, gap.y), float_max(gap.z, 0)) < hull_least_reach(placed))
        return true;
    affine frame = affine_from_pose(placed->position, quat_conjugate(placed->rotation));
    still_vec3 rows[3];
    for (int i = 0; i < 3; i++)
        rows[i] = vec3_mul(dvec3_narrow(frame.axis[i]), placed->size);
    still_bounds own = STILL_ISA_NAME(still_hull_bounds)(as_hull(placed->geometry), rows);
    return bounds_touch(bounds_grow(own, 0x1p-21f * placed_radius(placed)),
                        (still_bounds){from, to});
}

static bool bounds_of_body_touch(const placed_shape *placed, const still_bounds *box)
{
    if (placed->kind == STILL_SHAPE_HULL)
        return bounds_of_hull_touch(placed, box);
    still_bounds position = {placed->position, placed->position};
    if (!placed->geometry)
        return bounds_touch(position, *box) || bounds_touch(still_placed_bounds(placed), *box);
    /* Trees may clip the box of a turned body to the ball that holds it, so this does too. */
    return !bounds_is_empty(placed->geometry->bounds) &&
           bounds_touch(still_placed_bounds(placed), *box) &&
           (bounds_touch(position, *box) ||
            bounds_touch(bounds_grow(position, placed_radius(placed)), *box));
}

STILL_INLINE void settle(bounds_overlap *self, const body_record *record, bool is_sure)
{
    const search *s = self->request->search;
    element whole = element_of_body(record);
    if (is_sure && record->placed.kind == STILL_SHAPE_COMPOUND)
        is_sure = screen_balls(&self->box, &record->placed);
    if (search_sees(s, record) && (is_sure || bounds_of_body_touch(&record->placed, &self->box)) &&
        search_accepts(s, &whole, self->request->index))
        matches_add(&self->matches, record);
}

STILL_INLINE void settle_gathered(bounds_overlap *self, const gathered *g)
{
    uint32_t sure = 0;
    for (uint32_t i = 0; i < g->count; i += LANE_COUNT) {
        const void *records[LANE_COUNT];
        gathered_records(g, i, records);
        sure |= screen_bounds(self->box, records) << i;
    }
    for (uint32_t bits = gathered_bits(g) & sure; bits; bits &= bits - 1)
        settle(self, gathered_record(g, lowest_bit(bits)), true);
    for (uint32_t bits = gathered_bits(g) & ~sure; bits; bits &= bits - 1)
        settle(self, gathered_record(g, lowest_bit(bits)), false);
}

static void search_tier(bounds_overlap *self, const scene_tier *tier, uint64_t *nodes_visited)
{
    if (search_has_flag(self->request->search, STILL_LINEAR_SCAN)) {
        for (uint32_t i = 0; i < tier->record_count; i++)
            settle(self, &tier->records[i], false);
        return;
    }
    gathered g;
    gather_begin(&g, tier);
    gather_space space = space_of_box(&self->box);
    while (gather_more(&g, &space, nodes_visited))
        settle_gathered(self, &g);
    if (tier->level)
        settle(self, tier->level, false);
}

void STILL_ISA_NAME(still_search_bounds)(const volume_request *request, const still_bounds *box,
                                         result_list *results)
{
    const search *s = request->search;
    bounds_overlap self;
    self.request = request;
    self.box = *box;
    matches_begin(&self.matches, s->scene, results);
    uint64_t nodes_visited = 0;
    for (uint32_t i = 0; i < s->scene->tier_count; i++)
        search_tier(&self, &s->scene->tiers[i], &nodes_visited);
    matches_finish(&self.matches);
    search_count_work(s, nodes_visited, 0);
}
