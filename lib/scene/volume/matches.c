#include "lib/scene/volume/matches.h"

static inline bool match_precedes(const void *a, const void *b)
{
    return ((const still_match *)a)->owner.source_slot <
           ((const still_match *)b)->owner.source_slot;
}

void STILL_ISA_NAME(still_matches_flush)(match_list *list, bool last)
{
    const result_order by_slot = {sizeof(still_match), match_precedes};
    still_match match;
    for (uint32_t i = 0; i < list->waiting; i++) {
        match = match_of(list->scene, list->records[i]);
        results_add(list->results, by_slot, &match);
    }
    list->waiting = 0;
    if (last)
        results_sort(list->results, by_slot, &match);
}
