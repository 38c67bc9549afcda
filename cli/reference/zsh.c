/* Completion for zsh: a function that hands each command's flags to _arguments. */
#include <stdio.h>

#include "commands.h"
#include "markup.h"
#include "offer.h"
#include "reference.h"

static const char *quoted(struct arena *arena, const char *word)
{
    return arena_printf(arena, "'%s'", replaced(arena, word, "'", "'\\''"));
}

/* ":MESSAGE:ACTION", as _arguments takes it. */
static const char *action(struct arena *arena, const char *placeholder, struct offer offer)
{
    const char *const actions[] = {
        [OFFER_NOTHING] = " ",
        [OFFER_FILES] = "_files",
        [OFFER_FOLDERS] = "_files -/",
        [OFFER_WORDS] = arena_printf(arena, "(%s)", offer.words),
        [OFFER_LIST] = arena_printf(arena, "_sequence compadd - %s", offer.words),
    };

    return arena_printf(arena, ":%s:%s", backslashed(arena, placeholder, ":"), actions[offer.kind]);
}

static void print_specification(struct arena *arena, const char *specification)
{
    printf(" \\\n        %s", quoted(arena, specification));
}

static void print_flag(struct arena *arena, const struct flag *flag)
{
    const bool has_value = flag->value != NULL;
    const char *rest =
        arena_printf(arena, "[%s]%s", backslashed(arena, flag->help, "\\[]"),
                     has_value ? action(arena, flag->value, offer_for_value(arena, flag)) : "");

    print_specification(arena,
                        arena_printf(arena, "--%s%s%s", flag->name, has_value ? "=" : "", rest));
    if (flag->letter != '\0')
        print_specification(
            arena, arena_printf(arena, "-%c%s%s", flag->letter, has_value ? "+" : "", rest));
}

static void print_command(struct arena *arena, const struct command *command)
{
    const int name_length = strchr(command->name, ' ') != NULL ? 2 : 1;

    printf("'%s '*)\n", command->name);
    printf("    shift %d words\n    (( CURRENT -= %d ))\n", name_length, name_length);
    printf("    _arguments -S '--help[describe this command]'");
    for (const struct flag *const *flag = command->flags; *flag != NULL; flag++)
        print_flag(arena, *flag);
    if (command->operands != NULL) {
        const struct offer offer = offer_for_operands(arena, command);

        print_specification(arena,
                            arena_printf(arena, "*%s", action(arena, command->operands, offer)));
    }
    puts("\n    return\n    ;;");
}

void print_zsh_completion(struct arena *arena)
{
    const struct name_words words = offer_name_words(arena);

    puts("#compdef berth\n"
         "# Written from the tables behind --help.\n\n"
         "local typed=\"${words[2,CURRENT-1]} \"\n"
         "local -a next\n\n"
         "case $typed in");
    for (const struct command *const *command = commands; *command != NULL; command++)
        print_command(arena, *command);
    puts("esac\n");

    puts("[[ $typed == ' ' && $PREFIX == -* ]] &&\n"
         "    next=('--help:list the commands' '--version:print the version')");
    for (size_t i = 0; i < words.count; i++) {
        const struct name_word *name = &words.items[i];

        printf("[[ $typed == '%s ' ]] && next+=(%s)\n", name->after,
               quoted(arena, arena_printf(arena, "%s:%s", name->word, name->summary)));
    }
    puts("_describe command next");
}
