#include "passwords.h"

#include <unistd.h>

#include "base/text.h"

#define OPTION "password="

/* A secret, with enough around it to be told from other text: "user:secret@", "password=secret". */
struct secret {
    const char *start; /* NULL if there is none */
    size_t length;
    size_t kept_before; /* how much of each end is no secret */
    size_t kept_after;
};

/* The user's name goes too, since for some buses it is a token. */
static struct secret find_login(const char *word)
{
    const char *scheme_end = strstr(word, "://");
    const char *option = strstr(word, OPTION); /* whose own "@" ends no login */
    const char *last = memrchr(word, '@', option != NULL ? (size_t)(option - word) : strlen(word));

    if (scheme_end == NULL || last == NULL || last < scheme_end)
        return (struct secret){0};

    const char *start = scheme_end + strlen("://");
    return (struct secret){start, (size_t)(last + 1 - start), .kept_after = 1};
}

static struct secret find_option(const char *word)
{
    const char *start = strstr(word, OPTION);

    if (start == NULL)
        return (struct secret){0};
    return (struct secret){start, strcspn(start, "&"), .kept_before = strlen(OPTION)};
}

/* Puts one star for the secret, so that its length is not shown either, and zeroes what that frees.
 * The secret is not part of the text. */
static void blot(char *text, struct secret secret)
{
    const size_t hidden = secret.length - secret.kept_before - secret.kept_after;
    char *at = text;

    while (hidden > 0 && (at = memmem(at, strlen(at), secret.start, secret.length)) != NULL) {
        at += secret.kept_before;

        const size_t rest = strlen(at + hidden);
        *at++ = '*';
        memmove(at, at + hidden - 1, rest);
        memset(at + rest, 0, hidden - 1);
    }
}

static void blot_secrets_of(const char *word, char *text)
{
    blot(text, find_login(word));
    blot(text, find_option(word));
}

char **passwords_hide_in_arguments(struct arena *arena, int argc, char **argv)
{
    char **copy = ARENA_ARRAY(arena, char *, (size_t)argc + 1);

    for (int i = 0; i < argc; i++) {
        copy[i] = arena_strdup(arena, argv[i]);
        blot_secrets_of(copy[i], argv[i]);
    }
    return copy;
}

void passwords_hide_in_message(char *const *arguments, char *message)
{
    for (; *arguments != NULL; arguments++)
        blot_secrets_of(*arguments, message);
    for (char **variable = environ; *variable != NULL; variable++) {
        if (text_starts_with(*variable, "BERTH_"))
            blot_secrets_of(*variable, message);
    }
}
