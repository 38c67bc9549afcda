/* --help, written from the tables of commands and flags. */
#ifndef BERTH_CLI_HELP_H
#define BERTH_CLI_HELP_H

#include <stdio.h>

#include "command.h"

/* What holds for every command, in the words that the manual uses too. */
#define HELP_PURPOSE "which batch and GPU workloads start, and who is evicted for them"
#define HELP_VARIABLES "A flag --some-name can also be given as the variable BERTH_SOME_NAME."
#define HELP_VARIABLE_RULES                                                                    \
    "The command line wins, and an empty variable counts as unset. For a flag that\ntakes no " \
    "value, the variable is true, false, 1 or 0."
#define HELP_STREAMS "Results go to stdout, and all else to stderr."
#define HELP_EXIT_STATUS \
    "0 done, whatever the verdicts; 1 failed or differs; 2 bad usage or\ninput."

/* "[FLAGS] FILE ...": what follows the command's name. */
const char *help_arguments(struct arena *arena, const struct command *command);

/* What the flag does, and its default if it has one. */
const char *help_meaning(struct arena *arena, const struct flag *flag);

/* commands ends with NULL. */
void help_print_overview(FILE *stream, const struct command *const *commands);
void help_print_command(struct arena *arena, const struct command *command);

#endif
