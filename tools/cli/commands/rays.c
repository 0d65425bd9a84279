/* cast and sight. */
#include "tools/cli/base/space.h"
#include "tools/cli/commands/ask.h"
#include "tools/cli/commands/filter.h"
#include "tools/cli/commands/frames.h"

enum {
    RAY_COLUMNS = 8,
    LINE_COLUMNS = 6,
};

static still_ray ray_from(const float *values)
{
    return (still_ray){vec_at(values), vec_at(values + 3), .reach = values[6],
                       .min_distance = values[7]};
}

static bool answer_rays(batch *queries)
{
    still_ray rays[MOST_IN_BATCH];
    still_hit hits[MOST_IN_BATCH];
    for (size_t i = 0; i < queries->count; i++)
        rays[i] = ray_from(queries->values + i * RAY_COLUMNS);
    const inquiry *about = queries->about;
    if (still_raycast_batch(about->snapshot, rays, queries->count, &about->filter, hits) !=
        STILL_OK)
        return false;
    put_hits(queries, hits, queries->count);
    return true;
}

static still_status explain_ray(const inquiry *about, const float *values, still_error *error)
{
    still_ray ray = ray_from(values);
    return still_ray_explain(&ray, &about->filter, error);
}

static void run_cast(const arguments *args)
{
    const question asked = {
        .file_option = "rays",
        .columns = {NEEDED("ox"), NEEDED("oy"), NEEDED("oz"), NEEDED("dx"), NEEDED("dy"),
                    NEEDED("dz"), OPTIONAL("reach", INFINITY), OPTIONAL("mindistance", 0)},
        .options = {{"origin", 0, 3}, {"direction", 3, 3}, {"reach", 6, 1}, {"min-distance", 7, 1}},
        .answer = answer_rays,
        .explain = explain_ray,
        .sample = sample_hit,
    };
    ask(args, &asked, NULL);
}

static const option cast_options[] = {
    {"rays", "CSV", "read rays from CSV; - is standard input", 0},
    {"origin", "X,Y,Z", "where the ray comes from", 0},
    {"direction", "X,Y,Z", "where it points, at any length", 0},
    {"reach", "METRES", "where it ends (default: never)", 0},
    {"min-distance", "METRES", "where it starts (default: 0)", 0},
    {0},
};

const command cast_command = {
    .name = "cast",
    .operands = "FILE",
    .summary = "find what rays hit",
    .details = "Prints a row for each ray, in order, with the nearest thing that it hits.\n"
               "Give one ray by options, or many in CSV under the header ox,oy,oz,dx,dy,dz,\n"
               "with reach and min_distance if wanted. Options fill in what the CSV lacks.\n",
    .examples = "stillframe cast level.obj --origin 0,50,0 --direction 0,-1,0\n"
                "stillframe cast match.still --tick 4100 --rays rays.csv > hits.csv\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {cast_options, many_frame_options, filter_options, output_options},
    .run = run_cast,
};

static still_line line_from(const float *values)
{
    return (still_line){.from = vec_at(values), .to = vec_at(values + 3)};
}

static void put_sight(batch *queries, size_t index, bool visible)
{
    begin_answer(queries, index);
    put_flag(&queries->rows, "visible", visible);
    end_row(&queries->rows);
}

static void sample_sight(batch *queries)
{
    put_sight(queries, 0, false);
}

static bool answer_lines(batch *queries)
{
    still_line lines[MOST_IN_BATCH];
    bool visible[MOST_IN_BATCH];
    for (size_t i = 0; i < queries->count; i++)
        lines[i] = line_from(queries->values + i * LINE_COLUMNS);
    const inquiry *about = queries->about;
    if (still_sight_batch(about->snapshot, lines, queries->count, &about->filter, visible) !=
        STILL_OK)
        return false;
    for (size_t i = 0; i < queries->count; i++)
        put_sight(queries, i, visible[i]);
    return true;
}

static still_status explain_line(const inquiry *about, const float *values, still_error *error)
{
    still_line line = line_from(values);
    return still_line_explain(&line, &about->filter, error);
}

static void run_sight(const arguments *args)
{
    const question asked = {
        .file_option = "lines",
        .columns = {NEEDED("fx"), NEEDED("fy"), NEEDED("fz"), NEEDED("tx"), NEEDED("ty"),
                    NEEDED("tz")},
        .options = {{"from", 0, 3}, {"to", 3, 3}},
        .answer = answer_lines,
        .explain = explain_line,
        .sample = sample_sight,
    };
    ask(args, &asked, NULL);
}

static const option sight_options[] = {
    {"lines", "CSV", "read lines from CSV; - is standard input", 0},
    {"from", "X,Y,Z", "the eye", 0},
    {"to", "X,Y,Z", "the target", 0},
    {0},
};

const command sight_command = {
    .name = "sight",
    .operands = "FILE",
    .summary = "tell whether one point can see another",
    .details = "Prints a row for each line, in order, that says whether nothing blocks it.\n"
               "Give one line by options, or many in CSV under the header fx,fy,fz,tx,ty,tz\n"
               "(from and to). Options fill in what the CSV lacks.\n",
    .examples = "stillframe sight match.still --tick 4000:4200 --from 0,2,0 --to 9,1,4\n"
                "stillframe sight level.glb --from 0,2,0 --lines targets.csv --ignore guard\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {sight_options, many_frame_options, filter_options, output_options},
    .run = run_sight,
};
