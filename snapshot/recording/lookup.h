/* A table from keys to values that is filled once and then searched: ticks, and user ids. */
#ifndef SNAPSHOT_RECORDING_LOOKUP_H
#define SNAPSHOT_RECORDING_LOOKUP_H

#include <stillframe/basics.h>

typedef struct lookup_entry {
    uint64_t key;
    size_t value;
} lookup_entry;

typedef struct lookup {
    lookup_entry *entries;
    size_t count, capacity;
} lookup;

/* False: out of memory. */
bool still_lookup_add(lookup *table, const still_allocator *allocator, uint64_t key, size_t value);

/* Sorts by key, and keeps only the greatest value of each. */
void still_lookup_finish(lookup *table);

/* NULL if the key is missing. */
const lookup_entry *still_lookup_find(const lookup *table, uint64_t key);

void still_lookup_free(lookup *table, const still_allocator *allocator);

#endif
