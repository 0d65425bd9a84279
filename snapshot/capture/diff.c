/* What differs between two snapshots. */
#include "snapshot/capture/capture.h"

typedef struct comparison {
    const still_snapshot *earlier, *later;
    bool is_reversed; /* the caller's `before` is the later one */
    slot_visitor *visit;
    void *context;
} comparison;

static void compare_records(const comparison *pair, const body_record *earlier,
                            const body_record *later)
{
    if (earlier == later || (earlier && later && still_records_equal(earlier, later)))
        return;
    if (pair->is_reversed)
        pair->visit(pair->context, later, earlier);
    else
        pair->visit(pair->context, earlier, later);
}

static void compare_newer(void *context, const body_record *record)
{
    const comparison *pair = context;
    compare_records(pair, pair->earlier ? still_snapshot_record(pair->earlier, record->slot) : NULL,
                    record->slot < pair->later->slot_count ? record : NULL);
}

void still_snapshot_compare(const still_snapshot *before, const still_snapshot *after,
                            slot_visitor *visit, void *context)
{
    comparison pair = {before, after, false, visit, context};
    if (!before) {
        still_snapshot_visit(after, 0, compare_newer, &pair);
    } else if (before->scene.world == after->scene.world && before->kind != SNAPSHOT_BLEND &&
               after->kind != SNAPSHOT_BLEND) {
        if (before->scene.serial > after->scene.serial)
            pair = (comparison){after, before, true, visit, context};
        still_snapshot_visit(pair.later, pair.earlier->scene.serial, compare_newer, &pair);
    } else {
        for (uint32_t slot = 0; slot < before->slot_count || slot < after->slot_count; slot++)
            compare_records(&pair, still_snapshot_record(before, slot),
                            still_snapshot_record(after, slot));
    }
}

/* The lowest changes so far. Once the list is full it becomes a heap, with the highest on top. */
typedef struct change_list {
    const scene *before, *after;
    still_change *changes;
    size_t capacity, count, total;
    bool is_heap;
} change_list;

static uint64_t change_key(const still_change *change)
{
    return change->what == STILL_REMOVED ? 2 * (uint64_t)change->before.source_slot
                                         : 2 * (uint64_t)change->after.source_slot + 1;
}

/* Puts `change` at `at`, or as far below as it belongs. */
static void sift_down(still_change *heap, size_t count, size_t at, still_change change)
{
    uint64_t key = change_key(&change);
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && change_key(&heap[child + 1]) > change_key(&heap[child]);
        if (change_key(&heap[child]) < key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = change;
}

static void make_heap(change_list *list)
{
    for (size_t at = list->count / 2; at-- > 0;)
        sift_down(list->changes, list->count, at, list->changes[at]);
    list->is_heap = true;
}

static void add_change(change_list *list, const body_record *before, const body_record *after,
                       uint32_t what)
{
    still_change change;
    memset(&change, 0, sizeof change);
    if (before)
        change.before = scene_owner(list->before, before);
    if (after)
        change.after = scene_owner(list->after, after);
    change.user = after ? after->user : before->user;
    change.what = what;

    list->total++;
    if (list->count < list->capacity) {
        list->changes[list->count++] = change;
    } else if (list->count > 0) {
        if (!list->is_heap)
            make_heap(list);
        if (change_key(&change) < change_key(&list->changes[0]))
            sift_down(list->changes, list->count, 0, change);
    }
}

static void note_slot(void *context, const body_record *before, const body_record *after)
{
    change_list *list = context;
    before = before && before->flags & BODY_ALIVE ? before : NULL;
    after = after && after->flags & BODY_ALIVE ? after : NULL;
    if (before && after && before->generation == after->generation) {
        uint32_t what =
            (placed_is_at(&before->placed, placed_pose(&after->placed)) ? 0 : STILL_MOVED) |
            (still_records_alike(before, after) ? 0 : STILL_CHANGED);
        if (what)
            add_change(list, before, after, what);
        return;
    }
    if (before)
        add_change(list, before, NULL, STILL_REMOVED);
    if (after)
        add_change(list, NULL, after, STILL_ADDED);
}

static void sort_changes(change_list *list)
{
    still_change *changes = list->changes;
    size_t sorted = 1;
    while (sorted < list->count && change_key(&changes[sorted - 1]) < change_key(&changes[sorted]))
        sorted++;
    if (sorted >= list->count)
        return;
    if (!list->is_heap)
        make_heap(list);
    for (size_t last = list->count - 1; last > 0; last--) {
        still_change displaced = changes[last];
        changes[last] = changes[0];
        sift_down(changes, last, 0, displaced);
    }
}

still_status still_snapshot_diff(const still_snapshot *before, const still_snapshot *after,
                                 still_change *changes, size_t capacity, size_t *written,
                                 size_t *total)
{
    bool is_valid = before && after && written && (changes || capacity == 0);
    change_list list = {.changes = changes, .capacity = capacity};
    if (is_valid) {
        list.before = &before->scene;
        list.after = &after->scene;
        still_snapshot_compare(before, after, note_slot, &list);
        sort_changes(&list);
    }
    if (written)
        *written = list.count;
    if (total)
        *total = list.total;
    return !is_valid                 ? STILL_INVALID_ARGUMENT
           : list.total > list.count ? STILL_TRUNCATED
                                     : STILL_OK;
}
