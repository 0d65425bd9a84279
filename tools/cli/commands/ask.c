#include "tools/cli/commands/ask.h"

#include "tools/cli/base/pool.h"
#include "tools/cli/commands/filter.h"
#include "tools/cli/commands/frames.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    BLOCK_SIZE = 1 << 20, /* of the file, read while the block before it is answered */
    MOST_BATCHES = 128,   /* whose rows are held at once */
};

/* ---- Rows ---- */

void begin_answer(batch *queries, size_t index)
{
    const inquiry *about = queries->about;
    if (about->names_frames) {
        put_unsigned(&queries->rows, "frame", about->frame);
        put_unsigned(&queries->rows, "tick", still_snapshot_stamp(about->snapshot).tick);
    }
    put_unsigned(&queries->rows, "query", queries->first + index);
}

void put_body(row_writer *row, const names *known, bool found, still_owner owner, uint64_t user)
{
    row->blank = !found;
    put_unsigned(row, "body", owner.source_slot);
    put_unsigned(row, "user", user);
    put_text(row, "name", found ? name_of(known, user) : NULL);
}

void put_hits(batch *queries, const still_hit *hits, size_t count)
{
    row_writer *row = &queries->rows;
    for (size_t i = 0; i < count; i++) {
        const still_hit *hit = &hits[i];
        begin_answer(queries, i);
        put_flag(row, "found", hit->found);
        put_float(row, "distance", hit->found ? hit->distance : INFINITY);
        row->blank = !hit->found;
        put_float(row, "x", hit->point.x);
        put_float(row, "y", hit->point.y);
        put_float(row, "z", hit->point.z);
        put_float(row, "nx", hit->normal.x);
        put_float(row, "ny", hit->normal.y);
        put_float(row, "nz", hit->normal.z);
        put_flag(row, "inside", hit->started_inside);
        put_body(row, queries->about->names, hit->found, hit->owner, hit->user);
        put_index(row, "part", hit->part);
        put_index(row, "triangle", hit->triangle);
        put_unsigned(row, "material", hit->material.id);
        end_row(row);
    }
}

void sample_hit(batch *queries)
{
    put_hits(queries, &(still_hit){0}, 1);
}

/* ---- Reading the queries ---- */

typedef struct feed {
    const char *name;
    int input;
    uint64_t size, consumed;
    char *block;
    table_reader *reader;
    table_rows rows;
    bool ended;
    still_error error;
} feed;

static bool has_bytes_waiting(const feed *file)
{
    return poll(&(struct pollfd){.fd = file->input, .events = POLLIN}, 1, 0) > 0;
}

/* Waits for some bytes but not for a whole block, so that a pipe gets each answer at once. */
static void read_block(feed *file)
{
    size_t size = 0;
    ssize_t got;
    do {
        got = read(file->input, file->block + size, BLOCK_SIZE - size);
        size += got > 0 ? (size_t)got : 0;
    } while (got > 0 && size < BLOCK_SIZE && has_bytes_waiting(file));
    file->consumed += size;
    if (got < 0)
        refuse(&file->error, "%s", strerror(errno));
    else
        table_read(file->reader, file->block, size, got == 0, &file->rows, &file->error);
    file->ended = got <= 0 || file->error.status != STILL_OK;
}

static void check_feed(const feed *file)
{
    if (file->error.status != STILL_OK)
        fail("%s: %s", file->name, file->error.message);
}

/* ---- Answering them ---- */

typedef struct session {
    const arguments *args;
    const question *asked;
    table_column columns[TABLE_MOST_COLUMNS];
    size_t column_count;
    inquiry about;
    feed file;
    bool reads_ahead; /* the first task of this round reads the next block */
    batch batches[MOST_BATCHES];
    bool answered[MOST_BATCHES];
    results table;
} session;

static void work(void *data, size_t index)
{
    session *job = data;
    if (job->reads_ahead && index-- == 0)
        read_block(&job->file);
    else
        job->answered[index] = job->asked->answer(&job->batches[index]);
}

/* Writes the rows before the batch's first invalid query, then fails on that. */
static _Noreturn void fail_on_query(session *job, batch *queries, const uint64_t *row_numbers)
{
    still_error error = {.message = "the query is invalid"};
    size_t valid = 0;
    while (valid + 1 < queries->count &&
           job->asked->explain(&job->about, queries->values + valid * job->column_count, NULL) ==
               STILL_OK)
        valid++;
    job->asked->explain(&job->about, queries->values + valid * job->column_count, &error);
    queries->count = valid;
    queries->rows.text.size = 0;
    job->asked->answer(queries);
    results_add(&job->table, &queries->rows);
    fail("%s: row %" PRIu64 ": %s", job->file.name, row_numbers[valid], error.message);
}

static void answer_rows(session *job, const table_rows *rows, uint64_t first)
{
    for (size_t done = 0; done < rows->count;) {
        size_t count = 0;
        for (; count < MOST_BATCHES && done < rows->count; count++) {
            batch *next = &job->batches[count];
            next->about = &job->about;
            next->values = (const float *)rows->values.data + done * job->column_count;
            next->count = rows->count - done < MOST_IN_BATCH ? rows->count - done : MOST_IN_BATCH;
            next->first = first + done;
            next->rows.style = job->table.style;
            done += next->count;
        }
        run_tasks(job->args->pool, work, job, count + job->reads_ahead);
        job->reads_ahead = false;
        for (size_t i = 0; i < count; i++) {
            batch *next = &job->batches[i];
            if (!job->answered[i])
                fail_on_query(job, next, (uint64_t *)rows->numbers.data + (next->first - first));
            results_add(&job->table, &next->rows);
        }
    }
}

static void begin_table(session *job)
{
    batch header = {.about = &job->about, .rows.style = ROWS_AS_HEADER};
    job->asked->sample(&header);
    job->table = results_begin(open_output(job->args, "-"), option_text(job->args, "json") != NULL,
                               &header.rows);
}

/* One frame: two blocks of the file are in memory at a time. */
static void stream_queries(session *job)
{
    feed *file = &job->file;
    table_rows rows = {0};
    uint64_t answered = 0;
    while (file->rows.count > 0 || !file->ended) {
        if (file->rows.count == 0)
            read_block(file);
        table_rows spare = rows;
        rows = file->rows;
        file->rows = spare;
        table_rows_clear(&file->rows);

        job->reads_ahead = !file->ended && has_bytes_waiting(file);
        answer_rows(job, &rows, answered);
        answered += rows.count;
        progress(job->args->command->name, file->size ? file->consumed : answered, file->size);
    }
    check_feed(file);
    table_rows_free(&rows);
}

/* Many frames: all queries are in memory, and one frame. */
static void repeat_queries(session *job, const source *from, frame_list frames)
{
    for (size_t i = 0; i < frames.count; i++) {
        still_snapshot_release(job->about.snapshot);
        job->about.frame = frames.at[i];
        job->about.snapshot = source_frame(from, frames.at[i]);
        answer_rows(job, &job->file.rows, 0);
        progress(job->args->command->name, i + 1, frames.count);
    }
}

/* An option gives its columns a value wherever the file has none. */
static void read_column_options(session *job)
{
    const question *asked = job->asked;
    for (size_t i = 0; i < TABLE_MOST_COLUMNS && asked->columns[i].name; i++)
        job->columns[job->column_count++] = asked->columns[i];
    for (size_t i = 0; i < LENGTH_OF(asked->options) && asked->options[i].name; i++) {
        column_option stand_in = asked->options[i];
        table_column *columns = &job->columns[stand_in.first];
        float values[TABLE_MOST_COLUMNS];
        if (option_floats(job->args, stand_in.name, values, stand_in.count)) {
            for (size_t k = 0; k < stand_in.count; k++)
                columns[k] = (table_column){columns[k].name, true, values[k]};
        } else if (!columns->optional && !option_text(job->args, asked->file_option)) {
            fail_usage("%s needs --%s, or --%s and a CSV file", job->args->command->name,
                       stand_in.name, asked->file_option);
        }
    }
}

static void take_query_from_options(session *job)
{
    table_rows *rows = &job->file.rows;
    for (size_t i = 0; i < job->column_count; i++)
        buffer_add(&rows->values, &job->columns[i].fallback, sizeof(float));
    rows->count = 1;
    job->file.ended = true;
    still_error error;
    if (job->asked->explain(&job->about, rows->values.data, &error) != STILL_OK)
        fail_usage("%s", error.message);
}

static void open_queries(session *job, const char *path, bool whole)
{
    feed *file = &job->file;
    file->name = input_name(path);
    file->input = open_input(path);
    if (file->input < 0)
        fail("cannot read %s: %s", file->name, strerror(errno));
    file->size = input_size(file->input);
    file->block = allocate(BLOCK_SIZE, 1);
    file->reader = table_reader_create(job->columns, job->column_count);
    while (!file->ended && (whole || file->rows.count == 0))
        read_block(file);
    if (whole || file->rows.count == 0)
        check_feed(file);
}

static void end_session(session *job)
{
    results_end(&job->table);
    for (size_t i = 0; i < MOST_BATCHES; i++)
        free(job->batches[i].rows.text.data);
    if (job->file.reader) {
        close(job->file.input);
        table_reader_destroy(job->file.reader);
    }
    free(job->file.block);
    table_rows_free(&job->file.rows);
    free_filter(&job->about.filter);
    still_snapshot_release(job->about.snapshot);
}

void ask(const arguments *args, const question *asked, void *settings)
{
    session job = {.args = args, .asked = asked};
    read_column_options(&job);
    const char *path = option_text(args, asked->file_option);
    if (path && is_standard_stream(path) && is_standard_stream(args->operands[0]))
        fail_usage("standard input cannot hold both FILE and --%s", asked->file_option);

    source from = source_open(args->operands[0], args->pool);
    frame_list frames = choose_frames(args, &from);
    job.about = (inquiry){
        settings,     &from.names,    read_filter(args, &from), source_frame(&from, frames.at[0]),
        frames.at[0], frames.is_range};
    if (asked->prepare)
        asked->prepare(args, &job.about);
    if (path)
        open_queries(&job, path, frames.count > 1);
    else
        take_query_from_options(&job);
    begin_table(&job);

    if (frames.count == 1)
        stream_queries(&job);
    else
        repeat_queries(&job, &from, frames);
    end_session(&job);
    free(frames.at);
    source_close(&from);
}
