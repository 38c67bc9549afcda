#include "help.h"

#include "base/text.h"

enum {
    HELP_COLUMN = 28,
    LINE_WIDTH = 80,
};

const char *help_arguments(struct arena *arena, const struct command *command)
{
    if (command->operands == NULL)
        return "[FLAGS]";
    return arena_printf(arena, "[FLAGS] %s", command->operands);
}

const char *help_meaning(struct arena *arena, const struct flag *flag)
{
    if (flag->fallback == NULL)
        return flag->help;
    return arena_printf(arena, "%s (default: %s)", flag->help, flag->fallback);
}

void help_print_overview(FILE *stream, const struct command *const *commands)
{
    fputs("berth decides " HELP_PURPOSE ".\n"
          "\n"
          "Usage: berth COMMAND [FLAGS] [ARGUMENTS]\n"
          "       berth --version\n"
          "\n"
          "Commands:\n",
          stream);
    for (; *commands != NULL; commands++)
        fprintf(stream, "  %-13s %s\n", (*commands)->name, (*commands)->summary);
    fputs("\n"
          "berth COMMAND --help describes one, with an example.\n"
          "Exit status: " HELP_EXIT_STATUS "\n",
          stream);
}

/* Prints words from HELP_COLUMN on, over as many lines as they need. */
static void print_wrapped(const char *words, int column)
{
    while (*words != '\0') {
        const int length = (int)strcspn(words, " ");

        if (column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, words);
        words += length + strspn(words + length, " ");
    }
    putchar('\n');
}

static void print_flag(struct arena *arena, const struct flag *flag)
{
    int column = flag->letter != '\0' ? printf("  -%c, ", flag->letter) : printf("      ");

    column += printf("--%s", flag->name);
    if (flag->value != NULL)
        column += printf(" %s", flag->value);
    print_wrapped(help_meaning(arena, flag), column);
}

static void print_lines(const char *indent, const char *lines)
{
    while (*lines != '\0') {
        const int length = (int)strcspn(lines, "\n");

        printf("%s%.*s\n", indent, length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void help_print_command(struct arena *arena, const struct command *command)
{
    printf("Usage: berth %s %s\n\n", command->name, help_arguments(arena, command));
    print_lines("", command->description);

    printf("\nFlags:\n");
    for (const struct flag *const *flag = command->flags; *flag != NULL; flag++)
        print_flag(arena, *flag);
    printf("\n" HELP_VARIABLES "\n");

    printf("\nExample:\n");
    print_lines("  ", command->example);
}
