#include "ledger/redis_url.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/un.h>

#include "base/text.h"
#include "ledger/keys.h"

enum {
    REDIS_PORT = 6379,
    SENTINEL_PORT = 26379,
    MOST_REPLICAS = 100,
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

/* Returns what follows the login. at is the "@" that ends it, or NULL. */
static char *read_login(char *text, char *at, struct redis_login *login)
{
    char *rest = cut(at);
    if (rest == NULL)
        return text;

    char *password = cut(strchr(text, ':'));
    login->password = unescape(password != NULL ? password : text);
    if (password != NULL && text[0] != '\0')
        login->user = unescape(text);
    return rest;
}

/* A prefix goes into hiredis's formats and into ACL patterns, and must mean nothing to either. */
static int read_prefix(const char *text, struct redis_url *url, struct berth_error *err)
{
    const size_t length = strlen(text);
    bool valid = length <= REDIS_PREFIX_LIMIT;

    for (size_t i = 0; i < length && valid; i++)
        valid = isalnum((unsigned char)text[i]) || strchr("._-:", text[i]) != NULL;
    if (!valid)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the prefix in the Redis URL has up to %d letters, digits and . _ - :",
                         REDIS_PREFIX_LIMIT);
    url->prefix = text;
    return BERTH_OK;
}

static int read_option(const char *name, const char *value, struct redis_url *url,
                       struct berth_error *err)
{
    const bool has_sentinels = url->sentinels.count > 0;

    if (text_equal(name, "db"))
        return read_number(value, "database", INT_MAX, &url->database, err);
    if (text_equal(name, "prefix"))
        return read_prefix(value, url, err);
    if (text_equal(name, "replicas"))
        return read_number(value, "count of replicas", MOST_REPLICAS, &url->replicas, err);

    if (has_sentinels && text_equal(name, "sentinel_user"))
        url->sentinel_login.user = value;
    else if (has_sentinels && text_equal(name, "sentinel_password"))
        url->sentinel_login.password = value;
    else
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the Redis URL has an unknown option: it takes db, prefix and replicas, "
                         "and with sentinels sentinel_user and sentinel_password");
    return BERTH_OK;
}

/* query may be NULL. */
static int read_options(char *query, struct redis_url *url, struct berth_error *err)
{
    for (char *name = query, *next; name != NULL && name[0] != '\0'; name = next) {
        next = cut(strchr(name, '&'));

        /* An empty value is most likely a variable that was not set. */
        char *value = cut(strchr(name, '='));
        if (value == NULL || unescape(value)[0] == '\0')
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "an option of the Redis URL has no value");
        TRY(read_option(name, value, url, err));
    }
    return BERTH_OK;
}

static int read_address(char *text, int default_port, struct redis_address *out,
                        struct berth_error *err)
{
    char *after_brackets = text[0] == '[' ? cut(strchr(text, ']')) : NULL;
    const char *port = cut(strchr(after_brackets != NULL ? after_brackets : text, ':'));
    const char *host = after_brackets != NULL ? text + 1 : text;

    if (host[0] == '\0')
        return error_set(err, BERTH_INVALID_ARGUMENT, "the Redis URL names no host");
    if (strlen(host) >= sizeof out->host)
        return error_set(err, BERTH_INVALID_ARGUMENT, "a host's name has at most %zu bytes",
                         sizeof out->host - 1);
    snprintf(out->host, sizeof out->host, "%s", host);
    out->port = default_port;
    return read_number(port, "port", UINT16_MAX, &out->port, err);
}

static int read_tcp(struct arena *arena, char *text, struct redis_url *url, struct berth_error *err)
{
    char *address = read_login(text, strrchr(text, '@'), &url->login);
    char *query = cut(strchr(address, '?'));

    TRY(read_number(cut(strchr(address, '/')), "database", INT_MAX, &url->database, err));
    if (strchr(address, ',') != NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "only a redis+sentinel:// URL has several hosts");
    url->shown = arena_printf(arena, "redis://%s", address);
    TRY(read_address(address, REDIS_PORT, &url->address, err));
    return read_options(query, url, err);
}

static int read_sentinels(struct arena *arena, char *text, struct redis_url *url,
                          struct berth_error *err)
{
    /* Or the rest of that password would be taken for a host, and shown. */
    const char *secret = strstr(text, "sentinel_password=");
    if (secret != NULL && strchr(secret, '@') != NULL)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "in the options of a Redis URL, write %%40 for @");

    char *addresses = read_login(text, strrchr(text, '@'), &url->login);
    char *query = cut(strchr(addresses, '?'));
    char *name = cut(strchr(addresses, '/'));
    if (name == NULL || name[0] == '\0' || name[0] == '/')
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "a redis+sentinel:// URL has the primary's name after the hosts, as in "
                         "redis+sentinel://one,two/mymaster");
    TRY(read_number(cut(strchr(name, '/')), "database", INT_MAX, &url->database, err));
    url->shown = arena_printf(arena, "redis+sentinel://%s/%s", addresses, name);
    url->primary_name = unescape(name);

    for (char *address = addresses, *next; address != NULL; address = next) {
        struct redis_address sentinel;

        next = cut(strchr(address, ','));
        TRY(read_address(address, SENTINEL_PORT, &sentinel, err));
        VECTOR_PUSH(arena, &url->sentinels, sentinel);
    }
    return read_options(query, url, err);
}

static int read_unix(struct arena *arena, char *text, struct redis_url *url,
                     struct berth_error *err)
{
    const size_t longest = sizeof((struct sockaddr_un){0}.sun_path) - 1;

    /* A path may have an "@" of its own. */
    char *path = read_login(text, memrchr(text, '@', strcspn(text, "/")), &url->login);
    char *query = cut(strchr(path, '?'));
    if (path[0] == '\0' || strlen(path) > longest)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the path of a Unix socket has 1 to %zu bytes; it may be relative",
                         longest);
    url->path = path;
    url->shown = arena_printf(arena, "unix://%s", path);
    return read_options(query, url, err);
}

int redis_url_parse(struct arena *arena, const char *text, struct redis_url *out,
                    struct berth_error *err)
{
    static const struct {
        const char *start;
        int (*read)(struct arena *, char *, struct redis_url *, struct berth_error *);
    } schemes[] = {
        {"redis://", read_tcp},
        {"redis+sentinel://", read_sentinels},
        {"unix://", read_unix},
    };

    *out = (struct redis_url){.prefix = KEY_DEFAULT_PREFIX};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        if (text_starts_with(text, schemes[i].start))
            return schemes[i].read(arena, arena_strdup(arena, text + strlen(schemes[i].start)), out,
                                   err);
    }
    if (text_starts_with(text, "rediss"))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "berth cannot speak TLS to Redis (rediss://)");
    return error_set(err, BERTH_INVALID_ARGUMENT,
                     "a Redis URL starts with redis://, redis+sentinel:// or unix://");
}
