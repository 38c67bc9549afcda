#include "markup.h"

#include "base/text.h"

const char *replaced(struct arena *arena, const char *string, const char *part, const char *with)
{
    struct text result = {.arena = arena};

    for (const char *found; (found = strstr(string, part)) != NULL; string = found + strlen(part))
        text_printf(&result, "%.*s%s", (int)(found - string), string, with);
    text_add(&result, string);
    return text_string(&result);
}

const char *backslashed(struct arena *arena, const char *string, const char *special)
{
    struct text result = {.arena = arena};

    for (; *string != '\0'; string++)
        text_printf(&result, "%s%c", strchr(special, *string) != NULL ? "\\" : "", *string);
    return text_string(&result);
}

const char *page_name(struct arena *arena, const struct command *command)
{
    return arena_printf(arena, "berth-%s", replaced(arena, command->name, " ", "-"));
}

static bool is_literal(const char *word)
{
    return word[0] == '-' || word[0] == '?' || word[0] == '/' || strstr(word, "://") != NULL ||
           text_starts_with(word, "BERTH_");
}

/* Of the word that starts here, without the punctuation that may follow it. */
static size_t word_length(const char *prose)
{
    size_t length = strcspn(prose, " \n`");

    while (length > 0 && strchr(".,;:)'", prose[length - 1]) != NULL)
        length--;
    if (length > 2 && text_starts_with(prose + length - 2, "'s"))
        length -= 2;
    return length;
}

const char *marked_up(struct arena *arena, const struct markup *markup, const char *prose)
{
    struct text result = {.arena = arena};

    while (*prose != '\0') {
        const bool is_quoted = *prose == '`';
        const char *start = prose + is_quoted;
        size_t length = is_quoted ? strcspn(start, "`") : word_length(start);

        if (length == 0)
            length = 1; /* a space, or punctuation */

        const char *piece = arena_strndup(arena, start, length);
        text_add(&result,
                 (is_quoted || is_literal(piece) ? markup->literal : markup->plain)(arena, piece));
        BERTH_ASSERT(!is_quoted || start[length] == '`');
        prose = start + length + is_quoted;
    }
    return text_string(&result);
}
