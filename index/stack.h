/* Pushing a node's children on a walk's stack, without a branch. Kernels only.
 *
 * A stack is an array of references and, where order matters, one of keys beside it. A push
 * stores all eight lanes and returns how many count, so there must be room for eight. */
#ifndef INDEX_STACK_H
#define INDEX_STACK_H

#include "index/lanes.h"
#include "index/tree.h"

/* A distance that is not negative, as an integer that sorts the same way. Its lowest bits hold a
 * lane's number instead, so compare it only with key_limit. */
typedef int32_t stack_key;

/* No key of a distance up to `reach`, which is not negative, exceeds this. */
STILL_INLINE stack_key key_limit(float reach)
{
    return (stack_key)((float_bits(reach) & ~SIGN_BIT) | (TREE_WIDTH - 1));
}

STILL_INLINE uint32_t push_unordered(tree_ref *refs, const tree_node *node, uint32_t touched)
{
    lanes_store(refs, lanes_permute(lanes_load(node->child), lanes_packing(touched)));
    return count_bits(touched);
}

STILL_INLINE void exchange(lanes a, lanes b, lanes *greater, lanes *lesser)
{
    *greater = lanes_int_max(a, b);
    *lesser = lanes_int_min(a, b);
}

/* Sorts two sets of eight keys, greatest first, by Batcher's bitonic network. Each set lives in one
 * half of two registers, so two cost little more than one. The comments give the final places of
 * the keys in `g` and `l`. */
STILL_INLINE void sort_two(lanes *first, lanes *second)
{
    lanes g;
    lanes l;
    exchange(lanes_lows(*first, *second), lanes_highs(*first, *second), &g, &l); /* 0246 1357 */
    exchange(g, lanes_shuffle(l, l, 1, 0, 3, 2), &g, &l);                        /* 0145 3276 */
    exchange(lanes_shuffle(g, l, 0, 2, 0, 2), lanes_shuffle(g, l, 1, 3, 1, 3), &g,
             &l);                                         /* 0426 1537 */
    exchange(g, lanes_shuffle(l, l, 3, 2, 1, 0), &g, &l); /* 0321 7456 */
    exchange(lanes_shuffle(g, l, 0, 1, 0, 1), lanes_shuffle(g, l, 2, 3, 2, 3), &g,
             &l); /* 0154 2376 */
    exchange(lanes_shuffle(g, l, 0, 3, 0, 3), lanes_shuffle(g, l, 1, 2, 1, 2), &g,
             &l); /* 0426 1537 */
    lanes front = lanes_shuffle(g, l, 0, 2, 0, 2);
    lanes back = lanes_shuffle(g, l, 1, 3, 1, 3);
    front = lanes_shuffle(front, front, 0, 2, 1, 3);
    back = lanes_shuffle(back, back, 0, 2, 1, 3);
    *first = lanes_lows(front, back);
    *second = lanes_highs(front, back);
}

/* The keys of the children in the mask `touched`, and -1 for the rest. */
STILL_INLINE lanes child_keys(lanes touched, lanes distance)
{
    lanes key = lanes_and(distance, lanes_int_splat(~SIGN_BIT & ~(uint32_t)(TREE_WIDTH - 1)));
    return lanes_select(touched, lanes_or(key, lanes_numbers()), lanes_int_splat(UINT32_MAX));
}

/* The child that push_nearest_last puts on top, much sooner than the sort has it. */
STILL_INLINE uint32_t nearest_lane(lanes touched, lanes distance)
{
    lanes keys = lanes_and_not(child_keys(touched, distance), lanes_int_splat(SIGN_BIT));
    quad least = quad_int_min(lanes_low(keys), lanes_high(keys));
    least = quad_int_min(least, quad_shuffle(least, least, 2, 3, 0, 1));
    least = quad_int_min(least, quad_shuffle(least, least, 1, 0, 3, 2));
    return quad_first_int(least) % TREE_WIDTH;
}

STILL_INLINE void push_sorted(tree_ref *refs, stack_key *keys, const tree_node *node, lanes sorted)
{
    lanes_store(keys, sorted);
    lanes_store(refs, lanes_permute(lanes_load(node->child), sorted));
}

/* Pushes the children in the mask `touched` so that the nearest is on top. */
STILL_INLINE uint32_t push_nearest_last(tree_ref *refs, stack_key *keys, const tree_node *node,
                                        lanes touched, lanes distance)
{
    lanes sorted = child_keys(touched, distance);
    lanes spare = sorted;
    sort_two(&sorted, &spare);
    push_sorted(refs, keys, node, sorted);
    return count_bits(lanes_bits(touched));
}

#endif
