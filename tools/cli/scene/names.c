#include "tools/cli/scene/names.h"

#include <stdlib.h>

void names_add(names *all, uint64_t user, const char *name)
{
    named entry = {user, allocated(strdup(name))};
    buffer_add(&all->entries, &entry, sizeof entry);
}

static int compare_users(const void *user, const void *entry)
{
    uint64_t a = *(const uint64_t *)user, b = ((const named *)entry)->user;
    return (a > b) - (a < b);
}

const char *name_of(const names *all, uint64_t user)
{
    if (name_count(all) == 0)
        return NULL;
    const named *entry =
        bsearch(&user, all->entries.data, name_count(all), sizeof(named), compare_users);
    return entry ? entry->name : NULL;
}

void names_free(names *all)
{
    for (size_t i = 0; i < name_count(all); i++)
        free(name_at(all, i)->name);
    free(all->entries.data);
}
