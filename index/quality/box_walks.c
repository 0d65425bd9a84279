/* The walks of the public index. Nodes filter in floats, and each box is then judged in doubles, so
 * what is visited depends neither on the tree nor on the instruction set. */
#include "index/quality/box_index.h"
#include "index/quality/quality.h"
#include "index/quality/touch.h"
#include "index/slab.h"
#include "index/stack.h"

/* In lengths of the direction; NaN for a miss. */
static double ray_entry(still_bounds box, still_vec3 origin, dvec3 direction)
{
    dvec3 low = dvec3_sub(vec3_widen(box.min), vec3_widen(origin));
    dvec3 high = dvec3_sub(vec3_widen(box.max), vec3_widen(origin));
    double enter = 0, leave = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        double from = dvec3_axis(low, axis), to = dvec3_axis(high, axis);
        double speed = dvec3_axis(direction, axis);
        if (speed != 0) {
            enter = double_max(double_min(from / speed, to / speed), enter);
            leave = double_min(double_max(from / speed, to / speed), leave);
        } else if (from > 0 || to < 0) {
            return NAN;
        }
    }
    return enter <= leave ? enter : NAN;
}

static double point_gap(still_bounds box, still_vec3 point)
{
    still_vec3 nearest = vec3_min(vec3_max(point, box.min), box.max);
    return dvec3_length(dvec3_sub(vec3_widen(nearest), vec3_widen(point)));
}

/* A walk about a point sorts and prunes by squares. */
STILL_INLINE float node_reach(bool is_ray, float reach)
{
    return is_ray ? reach : float_min(reach * reach, FLT_MAX);
}

STILL_INLINE void walk_nearest_first(const still_index *index, const near_walk *walk, bool is_ray)
{
    dvec3 direction = is_ray ? vec3_widen(*walk->direction) : (dvec3){1, 0, 0};
    double length = dvec3_length(direction);
    slab_ray ray;
    slab_ray_aim(&ray, quad_from_vec3(walk->origin),
                 quad_from_vec3(dvec3_narrow(dvec3_scale(direction, 1 / length))), quad_splat(0));
    still_bounds around = quality_padded((still_bounds){walk->origin, walk->origin});
    lanes3 low = lanes3_splat(around.min), high = lanes3_splat(around.max);

    tree_ref refs[TREE_STACK_SIZE];
    stack_key keys[TREE_STACK_SIZE];
    refs[0] = index->root;
    keys[0] = 0;
    float reach = walk->reach;
    for (uint32_t height = index->root != TREE_END; height > 0 && reach >= 0;) {
        float limit = node_reach(is_ray, reach);
        if (keys[--height] > key_limit(limit))
            continue;
        const void *target = tree_at(index->tree, refs[height]);
        if (tree_kind(refs[height]) == TREE_NODE) {
            lanes distance;
            lanes touched = is_ray ? slab_test(&ray, target, 0, limit, &distance)
                                   : gap_test(target, low, high, limit, &distance);
            height += push_nearest_last(&refs[height], &keys[height], target, touched, distance);
            continue;
        }
        const box_leaf *leaf = target;
        float distance = (float)(is_ray ? ray_entry(leaf->box, walk->origin, direction) * length
                                        : point_gap(leaf->box, walk->origin));
        if (distance <= reach)
            reach = float_min(walk->visit(walk->context, leaf->number, distance, reach), reach);
    }
}

void STILL_ISA_NAME(still_box_index_near)(const still_index *index, const near_walk *walk)
{
    if (walk->direction)
        walk_nearest_first(index, walk, true);
    else
        walk_nearest_first(index, walk, false);
}

void STILL_ISA_NAME(still_box_index_region)(const still_index *index, const still_bounds *region,
                                            still_index_visitor *visit, void *context)
{
    lanes3 low = lanes3_splat(region->min), high = lanes3_splat(region->max);
    tree_ref refs[TREE_STACK_SIZE];
    refs[0] = index->root;
    for (uint32_t height = index->root != TREE_END; height > 0;) {
        const void *target = tree_at(index->tree, refs[--height]);
        if (tree_kind(refs[height]) == TREE_NODE) {
            height +=
                push_unordered(&refs[height], target, lanes_bits(box_test(target, low, high)));
            continue;
        }
        const box_leaf *leaf = target;
        if (bounds_touch(leaf->box, *region) && !visit(context, leaf->number))
            return;
    }
}
