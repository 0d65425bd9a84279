/* The help and the manual page, both made from the commands' own descriptions. */
#ifndef TOOLS_CLI_COMMANDS_HELP_H
#define TOOLS_CLI_COMMANDS_HELP_H

#include "tools/cli/commands/command.h"

#include <popt.h>

/* Without those that every command has. */
void for_each_option(const command *chosen, void (*visit)(const option *, void *), void *context);

void print_command_help(const command *chosen, poptContext parser);

/* `commands` ends with NULL. */
void print_overview(const command *const *commands, FILE *to);
void print_manual(const command *const *commands);

#endif
