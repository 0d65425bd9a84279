#include "tools/cli/commands/help.h"

#include <stdlib.h>

static const char purpose[] = "ask what rays, eyes and shapes meet in a level or a recording";

static const char conventions[] =
    "FILE is a recording (.still) or a model (OBJ, STL, PLY, glTF, GLB, FBX or\n"
    "COLLADA); - is standard input. Lengths are in metres, and y is up. Results go\n"
    "to standard output and messages to standard error. No file is replaced without\n"
    "--force. The exit status is 0, 1 after a failure, or 2 after bad usage.\n";

static const char examples[] =
    "stillframe import level.fbx -o level.still\n"
    "stillframe cast level.still --origin 0,50,0 --direction 0,-1,0\n"
    "stillframe sight match.still --tick 4100 --from 0,2,0 --to 9,1,4\n"
    "stillframe viewshed match.still --frame all --eye 0,2,0 -o map.png\n";

void for_each_option(const command *chosen, void (*visit)(const option *, void *), void *context)
{
    for (size_t i = 0; i < MOST_OPTION_GROUPS && chosen->options[i]; i++) {
        for (const option *entry = chosen->options[i]; entry->name; entry++)
            visit(entry, context);
    }
}

static void print_examples(const char *lines, FILE *to)
{
    fputs("\nExamples:\n", to);
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        fprintf(to, "  %.*s\n", (int)(end - lines), lines);
}

void print_command_help(const command *chosen, poptContext parser)
{
    char *usage =
        format_text("%s %s [OPTION...]\n\n%s", chosen->name, chosen->operands, chosen->details);
    poptSetOtherOptionHelp(parser, usage);
    poptPrintHelp(parser, stdout, 0);
    print_examples(chosen->examples, stdout);
    free(usage);
}

void print_overview(const command *const *commands, FILE *to)
{
    fprintf(to, "Usage: stillframe COMMAND [ARGUMENT...]\n\nCommands to %s:\n\n", purpose);
    for (; *commands; commands++)
        fprintf(to, "  %-9s %s\n", (*commands)->name, (*commands)->summary);
    fprintf(to, "\n%s", conventions);
    print_examples(examples, to);
    fputs("\nSee stillframe COMMAND --help, stillframe --version and man stillframe.\n", to);
}

/* ---- The manual page, in roff ---- */

static void print_roff(const char *text)
{
    for (; *text; text++) {
        if (*text == '-')
            putchar('\\');
        putchar(*text);
    }
}

static void print_roff_option(const option *entry, void *context)
{
    (void)context;
    fputs(".TP\n\\fB", stdout);
    if (entry->letter)
        printf("\\-%c, ", entry->letter);
    print_roff("--");
    print_roff(entry->name);
    printf("\\fR \\fI%s\\fR\n\\&", entry->value ? entry->value : "");
    print_roff(entry->help);
    putchar('\n');
}

static void print_roff_examples(const char *lines)
{
    puts(".PP\n.EX");
    print_roff(lines);
    puts(".EE");
}

void print_manual(const command *const *commands)
{
    printf(".TH STILLFRAME 1 \"\" \"Stillframe %s\"\n.SH NAME\nstillframe \\- %s\n",
           STILLFRAME_VERSION, purpose);
    puts(".SH SYNOPSIS\n.B stillframe\n.I COMMAND\n.RI [ ARGUMENT ...]\n.br\n"
         ".B stillframe \\-\\-help | \\-\\-version | \\-\\-manual\n.SH DESCRIPTION");
    print_roff(conventions);
    puts(".SH OPTIONS\nEvery command takes these.");
    for (const option *entry = common_options; entry->name; entry++)
        print_roff_option(entry, NULL);
    puts(".SH COMMANDS");
    for (; *commands; commands++) {
        printf(".SS %s %s\n", (*commands)->name, (*commands)->operands);
        print_roff((*commands)->details);
        for_each_option(*commands, print_roff_option, NULL);
        print_roff_examples((*commands)->examples);
    }
    puts(".SH ENVIRONMENT\n.TP\n.B STILL_ISA\nLowers the instruction set, for example to sse2 or "
         "scalar. Answers do not change.");
}
