#include "tools/cli/table/cell.h"

#include "tools/cli/base/buffer.h"
#include "tools/cli/table/number.h"

#include <ctype.h>
#include <strings.h>

enum {
    LONGEST_NUMBER = 127
};

static const char no_break_space[] = "\xC2\xA0", narrow_space[] = "\xE2\x80\xAF",
                  minus_sign[] = "\xE2\x88\x92";

static bool take(const char **text, const char *start)
{
    bool found = **text == *start && strncmp(*text, start, strlen(start)) == 0;
    *text += found ? strlen(start) : 0;
    return found;
}

char *trim_cell(char *text, size_t size)
{
    const char *start = text;
    while (take(&start, " ") || take(&start, "\t") || take(&start, no_break_space))
        continue;
    char *end = text + size;
    for (;;) {
        if (end > start && (end[-1] == ' ' || end[-1] == '\t'))
            end--;
        else if (end - start >= 2 && memcmp(end - 2, no_break_space, 2) == 0)
            end -= 2;
        else
            break;
    }
    *end = '\0';
    return text + (start - text);
}

static size_t count_digits(const char *text)
{
    size_t count = 0;
    while (text[count] >= '0' && text[count] <= '9')
        count++;
    return count;
}

/* Whether the text starts with one to three digits, `separator` and exactly three digits. */
static bool starts_with_group(const char *text, const char *separator)
{
    size_t lead = count_digits(text);
    const char *rest = text + lead;
    return lead >= 1 && lead <= 3 && *text != '0' && take(&rest, separator) &&
           count_digits(rest) == 3;
}

static bool is_doubtful(const char *text, const char *mark)
{
    return starts_with_group(text, mark) && text[count_digits(text) + 4] == '\0';
}

/* Copies the digits before the decimal mark, and returns what parts their thousands, or "". */
static const char *copy_whole_part(const char **from, char **to)
{
    static const char *const separators[] = {",", ".", " ", "'", no_break_space, narrow_space};
    const char *separator = "";
    for (size_t i = 0; i < LENGTH_OF(separators); i++) {
        if (starts_with_group(*from, separators[i]))
            separator = separators[i];
    }
    /* A lone point or comma is the decimal mark. */
    if (*separator && strchr(",.", *separator) && !strpbrk(*from + count_digits(*from) + 1, ",."))
        separator = "";

    for (const char *group = *from;;) {
        size_t length = count_digits(group);
        memcpy(*to, group, length);
        *to += length;
        *from = group += length;
        if (!*separator || !take(&group, separator) || count_digits(group) != 3)
            return separator;
    }
}

static bool read_local_number(const char *text, cell_number *number)
{
    char plain[LONGEST_NUMBER + 1], *to = plain;
    if (strlen(text) > LONGEST_NUMBER)
        return false;
    if (take(&text, "-") || take(&text, minus_sign))
        *to++ = '-';
    else if (take(&text, "+"))
        *to++ = '+';
    number->doubtful = is_doubtful(text, ",") || is_doubtful(text, ".");

    char separator = *copy_whole_part(&text, &to);
    number->mark = separator == ',' ? '.' : separator == '.' ? ',' : '\0';
    if ((*text == ',' || *text == '.') && *text != separator) {
        number->mark = *text++;
        *to++ = '.';
    } else if (*text == '.') {
        return false;
    }
    memcpy(to, text, strlen(text) + 1);
    return parse_float(plain, &number->value);
}

bool read_number(const char *text, cell_number *number)
{
    if (!parse_float(text, &number->value))
        return read_local_number(text, number);
    number->mark = strchr(text, '.') ? '.' : '\0';
    number->doubtful = is_doubtful(text + (*text == '-' || *text == '+'), ".");
    return true;
}

bool is_heading(const char *text, const char *name, const char **unit)
{
    static const char *const plain_units[] = {"m", "metres", "meters", "px", "pixels"};
    for (; *text && *text != '(' && *text != '['; text++) {
        if (!strchr(" _-.#*:", *text) && tolower((unsigned char)*text) != *name++)
            return false;
    }
    *unit = *text ? text + 1 : NULL;
    for (size_t i = 0; *unit && i < LENGTH_OF(plain_units); i++) {
        size_t length = strlen(plain_units[i]);
        if (strcspn(*unit, ")]") == length && strncasecmp(*unit, plain_units[i], length) == 0)
            *unit = NULL;
    }
    return *name == '\0';
}

bool is_total_label(const char *text)
{
    static const char *const labels[] = {"total", "totals",  "subtotal", "grandtotal",
                                         "sum",   "average", "mean"};
    const char *unit;
    for (size_t i = 0; i < LENGTH_OF(labels); i++) {
        if (is_heading(text, labels[i], &unit))
            return true;
    }
    return false;
}
