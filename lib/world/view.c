/* The live world as a scene: the frozen tiers, and the stage with a tree that follows its edits. */
#include "index/base/error.h"
#include "lib/world/store.h"

static void rebuild(body_store *store)
{
    tier *stage = store->stage;
    still_stage_box(store);
    still_tier_index(stage, &store->builder, store->repeats || store->builder_knows_stage,
                     STILL_NO_INDEX);
    store->builder_knows_stage = true;
    store->live.edits = 0;
}

static void begin_editing(body_store *store)
{
    const tier *stage = store->stage;
    tree_editor *editor = &store->live.editor;
    editor->block = stage->tree;
    editor->leaf_size = sizeof(body_record);
    editor->first_node = stage->capacity * (uint32_t)sizeof(body_record);
    editor->node_count = store->builder.node_count;
    editor->node_capacity = moving_node_capacity(stage->capacity);
    editor->root = stage->walked.root;
    editor->depth = store->builder.depth;
    STILL_ISA_PICK(still_editor_begin)(editor, store->live.covered);
}

static bool place(body_store *store, uint32_t index)
{
    quick_box box;
    STILL_ISA_PICK(still_record_boxes)(store->stage->records, index, index + 1, NULL, &box);
    return STILL_ISA_PICK(still_editor_place)(&store->live.editor, index, &box);
}

/* False if building the tree again is cheaper, or is due. Each record may be placed a few times
 * between builds, which bounds both the tree's decay and the builds' share of the cost. */
static bool place_changes(body_store *store)
{
    live_index *live = &store->live;
    tier *stage = store->stage;
    uint32_t changes = live->stale_count + (stage->count - live->covered);
    if (live->covered == 0 || changes > stage->count / 8 + 1 || live->edits > 4 * stage->count)
        return false;
    if (live->edits == 0 && changes > 0)
        begin_editing(store);
    live->edits += changes;
    for (uint32_t i = 0; i < live->stale_count; i++) {
        if (!place(store, live->stale[i]))
            return false;
    }
    for (uint32_t index = live->covered; index < stage->count; index++) {
        live->editor.item_seats[index] = NO_SEAT;
        if (!place(store, index))
            return false;
    }
    if (changes > 0)
        stage->walked.root = live->editor.root;
    stage->walked.record_count = stage->count;
    return true;
}

const scene *still_world_scene(still_world *world)
{
    body_store *store = world->store;
    if (store->view_is_current)
        return &store->view.scene;
    if (store->stage && !still_stage_reserve_scratch(world, store->stage->capacity)) {
        (void)still_fail_out_of_memory(&world->error);
        return NULL;
    }
    still_stage_mark_departures(world);
    still_list_tiers(world, &store->view);
    if (staged_count(store) > 0) {
        if (!place_changes(store))
            rebuild(store);
        store->live.covered = store->stage->count;
        store->live.stale_count = 0;
        list_add_tier(&store->view, store->stage);
    }
    store->view_is_current = true;
    return &store->view.scene;
}
