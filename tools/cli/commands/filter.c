#include "tools/cli/commands/filter.h"

#include "tools/cli/scene/bodies.h"

#include <stdlib.h>

const option filter_options[] = {
    {"layers", "MASK", "see only bodies on one of these layers", 0},
    {"exclude-layers", "MASK", "see no body on one of these layers", 0},
    {"ignore", "BODY", "do not see the bodies of this name, or in this slot; may be repeated", 0},
    {"sensors", NULL, "see sensors too", 0},
    {"skip-inside", NULL, "do not see solids that hold the start", 0},
    {"skip-back-faces", NULL, "see triangles only from the front", 0},
    {0},
};

/* Sorted numbers. Handles would not do: they differ between the frames of a range. */
typedef struct body_set {
    buffer users, slots;
} body_set;

static int compare_numbers(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void sort_numbers(buffer *set)
{
    if (set->size > 0)
        qsort(set->data, set->size / sizeof(uint64_t), sizeof(uint64_t), compare_numbers);
}

static bool holds(const buffer *set, uint64_t number)
{
    return set->size > 0 &&
           bsearch(&number, set->data, set->size / sizeof number, sizeof number, compare_numbers);
}

static bool is_seen(void *context, const still_candidate *candidate)
{
    const body_set *hidden = context;
    return !holds(&hidden->users, candidate->user) &&
           !holds(&hidden->slots, candidate->owner.source_slot);
}

static void add_bodies(body_set *hidden, const source *from, const char *text)
{
    size_t before = hidden->users.size;
    for (size_t i = 0; i < name_count(&from->names); i++) {
        const named *entry = name_at(&from->names, i);
        if (strcmp(entry->name, text) == 0)
            buffer_add(&hidden->users, &entry->user, sizeof entry->user);
    }
    if (hidden->users.size == before) {
        const char *rest = text;
        uint64_t slot;
        if (!take_unsigned(&rest, &slot) || *rest)
            fail("%s has no body named \"%s\"", from->name, text);
        buffer_add(&hidden->slots, &slot, sizeof slot);
    }
    sort_numbers(&hidden->users);
    sort_numbers(&hidden->slots);
}

still_filter read_filter(const arguments *args, const source *from)
{
    still_filter filter = {
        .layers = (uint32_t)option_unsigned(args, "layers", 0, 1, UINT32_MAX),
        .exclude_layers = (uint32_t)option_unsigned(args, "exclude-layers", 0, 0, UINT32_MAX),
        .flags = (option_text(args, "sensors") ? STILL_INCLUDE_SENSORS : 0) |
                 (option_text(args, "skip-inside") ? STILL_SKIP_START_INSIDE : 0) |
                 (option_text(args, "skip-back-faces") ? STILL_SKIP_BACK_FACES : 0) |
                 (option_text(args, "skip-resting") ? STILL_SKIP_RESTING : 0),
        .context = allocate(1, sizeof(body_set)),
    };
    const char *text;
    for (size_t i = 0; (text = option_text_at(args, "ignore", i)); i++) {
        add_bodies(filter.context, from, text);
        filter.accept = is_seen;
    }
    return filter;
}

static void free_bodies(body_set *hidden)
{
    free(hidden->users.data);
    free(hidden->slots.data);
}

void free_filter(still_filter *filter)
{
    free_bodies(filter->context);
    free(filter->context);
}

still_body find_body(const source *from, const still_snapshot *frame, const char *text)
{
    body_set wanted = {0};
    add_bodies(&wanted, from, text);
    body_list bodies = list_bodies(frame);
    still_body found = {0};
    size_t count = 0;
    for (size_t i = 0; i < bodies.count; i++) {
        still_candidate candidate = {.owner = bodies.at[i].owner, .user = bodies.at[i].user};
        if (!is_seen(&wanted, &candidate) && count++ == 0)
            found = handle_of(candidate.owner);
    }
    free(bodies.at);
    free_bodies(&wanted);
    if (count == 0)
        fail("%s has no body \"%s\" in that frame", from->name, text);
    if (count > 1)
        fail("%s has %zu bodies named \"%s\"; give a slot, such as %u", from->name, count, text,
             found.slot);
    return found;
}
