/* info and verify. */
#include "tools/cli/base/space.h"
#include "tools/cli/commands/ask.h"
#include "tools/cli/commands/frames.h"
#include "tools/cli/scene/bodies.h"

#include <inttypes.h>
#include <stdlib.h>

static void put_listed_body(row_writer *row, const names *known, const still_body_info *body)
{
    put_body(row, known, true, body->owner, body->user);
    put_text(row, "shape", shape_name(body->shape));
    put_float(row, "x", body->pose.position.x);
    put_float(row, "y", body->pose.position.y);
    put_float(row, "z", body->pose.position.z);
    put_float(row, "qx", body->pose.rotation.x);
    put_float(row, "qy", body->pose.rotation.y);
    put_float(row, "qz", body->pose.rotation.z);
    put_float(row, "qw", body->pose.rotation.w);
    put_unsigned(row, "layers", body->layers);
    put_flag(row, "enabled", body->enabled);
    put_flag(row, "sensor", body->sensor);
    end_row(row);
}

static void print_bodies(const arguments *args, const source *from)
{
    const still_snapshot *frame = choose_one_frame(args, from);
    row_writer header = {.style = ROWS_AS_HEADER};
    put_listed_body(&header, &from->names, &(still_body_info){0});
    results table = results_begin(open_output(args, "-"), option_text(args, "json"), &header);

    row_writer rows = {.style = table.style};
    body_list bodies = list_bodies(frame);
    for (size_t i = 0; i < bodies.count; i++)
        put_listed_body(&rows, &from->names, &bodies.at[i]);
    results_add(&table, &rows);
    results_end(&table);
    free(rows.text.data);
    free(bodies.at);
    still_snapshot_release(frame);
}

static json_t *json_bounds(still_bounds box)
{
    if (is_empty(box))
        return json_null();
    return json_pack("{so so}", "min", json_point(box.min), "max", json_point(box.max));
}

static void describe_frame(json_t *summary, const still_snapshot *frame)
{
    still_stamp stamp = still_snapshot_stamp(frame);
    json_object_set_new(summary, "tick", json_unsigned(stamp.tick));
    json_object_set_new(summary, "time",
                        isfinite(stamp.time) ? json_real(stamp.time) : json_null());
    json_object_set_new(summary, "bodies", json_unsigned(still_snapshot_body_count(frame)));
    json_object_set_new(summary, "triangles", json_unsigned(count_placed_triangles(frame)));
    json_object_set_new(summary, "bounds", json_bounds(tight_bounds(frame)));
    json_object_set_new(summary, "hash", json_sprintf("%016" PRIx64, still_snapshot_hash(frame)));
}

static json_t *describe_recording(const source *from)
{
    still_recording_info info = still_recording_get_info(from->recording);
    return json_pack("{si so sb so so so}", "version", (int)info.version, "bytes",
                     json_unsigned(info.bytes), "complete", !info.torn, "geometries",
                     json_unsigned(info.geometry_count), "first_tick",
                     json_unsigned(source_stamp(from, 0).tick), "last_tick",
                     json_unsigned(source_stamp(from, from->frame_count - 1).tick));
}

static void print_info(const arguments *args, const source *from)
{
    json_t *summary = json_pack("{so}", "frames", json_unsigned(from->frame_count));
    if (from->frame_count == 0) {
        json_object_update_new(summary,
                               json_pack("{si si sn}", "bodies", 0, "triangles", 0, "bounds"));
    } else {
        const still_snapshot *frame = choose_one_frame(args, from);
        describe_frame(summary, frame);
        still_snapshot_release(frame);
        if (from->recording)
            json_object_set_new(summary, "recording", describe_recording(from));
    }
    print_summary(args, summary);
}

static void run_info(const arguments *args)
{
    source from = source_open(args->operands[0], args->pool);
    if (option_text(args, "bodies"))
        print_bodies(args, &from);
    else
        print_info(args, &from);
    source_close(&from);
}

static const option info_options[] = {
    {"bodies", NULL, "list the frame's bodies instead, as CSV", 0},
    {0},
};

const command info_command = {
    .name = "info",
    .operands = "FILE",
    .summary = "count the frames, bodies and triangles",
    .details = "Prints the number of frames, and the bodies, triangles, bounds and hash of one\n"
               "of them. Triangles are those of meshes and heightfields, in every instance.\n",
    .examples = "stillframe info level.fbx --json\n"
                "stillframe info match.still --frame last --bodies\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {info_options, one_frame_options},
    .run = run_info,
};

static void show_verified(void *context, uint64_t done, uint64_t total)
{
    (void)context;
    progress("verify", done, total);
}

static void run_verify(const arguments *args)
{
    source from = source_open(args->operands[0], args->pool);
    json_t *summary =
        json_pack("{sb so}", "valid", true, "frames", json_unsigned(from.frame_count));
    if (from.recording) {
        still_error error;
        if (still_recording_verify(from.recording, show_verified, NULL, &error) != STILL_OK)
            fail("%s: %s", from.name, error.message);
        still_recording_info info = still_recording_get_info(from.recording);
        json_object_update_new(summary,
                               json_pack("{sb so}", "complete", !info.torn, "ignored_bytes",
                                         json_unsigned(info.ignored_bytes)));
    }
    print_summary(args, summary);
    source_close(&from);
}

const command verify_command = {
    .name = "verify",
    .operands = "FILE",
    .summary = "check every chunk of a recording",
    .details = "Reads and checks every chunk, and fails on the first bad one, which it names.\n"
               "A recording whose writer was stopped is valid, but not complete.\n",
    .examples = "stillframe verify match.still\n",
    .least_operands = 1,
    .most_operands = 1,
    .run = run_verify,
};
