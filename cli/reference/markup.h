/* The plain text of the tables, made fit for a language that gives characters a meaning. */
#ifndef BERTH_CLI_REFERENCE_MARKUP_H
#define BERTH_CLI_REFERENCE_MARKUP_H

#include "command.h"

/* string, with `with` for every `part`. */
const char *replaced(struct arena *arena, const char *string, const char *part, const char *with);

/* string, with a backslash before each of the characters in `special`. */
const char *backslashed(struct arena *arena, const char *string, const char *special);

/* "berth-policy-show": the name of its manual page, and its anchor in Markdown. */
const char *page_name(struct arena *arena, const struct command *command);

struct markup {
    const char *(*plain)(struct arena *arena, const char *words);
    const char *(*literal)(struct arena *arena, const char *words);
};

/* Literal is what a user would type: flags, variables, URLs, and what stands in backquotes. */
const char *marked_up(struct arena *arena, const struct markup *markup, const char *prose);

#endif
