/* Keeps passwords that are given in URLs, as Redis's and the buses' can be, from being shown. */
#ifndef BERTH_CLI_PASSWORDS_H
#define BERTH_CLI_PASSWORDS_H

#include "base/arena.h"

/* Returns a copy of the arguments, and blots the passwords out of the originals, which are what the
 * process list shows. */
char **passwords_hide_in_arguments(struct arena *arena, int argc, char **argv);

/* Blots out of a message the passwords of those copied arguments and of the BERTH_* variables: an
 * error may quote a URL that was given in the wrong place. */
void passwords_hide_in_message(char *const *arguments, char *message);

#endif
