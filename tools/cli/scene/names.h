/* The names of bodies, by user id. */
#ifndef TOOLS_CLI_SCENE_NAMES_H
#define TOOLS_CLI_SCENE_NAMES_H

#include "tools/cli/base/buffer.h"

typedef struct named {
    uint64_t user;
    char *name;
} named;

/* Starts as {0}. Any number of threads may read it. */
typedef struct names {
    buffer entries;
} names;

static inline size_t name_count(const names *all)
{
    return all->entries.size / sizeof(named);
}

static inline const named *name_at(const names *all, size_t index)
{
    return (const named *)all->entries.data + index;
}

/* By rising user id. The name is copied. */
void names_add(names *all, uint64_t user, const char *name);

/* Or NULL. */
const char *name_of(const names *all, uint64_t user);

void names_free(names *all);

#endif
