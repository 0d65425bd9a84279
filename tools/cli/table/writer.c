#include "tools/cli/table/writer.h"

#include "tools/cli/table/number.h"

#include <csv.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static void put_name(row_writer *row, const char *name, bool empty)
{
    if (row->style == ROWS_AS_HEADER) {
        buffer_add_text(&row->text, row->in_row ? "," : "");
        buffer_add_text(&row->text, name);
    } else {
        buffer_add_text(&row->text, row->in_row ? ", \"" : ",\n{\"");
        buffer_add_text(&row->text, name);
        buffer_add_text(&row->text, empty ? "\": null" : "\": ");
    }
}

/* Writes what comes before a value, and says whether the value is wanted. */
static inline bool begin_cell(row_writer *row, const char *name, bool empty)
{
    empty |= row->blank;
    if (row->style != ROWS_AS_CSV)
        put_name(row, name, empty);
    else if (row->in_row)
        buffer_add(&row->text, ",", 1);
    row->in_row = true;
    return !empty && row->style != ROWS_AS_HEADER;
}

void put_float(row_writer *row, const char *name, float value)
{
    if (begin_cell(row, name, row->style == ROWS_AS_JSON && !isfinite(value)))
        row->text.size += format_float(value, buffer_room(&row->text, NUMBER_ROOM));
}

void put_unsigned(row_writer *row, const char *name, uint64_t value)
{
    if (begin_cell(row, name, false))
        row->text.size += format_unsigned(value, buffer_room(&row->text, NUMBER_ROOM));
}

void put_index(row_writer *row, const char *name, uint32_t value)
{
    if (value == STILL_NO_INDEX)
        begin_cell(row, name, true);
    else
        put_unsigned(row, name, value);
}

void put_flag(row_writer *row, const char *name, bool value)
{
    if (row->style != ROWS_AS_JSON)
        put_unsigned(row, name, value);
    else if (begin_cell(row, name, false))
        buffer_add_text(&row->text, value ? "true" : "false");
}

json_t *json_text(const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    char *plain = format_text("%s", text);
    for (char *at = plain; *at; at++)
        *at = (unsigned char)*at < 0x80 ? *at : '?';
    string = allocated(json_string(plain));
    free(plain);
    return string;
}

static int add_json(const char *bytes, size_t size, void *text)
{
    buffer_add(text, bytes, size);
    return 0;
}

static void add_csv_text(buffer *to, const char *text)
{
    /* A spreadsheet runs a cell that starts like a formula, even in quotes; an apostrophe stops
     * that. Some skip blanks first. */
    char first = text[strspn(text, " ")];
    char *guarded = first && strchr("=+-@\t\r\n", first) ? format_text("'%s", text) : NULL;
    text = guarded ? guarded : text;
    size_t size = strlen(text), room = 2 * size + 2;
    if (strpbrk(text, ",;\"\t\r\n") || *text == ' ')
        to->size += csv_write(buffer_room(to, room), room, text, size);
    else
        buffer_add(to, text, size);
    free(guarded);
}

void put_text(row_writer *row, const char *name, const char *text)
{
    if (!begin_cell(row, name, !text))
        return;
    if (row->style == ROWS_AS_CSV) {
        add_csv_text(&row->text, text);
        return;
    }
    json_t *string = json_text(text);
    json_dump_callback(string, add_json, &row->text, JSON_ENCODE_ANY);
    json_decref(string);
}

void end_row(row_writer *row)
{
    buffer_add(&row->text, row->style == ROWS_AS_JSON ? "}" : "\n", 1);
    row->in_row = row->blank = false;
}

results results_begin(output file, bool as_json, row_writer *header)
{
    if (as_json)
        output_write(&file, "[", 1);
    else
        output_write(&file, header->text.data, header->text.size);
    free(header->text.data);
    return (results){.file = file, .style = as_json ? ROWS_AS_JSON : ROWS_AS_CSV};
}

void results_add(results *table, row_writer *rows)
{
    if (rows->text.size == 0)
        return;
    if (isatty(fileno(table->file.stream)))
        progress_end();
    /* Each object is written after a comma, which the first of all does not want. */
    size_t skipped = table->style == ROWS_AS_JSON && !table->has_rows;
    output_write(&table->file, (char *)rows->text.data + skipped, rows->text.size - skipped);
    table->has_rows = true;
    rows->text.size = 0;
}

void results_end(results *table)
{
    progress_end();
    if (table->style == ROWS_AS_JSON)
        output_write(&table->file, "\n]\n", 3);
    output_close(&table->file);
}
