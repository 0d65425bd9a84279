/* Reads columns of numbers from CSV, as people and spreadsheets really save it, in flat memory.
 *
 * The header is the first row that names every required column, between commas, semicolons, tabs or
 * bars. Rows above it, empty rows and other columns are ignored. Rows count from 1, as a
 * spreadsheet shows them. */
#ifndef TOOLS_CLI_TABLE_READER_H
#define TOOLS_CLI_TABLE_READER_H

#include "tools/cli/base/buffer.h"

enum {
    TABLE_MOST_COLUMNS = 16,       /* that are read; a file may have any number of others */
    TABLE_LONGEST_CELL = 1 << 20,  /* in bytes */
    TABLE_LONGEST_TITLE = 1 << 20, /* the header ends within this many bytes */
};

typedef struct table_column {
    const char *name; /* in lower case, without underscores: headings may have any */
    bool optional;
    float fallback; /* for an optional column that is missing, or its empty cell */
} table_column;

#define NEEDED(name) ((table_column){name, false, 0})
#define OPTIONAL(name, fallback) ((table_column){name, true, fallback})

/* Starts as {0}. */
typedef struct table_rows {
    buffer values;  /* floats: for each row, one for each column, in the order asked for */
    buffer numbers; /* uint64_t: where each row is in the file */
    size_t count;
} table_rows;

void table_rows_clear(table_rows *rows);
void table_rows_free(table_rows *rows);

typedef struct table_reader table_reader;

/* The columns are not copied. */
table_reader *table_reader_create(const table_column *columns, size_t column_count);
void table_reader_destroy(table_reader *reader);

/* Takes the next piece of the file, cut anywhere, and adds the rows that it completes. After an
 * error, `rows` has those before the bad one, and the reader is of no more use. */
bool table_read(table_reader *reader, const void *bytes, size_t size, bool last, table_rows *rows,
                still_error *error);

#endif
