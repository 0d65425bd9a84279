/* Floats to and from text, several times faster than strtof and printf, which would otherwise take
 * longer than the rays that they describe. Both leave the hard cases to those. */
#ifndef TOOLS_CLI_TABLE_NUMBER_H
#define TOOLS_CLI_TABLE_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    NO_MARK = 256,
    NUMBER_ROOM = 40 /* what the format functions may write on, which is more than they keep */
};

/* The float nearest to all of `text`: a decimal with a point, or an infinity. False for anything
 * else, NaN and a number too large for a float too. */
bool parse_float(const char *text, float *value);

/* Where the decimal at the start of `text` ends, or NULL if there is none. `mark` is its decimal
 * mark, or NO_MARK. The value is NaN in the rare cases that take parse_float. */
const char *scan_float(const char *text, int mark, float *value);

/* Both return the length, and write no terminator. A float reads back equal. */
size_t format_float(float value, char *text);
size_t format_unsigned(uint64_t value, char *text);

#endif
