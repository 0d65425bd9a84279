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

/* Batcher's bitonic network, greatest first. */
STILL_INLINE lanes sort_descending(lanes keys)
{
    lanes partner;
#define EXCHANGE(others, lesser_lanes) \
    partner = others;                  \
    keys = lanes_blend(lesser_lanes, lanes_int_min(keys, partner), lanes_int_max(keys, partner))
    EXCHANGE(lanes_shuffle(keys, keys, 1, 0, 3, 2), 0x66);
    EXCHANGE(lanes_shuffle(keys, keys, 2, 3, 0, 1), 0x3c);
    EXCHANGE(lanes_shuffle(keys, keys, 1, 0, 3, 2), 0x5a);
    EXCHANGE(lanes_swap_halves(keys), 0xf0);
    EXCHANGE(lanes_shuffle(keys, keys, 2, 3, 0, 1), 0xcc);
    EXCHANGE(lanes_shuffle(keys, keys, 1, 0, 3, 2), 0xaa);
#undef EXCHANGE
    return keys;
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

/* Pushes the children in the mask `touched` so that the nearest is on top. */
STILL_INLINE uint32_t push_nearest_last(tree_ref *refs, stack_key *keys, const tree_node *node,
                                        lanes touched, lanes distance)
{
    lanes sorted = sort_descending(child_keys(touched, distance));
    lanes_store(keys, sorted);
    lanes_store(refs, lanes_permute(lanes_load(node->child), sorted));
    return count_bits(lanes_bits(touched));
}

#endif
