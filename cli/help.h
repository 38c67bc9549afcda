/* --help, written from the tables of commands and flags. */
#ifndef BERTH_CLI_HELP_H
#define BERTH_CLI_HELP_H

#include <stdio.h>

#include "command.h"

/* commands ends with NULL. */
void help_print_overview(FILE *stream, const struct command *const *commands);
void help_print_command(struct arena *arena, const struct command *command);

#endif
