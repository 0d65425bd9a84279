/* The boxes of moving bodies, eight at a time and with no branch on their kinds. */
#include "lib/scene/boxes.h"

_Static_assert(offsetof(still_geometry, margin) == offsetof(still_geometry, bounds) + 28,
               "the bounds, radius and margin are gathered as two quads");

/* Stands in for the geometry of a primitive. */
static const still_geometry no_geometry = {.root = TREE_END};

STILL_INLINE lanes kind_is(lanes kinds, still_shape_kind kind)
{
    return lanes_int_equal(kinds, lanes_int_splat(kind));
}

STILL_INLINE void store_rows(float rows[3][LANE_COUNT], lanes3 value)
{
    lanes_store(rows[0], value.x);
    lanes_store(rows[1], value.y);
    lanes_store(rows[2], value.z);
}

/* Leaves the references for the caller. */
STILL_INLINE void measure_envelopes(const void *const shapes[LANE_COUNT], envelope_block *block)
{
    const void *geometries[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++) {
        const still_geometry *geometry = ((const placed_shape *)shapes[i])->geometry;
        geometries[i] = geometry ? geometry : &no_geometry;
    }
    lanes position[4], sizes[4];
    lanes_gather_quads(shapes, offsetof(placed_shape, position), position);
    lanes_gather_quads(shapes, offsetof(placed_shape, size), sizes);
    lanes kinds = position[3];
    lanes3 size = {sizes[0], sizes[1], sizes[2]};

    lanes front[4], back[4];
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds), front);
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds) + sizeof(float[4]), back);
    /* These keep finite bounds, and turn empty ones into a point. */
    lanes3 origin = {lanes_zero(), lanes_zero(), lanes_zero()};
    lanes is_filled = lanes_less_equal(front[0], front[3]);
    lanes3 low = lanes3_select(is_filled, (lanes3){front[0], front[1], front[2]}, origin);
    lanes3 high = lanes3_select(is_filled, (lanes3){front[3], back[0], back[1]}, origin);
    lanes3 half_scale = lanes3_scale(size, lanes_splat(0.5f));
    lanes stretch = lanes3_max_abs(size);

    lanes is_box = kind_is(kinds, STILL_SHAPE_BOX);
    lanes is_round =
        lanes_or(kind_is(kinds, STILL_SHAPE_SPHERE), kind_is(kinds, STILL_SHAPE_CAPSULE));
    lanes is_primitive = lanes_int_less(kinds, lanes_int_splat(STILL_SHAPE_HULL));
    lanes width = lanes_and_not(size.x, is_round), rounding = lanes_and(size.x, is_round);
    lanes3 half = {width, size.y, lanes_select(is_box, size.z, width)};
    lanes radius = lanes_add(lanes_sqrt(lanes3_dot(half, half)), rounding);
    radius = lanes_select(is_primitive, radius, lanes_mul(back[2], stretch));
    lanes is_convex = lanes_int_less(kinds, lanes_int_splat(STILL_SHAPE_MESH));
    lanes3 scaled_half = lanes3_abs(lanes3_mul(lanes3_sub(high, low), half_scale));
    store_rows(block->centre, lanes3_mul(lanes3_add(low, high), half_scale));
    store_rows(block->half, lanes3_select(is_primitive, half, scaled_half));
    lanes_store(block->rounding, rounding);
    lanes_store(block->cut, lanes_select(is_convex, radius, lanes_splat(INFINITY)));
    lanes margin =
        lanes_loose_mul_add(back[3], stretch, lanes_splat(BOX_PAD_FACTOR * TREE_ABSOLUTE_PAD));
    lanes_store(block->pad, lanes_loose_mul_add(
                                radius, lanes_splat(BOX_PAD_FACTOR * TREE_RELATIVE_PAD), margin));
}

void STILL_ISA_NAME(still_eight_boxes)(const void *const shapes[TREE_WIDTH],
                                       void *const boxes[TREE_WIDTH])
{
    envelope_block block;
    measure_envelopes(shapes, &block);
    lanes_store(block.refs, lanes_zero());
    place_envelopes(&block, gather_poses(shapes, offsetof(placed_shape, rotation)), boxes);
}

/* For one to eight records, and `boxes` starts at the first. */
STILL_INLINE void box_group(const body_record *records, uint32_t first, uint32_t count,
                            envelope_block *block, bool is_known, quick_box *boxes)
{
    const void *from[LANE_COUNT];
    void *to[LANE_COUNT];
    quick_box spare;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        from[lane] = &records[first + (lane < count ? lane : 0)];
        to[lane] = lane < count ? &boxes[lane] : &spare;
    }
    if (!is_known) {
        measure_envelopes(from, block);
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
            const body_record *record = from[lane];
            block->refs[lane] =
                (first + lane) * (uint32_t)sizeof *record | placed_leaf_kind(&record->placed);
            if (STILL_UNLIKELY(!(record->flags & BODY_ENABLED))) {
                block->refs[lane] = TREE_END;
                block->cut[lane] = -INFINITY;
            }
        }
    }
    place_envelopes(block, gather_poses(from, offsetof(placed_shape, rotation)), to);
}

void STILL_ISA_NAME(still_record_boxes)(const body_record *records, uint32_t first, uint32_t end,
                                        envelope_cache *cache, quick_box *boxes)
{
    for (; first < end; first += LANE_COUNT, boxes += LANE_COUNT) {
        uint32_t count = end - first < LANE_COUNT ? end - first : LANE_COUNT;
        envelope_block own, *block = cache ? &cache->blocks[first / LANE_COUNT] : &own;
        bool is_known = cache && first + count <= cache->known;
        if (STILL_LIKELY(count == LANE_COUNT))
            box_group(records, first, LANE_COUNT, block, is_known, boxes);
        else
            box_group(records, first, count, block, is_known, boxes);
    }
    if (cache && cache->known < end)
        cache->known = end;
}
