/* Fetches what the next queries of a batch will read.
 *
 * A query in a large tree mostly waits for memory, one node after another. Here several go down
 * towards their starting points side by side, so that their waits overlap. */
#include "lib/scene/volume/walk.h"

enum {
    /* Smaller trees stay in the cache, and scouting them would only add work. */
    SCOUTED_RECORDS = 1 << 16,
    SCOUTED_BYTES = 1 << 24,
};

/* Moves to the child nearest a point, unless that is a leaf, and fetches it. */
STILL_INLINE bool scout_step(const char *tree, tree_ref *at, const still_vec3 *point)
{
    const tree_node *node = tree_at(tree, *at);
    lanes gaps;
    ball_test(node, lanes3_splat(*point), 0, &gaps);
    lanes least = least_key(placed_keys(gaps, 0));
    tree_ref nearest = node->child[lanes_first_int(least) % TREE_WIDTH];
    tree_prefetch(tree_at(tree, nearest));
    bool goes_on = tree_kind(nearest) == TREE_NODE;
    *at ^= (*at ^ nearest) & (0 - (uint32_t)goes_on);
    return goes_on;
}

static void scout_tree(const char *tree, tree_ref root, const char *points, size_t stride,
                       size_t count)
{
    tree_ref at[SCOUT_GROUP];
    for (size_t i = 0; i < count; i++)
        at[i] = root;
    for (size_t going = tree_kind(root) == TREE_NODE ? count : 0; 4 * going > count;) {
        going = 0;
        for (size_t i = 0; i < count; i++)
            going += scout_step(tree, &at[i], (const still_vec3 *)(points + i * stride));
    }
}

STILL_INLINE bool has_large_level(const scene_tier *tier)
{
    return tier->level && tier->level->placed.geometry->bytes >= SCOUTED_BYTES;
}

bool STILL_ISA_NAME(still_repays_scouting)(const scene *in)
{
    for (const scene_tier *tier = in->tiers; tier != in->tiers + in->tier_count; tier++)
        if (tier->record_count >= SCOUTED_RECORDS || has_large_level(tier))
            return true;
    return false;
}

void STILL_ISA_NAME(still_scout)(const scene *in, const still_vec3 *points, size_t stride,
                                 size_t count)
{
    count = count < SCOUT_GROUP ? count : SCOUT_GROUP;
    for (const scene_tier *tier = in->tiers; tier != in->tiers + in->tier_count; tier++) {
        if (tier->record_count >= SCOUTED_RECORDS)
            scout_tree(tier->tree, tier->root, (const char *)points, stride, count);
        if (has_large_level(tier)) {
            const still_geometry *level = tier->level->placed.geometry;
            scout_tree(level->tree, level->root, (const char *)points, stride, count);
        }
    }
}
