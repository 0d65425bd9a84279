/* The boxes of moving bodies, eight at a time and with no branch on their kinds. */
#include "index/lanes.h"
#include "lib/scene/tier.h"

/* Every shape fits a box with rounded edges in its own frame, and a ball about its position. */
typedef struct envelope {
    lanes3 centre, half;
    lanes rounding, radius;
    lanes cut; /* the radius, or infinity where still_placed_bounds may reach past it */
    lanes margin;
} envelope;

_Static_assert(offsetof(still_geometry, margin) == offsetof(still_geometry, bounds) + 28,
               "the bounds, radius and margin are gathered as two quads");

/* Stands in for the geometry of a primitive. */
static const still_geometry no_geometry = {.root = TREE_END};

STILL_INLINE lanes kind_is(lanes kinds, still_shape_kind kind)
{
    return lanes_int_equal(kinds, lanes_int_splat(kind));
}

STILL_INLINE lanes largest_magnitude(lanes3 a)
{
    a = lanes3_abs(a);
    return lanes_max(lanes_max(a.x, a.y), a.z);
}

STILL_INLINE envelope envelopes_of(const void *const geometries[LANE_COUNT], lanes kinds,
                                   lanes3 size)
{
    lanes front[4], back[4];
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds), front);
    lanes_gather_quads(geometries, offsetof(still_geometry, bounds) + sizeof(float[4]), back);
    /* These keep finite bounds, and turn empty ones into a point. */
    lanes3 origin = {lanes_zero(), lanes_zero(), lanes_zero()};
    lanes is_filled = lanes_less_equal(front[0], front[3]);
    lanes3 low = lanes3_select(is_filled, (lanes3){front[0], front[1], front[2]}, origin);
    lanes3 high = lanes3_select(is_filled, (lanes3){front[3], back[0], back[1]}, origin);
    lanes3 half_scale = lanes3_scale(size, lanes_splat(0.5f));
    lanes stretch = largest_magnitude(size);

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
    return (envelope){.centre = lanes3_mul(lanes3_add(low, high), half_scale),
                      .half = lanes3_select(is_primitive, half, scaled_half),
                      .rounding = rounding,
                      .radius = radius,
                      .cut = lanes_select(is_convex, radius, lanes_splat(INFINITY)),
                      .margin = lanes_mul(back[3], stretch)};
}

STILL_INLINE lanes loose_dot(lanes3 a, lanes3 b, lanes start)
{
    return lanes_loose_mul_add(a.x, b.x,
                               lanes_loose_mul_add(a.y, b.y, lanes_loose_mul_add(a.z, b.z, start)));
}

/* The box on one world axis, whose direction in the shapes' frames is `row`. */
STILL_INLINE void project(const envelope *shape, lanes3 row, lanes position, lanes pad, lanes *low,
                          lanes *high)
{
    lanes centre = loose_dot(row, shape->centre, lanes_zero());
    lanes half = loose_dot(lanes3_abs(row), shape->half, shape->rounding);
    lanes down = lanes_min(lanes_sub(half, centre), shape->cut);
    lanes up = lanes_min(lanes_add(half, centre), shape->cut);
    *low = lanes_sub(position, lanes_add(down, pad));
    *high = lanes_add(position, lanes_add(up, pad));
}

/* The rows of the rotations' matrices. */
STILL_INLINE void rotation_rows(const lanes q[4], lanes3 rows[3])
{
    lanes x = lanes_add(q[0], q[0]), y = lanes_add(q[1], q[1]), z = lanes_add(q[2], q[2]);
    lanes xw = lanes_mul(x, q[3]), yw = lanes_mul(y, q[3]), zw = lanes_mul(z, q[3]);
    lanes xx = lanes_mul(x, q[0]), yy = lanes_mul(y, q[1]), zz = lanes_mul(z, q[2]);
    lanes one = lanes_splat(1);
    rows[0] = (lanes3){lanes_sub(one, lanes_add(yy, zz)), lanes_loose_mul_sub(x, q[1], zw),
                       lanes_loose_mul_add(x, q[2], yw)};
    rows[1] = (lanes3){lanes_loose_mul_add(x, q[1], zw), lanes_sub(one, lanes_add(xx, zz)),
                       lanes_loose_mul_sub(y, q[2], xw)};
    rows[2] = (lanes3){lanes_loose_mul_sub(x, q[2], yw), lanes_loose_mul_add(y, q[2], xw),
                       lanes_sub(one, lanes_add(xx, yy))};
}

/* Leaves the references for the caller. */
STILL_INLINE void eight_boxes(const void *const records[LANE_COUNT], void *const boxes[LANE_COUNT])
{
    const void *geometries[LANE_COUNT];
    for (int i = 0; i < LANE_COUNT; i++) {
        const still_geometry *geometry = ((const placed_shape *)records[i])->geometry;
        geometries[i] = geometry ? geometry : &no_geometry;
    }
    lanes position[4], rotation[4], size[4];
    lanes_gather_quads(records, offsetof(placed_shape, position), position);
    lanes_gather_quads(records, offsetof(placed_shape, size), size);
    envelope shape = envelopes_of(geometries, position[3], (lanes3){size[0], size[1], size[2]});

    /* As still_placed_pad, and a quarter more for the rounding here. */
    lanes largest = largest_magnitude((lanes3){position[0], position[1], position[2]});
    lanes pad = lanes_loose_mul_add(
        lanes_add(largest, shape.radius), lanes_splat(1.25f * TREE_RELATIVE_PAD),
        lanes_add(shape.margin, lanes_splat(1.25f * TREE_ABSOLUTE_PAD)));
    lanes3 rows[3];
    lanes_gather_quads(records, offsetof(placed_shape, rotation), rotation);
    rotation_rows(rotation, rows);
    lanes low[4], high[4];
    low[3] = high[3] = lanes_zero();
    project(&shape, rows[0], position[0], pad, &low[0], &high[0]);
    project(&shape, rows[1], position[1], pad, &low[1], &high[1]);
    project(&shape, rows[2], position[2], pad, &low[2], &high[2]);
    lanes_scatter_quads(boxes, offsetof(quick_box, min), low);
    lanes_scatter_quads(boxes, offsetof(quick_box, max), high);
}

STILL_INLINE void finish_box(quick_box *box, const body_record *record, uint32_t index)
{
    box->ref = index * (uint32_t)sizeof *record | placed_leaf_kind(&record->placed);
    if (STILL_UNLIKELY(!(record->flags & BODY_ENABLED)))
        *box = quick_box_of(BOUNDS_EMPTY, TREE_END);
}

void STILL_ISA_NAME(still_eight_boxes)(const void *const shapes[TREE_WIDTH],
                                       void *const boxes[TREE_WIDTH])
{
    eight_boxes(shapes, boxes);
}

void STILL_ISA_NAME(still_record_boxes)(const body_record *records, uint32_t first, uint32_t count,
                                        quick_box *boxes)
{
    const void *from[LANE_COUNT];
    void *to[LANE_COUNT];
    uint32_t done = 0;
    for (; done + LANE_COUNT <= count; done += LANE_COUNT) {
        const body_record *r = records + first + done;
        quick_box *b = boxes + done;
        eight_boxes((const void *const[]){r, r + 1, r + 2, r + 3, r + 4, r + 5, r + 6, r + 7},
                    (void *const[]){b, b + 1, b + 2, b + 3, b + 4, b + 5, b + 6, b + 7});
        for (uint32_t i = 0; i < LANE_COUNT; i++)
            finish_box(b + i, r + i, first + done + i);
    }
    if (done == count)
        return;
    for (uint32_t i = 0; i < LANE_COUNT; i++) {
        from[i] = &records[first + (done + i < count ? done + i : done)];
        to[i] = &boxes[done + i < count ? done + i : done];
    }
    STILL_ISA_NAME(still_eight_boxes)(from, to);
    for (; done < count; done++)
        finish_box(&boxes[done], &records[first + done], first + done);
}
