/* The program write-reference, which runs during the build and is not installed. It turns the
 * tables behind --help into the forms below. */
#ifndef BERTH_CLI_REFERENCE_H
#define BERTH_CLI_REFERENCE_H

#include "command.h"

/* Each prints to stdout. */
void print_markdown(struct arena *arena);
void print_bash_completion(struct arena *arena);
void print_zsh_completion(struct arena *arena);
void print_fish_completion(struct arena *arena);
void print_overview_page(struct arena *arena);
void print_command_page(struct arena *arena, const struct command *command);

#endif
