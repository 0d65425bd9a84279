/* Moves, adds and removes single items of a built tree, as an R-tree does (Guttman, 1984). */
#ifndef INDEX_QUICK_EDIT_H
#define INDEX_QUICK_EDIT_H

#include "index/quick/quick.h"

/* Item i's leaf lies at i * leaf_size in the block, and the nodes lie after the last leaf. A seat
 * is a node's number times eight, plus a lane. */
typedef struct tree_editor {
    char *block;
    uint32_t leaf_size;
    uint32_t first_node; /* an offset in the block */
    uint32_t node_count, node_capacity;
    tree_ref root;
    uint32_t depth;
    uint32_t *item_seats, *node_seats; /* NO_SEAT for the root, and for an item that is out */
} tree_editor;

#define NO_SEAT UINT32_MAX

/* Finds the seats of the nodes, and of `item_count` items. The tree has a root. */
typedef void editor_begin_function(tree_editor *editor, uint32_t item_count);
STILL_ISA_DECLARE(editor_begin_function, still_editor_begin);

/* Takes an item out, if it has a seat, and puts it where its new box belongs, unless its `ref` is
 * TREE_END. False when the nodes or the levels have run out: build the tree again. */
typedef bool editor_place_function(tree_editor *editor, uint32_t item, const quick_box *box);
STILL_ISA_DECLARE(editor_place_function, still_editor_place);

#endif
