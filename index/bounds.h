/* Axis-aligned boxes, one at a time. */
#ifndef INDEX_BOUNDS_H
#define INDEX_BOUNDS_H

#include "index/tree.h"

#define BOUNDS_EMPTY \
    ((still_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

STILL_INLINE still_bounds bounds_around(still_vec3 centre, still_vec3 half)
{
    return (still_bounds){vec3_sub(centre, half), vec3_add(centre, half)};
}

STILL_INLINE still_bounds bounds_union(still_bounds a, still_bounds b)
{
    return (still_bounds){vec3_min(a.min, b.min), vec3_max(a.max, b.max)};
}

/* True of BOUNDS_EMPTY, such as a mesh or heightfield has if no triangle can be hit. */
STILL_INLINE bool bounds_is_empty(still_bounds box)
{
    return box.min.x > box.max.x;
}

/* Meaningless unless they touch. */
STILL_INLINE still_bounds bounds_intersection(still_bounds a, still_bounds b)
{
    return (still_bounds){vec3_max(a.min, b.min), vec3_min(a.max, b.max)};
}

STILL_INLINE still_bounds bounds_include(still_bounds box, still_vec3 point)
{
    return bounds_union(box, (still_bounds){point, point});
}

STILL_INLINE still_bounds bounds_grow(still_bounds box, float margin)
{
    still_vec3 by = {margin, margin, margin};
    return (still_bounds){vec3_sub(box.min, by), vec3_add(box.max, by)};
}

STILL_INLINE still_vec3 bounds_centre(still_bounds box)
{
    return vec3_scale(vec3_add(box.min, box.max), 0.5f);
}

STILL_INLINE still_vec3 bounds_half(still_bounds box)
{
    return vec3_scale(vec3_sub(box.max, box.min), 0.5f);
}

STILL_INLINE float bounds_largest_coordinate(still_bounds box)
{
    return float_max(vec3_max_abs(box.min), vec3_max_abs(box.max));
}

/* Half the surface area, which is proportional to the chance that a stray ray hits the box. */
STILL_INLINE float bounds_area(still_bounds box)
{
    still_vec3 size = vec3_sub(box.max, box.min);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

STILL_INLINE bool bounds_touch(still_bounds a, still_bounds b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

STILL_INLINE still_bounds node_bounds(const tree_node *node, uint32_t lane)
{
    const float(*b)[2][TREE_WIDTH] = node->bounds;
    return (still_bounds){{b[0][TREE_LOW][lane], b[1][TREE_LOW][lane], b[2][TREE_LOW][lane]},
                          {b[0][TREE_HIGH][lane], b[1][TREE_HIGH][lane], b[2][TREE_HIGH][lane]}};
}

STILL_INLINE void node_set_child(tree_node *node, uint32_t lane, still_bounds box, tree_ref child)
{
    for (int axis = 0; axis < 3; axis++) {
        node->bounds[axis][TREE_LOW][lane] = vec3_axis(box.min, axis);
        node->bounds[axis][TREE_HIGH][lane] = vec3_axis(box.max, axis);
    }
    node->child[lane] = child;
}

#endif
