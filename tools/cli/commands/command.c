#include "tools/cli/commands/command.h"

#include "tools/cli/base/pool.h"
#include "tools/cli/base/space.h"
#include "tools/cli/commands/help.h"
#include "tools/cli/table/cell.h"
#include "tools/cli/table/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <popt.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct given_option {
    const char *name;
    char *value;
} given_option;

const option common_options[] = {
    {"json", NULL, "print JSON", 0},
    {"threads", "N", "use N threads (default: all cores)", 'j'},
    {"help", NULL, "print this help", 'h'},
    {0},
};

const option output_options[] = {
    {"output", "FILE", "write to FILE; - is standard output", 'o'},
    {"force", NULL, "replace that file if it exists", 'f'},
    {0},
};

static void add_to_table(const option *from, void *context)
{
    buffer *table = context;
    struct poptOption entry = {
        .longName = from->name,
        .shortName = from->letter,
        .argInfo = from->value ? POPT_ARG_STRING : POPT_ARG_NONE,
        .val = (int)(table->size / sizeof entry) + 1,
        .descrip = from->help,
        .argDescrip = from->value,
    };
    buffer_add(table, &entry, sizeof entry);
}

static void read_arguments(arguments *args, poptContext parser, const struct poptOption *table)
{
    int found;
    while ((found = poptGetNextOpt(parser)) > 0) {
        const struct poptOption *entry = &table[found - 1];
        given_option next = {entry->longName, entry->argDescrip ? poptGetOptArg(parser) : NULL};
        buffer_add(&args->given, &next, sizeof next);
    }
    if (found < -1)
        fail_usage("%s: %s; see stillframe %s --help", poptBadOption(parser, 0),
                   poptStrerror(found), args->command->name);
    args->operands = (char **)poptGetArgs(parser);
    while (args->operands && args->operands[args->operand_count])
        args->operand_count++;
}

static void check_operands(const arguments *args)
{
    const command *chosen = args->command;
    if (args->operand_count < chosen->least_operands)
        fail_usage("%s needs %s; see stillframe %s --help", chosen->name, chosen->operands,
                   chosen->name);
    if (args->operand_count > chosen->most_operands)
        fail_usage("%s takes only %s, so \"%s\" is one too many", chosen->name, chosen->operands,
                   args->operands[chosen->most_operands]);
}

void run_command(const command *chosen, int argc, const char **argv)
{
    buffer table = {0};
    for_each_option(chosen, add_to_table, &table);
    for (const option *common = common_options; common->name; common++)
        add_to_table(common, &table);
    buffer_add(&table, &(struct poptOption)POPT_TABLEEND, sizeof(struct poptOption));

    /* popt would stop at the first operand if the environment asked for strict POSIX. */
    unsetenv("POSIXLY_CORRECT");
    const char *word = argv[0];
    argv[0] = "stillframe";
    poptContext parser = allocated(poptGetContext(word, argc, argv, table.data, 0));
    arguments args = {.command = chosen};
    read_arguments(&args, parser, table.data);
    if (option_text(&args, "help")) {
        print_command_help(chosen, parser);
    } else {
        check_operands(&args);
        args.pool =
            pool_create((uint32_t)option_unsigned(&args, "threads", core_count(), 1, MOST_THREADS));
        chosen->run(&args);
        pool_destroy(args.pool);
    }

    for (size_t i = 0; i < args.given.size / sizeof(given_option); i++)
        free(((given_option *)args.given.data)[i].value);
    free(args.given.data);
    poptFreeContext(parser);
    free(table.data);
}

const char *option_text_at(const arguments *args, const char *name, size_t index)
{
    const given_option *given = args->given.data;
    for (size_t i = 0; i < args->given.size / sizeof *given; i++) {
        if (strcmp(given[i].name, name) == 0 && index-- == 0)
            return given[i].value ? given[i].value : "";
    }
    return NULL;
}

const char *option_text(const arguments *args, const char *name)
{
    const char *last = NULL, *next;
    for (size_t i = 0; (next = option_text_at(args, name, i)); i++)
        last = next;
    return last;
}

bool parse_floats(const char *text, float *values, size_t count)
{
    char *copy = format_text("%s", text), *rest = copy;
    bool worked = true;
    for (size_t i = 0; i < count && worked; i++) {
        char *word = strsep(&rest, ",");
        worked = word && parse_float(trim_cell(word, strlen(word)), &values[i]);
    }
    worked &= !rest;
    free(copy);
    return worked;
}

bool option_floats(const arguments *args, const char *name, float *values, size_t count)
{
    const char *text = option_text(args, name);
    if (!text || parse_floats(text, values, count))
        return text != NULL;
    if (count == 1)
        fail_usage("--%s needs a number, not \"%s\"", name, text);
    fail_usage("--%s needs %zu numbers between commas, not \"%s\"", name, count, text);
}

bool option_point(const arguments *args, const char *name, still_vec3 *point)
{
    float values[3];
    if (!option_floats(args, name, values, 3))
        return false;
    *point = vec_at(values);
    if (largest_part(*point) > STILL_MAX_COORDINATE)
        fail_usage("--%s must lie within %g m of the origin", name, STILL_MAX_COORDINATE);
    return true;
}

void option_area(const arguments *args, still_bounds *area)
{
    float corners[4];
    if (!option_floats(args, "area", corners, 4))
        return;
    area->min = vec(fminf(corners[0], corners[2]), area->min.y, fminf(corners[1], corners[3]));
    area->max = vec(fmaxf(corners[0], corners[2]), area->max.y, fmaxf(corners[1], corners[3]));
    if (!(size_of(*area).x > 0 && size_of(*area).z > 0) ||
        fmaxf(largest_part(area->min), largest_part(area->max)) > STILL_MAX_COORDINATE)
        fail_usage("--area needs two opposite corners, within %g m", STILL_MAX_COORDINATE);
}

float option_float(const arguments *args, const char *name, float fallback, float least, float most)
{
    float value = fallback;
    if (option_floats(args, name, &value, 1) && (value < least || value > most))
        fail_usage("--%s must be from %g to %g, not %g", name, least, most, value);
    return value;
}

bool take_unsigned(const char **text, uint64_t *value)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *value = strtoull(*text, &end, strncmp(*text, "0x", 2) == 0 ? 16 : 10);
    *text = end;
    return errno == 0;
}

uint64_t option_unsigned(const arguments *args, const char *name, uint64_t fallback, uint64_t least,
                         uint64_t most)
{
    const char *text = option_text(args, name), *rest = text;
    uint64_t value = fallback;
    if (text && (!take_unsigned(&rest, &value) || *rest || value < least || value > most))
        fail_usage("--%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", name,
                   least, most, text);
    return value;
}

output open_output(const arguments *args, const char *fallback)
{
    const char *path = option_text(args, "output");
    if (!path && !fallback)
        fail_usage("%s needs -o and a file to write", args->command->name);
    return output_open(path ? path : fallback, option_text(args, "force") != NULL);
}

output open_binary_output(const arguments *args, const char *fallback)
{
    output file = open_output(args, fallback);
    if (isatty(fileno(file.stream)))
        fail_usage("a terminal cannot show this; give -o a file, or redirect it");
    return file;
}

/* Floats have nine digits at most, so this shows them as json_float made them. */
#define JSON_STYLE (JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

static void print_members(json_t *object, int indent)
{
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value)
    {
        printf(json_is_object(value) ? "%*s%s:" : "%*s%s: ", indent, "", key);
        if (json_is_string(value))
            fputs(json_string_value(value), stdout);
        else if (!json_is_object(value))
            json_dumpf(value, stdout, JSON_STYLE);
        putchar('\n');
        if (json_is_object(value))
            print_members(value, indent + 2);
    }
}

void print_summary(const arguments *args, json_t *summary)
{
    const char *path = option_text(args, "output");
    progress_end();
    allocated(summary);
    if (path && is_standard_stream(path)) {
        /* The file is the result. */
    } else if (option_text(args, "json")) {
        json_dumpf(summary, stdout, JSON_STYLE);
        putchar('\n');
    } else {
        print_members(summary, 0);
    }
    json_decref(summary);
}

json_t *json_unsigned(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

json_t *json_float(float value)
{
    char text[NUMBER_ROOM + 1] = "";
    text[format_float(value, text)] = '\0';
    return isfinite(value) ? json_real(strtod(text, NULL)) : json_null();
}

json_t *json_point(still_vec3 point)
{
    return json_pack("[ooo]", json_float(point.x), json_float(point.y), json_float(point.z));
}
