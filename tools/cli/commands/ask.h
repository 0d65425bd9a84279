/* What cast, sight, overlap, sweep, nearest and pick share: queries come from options or from CSV,
 * are answered on all cores for each chosen frame, and leave as rows in their own order. */
#ifndef TOOLS_CLI_COMMANDS_ASK_H
#define TOOLS_CLI_COMMANDS_ASK_H

#include "tools/cli/commands/command.h"
#include "tools/cli/scene/source.h"
#include "tools/cli/table/reader.h"
#include "tools/cli/table/writer.h"

enum {
    MOST_IN_BATCH = 512
};

/* What all queries on one frame have in common. */
typedef struct inquiry {
    void *settings; /* the command's own */
    const names *names;
    still_filter filter;
    const still_snapshot *snapshot;
    size_t frame;
    bool names_frames; /* rows start with their frame and tick */
} inquiry;

/* Consecutive queries, which one thread answers. */
typedef struct batch {
    const inquiry *about;
    const float *values; /* for each query, one for each column */
    size_t count;        /* at most MOST_IN_BATCH */
    uint64_t first;      /* the number of the first query, from 0 */
    row_writer rows;
} batch;

/* An option that stands in for consecutive columns. */
typedef struct column_option {
    const char *name;
    size_t first, count;
} column_option;

typedef struct question {
    const char *file_option;
    table_column columns[TABLE_MOST_COLUMNS]; /* up to the first without a name */
    column_option options[4];                 /* likewise */
    /* Writes the rows of a batch. False if a query is invalid; the rows are then dropped. */
    bool (*answer)(batch *queries);
    /* Whether one query is valid, and why not. */
    still_status (*explain)(const inquiry *about, const float *values, still_error *error);
    /* Writes any one row, from which the header is taken. */
    void (*sample)(batch *queries);
    /* NULL, or completes the settings once the first frame is there. */
    void (*prepare)(const arguments *args, const inquiry *about);
} question;

/* About the command's one operand. */
void ask(const arguments *args, const question *asked, void *settings);

/* The cells that start each row about query `index` of the batch. */
void begin_answer(batch *queries, size_t index);

/* The cells that name a body; empty ones if there is none. */
void put_body(row_writer *row, const names *known, bool found, still_owner owner, uint64_t user);

/* A whole row for each hit. */
void put_hits(batch *queries, const still_hit *hits, size_t count);

/* The `sample` of a question that uses put_hits. */
void sample_hit(batch *queries);

#endif
