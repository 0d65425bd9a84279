/* What a command is, and how it reads its arguments. Bad usage ends the program with status 2. */
#ifndef TOOLS_CLI_COMMANDS_COMMAND_H
#define TOOLS_CLI_COMMANDS_COMMAND_H

#include "tools/cli/base/files.h"

#include <jansson.h>

enum {
    MOST_OPTION_GROUPS = 6,
    MOST_THREADS = 1024,
};

/* A group is an array of these that ends with {0}. */
typedef struct option {
    const char *name;
    const char *value; /* what the help calls it; NULL for a switch */
    const char *help;
    char letter;
} option;

typedef struct arguments {
    const struct command *command;
    char **operands;
    size_t operand_count;
    buffer given; /* the options, in order */
    const still_executor *pool;
} arguments;

/* The help and the manual are both made from this. */
typedef struct command {
    const char *name, *operands, *summary;
    const char *details, *examples; /* lines of at most 78 characters, each with its newline */
    size_t least_operands, most_operands;
    const option *options[MOST_OPTION_GROUPS];
    void (*run)(const arguments *args);
} command;

extern const command cast_command, demo_command, diff_command, export_command, import_command,
    info_command, nearest_command, overlap_command, pick_command, render_command, sight_command,
    simulate_command, sweep_command, verify_command, viewshed_command;

/* Every command has these. */
extern const option common_options[];

/* -o and --force. */
extern const option output_options[];

/* `argv` starts with the command's name. */
void run_command(const command *chosen, int argc, const char **argv);

/* The option's last value: NULL if it was not given, and "" for a switch that was. */
const char *option_text(const arguments *args, const char *name);

/* For one that may be repeated. NULL past the last. */
const char *option_text_at(const arguments *args, const char *name, size_t index);

/* These leave their outputs alone, and return false, if the option was not given. */
bool option_floats(const arguments *args, const char *name, float *values, size_t count);
bool option_point(const arguments *args, const char *name, still_vec3 *point);

/* --area, which sets x and z. */
void option_area(const arguments *args, still_bounds *area);

float option_float(const arguments *args, const char *name, float fallback, float least,
                   float most);
uint64_t option_unsigned(const arguments *args, const char *name, uint64_t fallback, uint64_t least,
                         uint64_t most);

/* Exactly `count` numbers, between commas. */
bool parse_floats(const char *text, float *values, size_t count);

/* Reads a decimal number, or a hexadecimal one after 0x, and moves `text` past it. */
bool take_unsigned(const char **text, uint64_t *value);

/* The file that -o names. Without a fallback, -o is required. */
output open_output(const arguments *args, const char *fallback);

/* As open_output, for what a terminal cannot show. */
output open_binary_output(const arguments *args, const char *fallback);

/* Prints an object as JSON with --json, else as a line for each member, and frees it. It prints
 * nothing if -o has taken standard output. */
void print_summary(const arguments *args, json_t *summary);

/* Past what JSON integers hold in jansson, a string. */
json_t *json_unsigned(uint64_t value);

/* With no more digits than a float has. */
json_t *json_float(float value);
json_t *json_point(still_vec3 point);

#endif
