/* Completion for bash: three tables, and then completion.bash, which reads them. */
#include <stdio.h>

#include "commands.h"
#include "offer.h"
#include "reference.h"

static const char script[] = {
#include "completion.bash.inc"
};

static void print_offer(const char *command, const char *flag, struct offer offer)
{
    static const char *const kinds[] = {
        [OFFER_NOTHING] = "nothing", [OFFER_FILES] = "files", [OFFER_FOLDERS] = "folders",
        [OFFER_WORDS] = "words",     [OFFER_LIST] = "list",
    };

    printf("_berth_offers['berth %s%s']='%s %s'\n", command, flag, kinds[offer.kind], offer.words);
}

static void print_command(struct arena *arena, const struct command *command)
{
    printf("\n_berth_flags['berth %s']='--help", command->name);
    for (const struct flag *const *flag = command->flags; *flag != NULL; flag++)
        printf(" --%s", (*flag)->name);
    puts("'");

    print_offer(command->name, "", offer_for_operands(arena, command));
    for (const struct flag *const *each = command->flags; *each != NULL; each++) {
        const struct flag *flag = *each;
        const struct offer offer = offer_for_value(arena, flag);

        if (flag->value == NULL)
            continue;
        print_offer(command->name, arena_printf(arena, " --%s", flag->name), offer);
        if (flag->letter != '\0')
            print_offer(command->name, arena_printf(arena, " -%c", flag->letter), offer);
    }
}

void print_bash_completion(struct arena *arena)
{
    const struct name_words words = offer_name_words(arena);

    puts("# Completion of berth for bash, written from the tables behind --help.\n"
         "declare -gA _berth_next=() _berth_flags=([berth]='--help --version') _berth_offers=()\n");
    for (size_t i = 0; i < words.count; i++) {
        const struct name_word *name = &words.items[i];

        printf("_berth_next['berth%s%s']+=' %s'\n", name->after[0] != '\0' ? " " : "", name->after,
               name->word);
    }
    for (const struct command *const *command = commands; *command != NULL; command++)
        print_command(arena, *command);
    printf("\n%s", script);
}
