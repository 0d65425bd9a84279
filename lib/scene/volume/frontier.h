/* The children of the first few nodes that a walk has visited, from which it takes the nearest with
 * no branch: among so few, finding the least key costs less than keeping them in order. Kernels
 * only. */
#ifndef LIB_SCENE_VOLUME_FRONTIER_H
#define LIB_SCENE_VOLUME_FRONTIER_H

#include "index/stack.h"

enum {
    /* More than a nearest point usually visits, even in a large tree. Each costs every step a load.
     */
    FRONTIER_NODES = 12,
    /* A key is as a stack_key, with the place of a child in these bits. */
    FRONTIER_PLACE_MASK = 16 * TREE_WIDTH - 1,
    /* After every limit, and with the place of a child that exists. */
    FRONTIER_NO_KEY = INT32_MAX & ~FRONTIER_PLACE_MASK,
};

typedef struct frontier {
    lanes least; /* of the keys in each lane */
    lanes keys[FRONTIER_NODES];
    const tree_node *nodes[FRONTIER_NODES];
    uint32_t count;
} frontier;

STILL_INLINE void frontier_begin(frontier *f)
{
    f->least = lanes_int_splat(FRONTIER_NO_KEY);
    for (int i = 0; i < FRONTIER_NODES; i++)
        f->keys[i] = lanes_int_splat(FRONTIER_NO_KEY);
    f->count = 0;
}

STILL_INLINE bool frontier_is_full(const frontier *f)
{
    return f->count == FRONTIER_NODES;
}

/* Of the children of the node at a place in the frontier. `distances` are not negative. */
STILL_INLINE lanes placed_keys(lanes distances, uint32_t place)
{
    lanes places = lanes_or(lanes_numbers(), lanes_int_splat(place * TREE_WIDTH));
    return lanes_or(lanes_and(distances, lanes_int_splat(FRONTIER_NO_KEY)), places);
}

STILL_INLINE void frontier_add(frontier *f, const tree_node *node, lanes distances)
{
    lanes keys = placed_keys(distances, f->count);
    f->least = lanes_int_min(f->least, keys);
    f->keys[f->count] = keys;
    f->nodes[f->count++] = node;
}

/* In every lane. */
STILL_INLINE lanes least_key(lanes keys)
{
    keys = lanes_int_min(keys, lanes_shuffle(keys, keys, 1, 0, 3, 2));
    keys = lanes_int_min(keys, lanes_shuffle(keys, keys, 2, 3, 0, 1));
    return lanes_int_min(keys, lanes_swap_halves(keys));
}

STILL_INLINE lanes keys_without(lanes keys, lanes taken)
{
    return lanes_select(lanes_int_equal(keys, taken), lanes_int_splat(FRONTIER_NO_KEY), keys);
}

STILL_INLINE uint32_t node_of_key(lanes key)
{
    return (lanes_first_int(key) & FRONTIER_PLACE_MASK) / TREE_WIDTH;
}

STILL_INLINE tree_ref frontier_child(const frontier *f, lanes key)
{
    return f->nodes[node_of_key(key)]->child[lanes_first_int(key) % TREE_WIDTH];
}

/* Removes the nearest child, or gives TREE_END if it is beyond `reach`, which is finite. */
STILL_INLINE tree_ref frontier_take(frontier *f, float reach)
{
    lanes key = least_key(f->least);
    if ((stack_key)lanes_first_int(key) > (key_limit(reach) | FRONTIER_PLACE_MASK))
        return TREE_END;
    f->keys[node_of_key(key)] = keys_without(f->keys[node_of_key(key)], key);
    lanes even = f->keys[0], odd = f->keys[1];
    for (int i = 2; i < FRONTIER_NODES; i += 2) {
        even = lanes_int_min(even, f->keys[i]);
        odd = lanes_int_min(odd, f->keys[i + 1]);
    }
    f->least = lanes_int_min(even, odd);
    return frontier_child(f, key);
}

/* Guesses at the next two children, which are worth fetching. A node must have been added. */
STILL_INLINE void frontier_peek(const frontier *f, tree_ref *first, tree_ref *second)
{
    lanes key = least_key(f->least);
    *first = frontier_child(f, key);
    *second = frontier_child(f, least_key(keys_without(f->least, key)));
}

#endif
