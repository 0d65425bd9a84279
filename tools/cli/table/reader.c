#include "tools/cli/table/reader.h"

#include "tools/cli/base/text.h"
#include "tools/cli/table/cell.h"
#include "tools/cli/table/number.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define ABSENT SIZE_MAX

static const char delimiters[] = ",;\t|";

enum {
    DELIMITER_COUNT = sizeof delimiters - 1,
    SLICE = 1 << 16, /* limits are checked after this many bytes */
};

/* The file as it reads with one delimiter. All are tried until one finds the header. */
typedef struct reading {
    struct csv_parser parser;
    table_reader *reader;
    uint64_t row;
    size_t cell;
    bool between_rows; /* libcsv has seen an LF end a row, and nothing since */
    bool after_return; /* the last row ended with a CR, so an LF may follow */

    size_t places[TABLE_MOST_COLUMNS]; /* the cell that holds each column */
    size_t width;                      /* of the header */
    still_error heading_fault;         /* it matters only if this row is the header */
} reading;

struct table_reader {
    const table_column *columns;
    size_t column_count;
    text_decoder decoder;
    buffer text;
    table_rows *rows;
    still_error error;

    reading readings[DELIMITER_COUNT];
    reading *chosen;
    size_t title_size;
    size_t most_headings; /* of any row that was not the header */
    still_error no_header;

    float values[TABLE_MOST_COLUMNS];
    uint32_t filled; /* a bit for each of them */
    bool row_has_text;
    char mark; /* the file's decimal mark, once a cell has shown it */
    bool mark_is_certain;
    still_error doubt; /* about the first cell that has the mark, until another settles it */
    size_t rows_before_doubt;
};

void table_rows_clear(table_rows *rows)
{
    rows->values.size = rows->numbers.size = rows->count = 0;
}

void table_rows_free(table_rows *rows)
{
    free(rows->values.data);
    free(rows->numbers.data);
}

static bool has_failed(const table_reader *reader)
{
    return reader->error.status != STILL_OK;
}

/* ---- The header ---- */

static void forget_headings(reading *attempt)
{
    for (size_t i = 0; i < TABLE_MOST_COLUMNS; i++)
        attempt->places[i] = ABSENT;
    attempt->heading_fault.status = STILL_OK;
}

static void take_heading(reading *attempt, const char *text)
{
    const table_reader *reader = attempt->reader;
    for (size_t i = 0; i < reader->column_count; i++) {
        const char *name = reader->columns[i].name, *unit;
        if (!is_heading(text, name, &unit))
            continue;
        if (attempt->places[i] != ABSENT)
            refuse(&attempt->heading_fault, "row %" PRIu64 " has two columns named %s",
                   attempt->row, name);
        else if (unit)
            refuse(&attempt->heading_fault,
                   "row %" PRIu64 ", column \"%.40s\": give lengths in metres, under \"%s\"",
                   attempt->row, text, name);
        attempt->places[i] = attempt->cell;
    }
}

static void consider_header(reading *attempt)
{
    table_reader *reader = attempt->reader;
    const char *missing = NULL;
    size_t found = 0;
    for (size_t i = reader->column_count; i-- > 0;) {
        if (attempt->places[i] != ABSENT)
            found++;
        else if (!reader->columns[i].optional)
            missing = reader->columns[i].name;
    }
    if (!missing) {
        reader->chosen = attempt;
        attempt->width = attempt->cell;
        if (attempt->heading_fault.status != STILL_OK)
            reader->error = attempt->heading_fault;
        return;
    }
    if (found > reader->most_headings) {
        reader->most_headings = found;
        refuse(&reader->no_header, "the header in row %" PRIu64 " has no column %s", attempt->row,
               missing);
    }
    forget_headings(attempt);
}

static void describe_wanted_header(table_reader *reader)
{
    buffer names = {0};
    for (size_t i = 0; i < reader->column_count; i++) {
        if (!reader->columns[i].optional) {
            buffer_add_text(&names, names.size > 0 ? "," : "");
            buffer_add_text(&names, reader->columns[i].name);
        }
    }
    buffer_add(&names, "", 1);
    refuse(&reader->no_header, "found no header; the first row should be %s", (char *)names.data);
    free(names.data);
}

/* ---- The rows below it ---- */

static void refuse_cell(const reading *file, size_t column, const char *text, const char *why,
                        still_error *error)
{
    refuse(error, "row %" PRIu64 ", column %s: \"%.40s\" %s", file->row,
           file->reader->columns[column].name, text, why);
}

/* A file keeps to one decimal mark, or 1,234 beside 0.5 would be read a thousand times too small.
 */
static void check_mark(reading *file, size_t column, const char *text, cell_number number)
{
    table_reader *reader = file->reader;
    if (reader->mark && number.mark != reader->mark) {
        refuse_cell(file, column, text,
                    reader->mark == '.' ? "follows numbers with a decimal point; use only points"
                                        : "follows numbers with a decimal comma; use only commas",
                    &reader->error);
        return;
    }
    /* Semicolons are what spreadsheets use where the comma is the decimal mark. */
    bool usual = (number.mark == ',') == (csv_get_delim(&file->parser) == ';');
    if (usual || !number.doubtful) {
        reader->mark_is_certain = true;
    } else if (!reader->mark) {
        refuse_cell(file, column, text,
                    "may hold thousands or decimals; drop the mark, or add a decimal zero",
                    &reader->doubt);
        reader->rows_before_doubt = reader->rows->count;
    }
    reader->mark = number.mark;
}

/* The column count for a cell that is not read. */
static size_t column_at(const reading *file, size_t cell)
{
    size_t count = file->reader->column_count, column = 0;
    if (cell < count && file->places[cell] == cell)
        return cell;
    while (column < count && file->places[column] != cell)
        column++;
    return column;
}

static void take_value(reading *file, const char *text, bool holds_zero_byte)
{
    table_reader *reader = file->reader;
    if (!reader->row_has_text && is_total_label(text)) {
        refuse(&reader->error,
               "row %" PRIu64 " starts with \"%.40s\"; delete it if it sums up other rows, or "
               "else rename it",
               file->row, text);
        return;
    }
    reader->row_has_text = true;
    if (file->cell >= file->width) {
        refuse(&reader->error, "row %" PRIu64 " has more cells than the %zu of the header",
               file->row, file->width);
        return;
    }
    size_t column = column_at(file, file->cell);
    if (column == reader->column_count)
        return;

    cell_number number;
    if (holds_zero_byte || !read_number(text, &number)) {
        refuse_cell(file, column, text, "is not a number that a float can hold", &reader->error);
        return;
    }
    if (number.mark && (number.mark != reader->mark || !reader->mark_is_certain))
        check_mark(file, column, text, number);
    reader->values[column] = number.value;
    reader->filled |= 1u << column;
}

static void finish_row(reading *file)
{
    table_reader *reader = file->reader;
    for (size_t i = 0; i < reader->column_count; i++) {
        if (reader->filled >> i & 1)
            continue;
        if (!reader->columns[i].optional) {
            refuse(&reader->error, "row %" PRIu64 ", column %s: the cell is empty", file->row,
                   reader->columns[i].name);
            return;
        }
        reader->values[i] = reader->columns[i].fallback;
    }
    buffer_add(&reader->rows->values, reader->values, reader->column_count * sizeof(float));
    buffer_add(&reader->rows->numbers, &file->row, sizeof file->row);
    reader->rows->count++;
    reader->filled = 0;
    reader->row_has_text = false;
}

static bool may_be_total_label(const char *cell, size_t length)
{
    char text[64];
    if (length >= sizeof text)
        return true;
    return is_total_label(trim_cell(memcpy(text, cell, length), length));
}

/* Nearly every row is bare numbers in the file's own style, and reading those where they lie takes
 * a third of the time. The line ends in LF. False, with nothing done, if it is anything else. */
static bool take_plain_row(reading *file, const char *line)
{
    table_reader *reader = file->reader;
    char delimiter = (char)csv_get_delim(&file->parser);
    int mark = reader->mark_is_certain && reader->mark != delimiter ? reader->mark : NO_MARK;
    uint32_t filled = 0;
    for (size_t cell = 0; cell < file->width; cell++) {
        if (cell > 0 && *line++ != delimiter)
            return false;
        size_t column = column_at(file, cell);
        if (column == reader->column_count) {
            size_t length = strcspn(line, (char[]){delimiter, '"', '\r', '\n', '\0'});
            if (filled == 0 && may_be_total_label(line, length))
                return false;
            line += length;
            continue;
        }
        line = scan_float(line + (*line == ' '), mark, &reader->values[column]);
        if (!line || isnan(reader->values[column]))
            return false;
        filled |= 1u << column;
    }
    if (filled == 0 || line[*line == '\r'] != '\n')
        return false;
    reader->filled = filled;
    finish_row(file);
    file->row++;
    return true;
}

/* ---- libcsv's calls ---- */

static void on_cell(void *bytes, size_t size, void *context)
{
    reading *file = context;
    if (size > 0 && !has_failed(file->reader)) {
        bool holds_zero_byte = strlen(bytes) < size;
        const char *text = trim_cell(bytes, size);
        if (!file->reader->chosen)
            take_heading(file, text);
        else if (*text || holds_zero_byte)
            take_value(file, text, holds_zero_byte);
    }
    file->cell++;
}

static void on_row(int ending, void *context)
{
    reading *file = context;
    bool ends_crlf = ending == '\n' && file->after_return && file->cell == 0;
    file->after_return = ending == '\r';
    file->between_rows = ending == '\n';
    if (ends_crlf || has_failed(file->reader))
        return;
    if (!file->reader->chosen)
        consider_header(file);
    else if (file->reader->row_has_text)
        finish_row(file);
    file->row++;
    file->cell = 0;
}

static void parse_slice(reading *file, const char *text, size_t size, bool last)
{
    table_reader *reader = file->reader;
    for (size_t length; size > 0 && !has_failed(reader); text += length, size -= length) {
        const char *line_end = memchr(text, '\n', size);
        length = line_end ? (size_t)(line_end - text) + 1 : size;
        if (line_end && reader->chosen && file->between_rows && take_plain_row(file, text))
            continue;
        file->between_rows = false;
        if (csv_parse(&file->parser, text, length, on_cell, on_row, file) != length)
            fail("out of memory");
    }
    bool runs_on = csv_get_buffer_size(&file->parser) > TABLE_LONGEST_CELL;
    if (last && !runs_on) {
        /* Strictness here makes libcsv report a quote that is still open. */
        csv_set_opts(&file->parser, CSV_APPEND_NULL | CSV_STRICT | CSV_STRICT_FINI);
        runs_on = csv_fini(&file->parser, on_cell, on_row, file) != 0;
    }
    if (runs_on && reader->chosen && !has_failed(reader))
        refuse(&reader->error,
               "row %" PRIu64 ", cell %zu: a quote is not closed, or the cell is over %d MiB long",
               file->row, file->cell + 1, TABLE_LONGEST_CELL >> 20);
}

/* With its ending, which may be CR or LF. */
static size_t line_length(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n' || text[i] == '\r')
            return i + 1;
    return size;
}

static void parse(table_reader *reader, const char *text, size_t size, bool last)
{
    /* The delimiters take turns by lines, so that the earliest header wins. */
    while (!reader->chosen && !has_failed(reader)) {
        size_t length = line_length(text, size);
        bool ends = last && length == size;
        for (size_t i = 0; i < DELIMITER_COUNT && !reader->chosen; i++)
            parse_slice(&reader->readings[i], text, length, ends);
        reader->title_size += length;
        if (!reader->chosen && (ends || reader->title_size >= TABLE_LONGEST_TITLE))
            reader->error = reader->no_header;
        if (length == size)
            return;
        text += length;
        size -= length;
    }
    if (reader->chosen)
        parse_slice(reader->chosen, text, size, last);
}

table_reader *table_reader_create(const table_column *columns, size_t column_count)
{
    table_reader *reader = allocate(1, sizeof *reader);
    reader->columns = columns;
    reader->column_count = column_count;
    describe_wanted_header(reader);
    for (size_t i = 0; i < DELIMITER_COUNT; i++) {
        reading *attempt = &reader->readings[i];
        csv_init(&attempt->parser, CSV_APPEND_NULL | CSV_REPALL_NL);
        csv_set_delim(&attempt->parser, (unsigned char)delimiters[i]);
        csv_set_blk_size(&attempt->parser, SLICE);
        attempt->reader = reader;
        attempt->row = 1;
        forget_headings(attempt);
    }
    return reader;
}

void table_reader_destroy(table_reader *reader)
{
    for (size_t i = 0; i < DELIMITER_COUNT; i++)
        csv_free(&reader->readings[i].parser);
    text_decoder_free(&reader->decoder);
    free(reader->text.data);
    free(reader);
}

bool table_read(table_reader *reader, const void *bytes, size_t size, bool last, table_rows *rows,
                still_error *error)
{
    reader->rows = rows;
    reader->text.size = 0;
    if (!text_decode(&reader->decoder, bytes, size, last, &reader->text))
        refuse(&reader->error, "it starts as UTF-16, but is not");
    *buffer_room(&reader->text, 1) = '\0';

    const char *text = reader->text.data;
    for (size_t left = reader->text.size; !has_failed(reader); text += SLICE, left -= SLICE) {
        parse(reader, text, left < SLICE ? left : SLICE, last && left <= SLICE);
        if (left <= SLICE)
            break;
    }
    /* Rows are about to be answered, so a doubt must have been settled by now. */
    if (reader->mark && !reader->mark_is_certain && (last || has_failed(reader) || rows->count)) {
        rows->count = reader->rows_before_doubt;
        reader->error = reader->doubt;
    }
    *error = reader->error;
    return !has_failed(reader);
}
