/* Subcommands and their flags, described once: parsing, BERTH_* variables, --help, the manual pages
 * and the shells' completions all come from these tables. */
#ifndef BERTH_CLI_COMMAND_H
#define BERTH_CLI_COMMAND_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* --some-flag can also be given as the variable BERTH_SOME_FLAG; the command line wins.
 * Shells complete a value, or an operand, that is called FILE, DIR or PROFILE as such, and one
 * that is called "this|that" to those words. */
struct flag {
    const char *name;
    char letter;          /* optional short form */
    const char *value;    /* what --help calls its value; NULL for a switch */
    const char *fallback; /* optional default */
    const char *choices;  /* optional: the values for shells to offer, between spaces */
    const char *help;
};

struct invocation {
    const struct command *command;
    struct arena *arena; /* lasts as long as the command */
    const char **values; /* one for each of the command's flags */
    char **operands;
    size_t operand_count;
};

struct command {
    const char *name;                /* one word or two: "policy show" */
    const char *operands;            /* as --help shows them; NULL if it takes none */
    const char *summary;             /* one line, for the list of commands */
    const char *description;         /* lines of at most 80 columns */
    const char *example;             /* likewise */
    const struct flag *const *flags; /* ends with NULL */

    /* On failure main() prints err and exits with 2 for BERTH_INVALID_ARGUMENT, else with 1. */
    int (*run)(const struct invocation *call, struct berth_error *err);
};

/* For commands that keep a log. Listing it is enough: it takes effect before they run. */
extern const struct flag flag_log_format;

/* Each takes one of the running command's flags. Bad values are BERTH_INVALID_ARGUMENT. Those that
 * write to *out leave it alone if the flag has neither value nor default. */
const char *flag_text(const struct invocation *call, const struct flag *flag); /* or NULL */
/* For a flag with a value: whether that is from the command line. */
bool flag_is_typed(const struct invocation *call, const struct flag *flag);
bool flag_is_on(const struct invocation *call, const struct flag *flag);
int flag_integer(const struct invocation *call, const struct flag *flag, int64_t least,
                 int64_t most, int64_t *out, struct berth_error *err);
/* "250ms", "2.5s", "10m", "1h", "7d" */
int flag_duration_ms(const struct invocation *call, const struct flag *flag, int64_t *out,
                     struct berth_error *err);
/* RFC 3339 */
int flag_time_ms(const struct invocation *call, const struct flag *flag, int64_t *out,
                 struct berth_error *err);

/* A remark for the person at the terminal: "berth: ..." on stderr, made printable. */
void say(const char *format, ...) PRINTF_LIKE(1);

/* Runs the command or prints its help. argv[0] is the last word of its name. */
int command_run(const struct command *command, int argc, char **argv, struct berth_error *err);

#endif
