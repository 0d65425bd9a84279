/* Reading the figures of past steps. */
#include "lib/step/stepper.h"

#include <inttypes.h>
#include <stdio.h>

static size_t kept_steps(const still_world *world)
{
    const stepper *s = world ? world->extension : NULL;
    if (!s)
        return 0;
    return s->steps_taken < STILL_STEP_HISTORY ? (size_t)s->steps_taken : STILL_STEP_HISTORY;
}

/* The latest step is 1 ago. */
static const still_step_stats *steps_ago(const still_world *world, size_t ago)
{
    const stepper *s = world->extension;
    return &s->history[(s->steps_taken - ago) % STILL_STEP_HISTORY];
}

size_t still_world_step_stats(const still_world *world, still_step_stats *stats, size_t capacity)
{
    size_t count = stats ? kept_steps(world) : 0;
    count = count < capacity ? count : capacity;
    for (size_t i = 0; i < count; i++)
        stats[i] = *steps_ago(world, count - i);
    return count;
}

typedef struct text_writer {
    char *text;
    size_t capacity, length;
} text_writer;

static void write_text(text_writer *to, const char *text)
{
    if (to->length < to->capacity)
        (void)snprintf(to->text + to->length, to->capacity - to->length, "%s", text);
    to->length += strlen(text);
}

static void write_row(text_writer *to, const still_step_stats *s)
{
    const uint64_t columns[] = {
        s->tick,           s->total_ns,
        s->pairs_ns,       s->contacts_ns,
        s->solve_ns,       s->finish_ns,
        s->moving_bodies,  s->pairs,
        s->contacts,       s->joints,
        s->impacts,        (uint64_t)(double_min(s->deepest, STILL_MAX_COORDINATE) * 1e6),
        s->deepest_a.slot, s->deepest_a.generation,
        s->deepest_b.slot, s->deepest_b.generation};
    const size_t count = sizeof columns / sizeof columns[0];
    for (size_t i = 0; i < count; i++) {
        char cell[24];
        (void)snprintf(cell, sizeof cell, "%" PRIu64 "%c", columns[i], i + 1 < count ? ',' : '\n');
        write_text(to, cell);
    }
}

size_t still_world_step_stats_csv(const still_world *world, char *text, size_t capacity)
{
    text_writer to = {text, text ? capacity : 0, 0};
    write_text(&to, "tick,total_ns,pairs_ns,contacts_ns,solve_ns,finish_ns,moving_bodies,pairs,"
                    "contacts,joints,impacts,deepest_micrometres,deepest_a_slot,"
                    "deepest_a_generation,deepest_b_slot,deepest_b_generation\n");
    for (size_t ago = kept_steps(world); ago > 0; ago--)
        write_row(&to, steps_ago(world, ago));
    return to.length;
}
