/* overlap, sweep and nearest. */
#include "tools/cli/base/space.h"
#include "tools/cli/commands/ask.h"
#include "tools/cli/commands/filter.h"
#include "tools/cli/commands/frames.h"

#include <stdlib.h>

enum {
    OVERLAP_COLUMNS = 7,
    SWEEP_COLUMNS = 11,
    POINT_COLUMNS = 4,
};

#define ROTATION_COLUMNS OPTIONAL("qx", 0), OPTIONAL("qy", 0), OPTIONAL("qz", 0), OPTIONAL("qw", 1)

static const option shape_options[] = {
    {"shape", "SHAPE",
     "sphere:R, box:X,Y,Z (half extents), or capsule, cylinder or cone:R,H "
     "(H is half the height)",
     0},
    {"rotation", "X,Y,Z,W", "how it is turned, as a unit quaternion", 0},
    {0},
};

static bool has_sizes(const char *text, const char *kind, float *sizes, size_t count)
{
    return strncmp(text, kind, strlen(kind)) == 0 &&
           parse_floats(text + strlen(kind), sizes, count);
}

static still_shape parse_shape(const char *text)
{
    float sizes[3];
    if (has_sizes(text, "sphere:", sizes, 1))
        return still_sphere(sizes[0]);
    if (has_sizes(text, "box:", sizes, 3))
        return still_box(vec_at(sizes));
    if (has_sizes(text, "capsule:", sizes, 2))
        return still_capsule(sizes[0], sizes[1]);
    if (has_sizes(text, "cylinder:", sizes, 2))
        return still_cylinder(sizes[0], sizes[1]);
    if (has_sizes(text, "cone:", sizes, 2))
        return still_cone(sizes[0], sizes[1]);
    fail_usage("--shape needs a shape such as sphere:0.5, box:1,2,1 or capsule:0.3,0.6");
}

static still_shape read_shape(const arguments *args)
{
    const char *text = option_text(args, "shape");
    still_shape shape = parse_shape(text ? text : "");
    still_error error;
    if (still_overlap_explain(shape, (still_pose){.rotation = NO_ROTATION}, NULL, &error) !=
        STILL_OK)
        fail_usage("--shape %s: %s", text, error.message);
    return shape;
}

static still_shape shape_of(const inquiry *about)
{
    return *(const still_shape *)about->settings;
}

static still_pose pose_from(const float *values)
{
    return (still_pose){vec_at(values), {values[3], values[4], values[5], values[6]}};
}

/* ---- overlap ---- */

static void put_match(batch *queries, size_t index, bool found, still_match match)
{
    begin_answer(queries, index);
    put_flag(&queries->rows, "found", found);
    put_body(&queries->rows, queries->about->names, found, match.owner, match.user);
    end_row(&queries->rows);
}

static void sample_match(batch *queries)
{
    put_match(queries, 0, false, (still_match){0});
}

static bool answer_overlaps(batch *queries)
{
    const inquiry *about = queries->about;
    size_t capacity = 64, written;
    still_match *matches = allocate(capacity, sizeof *matches);
    still_status status = STILL_OK;
    for (size_t i = 0; i < queries->count && status == STILL_OK; i++) {
        still_pose pose = pose_from(queries->values + i * OVERLAP_COLUMNS);
        while ((status = still_overlap(about->snapshot, shape_of(about), pose, &about->filter,
                                       matches, capacity, &written)) == STILL_TRUNCATED) {
            free(matches);
            matches = allocate(capacity *= 8, sizeof *matches);
        }
        for (size_t k = 0; k < written || k == 0; k++)
            put_match(queries, i, written > 0, matches[k]);
    }
    free(matches);
    return status == STILL_OK;
}

static still_status explain_overlap(const inquiry *about, const float *values, still_error *error)
{
    return still_overlap_explain(shape_of(about), pose_from(values), &about->filter, error);
}

static void run_overlap(const arguments *args)
{
    const question asked = {
        .file_option = "poses",
        .columns = {NEEDED("x"), NEEDED("y"), NEEDED("z"), ROTATION_COLUMNS},
        .options = {{"at", 0, 3}, {"rotation", 3, 4}},
        .answer = answer_overlaps,
        .explain = explain_overlap,
        .sample = sample_match,
    };
    still_shape shape = read_shape(args);
    ask(args, &asked, &shape);
}

static const option overlap_options[] = {
    {"poses", "CSV", "read poses from CSV; - is standard input", 0},
    {"at", "X,Y,Z", "where the shape's centre is", 0},
    {0},
};

const command overlap_command = {
    .name = "overlap",
    .operands = "FILE",
    .summary = "list the bodies that a shape touches",
    .details = "Prints a row for each body that the shape touches, or one row if it touches\n"
               "none. Give one pose by options, or many in CSV under the header x,y,z, with\n"
               "qx,qy,qz,qw if wanted. Options fill in what the CSV lacks.\n",
    .examples = "stillframe overlap match.still --tick 4100 --shape sphere:5 --at 10,1,4\n"
                "stillframe overlap level.glb --shape capsule:0.3,0.6 --poses spawns.csv\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {overlap_options, shape_options, many_frame_options, filter_options, output_options},
    .run = run_overlap,
};

/* ---- sweep ---- */

static still_sweep sweep_from(const inquiry *about, const float *values)
{
    return (still_sweep){shape_of(about), pose_from(values), vec_at(values + 7),
                         .reach = values[10]};
}

static bool answer_sweeps(batch *queries)
{
    const inquiry *about = queries->about;
    still_sweep sweeps[MOST_IN_BATCH];
    still_hit hits[MOST_IN_BATCH];
    for (size_t i = 0; i < queries->count; i++)
        sweeps[i] = sweep_from(about, queries->values + i * SWEEP_COLUMNS);
    if (still_shapecast_batch(about->snapshot, sweeps, queries->count, &about->filter, hits) !=
        STILL_OK)
        return false;
    put_hits(queries, hits, queries->count);
    return true;
}

static still_status explain_sweep(const inquiry *about, const float *values, still_error *error)
{
    still_sweep sweep = sweep_from(about, values);
    return still_sweep_explain(&sweep, &about->filter, error);
}

static void run_sweep(const arguments *args)
{
    const question asked = {
        .file_option = "rays",
        .columns = {NEEDED("ox"), NEEDED("oy"), NEEDED("oz"), ROTATION_COLUMNS, NEEDED("dx"),
                    NEEDED("dy"), NEEDED("dz"), OPTIONAL("reach", INFINITY)},
        .options = {{"origin", 0, 3}, {"rotation", 3, 4}, {"direction", 7, 3}, {"reach", 10, 1}},
        .answer = answer_sweeps,
        .explain = explain_sweep,
        .sample = sample_hit,
    };
    still_shape shape = read_shape(args);
    ask(args, &asked, &shape);
}

static const option sweep_options[] = {
    {"rays", "CSV", "read the shape's paths from CSV; - is standard input", 0},
    {"origin", "X,Y,Z", "where the shape's centre starts", 0},
    {"direction", "X,Y,Z", "where it moves, at any length", 0},
    {"reach", "METRES", "how far it moves (default: for ever)", 0},
    {"skip-resting", NULL, "do not see what it touches but does not move into", 0},
    {0},
};

const command sweep_command = {
    .name = "sweep",
    .operands = "FILE",
    .summary = "find what a moving shape hits",
    .details = "Prints a row for each path, in order, with the first thing that the shape\n"
               "touches. Give one path by options, or many in CSV under the header\n"
               "ox,oy,oz,dx,dy,dz, with reach and qx,qy,qz,qw if wanted. Options fill in what\n"
               "the CSV lacks.\n",
    .examples = "stillframe sweep level.obj --shape sphere:0.5 --origin 0,9,0 --direction 0,-1,0\n"
                "stillframe sweep match.still --shape capsule:0.3,0.6 --rays paths.csv\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {sweep_options, shape_options, many_frame_options, filter_options, output_options},
    .run = run_sweep,
};

/* ---- nearest ---- */

static bool answer_points(batch *queries)
{
    const inquiry *about = queries->about;
    still_vicinity points[MOST_IN_BATCH];
    still_hit hits[MOST_IN_BATCH];
    for (size_t i = 0; i < queries->count; i++) {
        const float *values = queries->values + i * POINT_COLUMNS;
        points[i] = (still_vicinity){vec_at(values), .reach = values[3]};
    }
    if (still_nearest_batch(about->snapshot, points, queries->count, &about->filter, hits) !=
        STILL_OK)
        return false;
    put_hits(queries, hits, queries->count);
    return true;
}

static still_status explain_point(const inquiry *about, const float *values, still_error *error)
{
    return still_point_explain(vec_at(values), values[3], &about->filter, error);
}

static void run_nearest(const arguments *args)
{
    const question asked = {
        .file_option = "points",
        .columns = {NEEDED("x"), NEEDED("y"), NEEDED("z"), OPTIONAL("reach", INFINITY)},
        .options = {{"at", 0, 3}, {"reach", 3, 1}},
        .answer = answer_points,
        .explain = explain_point,
        .sample = sample_hit,
    };
    ask(args, &asked, NULL);
}

static const option nearest_options[] = {
    {"points", "CSV", "read points from CSV; - is standard input", 0},
    {"at", "X,Y,Z", "the point", 0},
    {"reach", "METRES", "how far to look (default: everywhere)", 0},
    {0},
};

const command nearest_command = {
    .name = "nearest",
    .operands = "FILE",
    .summary = "find the nearest point of any body",
    .details = "Prints a row for each point, in order, with the nearest point of any body.\n"
               "Give one point by options, or many in CSV under the header x,y,z, with reach\n"
               "if wanted. Options fill in what the CSV lacks.\n",
    .examples = "stillframe nearest level.obj --at 3,1.5,-2\n"
                "stillframe nearest match.still --frame all --points cover.csv --reach 2\n",
    .least_operands = 1,
    .most_operands = 1,
    .options = {nearest_options, many_frame_options, filter_options, output_options},
    .run = run_nearest,
};
