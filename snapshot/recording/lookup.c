#include "snapshot/recording/lookup.h"

#include "index/base/memory.h"

#include <stdlib.h>

bool still_lookup_add(lookup *table, const still_allocator *allocator, uint64_t key, size_t value)
{
    if (!still_reserve(allocator, &table->entries, &table->capacity, table->count, table->count + 1,
                       sizeof(lookup_entry)))
        return false;
    table->entries[table->count++] = (lookup_entry){key, value};
    return true;
}

static bool precedes(lookup_entry a, lookup_entry b)
{
    return a.key != b.key ? a.key < b.key : a.value < b.value;
}

/* Puts `entry` into a heap of `count` that has a gap at `gap`. */
static void sift_down(lookup_entry *heap, size_t count, size_t gap, lookup_entry entry)
{
    for (size_t child = 2 * gap + 1; child < count; child = 2 * gap + 1) {
        child += child + 1 < count && precedes(heap[child], heap[child + 1]);
        if (!precedes(entry, heap[child]))
            break;
        heap[gap] = heap[child];
        gap = child;
    }
    heap[gap] = entry;
}

/* qsort may allocate behind the allocator's back. */
static void heap_sort(lookup_entry *entries, size_t count)
{
    for (size_t i = count / 2; i-- > 0;)
        sift_down(entries, count, i, entries[i]);
    while (count-- > 1) {
        lookup_entry last = entries[count];
        entries[count] = entries[0];
        sift_down(entries, count, 0, last);
    }
}

void still_lookup_finish(lookup *table)
{
    lookup_entry *entries = table->entries;
    size_t in_order = 1;
    while (in_order < table->count && precedes(entries[in_order - 1], entries[in_order]))
        in_order++;
    if (in_order < table->count)
        heap_sort(entries, table->count);

    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (i + 1 == table->count || entries[i + 1].key != entries[i].key)
            entries[kept++] = entries[i];
    }
    table->count = kept;
}

static int compare_keys(const void *key, const void *entry)
{
    uint64_t a = *(const uint64_t *)key, b = ((const lookup_entry *)entry)->key;
    return (a > b) - (a < b);
}

const lookup_entry *still_lookup_find(const lookup *table, uint64_t key)
{
    if (table->count == 0)
        return NULL;
    return bsearch(&key, table->entries, table->count, sizeof(lookup_entry), compare_keys);
}

void still_lookup_free(lookup *table, const still_allocator *allocator)
{
    still_deallocate(allocator, table->entries, table->capacity, sizeof(lookup_entry));
}
