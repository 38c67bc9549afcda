/* berth(1) and a page for each command, in man(7)'s macros. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/text.h"
#include "commands.h"
#include "help.h"
#include "markup.h"
#include "reference.h"

enum {
    SOURCE_WIDTH = 78 /* mandoc objects to longer lines of text */
};

static const char *escaped(struct arena *arena, const char *words)
{
    return replaced(arena, words, "\\", "\\e");
}

/* Typesetters would otherwise turn these into characters that no shell takes. */
static const char *verbatim(struct arena *arena, const char *words)
{
    words = backslashed(arena, escaped(arena, words), "-");
    return replaced(arena, words, "'", "\\(aq");
}

static const char *bold(struct arena *arena, const char *words)
{
    return arena_printf(arena, "\\fB%s\\fR", verbatim(arena, words));
}

/* Fills lines anew. One that began with a dot or an apostrophe would be taken for a request. */
static void print_prose(struct arena *arena, const char *prose)
{
    const char *words = marked_up(arena, &(const struct markup){escaped, bold}, prose);
    int column = 0;

    while (*words != '\0') {
        const int length = (int)strcspn(words, " \n");

        if (column > 0 && column + 1 + length > SOURCE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        const char *before = strchr(".'", *words) != NULL ? "\\&" : "";
        column += printf("%s%.*s", column > 0 ? " " : before, length, words);
        words += length + strspn(words + length, " \n");
    }
    putchar('\n');
}

static void print_section(struct arena *arena, const char *title, const char *prose)
{
    printf(".SH %s\n", title);
    print_prose(arena, prose);
}

static void print_head(struct arena *arena, const char *name, const char *summary)
{
    /* Reproducible builds set this variable. */
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    const time_t written = epoch != NULL ? strtoll(epoch, NULL, 10) : time(NULL);
    char date[sizeof "2026-01-02"];
    char *title = arena_strdup(arena, name);

    strftime(date, sizeof date, "%F", gmtime(&written));
    for (char *c = title; *c != '\0'; c++)
        *c = (char)toupper((unsigned char)*c);
    printf(".TH %s 1 %s \"berth " BERTH_VERSION "\" \"berth manual\"\n", title, date);
    puts(".nh\n.ad l");
    printf(".SH NAME\n%s \\-\n", name);
    print_prose(arena, summary);
}

static void print_common_sections(struct arena *arena)
{
    print_section(arena, "ENVIRONMENT", HELP_VARIABLES " " HELP_VARIABLE_RULES);
    print_section(arena, "EXIT STATUS", HELP_EXIT_STATUS);
}

static void print_file(struct arena *arena, const char *path, const char *what)
{
    printf(".TP\n.I %s\n", verbatim(arena, path));
    print_prose(arena, what);
}

void print_overview_page(struct arena *arena)
{
    print_head(arena, "berth", "decide " HELP_PURPOSE);
    puts(".SH SYNOPSIS\n.B berth\nCOMMAND [FLAGS] [ARGUMENTS]\n.br\n.B berth \\-\\-version");
    print_section(arena, "DESCRIPTION",
                  "berth reads Kubernetes manifests and decides " HELP_PURPOSE ". It runs on "
                  "files alone, or as a service whose replicas share quota through Redis. It "
                  "starts no pod itself. " HELP_STREAMS);
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command != NULL; command++) {
        printf(".TP\n.BR %s (1)\n", verbatim(arena, page_name(arena, *command)));
        print_prose(arena, (*command)->summary);
    }
    print_common_sections(arena);
    puts(".SH FILES");
    print_file(arena, "/etc/berth/*.env", "the variables of the systemd units");
    print_file(arena, DATA_DIR "/berth/examples", "the files that the pages' examples name");
    print_file(arena, DATA_DIR "/berth/scripts/demo", "plays a short story through the service");
    print_file(arena, DATA_DIR "/doc/berth", "the manual");
}

static void print_flag(struct arena *arena, const struct flag *flag)
{
    puts(".TP");
    if (flag->letter != '\0')
        printf("\\fB\\-%c\\fR, ", flag->letter);
    printf("\\fB\\-\\-%s\\fR", verbatim(arena, flag->name));
    if (flag->value != NULL)
        printf(" \\fI%s\\fR", verbatim(arena, flag->value));
    putchar('\n');
    print_prose(arena, help_meaning(arena, flag));
}

void print_command_page(struct arena *arena, const struct command *command)
{
    print_head(arena, page_name(arena, command), command->summary);
    printf(".SH SYNOPSIS\n.B berth %s\n%s\n", command->name,
           verbatim(arena, help_arguments(arena, command)));
    print_section(arena, "DESCRIPTION", command->description);
    puts(".SH OPTIONS");
    for (const struct flag *const *flag = command->flags; *flag != NULL; flag++)
        print_flag(arena, *flag);
    print_common_sections(arena);
    printf(".SH EXAMPLES\n.EX\n\\&%s\n.EE\n",
           replaced(arena, verbatim(arena, command->example), "\n", "\n\\&"));
    puts(".SH SEE ALSO\n.BR berth (1)");
}
