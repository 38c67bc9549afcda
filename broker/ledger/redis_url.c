#include "ledger/redis_url.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/un.h>

#include "base/text.h"

enum {
    DEFAULT_PORT = 6379
};

/* Ends text at separator, which points into it or is NULL, and returns what came after. */
static char *cut(char *separator)
{
    if (separator == NULL)
        return NULL;
    *separator = '\0';
    return separator + 1;
}

static const char *unescape(char *text)
{
    char *to = text;

    for (const char *from = text; *from != '\0'; from++) {
        if (from[0] == '%' && isxdigit((unsigned char)from[1]) &&
            isxdigit((unsigned char)from[2])) {
            *to++ = (char)strtol((const char[]){from[1], from[2], '\0'}, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return text;
}

/* Leaves *out alone if there is no text. */
static int read_number(const char *text, const char *what, long most, int *out,
                       struct berth_error *err)
{
    if (text == NULL || text[0] == '\0')
        return BERTH_OK;

    char *end;
    const long number = strtol(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end != '\0' || number > most)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the %s in the Redis URL is not a number up to %ld", what, most);
    *out = (int)number;
    return BERTH_OK;
}

/* Returns what follows the credentials. at is the "@" that ends them, or NULL. */
static char *read_credentials(char *text, char *at, struct redis_url *url)
{
    char *rest = cut(at);
    if (rest == NULL)
        return text;

    char *password = cut(strchr(text, ':'));
    url->password = unescape(password != NULL ? password : text);
    if (password != NULL && text[0] != '\0')
        url->user = unescape(text);
    return rest;
}

static int read_tcp(struct arena *arena, char *text, struct redis_url *url, struct berth_error *err)
{
    char *host = read_credentials(text, strrchr(text, '@'), url);
    TRY(read_number(cut(strchr(host, '/')), "database", INT_MAX, &url->database, err));
    url->shown = arena_printf(arena, "redis://%s", host);

    char *after_brackets = host[0] == '[' ? cut(strchr(host, ']')) : NULL;
    char *port = cut(strchr(after_brackets != NULL ? after_brackets : host, ':'));
    url->host = after_brackets != NULL ? host + 1 : host;
    url->port = DEFAULT_PORT;
    if (url->host[0] == '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT, "the Redis URL names no host");
    return read_number(port, "port", UINT16_MAX, &url->port, err);
}

static int read_unix(struct arena *arena, char *text, struct redis_url *url,
                     struct berth_error *err)
{
    const size_t longest = sizeof((struct sockaddr_un){0}.sun_path) - 1;

    /* A path may have an "@" of its own. */
    char *path = read_credentials(text, memrchr(text, '@', strcspn(text, "/")), url);
    const char *query = cut(strchr(path, '?'));
    if (query != NULL && !text_starts_with(query, "db="))
        return error_set(err, BERTH_INVALID_ARGUMENT, "a unix:// URL takes no option but ?db=N");
    if (path[0] == '\0' || strlen(path) > longest)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the path of a Unix socket has 1 to %zu bytes; it may be relative",
                         longest);
    url->path = path;
    url->shown = arena_printf(arena, "unix://%s", path);
    return read_number(query != NULL ? query + strlen("db=") : NULL, "database", INT_MAX,
                       &url->database, err);
}

int redis_url_parse(struct arena *arena, const char *text, struct redis_url *out,
                    struct berth_error *err)
{
    *out = (struct redis_url){0};
    if (text_starts_with(text, "redis://"))
        return read_tcp(arena, arena_strdup(arena, text + strlen("redis://")), out, err);
    if (text_starts_with(text, "unix://"))
        return read_unix(arena, arena_strdup(arena, text + strlen("unix://")), out, err);
    if (text_starts_with(text, "rediss://"))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "berth cannot speak TLS to Redis (rediss://)");
    return error_set(err, BERTH_INVALID_ARGUMENT, "a Redis URL starts with redis:// or unix://");
}
