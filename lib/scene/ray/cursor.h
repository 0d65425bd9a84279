/* One ray's way through one tree, leaf by leaf. Kernels only. */
#ifndef LIB_SCENE_RAY_CURSOR_H
#define LIB_SCENE_RAY_CURSOR_H

#include "index/stack.h"
#include "lib/scene/ray/probe.h"

typedef struct cursor {
    tree_ref refs[TREE_STACK_SIZE];
    stack_key keys[TREE_STACK_SIZE];
} cursor;

/* Returns the depth to pass to the others. */
STILL_INLINE size_t cursor_begin(cursor *c)
{
    c->refs[0] = TREE_END;
    c->keys[0] = 0;
    return 1;
}

STILL_INLINE void cursor_push(cursor *c, size_t *depth, tree_ref ref, stack_key key)
{
    c->refs[*depth] = ref;
    c->keys[(*depth)++] = key;
}

/* Skips what a hit has put out of reach since it was pushed. */
STILL_INLINE tree_ref cursor_pop(const cursor *c, size_t *depth, const probe *p, bool ordered)
{
    --*depth;
    while (ordered && c->keys[*depth] > key_limit(p->reach))
        --*depth;
    return c->refs[*depth];
}

STILL_INLINE tree_ref child_ahead(const char *tree, const tree_node *node, uint32_t lane)
{
    /* The branches that follow are often mispredicted, and the child loads meanwhile. */
    tree_prefetch(tree + node->child[lane]);
    return node->child[lane];
}

/* Pushes all the children in the mask `touched` but the nearest, and returns that. Alone, a ray
 * waits on its own chain of instructions, so each short cut is worth a branch. */
STILL_INLINE tree_ref cursor_enter_nearest(cursor *c, size_t *depth, const char *tree,
                                           const tree_node *node, lanes touched, lanes entry)
{
    uint32_t first = lanes_bits(touched);
    uint32_t second = first & (first - 1);
    tree_ref ref = child_ahead(tree, node, lowest_bit(first));
    if (!second)
        return ref;
    if (second & (second - 1)) {
        ref = child_ahead(tree, node, nearest_lane(touched, entry));
        *depth += push_nearest_last(c->refs + *depth, c->keys + *depth, node, touched, entry) - 1;
        tree_prefetch(tree + c->refs[*depth - 1]);
        return ref;
    }
    tree_ref other = child_ahead(tree, node, lowest_bit(second));
    stack_key keys[TREE_WIDTH];
    lanes_store(keys, entry);
    stack_key key = keys[lowest_bit(first)];
    stack_key other_key = keys[lowest_bit(second)];
    if (other_key < key) {
        cursor_push(c, depth, ref, key);
        return other;
    }
    cursor_push(c, depth, other, other_key);
    return ref;
}

/* Likewise, but it returns the child in the highest lane, which is the likeliest to block. */
STILL_INLINE tree_ref cursor_enter_any(cursor *c, size_t *depth, const char *tree,
                                       const tree_node *node, uint32_t touched)
{
    tree_ref ref = child_ahead(tree, node, highest_bit(touched));
    *depth += push_unordered(c->refs + *depth, node, touched) - 1;
    tree_prefetch(tree + c->refs[*depth - 1]);
    return ref;
}

/* From `ref` on, the next leaf that the ray may touch, or TREE_END. With `ordered`, near ones come
 * first. */
STILL_INLINE tree_ref cursor_descend(cursor *c, size_t *depth, const char *tree, tree_ref ref,
                                     const slab_ray *ray, const probe *p, bool ordered,
                                     uint64_t *nodes_visited)
{
    while (tree_kind(ref) == TREE_NODE) {
        const tree_node *node = (const tree_node *)(tree + ref);
        lanes entry;
        lanes touched = slab_test(ray, node, ordered ? p->start : 0, p->reach, &entry);
        ++*nodes_visited;
        if (!lanes_bits(touched))
            ref = cursor_pop(c, depth, p, ordered);
        else if (ordered)
            ref = cursor_enter_nearest(c, depth, tree, node, touched, entry);
        else
            ref = cursor_enter_any(c, depth, tree, node, lanes_bits(touched));
    }
    return ref;
}

#endif
