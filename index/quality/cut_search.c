/* Finds the cheapest plane to cut triangles with, trying eight at a time. */
#include "index/quality/cut.h"

/* The search closes in on its best plane this many times, if that is within this share of winning.
 */
#define REFINEMENTS 2
#define MOST_REFINED 0.05f

/* A side shorter than this share of the longest is not cut across. */
#define LEAST_SIDE 0.2f

/* What lies on one side of each of eight parallel planes. Row 0 runs along the planes' axis, and
 * rows 1 and 2 along the axes that follow it. */
typedef struct side {
    lanes low[3], high[3];
    lanes count;
} side;

STILL_INLINE int axis_after(int axis, int steps)
{
    return axis + steps < 3 ? axis + steps : axis + steps - 3;
}

STILL_INLINE void side_include(side *into, int row, lanes absent, lanes low, lanes high)
{
    /* All ones is a NaN, which the minimum and maximum pass over. */
    into->low[row] = lanes_min(lanes_or(low, absent), into->low[row]);
    into->high[row] = lanes_max(lanes_or(high, absent), into->high[row]);
}

/* How far along an edge each plane lies, held to the edge. */
STILL_INLINE lanes along_edge(lanes planes, float from, float to)
{
    float slowness = 1 / (to - from + FLT_MIN);
    lanes share = lanes_mul(lanes_sub(planes, lanes_splat(from)), lanes_splat(slowness));
    return lanes_clamp(share, lanes_zero(), lanes_splat(1));
}

STILL_INLINE lanes between(float from, float to, lanes share)
{
    return lanes_add(lanes_splat(from), lanes_mul(lanes_splat(to - from), share));
}

STILL_INLINE void sort_corners(const quality_triangles *mesh, uint32_t number, int axis,
                               const still_vec3 *sorted[3])
{
    const uint32_t *indices = &mesh->indices[3 * (size_t)number];
    const still_vec3 *a = &mesh->vertices[indices[0]], *b = &mesh->vertices[indices[1]],
                     *c = &mesh->vertices[indices[2]];
    int b_before_a = coordinate(b, axis) < coordinate(a, axis);
    int c_before_a = coordinate(c, axis) < coordinate(a, axis);
    int c_before_b = coordinate(c, axis) < coordinate(b, axis);
    sorted[b_before_a + c_before_a] = a;
    sorted[1 - b_before_a + c_before_b] = b;
    sorted[2 - c_before_a - c_before_b] = c;
}

/* Only an estimate, for the price. */
STILL_INLINE void include_pieces(const quality_triangles *mesh, const quality_item *item, int axis,
                                 lanes planes, const lanes absent[2], side sides[2])
{
    const still_vec3 *sorted[3];
    sort_corners(mesh, item->id, axis, sorted);
    const still_vec3 *first = sorted[0], *middle = sorted[1], *last = sorted[2];
    lanes whole = along_edge(planes, coordinate(first, axis), coordinate(last, axis));
    lanes early = along_edge(planes, coordinate(first, axis), coordinate(middle, axis));
    lanes late = along_edge(planes, coordinate(middle, axis), coordinate(last, axis));
    lanes is_early = lanes_less(planes, lanes_splat(coordinate(middle, axis)));

    lanes low = lanes_splat(coordinate(&item->min, axis));
    lanes high = lanes_splat(coordinate(&item->max, axis));
    side_include(&sides[0], 0, absent[0], low, lanes_min(high, planes));
    side_include(&sides[1], 0, absent[1], lanes_max(low, planes), high);
    for (int row = 1; row < 3; row++) {
        int across = axis_after(axis, row);
        float a = coordinate(first, across), b = coordinate(middle, across);
        float c = coordinate(last, across);
        lanes ends[2] = {lanes_splat(a), lanes_splat(c)};
        lanes bends[2] = {between(a, b, early), between(b, c, late)};
        lanes on_long = between(a, c, whole), on_short = lanes_select(is_early, bends[0], bends[1]);
        lanes least = lanes_min(on_long, on_short), most = lanes_max(on_long, on_short);
        low = lanes_splat(coordinate(&item->min, across));
        high = lanes_splat(coordinate(&item->max, across));
        for (int i = 0; i < 2; i++)
            side_include(&sides[i], row, absent[i],
                         lanes_max(low, lanes_min(least, lanes_min(ends[i], bends[i]))),
                         lanes_min(high, lanes_max(most, lanes_max(ends[i], bends[i]))));
    }
}

STILL_INLINE lanes side_cost(const side *of, float leaf_toll)
{
    lanes3 size = {lanes_sub(of->high[0], of->low[0]), lanes_sub(of->high[1], of->low[1]),
                   lanes_sub(of->high[2], of->low[2])};
    lanes area = lanes3_dot(size, (lanes3){size.y, size.z, size.x});
    return lanes_mul(lanes_add(area, lanes_splat(leaf_toll)), subtree_weight(of->count));
}

STILL_INLINE float lane_of(lanes values, uint32_t lane)
{
    float parts[LANE_COUNT];
    lanes_store(parts, values);
    return parts[lane];
}

static void keep_cheapest(const quality_build *build, const split_task *task, int axis,
                          lanes planes, const side sides[2], cut *best)
{
    lanes cost =
        lanes_add(side_cost(&sides[0], build->leaf_toll), side_cost(&sides[1], build->leaf_toll));
    lanes fits = lanes_int_less(lanes_int_add(sides[0].count, sides[1].count),
                                lanes_int_splat(task->room_end - task->room_begin + 1));
    cost = lanes_select(lanes_and(fits, lanes_less(cost, lanes_splat(best->cost))), cost,
                        lanes_splat(INFINITY));
    float least = lanes_least(cost);
    if (least == INFINITY)
        return;
    uint32_t lane = lowest_bit(lanes_bits(lanes_equal(cost, lanes_splat(least))));
    *best = (cut){.cost = least, .axis = axis, .plane = lane_of(planes, lane)};
    for (int i = 0; i < 2; i++) {
        float low[3], high[3];
        for (int row = 0; row < 3; row++) {
            low[axis_after(axis, row)] = lane_of(sides[i].low[row], lane);
            high[axis_after(axis, row)] = lane_of(sides[i].high[row], lane);
        }
        best->boxes[i] = (still_bounds){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
        best->counts[i] = float_bits(lane_of(sides[i].count, lane));
    }
}

/* Adds the items that lie wholly between two planes, which are binned by those gaps. */
STILL_INLINE void include_slabs(const packed_box slabs[LANE_COUNT + 1],
                                const uint32_t sizes[LANE_COUNT + 1], int axis, side sides[2])
{
    for (int j = 0; j < 2; j++) {
        packed_box so_far[LANE_COUNT];
        const void *rows[LANE_COUNT];
        uint32_t counts[LANE_COUNT], count = 0;
        lanes box = packed_empty();
        for (int step = 0; step < LANE_COUNT; step++) {
            int plane = j == 0 ? step : LANE_COUNT - 1 - step;
            box = lanes_max(box, lanes_load(&slabs[plane + j]));
            lanes_store(&so_far[plane], box);
            rows[plane] = &so_far[plane];
            counts[plane] = count += sizes[plane + j];
        }
        lanes negated_low[4], high[4];
        lanes_gather_quads(rows, 0, negated_low);
        lanes_gather_quads(rows, sizeof(packed_box) / 2, high);
        for (int row = 0; row < 3; row++) {
            int across = axis_after(axis, row);
            sides[j].low[row] = lanes_min(sides[j].low[row], lanes_negate(negated_low[across]));
            sides[j].high[row] = lanes_max(sides[j].high[row], high[across]);
        }
        sides[j].count = lanes_int_add(sides[j].count, lanes_load(counts));
    }
}

static void try_planes(const quality_build *build, const split_task *task, int axis, lanes planes,
                       cut *best)
{
    lanes far = lanes_splat(INFINITY), near = lanes_splat(-INFINITY);
    side sides[2];
    packed_box slabs[LANE_COUNT + 1];
    uint32_t slab_sizes[LANE_COUNT + 1] = {0};
    for (int i = 0; i <= LANE_COUNT; i++)
        lanes_store(&slabs[i], packed_empty());
    sides[0] = sides[1] = (side){{far, far, far}, {near, near, near}, lanes_zero()};
    for (uint32_t i = 0; i < task->count; i++) {
        const quality_item *item = &build->items[task->first + i];
        lanes starts_before = lanes_less(lanes_splat(coordinate(&item->min, axis)), planes);
        lanes ends_after = lanes_less(planes, lanes_splat(coordinate(&item->max, axis)));
        if (lanes_bits(lanes_and(starts_before, ends_after))) {
            lanes absent[2] = {lanes_xor(starts_before, lanes_int_splat(~0u)),
                               lanes_xor(ends_after, lanes_int_splat(~0u))};
            sides[0].count = lanes_int_sub(sides[0].count, starts_before);
            sides[1].count = lanes_int_sub(sides[1].count, ends_after);
            include_pieces(build->triangles, item, axis, planes, absent, sides);
            continue;
        }
        uint32_t slab = count_bits(lanes_bits(ends_after));
        packed_include(&slabs[slab], packed_item(item));
        slab_sizes[slab]++;
    }
    include_slabs(slabs, slab_sizes, axis, sides);
    keep_cheapest(build, task, axis, planes, sides, best);
}

/* Eight planes that cut the stretch into nine equal parts. */
STILL_INLINE lanes planes_within(float from, float to)
{
    lanes steps = lanes_add(lanes_from_int(lanes_numbers()), lanes_splat(1));
    return between(from, to, lanes_mul(steps, lanes_splat(1.f / (LANE_COUNT + 1))));
}

cut STILL_ISA_NAME(still_quality_find_cut)(const quality_build *build, const split_task *task,
                                           still_bounds box, float cost_to_beat)
{
    cut best = {.cost = INFINITY};
    still_vec3 size = vec3_sub(box.max, box.min);
    for (int axis = 0; axis < 3; axis++) {
        lanes planes = planes_within(vec3_axis(box.min, axis), vec3_axis(box.max, axis));
        if (vec3_axis(size, axis) > vec3_max_abs(size) * LEAST_SIDE)
            try_planes(build, task, axis, planes, &best);
    }
    float step = vec3_axis(size, best.axis) / (LANE_COUNT + 1);
    for (int round = 0; round < REFINEMENTS && best.cost < cost_to_beat * (1 + MOST_REFINED);
         round++) {
        try_planes(build, task, best.axis, planes_within(best.plane - step, best.plane + step),
                   &best);
        step *= 2.f / (LANE_COUNT + 1);
    }
    return best;
}
