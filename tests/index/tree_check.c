#include "tests/index/tree_check.h"

typedef struct inspection {
    const char *tree;
    leaf_check *check;
    void *context;
    tree_shape shape;
} inspection;

static void inspect(inspection *in, tree_ref ref, still_bounds outer, uint32_t depth)
{
    assert_in_range(depth, 1, TREE_MAX_DEPTH);
    in->shape.nodes++;
    in->shape.depth = depth > in->shape.depth ? depth : in->shape.depth;
    const tree_node *node = tree_at(in->tree, ref);
    assert_int_not_equal(node->child[0], TREE_END);
    for (uint32_t lane = 0; lane < TREE_WIDTH; lane++) {
        still_bounds box = node_bounds(node, lane);
        if (node->child[lane] == TREE_END) {
            assert_memory_equal(&box, &BOUNDS_EMPTY, sizeof box);
            assert_int_equal(node->child[TREE_WIDTH - 1], TREE_END);
            continue;
        }
        assert_true(lane == 0 || node->child[lane - 1] != TREE_END);
        assert_true(bounds_hold(outer, box));
        if (tree_kind(node->child[lane]) == TREE_NODE) {
            in->shape.node_area += bounds_area(box);
            inspect(in, node->child[lane], box, depth + 1);
        } else {
            in->shape.leaves++;
            if (in->check)
                in->check(in->context, node->child[lane], box);
        }
    }
}

tree_shape check_tree(const char *tree, tree_ref root, leaf_check *check, void *context)
{
    inspection in = {tree, check, context, {0}};
    if (root != TREE_END) {
        assert_int_equal(tree_kind(root), TREE_NODE);
        inspect(&in, root, bounds_grow((still_bounds){{0, 0, 0}, {0, 0, 0}}, INFINITY), 1);
    }
    return in.shape;
}

still_bounds layout_box(layout kind, uint32_t index, rng *r)
{
    still_vec3 centre = random_in_cube(r, -50, 50);
    still_vec3 half = random_in_cube(r, 0.1f, 1);
    float power = ldexpf(1, (int)(index / 3 % 90) - 58);
    still_vec3 axis = {index % 3 == 0 ? 1.f : 0, index % 3 == 1 ? 1.f : 0,
                       index % 3 == 2 ? 1.f : 0};
    switch (kind) {
    case LAYOUT_COINCIDENT:
        return (still_bounds){{1, 2, 3}, {4, 5, 6}};
    case LAYOUT_EXPONENTIAL:
        return bounds_around(vec3_scale(axis, power), vec3_scale(half, power / 8));
    case LAYOUT_NESTED:
        return bounds_around((still_vec3){0, 0, 0}, vec3_scale(half, power));
    case LAYOUT_HUGE_AMONG_TINY:
        return bounds_around(centre, vec3_scale(half, index == 0 ? 1e4f : 0.01f));
    case LAYOUT_OUTLIER:
        return bounds_around(index == 1 ? (still_vec3){1e6f, 0, 0} : centre, half);
    case LAYOUT_LONG:
        return bounds_around(centre, vec3_scale(half, 80));
    case LAYOUT_POINTS_ON_A_LINE:
        return (still_bounds){{centre.x, 0, 0}, {centre.x, 0, 0}};
    case LAYOUT_FAR_AWAY:
        return bounds_around(vec3_scale(centre, 1.9e10f), vec3_scale(half, 1e9f));
    case LAYOUT_MINUTE:
        return bounds_around(vec3_scale(centre, 1e-30f), vec3_scale(half, 1e-30f));
    default:
        return bounds_around(centre, half);
    }
}
