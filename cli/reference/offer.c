#include "offer.h"

#include <ctype.h>

#include "base/text.h"
#include "commands.h"
#include "markup.h"
#include "policy/profiles.h"

/* placeholder is what --help calls the value. */
static struct offer offer_for(struct arena *arena, const char *placeholder, const char *choices)
{
    struct text words = {.arena = arena};

    if (placeholder == NULL)
        return (struct offer){OFFER_NOTHING, ""};
    if (choices != NULL)
        text_add(&words, choices);
    else if (islower((unsigned char)placeholder[0]))
        text_add(&words, replaced(arena, placeholder, "|", " "));
    if (strstr(placeholder, "PROFILE") != NULL) {
        for (const struct profile *profile = profiles; profile->name != NULL; profile++)
            text_printf(&words, "%s%s", words.length > 0 ? " " : "", profile->name);
    }
    if (words.length > 0)
        return (struct offer){strstr(placeholder, ",...") != NULL ? OFFER_LIST : OFFER_WORDS,
                              text_string(&words)};
    if (strstr(placeholder, "FILE") != NULL)
        return (struct offer){OFFER_FILES, ""};
    return (struct offer){strstr(placeholder, "DIR") != NULL ? OFFER_FOLDERS : OFFER_NOTHING, ""};
}

struct offer offer_for_value(struct arena *arena, const struct flag *flag)
{
    return offer_for(arena, flag->value, flag->choices);
}

struct offer offer_for_operands(struct arena *arena, const struct command *command)
{
    return offer_for(arena, command->operands, NULL);
}

/* The first word of several commands is summed up by the words that may follow it. */
static void add_first_word(struct arena *arena, struct name_words *words, const char *first,
                           const char *second)
{
    for (size_t i = 0; i < words->count; i++) {
        struct name_word *known = &words->items[i];

        if (known->after[0] == '\0' && text_equal(known->word, first)) {
            known->summary = arena_printf(arena, "%s, %s", known->summary, second);
            return;
        }
    }
    VECTOR_PUSH(arena, words, (struct name_word){"", first, second});
}

struct name_words offer_name_words(struct arena *arena)
{
    struct name_words words = {0};

    for (const struct command *const *command = commands; *command != NULL; command++) {
        const char *name = (*command)->name;
        const char *space = strchr(name, ' ');
        struct name_word last = {"", name, (*command)->summary};

        if (space != NULL) {
            last.after = arena_strndup(arena, name, (size_t)(space - name));
            last.word = space + 1;
            add_first_word(arena, &words, last.after, last.word);
        }
        VECTOR_PUSH(arena, &words, last);
    }
    return words;
}
