/* Writes rows of results as CSV, or as the objects of one JSON array.
 *
 * One function describes a row, cell by cell, and gives the header too when run in that style. */
#ifndef TOOLS_CLI_TABLE_WRITER_H
#define TOOLS_CLI_TABLE_WRITER_H

#include "tools/cli/base/files.h"

#include <jansson.h>

typedef enum row_style {
    ROWS_AS_CSV,
    ROWS_AS_JSON,
    ROWS_AS_HEADER,
} row_style;

/* Any thread may fill one of its own. Free its text's data. */
typedef struct row_writer {
    row_style style;
    buffer text;
    bool in_row;
    bool blank; /* while set, cells are left empty, or null */
} row_writer;

void put_float(row_writer *row, const char *name, float value); /* JSON has null for infinity */
void put_unsigned(row_writer *row, const char *name, uint64_t value);
void put_index(row_writer *row, const char *name, uint32_t value); /* empty for STILL_NO_INDEX */
void put_flag(row_writer *row, const char *name, bool value);
void put_text(row_writer *row, const char *name, const char *text); /* empty for NULL */
void end_row(row_writer *row);

/* Where the rows of all writers go, in order. */
typedef struct results {
    output file;
    row_style style;
    bool has_rows;
} results;

/* `header` holds one row in the header's style. Its text is freed. */
results results_begin(output file, bool as_json, row_writer *header);
/* Empties the writer. */
void results_add(results *table, row_writer *rows);
void results_end(results *table);

/* A JSON string, with a question mark for each byte past ASCII if the text is not UTF-8. */
json_t *json_text(const char *text);

#endif
