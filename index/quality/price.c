/* Finds the collapse of the binary tree whose nodes have the least area in all (Ylitie, Karras and
 * Laine, 2017). Leaves cost the same in every collapse, so they are left out of the price. */
#include "index/lanes.h"
#include "index/quality/build.h"

enum {
    WORK_PER_PRICE = 12 /* in units of budget */
};

/* A group of boxes is a node of its own, unless its parent has a lane for each. */
static lane_costs price_leaf(const quality_build *build, binary_node *leaf)
{
    float as_node = node_cost(leaf), contents = 0;
    for (uint32_t i = 0; i < leaf->count; i++)
        contents += bounds_area(item_bounds(&build->items[leaf->first + i]));
    leaf->contents = contents;
    leaf->effort = build->triangles ? as_node : as_node + contents;

    lane_costs price = {{0}};
    if (build->triangles)
        return price;
    leaf->height = LEVELS_PER_NODE;
    lanes too_few = lanes_int_less(lanes_numbers(), lanes_int_splat(leaf->count - 1u));
    lanes_store(&price, lanes_and(too_few, lanes_splat(as_node)));
    return price;
}

static lane_costs price_inner(binary_node *node, const binary_node children[2],
                              const lane_costs prices[2])
{
    binary_refit(node, children);
    node->contents = children[0].contents + children[1].contents;
    node->effort = children[0].effort + children[1].effort + node_cost(node) / LEVELS_PER_NODE;

    /* Element i is for i + 1 lanes, so one sweep along the second child's costs tries a share for
     * every number of lanes. The share rides in the lowest bits of the cost. */
    lanes second = lanes_load(&prices[1]);
    lanes least = lanes_int_splat((float_bits(FLT_MAX) & ~SHARE_MASK) | 1);
    for (uint32_t share = 1; share < TREE_WIDTH; share++) {
        lanes rest = lanes_int_sub(lanes_numbers(), lanes_int_splat(share));
        lanes cost =
            lanes_add(lanes_splat(prices[0].costs[share - 1]), lanes_permute(second, rest));
        cost = lanes_or(lanes_and_not(cost, lanes_int_splat(SHARE_MASK)), lanes_int_splat(share));
        least = lanes_min(lanes_or(cost, lanes_int_less(rest, lanes_zero())), least);
    }
    uint32_t choices[TREE_WIDTH];
    lanes_store(choices, least);
    least = lanes_and_not(least, lanes_int_splat(SHARE_MASK));
    lanes as_node =
        lanes_splat(float_from_bits(choices[TREE_WIDTH - 1] & ~SHARE_MASK) + node_cost(node));
    uint32_t opens = lanes_bits(lanes_less_equal(least, as_node));
    uint32_t shares = 0;
    for (uint32_t i = 1; i < TREE_WIDTH; i++)
        shares |= (opens >> i & 1) * (choices[i] & SHARE_MASK) << (i - 1) * SHARE_BITS;
    lane_costs price;
    lanes_store(&price, lanes_min(least, as_node));
    node->shares = shares;
    return price;
}

bool STILL_ISA_NAME(still_quality_price)(quality_build *build, size_t *budget)
{
    pricer *walk = &build->pricer;
    while (walk->path_length > 0 && *budget > 0) {
        uint32_t top = walk->path_length - 1;
        binary_node *node = &build->nodes[walk->path[top]];
        if (node->count == 0 && walk->children_seen[top] < 2) {
            walk->path[top + 1] = node->first + walk->children_seen[top]++;
            walk->children_seen[walk->path_length++] = 0;
            continue;
        }
        walk->priced_count -= node->count == 0 ? 2 : 0;
        lane_costs *prices = &walk->priced[walk->priced_count++];
        *prices = node->count == 0 ? price_inner(node, &build->nodes[node->first], prices)
                                   : price_leaf(build, node);
        walk->path_length--;
        spend(budget, WORK_PER_PRICE);
    }
    return walk->path_length == 0;
}
