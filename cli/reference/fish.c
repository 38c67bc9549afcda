/* Completion for fish: a rule for each word of a name, each flag and each command's operands. */
#include <stdio.h>

#include "commands.h"
#include "markup.h"
#include "offer.h"
#include "reference.h"

static const char preamble[] =
    "# Completion of berth for fish, written from the tables behind --help.\n"
    "\n"
    "# Whether the finished words after `berth` match the pattern.\n"
    "function __berth_typed --argument-names pattern\n"
    "    set --local words (commandline --tokenize --current-process --cut-at-cursor)\n"
    "    string match --quiet -- $pattern \"$words[2..] \"\n"
    "end\n"
    "\n"
    "complete -c berth -f\n"
    "complete -c berth -l help -d 'print the help'\n"
    "complete -c berth -n '__berth_typed \" \"' -l version -d 'print the version'";

static void print_condition(const char *words, const char *rest)
{
    printf("complete -c berth -n '__berth_typed \"%s %s\"'", words, rest);
}

static void print_description(struct arena *arena, const char *description)
{
    printf(" -d '%s'\n", backslashed(arena, description, "\\'"));
}

static void print_offer(struct offer offer)
{
    switch (offer.kind) {
    case OFFER_NOTHING:
        printf(" -f");
        break;
    case OFFER_FILES:
        printf(" -F");
        break;
    case OFFER_FOLDERS:
        printf(" -f -a '(__fish_complete_directories)'");
        break;
    case OFFER_WORDS:
        printf(" -f -a '%s'", offer.words);
        break;
    case OFFER_LIST:
        printf(" -f -a '(__fish_append , %s)'", offer.words);
        break;
    }
}

static void print_flag(struct arena *arena, const struct command *command, const struct flag *flag)
{
    print_condition(command->name, "*");
    printf(" -l %s", flag->name);
    if (flag->letter != '\0')
        printf(" -s %c", flag->letter);
    if (flag->value != NULL) {
        printf(" -r");
        print_offer(offer_for_value(arena, flag));
    }
    print_description(arena, flag->help);
}

void print_fish_completion(struct arena *arena)
{
    const struct name_words words = offer_name_words(arena);

    puts(preamble);
    for (size_t i = 0; i < words.count; i++) {
        print_condition(words.items[i].after, "");
        printf(" -a %s", words.items[i].word);
        print_description(arena, words.items[i].summary);
    }
    for (const struct command *const *command = commands; *command != NULL; command++) {
        putchar('\n');
        print_condition((*command)->name, "*");
        print_offer(offer_for_operands(arena, *command));
        putchar('\n');
        for (const struct flag *const *flag = (*command)->flags; *flag != NULL; flag++)
            print_flag(arena, *command, *flag);
    }
}
