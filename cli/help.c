#include "help.h"

#include "base/text.h"

enum {
    HELP_COLUMN = 28,
    LINE_WIDTH = 80,
};

void help_print_overview(FILE *stream, const struct command *const *commands)
{
    fputs("berth decides which batch and GPU workloads start, and who is evicted for them.\n"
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
          "Exit status: 0 done, whatever the verdicts; 1 failed or differs; 2 bad usage or\n"
          "input.\n",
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
    if (flag->fallback != NULL)
        print_wrapped(arena_printf(arena, "%s (default: %s)", flag->help, flag->fallback), column);
    else
        print_wrapped(flag->help, column);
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
    printf("Usage: berth %s [FLAGS]", command->name);
    if (command->operands != NULL)
        printf(" %s", command->operands);
    printf("\n\n");
    print_lines("", command->description);

    printf("\nFlags:\n");
    for (const struct flag *const *flag = command->flags; *flag != NULL; flag++)
        print_flag(arena, *flag);
    printf("\nA flag --some-name can also be given as the variable BERTH_SOME_NAME.\n");

    printf("\nExample:\n");
    print_lines("  ", command->example);
}
