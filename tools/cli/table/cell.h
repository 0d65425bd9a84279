/* What the text of one cell means. */
#ifndef TOOLS_CLI_TABLE_CELL_H
#define TOOLS_CLI_TABLE_CELL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct cell_number {
    float value;
    char mark;     /* its decimal mark, or the one that its grouping implies; 0 if it shows none */
    bool doubtful; /* such as 1,234, where the mark might as well part thousands */
} cell_number;

/* Without the spaces around it, non-breaking ones too. Changes `text`. */
char *trim_cell(char *text, size_t size);

/* Reads 1234.5, 1234,5, 1,234.5, 1.234,5, 1 234,5, 1'234.5 and the like. */
bool read_number(const char *text, cell_number *number);

/* Whether a heading such as "OX", "# ox", "o_x" or "ox (m)" is this name. `unit` gets what follows
 * the opening bracket, or NULL if there is none or it says metres or pixels. */
bool is_heading(const char *text, const char *name, const char **unit);

/* Whether it is a word that a spreadsheet puts before a row of sums or means. */
bool is_total_label(const char *text);

#endif
