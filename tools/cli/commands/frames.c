#include "tools/cli/commands/frames.h"

#include <inttypes.h>
#include <stdlib.h>

const option one_frame_options[] = {
    {"frame", "N", "use frame N, counted from 0, or \"last\" (default: 0)", 0},
    {"tick", "T", "use the frame of tick T", 0},
    {0},
};

const option many_frame_options[] = {
    {"frame", "N",
     "use frame N, counted from 0; or \"last\", \"all\" or FIRST:LAST[:STEP] (default: 0)", 0},
    {"tick", "T", "use the frame of tick T, or those of FIRST:LAST[:STEP]", 0},
    {0},
};

typedef struct range {
    uint64_t first, last, step;
} range;

static void require_frames(const source *from)
{
    if (from->frame_count == 0)
        fail("%s has no frames", from->name);
}

static _Noreturn void fail_to_find(const source *from, const char *option_name, const char *text)
{
    size_t last = from->frame_count - 1;
    fail("%s has no %s %s: its frames are 0 to %zu, and its ticks %" PRIu64 " to %" PRIu64,
         from->name, option_name, text, last, source_stamp(from, 0).tick,
         source_stamp(from, last).tick);
}

size_t find_frame(const source *from, const char *option_name, const char *text)
{
    require_frames(from);
    if (strcmp(text, "last") == 0)
        return from->frame_count - 1;
    const char *rest = text;
    uint64_t number;
    if (!take_unsigned(&rest, &number) || *rest)
        fail_usage("--%s needs one whole number or \"last\", not \"%s\"", option_name, text);
    size_t index = (size_t)number;
    bool by_tick = strcmp(option_name, "tick") == 0;
    if (by_tick ? !source_find_tick(from, number, &index) : number >= from->frame_count)
        fail_to_find(from, option_name, text);
    return index;
}

/* Any of the three numbers may be left out. */
static range parse_range(const char *option_name, const char *text)
{
    uint64_t numbers[] = {0, UINT64_MAX, 1};
    const char *rest = strcmp(text, "all") == 0 ? "" : text;
    bool worked = true;
    for (size_t i = 0; i < LENGTH_OF(numbers) && *rest && worked; i++) {
        if (i == 1 && strncmp(rest, "last", 4) == 0)
            rest += 4;
        else if (*rest != ':')
            worked = take_unsigned(&rest, &numbers[i]);
        worked &= !*rest || *rest++ == ':';
    }
    if (!worked || *rest || numbers[0] > numbers[1] || numbers[2] == 0)
        fail_usage("--%s needs a rising range such as 10:50 or 10:50:5, not \"%s\"", option_name,
                   text);
    return (range){numbers[0], numbers[1], numbers[2]};
}

static frame_list list_range(const source *from, const char *option_name, const char *text)
{
    range wanted = parse_range(option_name, text);
    bool by_tick = strcmp(option_name, "tick") == 0;
    frame_list frames = {allocate(from->frame_count, sizeof(size_t)), 0, true};
    for (size_t i = 0, standing = 0; i < from->frame_count; i++) {
        uint64_t number = by_tick ? source_stamp(from, i).tick : i;
        if (number < wanted.first || number > wanted.last ||
            (number - wanted.first) % wanted.step != 0)
            continue;
        /* Where a rollback repeated a tick, its last frame is the one that stood. */
        if (!by_tick || (source_find_tick(from, number, &standing) && standing == i))
            frames.at[frames.count++] = i;
    }
    if (frames.count == 0)
        fail_to_find(from, option_name, text);
    return frames;
}

/* Which of the two options applies, and its value. */
static const char *read_choice(const arguments *args, const char **option_name)
{
    const char *frame = option_text(args, "frame"), *tick = option_text(args, "tick");
    if (frame && tick)
        fail_usage("give --frame or --tick, not both");
    *option_name = tick ? "tick" : "frame";
    return tick ? tick : frame ? frame : "0";
}

frame_list choose_frames(const arguments *args, const source *from)
{
    const char *option_name, *text = read_choice(args, &option_name);
    require_frames(from);
    if (strchr(text, ':') || strcmp(text, "all") == 0)
        return list_range(from, option_name, text);
    frame_list one = {allocate(1, sizeof(size_t)), 1, false};
    one.at[0] = find_frame(from, option_name, text);
    return one;
}

const still_snapshot *choose_one_frame(const arguments *args, const source *from)
{
    const char *option_name, *text = read_choice(args, &option_name);
    return source_frame(from, find_frame(from, option_name, text));
}
