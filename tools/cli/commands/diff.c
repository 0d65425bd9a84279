#include "tools/cli/base/space.h"
#include "tools/cli/commands/ask.h"
#include "tools/cli/commands/frames.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct side {
    const source *from;
    const still_snapshot *frame;
    size_t index;
} side;

static const char *describe_change(uint32_t what)
{
    if (what & (STILL_ADDED | STILL_REMOVED))
        return what & STILL_ADDED ? "added" : "removed";
    if (!(what & STILL_CHANGED))
        return "moved";
    return what & STILL_MOVED ? "moved and changed" : "changed";
}

static void put_change(row_writer *row, const side sides[2], still_change change)
{
    still_body_info before = {0}, after = {0};
    bool was = still_snapshot_body(sides[0].frame, change.before, &before) == STILL_OK;
    bool is = still_snapshot_body(sides[1].frame, change.after, &after) == STILL_OK;
    put_unsigned(row, "tick", still_snapshot_stamp(sides[1].frame).tick);
    put_text(row, "change", describe_change(change.what));
    put_body(row, &sides[is].from->names, true, is ? change.after : change.before, change.user);
    row->blank = !was || !is;
    still_vec3 shift = subtract(after.pose.position, before.pose.position);
    put_float(row, "dx", shift.x);
    put_float(row, "dy", shift.y);
    put_float(row, "dz", shift.z);
    end_row(row);
}

static size_t count_changes(const side sides[2])
{
    size_t written, total = 0;
    still_snapshot_diff(sides[0].frame, sides[1].frame, NULL, 0, &written, &total);
    return total;
}

static void print_changes(const arguments *args, const side sides[2])
{
    size_t count = count_changes(sides);
    still_change *changes = allocate(count, sizeof *changes);
    must(still_snapshot_diff(sides[0].frame, sides[1].frame, changes, count, &count, NULL),
         "compare the frames");
    row_writer header = {.style = ROWS_AS_HEADER};
    put_change(&header, sides, (still_change){0});
    results table = results_begin(open_output(args, "-"), option_text(args, "json"), &header);
    row_writer rows = {.style = table.style};
    for (size_t i = 0; i < count; i++)
        put_change(&rows, sides, changes[i]);
    results_add(&table, &rows);
    results_end(&table);
    free(rows.text.data);
    free(changes);
}

static void load(side *one, size_t index)
{
    still_snapshot_release(one->frame);
    one->frame = source_frame(one->from, index);
    one->index = index;
}

/* Leaves both sides at the first tick that they share and differ in, or else at the last that they
 * share. Returns how many they share up to there. */
static size_t find_parting(side sides[2])
{
    size_t shared = 0;
    for (size_t i = 0, standing, other; i < sides[0].from->frame_count; i++) {
        uint64_t tick = source_stamp(sides[0].from, i).tick;
        if (!source_find_tick(sides[0].from, tick, &standing) || standing != i ||
            !source_find_tick(sides[1].from, tick, &other))
            continue;
        load(&sides[0], i);
        load(&sides[1], other);
        shared++;
        if (count_changes(sides) > 0)
            break;
        progress("diff", i + 1, sides[0].from->frame_count);
    }
    return shared;
}

static void compare_recordings(side sides[2])
{
    const source *first = sides[0].from, *second = sides[1].from;
    size_t shared = find_parting(sides);
    if (shared == 0)
        fail("%s and %s have no tick in common; choose frames with --frame", first->name,
             second->name);
    if (count_changes(sides) > 0)
        note("they part at tick %" PRIu64 ", after agreeing on %zu",
             source_stamp(first, sides[0].index).tick, shared - 1);
    else
        note("they agree on the %zu ticks that both have, of %zu and %zu frames", shared,
             first->frame_count, second->frame_count);
}

/* False if neither --frame nor --tick was given. One value serves both files. */
static bool load_chosen(const arguments *args, side sides[2])
{
    if (option_text(args, "frame") && option_text(args, "tick"))
        fail_usage("give --frame or --tick, not both");
    const char *name = option_text(args, "tick") ? "tick" : "frame";
    const char *first = option_text_at(args, name, 0), *second = option_text_at(args, name, 1);
    if (option_text_at(args, name, 2) || (first && !second && args->operand_count == 1))
        fail_usage("give --%s twice, once for each side", name);
    if (!first)
        return false;
    load(&sides[0], find_frame(sides[0].from, name, first));
    load(&sides[1], find_frame(sides[1].from, name, second ? second : first));
    return true;
}

static void run_diff(const arguments *args)
{
    source files[2];
    for (size_t i = 0; i < args->operand_count; i++)
        files[i] = source_open(args->operands[i], args->pool);
    side sides[2] = {{.from = &files[0]}, {.from = &files[args->operand_count - 1]}};
    bool chosen = load_chosen(args, sides);
    if (!chosen && args->operand_count == 2) {
        compare_recordings(sides);
    } else if (!chosen) {
        load(&sides[0], find_frame(&files[0], "frame", "0"));
        load(&sides[1], find_frame(&files[0], "frame", "last"));
    }
    print_changes(args, sides);
    still_snapshot_release(sides[0].frame);
    still_snapshot_release(sides[1].frame);
    for (size_t i = 0; i < args->operand_count; i++)
        source_close(&files[i]);
}

static const option diff_options[] = {
    {"frame", "N", "compare frame N; give it twice for two different frames", 0},
    {"tick", "T", "the same, by tick", 0},
    {0},
};

const command diff_command = {
    .name = "diff",
    .operands = "FILE [FILE]",
    .summary = "list what differs between frames, or find where recordings part",
    .details = "Prints a row for each body that was added, removed, moved or changed. With one\n"
               "file, the default is its first frame against its last. With two, it is the\n"
               "first tick at which they differ; no rows mean that they never do.\n",
    .examples = "stillframe diff match.still --tick 4100 --tick 4160\n"
                "stillframe diff server.still client.still\n",
    .least_operands = 1,
    .most_operands = 2,
    .options = {diff_options, output_options},
    .run = run_diff,
};
