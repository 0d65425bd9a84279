/* Growable arrays. Room is reserved ahead, so that appending cannot fail. */
#ifndef LIB_STEP_LIST_H
#define LIB_STEP_LIST_H

#include "index/base/memory.h"

#define NONE UINT32_MAX

#define LIST(type)              \
    struct {                    \
        type *at;               \
        size_t count, capacity; \
    }

#define list_reserve(allocator, list, needed)                                       \
    still_reserve(allocator, &(list)->at, &(list)->capacity, (list)->count, needed, \
                  sizeof *(list)->at)

#define list_free(allocator, list) \
    still_deallocate(allocator, (list)->at, (list)->capacity, sizeof *(list)->at)

#define list_append(list) ((list)->at[(list)->count++])

#endif
