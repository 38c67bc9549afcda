/* docs/commands.md */
#include <stdio.h>

#include "commands.h"
#include "help.h"
#include "markup.h"
#include "reference.h"

static const char *escaped(struct arena *arena, const char *words)
{
    return backslashed(arena, words, "\\*<[");
}

static const char *as_code(struct arena *arena, const char *words)
{
    return arena_printf(arena, "`%s`", words);
}

static const char *prose(struct arena *arena, const char *words)
{
    return marked_up(arena, &(const struct markup){escaped, as_code}, words);
}

static void print_row(struct arena *arena, const char *const *cells)
{
    for (; *cells != NULL; cells++)
        printf("| %s ", backslashed(arena, *cells, "|"));
    puts("|");
}

static void print_flag(struct arena *arena, const struct flag *flag)
{
    const char *spelling = arena_printf(arena, "--%s", flag->name);

    if (flag->letter != '\0')
        spelling = arena_printf(arena, "-%c, %s", flag->letter, spelling);
    if (flag->value != NULL)
        spelling = arena_printf(arena, "%s %s", spelling, flag->value);
    print_row(arena,
              (const char *const[]){as_code(arena, spelling),
                                    flag->fallback != NULL ? as_code(arena, flag->fallback) : "",
                                    prose(arena, flag->help), NULL});
}

static void print_command(struct arena *arena, const struct command *command)
{
    printf("\n## berth %s\n\n", command->name);
    printf("    berth %s %s\n\n", command->name, help_arguments(arena, command));
    printf("%s\n\n", prose(arena, command->description));
    puts("| Flag | Default | Meaning |\n| --- | --- | --- |");
    for (const struct flag *const *flag = command->flags; *flag != NULL; flag++)
        print_flag(arena, *flag);
    printf("\n```sh\n%s\n```\n", command->example);
}

void print_markdown(struct arena *arena)
{
    puts("<!-- Written from the tables in cli/ by `ninja -C build renew-commands`. -->\n"
         "# Commands\n\n"
         "`berth COMMAND --help` and `man berth-COMMAND` say the same as this page.\n");
    printf("%s\n\n", prose(arena, HELP_VARIABLES "\n" HELP_VARIABLE_RULES));
    printf("%s Exit status:\n%s\n\n", HELP_STREAMS, HELP_EXIT_STATUS);

    puts("| Command | Does |\n| --- | --- |");
    for (const struct command *const *command = commands; *command != NULL; command++) {
        const char *link =
            arena_printf(arena, "[`%s`](#%s)", (*command)->name, page_name(arena, *command));

        print_row(arena, (const char *const[]){link, prose(arena, (*command)->summary), NULL});
    }
    for (const struct command *const *command = commands; *command != NULL; command++)
        print_command(arena, *command);
}
