/* The wide bounding-volume tree that every builder makes and every walk reads.
 *
 * A tree is one block of memory that holds nodes and, after them or among them, the leaves of
 * whoever built it. Its boxes only decide what is skipped, and never reach an answer, so any tree
 * over the same things gives the same bits; docs/admission.md has the argument. */
#ifndef INDEX_TREE_H
#define INDEX_TREE_H

#include "index/base/vector.h"

#include <stdalign.h>

enum {
    TREE_WIDTH = 8,
    /* No builder makes more levels of nodes than this, whatever the input. */
    TREE_MAX_DEPTH = 24,
    /* A walk's worst case, and room for a step that stores a whole node's children. */
    TREE_STACK_SIZE = TREE_MAX_DEPTH * (TREE_WIDTH - 1) + 2 * TREE_WIDTH,
};

/* A byte offset from the start of the block, a multiple of 8, with a kind in the low bits. The
 * kinds between TREE_NODE and TREE_END are leaves, and mean what the tree's owner says. */
typedef uint32_t tree_ref;

enum {
    TREE_NODE = 0,
    TREE_END = 7, /* nothing: the root of an empty tree, an unused lane, the bottom of a stack */
    TREE_KIND_MASK = 7,
};

enum {
    TREE_LOW,
    TREE_HIGH
};

/* An unused lane has low = infinity and high = -infinity, which nothing touches. */
typedef struct tree_node {
    alignas(32) float bounds[3][2][TREE_WIDTH]; /* [axis][TREE_LOW or TREE_HIGH][child] */
    tree_ref child[TREE_WIDTH];
} tree_node;

STILL_INLINE uint32_t tree_kind(tree_ref ref)
{
    return ref & TREE_KIND_MASK;
}

STILL_INLINE const void *tree_at(const char *block, tree_ref ref)
{
    return block + (ref & ~(tree_ref)TREE_KIND_MASK);
}

/* Starts to load a node, or as much of a leaf. */
STILL_INLINE void tree_prefetch(const char *target)
{
    for (size_t at = 0; at < sizeof(tree_node); at += 64)
        prefetch(target + at);
}

/* How far a box is grown, given the largest coordinate that went into it, so that it holds whatever
 * rounding lets a kernel report. A leaf's box is padded for its own coordinates, and a query is
 * padded for its own. The constant term covers squares that underflow. */
#define TREE_RELATIVE_PAD 0x1p-18f
#define TREE_ABSOLUTE_PAD 0x1p-60f

STILL_INLINE float tree_pad(float largest_coordinate)
{
    return largest_coordinate * TREE_RELATIVE_PAD + TREE_ABSOLUTE_PAD;
}

#endif
