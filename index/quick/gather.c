/* Gathers the sorted items' binary tree into the wide nodes that have the least area in all
 * (Ylitie, Karras and Laine, 2017). Filling the nodes from the bottom up instead is a little
 * quicker, but makes a ray visit a third more of them.
 *
 * The binary tree is never stored: a subtree is a range, which its greatest gap splits. One of
 * eight items or fewer is not split again. */
#include "index/quick/kernels.h"

typedef struct range {
    uint32_t first, end;
} range;

STILL_INLINE uint32_t gap_position(uint32_t gap)
{
    return gap & ((1u << GAP_POSITION_BITS) - 1);
}

/* Where the range's second part starts. It has more than eight items. */
STILL_INLINE uint32_t split_of(const quick_tree *tree, range r)
{
    const uint32_t *gap = tree->gaps + r.first, *last = tree->gaps + r.end - 1 - LANE_COUNT;
    lanes most = lanes_load(last);
    for (; gap < last; gap += LANE_COUNT)
        most = lanes_int_max(most, lanes_load(gap));
    most = lanes_int_max(most, lanes_swap_halves(most));
    most = lanes_int_max(most, lanes_shuffle(most, most, 2, 3, 0, 1));
    most = lanes_int_max(most, lanes_shuffle(most, most, 1, 0, 3, 2));
    return gap_position(lanes_first_int(most)) + 1;
}

/* A node costs `per_area` times its area, plus `per_node`. */
typedef struct tariff {
    float per_area, per_node;
} tariff;

typedef struct priced {
    quad low, high;
    lanes costs; /* lane i: the least that the subtree costs when it may fill i + 1 lanes */
} priced;

STILL_INLINE float node_cost(tariff rates, const priced *subtree)
{
    return rates.per_area * area_between(subtree->low, subtree->high) + rates.per_node;
}

/* A few items are a node, unless their parent has a lane for each. */
STILL_INLINE void price_few(const quick_tree *tree, tariff rates, range r, priced *out)
{
    lanes low = lanes_splat(INFINITY), high = lanes_splat(-INFINITY);
    for (uint32_t i = r.first; i < r.first + TREE_WIDTH; i++) {
        lanes box = lanes_load(&tree->boxes[(uint32_t)tree->keys[i < r.end ? i : r.first]]);
        low = lanes_min(low, box);
        high = lanes_max(high, box);
    }
    out->low = lanes_low(low);
    out->high = lanes_high(high);
    lanes is_short = lanes_int_less(lanes_numbers(), lanes_int_splat(r.end - r.first - 1));
    out->costs = lanes_and(is_short, lanes_splat(node_cost(rates, out)));
}

/* Adds the second part to the first. Byte i of the result is how many of i + 1 lanes go to the
 * first, or 0 if it is cheaper to be a node in one lane. */
STILL_INLINE uint64_t price_both(tariff rates, priced *first, const priced *second)
{
    float own[LANE_COUNT], others[2 * LANE_COUNT];
    lanes_store(own, first->costs);
    lanes_store(others, lanes_splat(INFINITY));
    lanes_store(others + LANE_COUNT, second->costs);
    lanes least = lanes_splat(INFINITY), shares = lanes_zero();
    for (uint32_t share = 1; share < LANE_COUNT; share++) {
        lanes cost =
            lanes_add(lanes_splat(own[share - 1]), lanes_load(others + LANE_COUNT - share));
        shares = lanes_select(lanes_less(cost, least), lanes_int_splat(share), shares);
        least = lanes_min(cost, least);
    }
    first->low = quad_min(first->low, second->low);
    first->high = quad_max(first->high, second->high);
    float spread_out = quad_first(quad_lane(lanes_high(least), 3));
    lanes as_node = lanes_splat(spread_out + node_cost(rates, first));
    first->costs = lanes_min(least, as_node);

    uint32_t words[LANE_COUNT];
    lanes_store(words, lanes_and(lanes_less_equal(least, as_node), shares));
    uint64_t bytes = 0;
    for (int i = 1; i < LANE_COUNT; i++)
        bytes |= (uint64_t)words[i] << 8 * i;
    return bytes;
}

/* Leaves each split's shares in `spare`. It recurses at most once for each rank. */
static void price(quick_tree *tree, tariff rates, range r, priced *out)
{
    if (r.end - r.first <= TREE_WIDTH) {
        price_few(tree, rates, r, out);
        return;
    }
    uint32_t split = split_of(tree, r);
    priced second;
    price(tree, rates, (range){r.first, split}, out);
    price(tree, rates, (range){split, r.end}, &second);
    tree->spare[split] = price_both(rates, out, &second);
}

static uint32_t add_node(quick_tree *tree, range r, uint32_t depth);

/* Writes the range as up to `lane_count` children, and returns their end. It may write eight. */
static uint32_t *spread(quick_tree *tree, range r, uint32_t lane_count, uint32_t depth,
                        uint32_t *children)
{
    uint32_t count = r.end - r.first;
    if (count <= lane_count) {
        for (uint32_t i = 0; i < TREE_WIDTH; i++)
            children[i] = (uint32_t)tree->keys[i < count ? r.first + i : r.first];
        return children + count;
    }
    uint32_t split = count > TREE_WIDTH && lane_count > 1 ? split_of(tree, r) : 0;
    uint32_t share = split ? (uint8_t)(tree->spare[split] >> 8 * (lane_count - 1)) : 0;
    if (share == 0) {
        *children = add_node(tree, r, depth + 1);
        return children + 1;
    }
    children = spread(tree, (range){r.first, split}, share, depth, children);
    return spread(tree, (range){split, r.end}, lane_count - share, depth, children);
}

/* Returns the node's place in `boxes`. Past the limits it only counts. */
static uint32_t add_node(quick_tree *tree, range r, uint32_t depth)
{
    tree->depth = depth > tree->depth ? depth : tree->depth;
    if (depth > TREE_MAX_DEPTH)
        return 0;
    uint32_t children[2 * TREE_WIDTH];
    lanes_store(spread(tree, r, TREE_WIDTH, depth, children), lanes_int_splat(tree->count));
    if (tree->node_count < quick_node_limit(tree->count))
        memcpy(tree->links[tree->node_count], children, sizeof *tree->links);
    return tree->count + 1 + tree->node_count++;
}

/* The constant makes fewer nodes win among those that have no area. */
static const tariff by_area = {1, 0x1p-100f}, by_count = {0, 1};

static bool is_within_limits(const quick_tree *tree)
{
    return tree->depth <= TREE_MAX_DEPTH && tree->node_count <= quick_node_limit(tree->count);
}

static bool gather(quick_tree *tree, tariff rates)
{
    const range all = {0, tree->count};
    priced root;
    price(tree, rates, all, &root);
    tree->node_count = tree->depth = 0;
    add_node(tree, all, 1);
    return is_within_limits(tree);
}

void STILL_ISA_NAME(still_quick_gather)(quick_tree *tree)
{
    if (gather(tree, by_area) || gather(tree, by_count))
        return;
    rank_evenly(tree, 0, 0, tree->count);
    gather(tree, by_count);
}

/* The largest subtree that starts at `first` and suits one step. None reaches past a gap that is
 * greater than the one before it. */
static range next_subtree(const quick_tree *tree, uint32_t first, uint32_t gap_before)
{
    uint32_t greatest = 0;
    for (uint32_t i = first; i < first + QUICK_STEP_ITEMS && greatest <= gap_before; i++) {
        if (i + 1 == tree->count)
            return (range){first, tree->count};
        greatest = tree->gaps[i] > greatest ? tree->gaps[i] : greatest;
    }
    return (range){first, gap_position(greatest) + 1};
}

/* The gap after a subtree moves to its root's position, where no item needs one any more. */
static uint32_t gather_subtree(quick_tree *tree, quick_gatherer *state)
{
    uint32_t first = state->done, at = state->root_count++;
    if (state->evenly) {
        uint32_t end = first + QUICK_STEP_ITEMS;
        rank_evenly(tree, 0, first, end < tree->count ? end : tree->count);
    }
    range r = next_subtree(tree, first, at > 0 ? tree->gaps[at - 1] : UINT32_MAX);
    uint32_t root = (uint32_t)tree->keys[first];
    if (r.end - first > 1 || tree->count == 1) {
        priced whole;
        price(tree, state->evenly ? by_count : by_area, r, &whole);
        root = add_node(tree, r, 1);
        if (tree->node_count <= quick_node_limit(tree->count)) {
            quad_store(&tree->boxes[root], whole.low);
            quad_store((char *)&tree->boxes[root] + offsetof(quick_box, max), whole.high);
        }
    }
    state->roots[at] = root;
    rank_gap(tree, at, tree->gaps[r.end - 1] >> GAP_POSITION_BITS);
    state->done = r.end;
    return r.end - first;
}

/* It counts every subtree as deep as the deepest. */
static void gather_roots(quick_tree *tree, const quick_gatherer *state)
{
    const range all = {0, state->root_count};
    uint64_t *keys = tree->keys;
    tree->keys = state->roots;
    priced whole;
    price(tree, state->evenly ? by_count : by_area, all, &whole);
    add_node(tree, all, tree->depth + 1);
    tree->keys = keys;
}

uint32_t STILL_ISA_NAME(still_quick_gather_some)(quick_tree *tree, quick_gatherer *gatherer)
{
    uint32_t handled = gatherer->root_count;
    if (gatherer->done < tree->count) {
        handled = gather_subtree(tree, gatherer);
    } else {
        if (handled > 1)
            gather_roots(tree, gatherer);
        if (is_within_limits(tree))
            gatherer->roots = NULL;
    }
    if (!is_within_limits(tree)) {
        *gatherer = (quick_gatherer){.roots = gatherer->roots, .evenly = true};
        tree->node_count = tree->depth = 0;
    }
    return handled;
}
