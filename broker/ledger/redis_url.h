/* Where Redis is, and how to use it:
 *
 *     redis://[[USER]:PASSWORD@]HOST[:PORT][/DB][?OPTIONS]
 *     redis+sentinel://[[USER]:PASSWORD@]HOST[:PORT][,HOST[:PORT]...]/NAME[/DB][?OPTIONS]
 *     unix://[[USER]:PASSWORD@]PATH[?OPTIONS]
 *
 * docs/redis.md has the options. Their values, USER, PASSWORD and NAME may have %XX escapes. */
#ifndef BERTH_LEDGER_REDIS_URL_H
#define BERTH_LEDGER_REDIS_URL_H

#include <stdbool.h>

#include "base/vector.h"

enum {
    REDIS_PREFIX_LIMIT = 64
};

struct redis_address {
    char host[256]; /* an IPv6 address has no brackets here */
    int port;
};

/* Both are optional. */
struct redis_login {
    const char *user;
    const char *password;
};

struct redis_url {
    /* One of these three says where it is. */
    struct redis_address address;
    const char *path; /* of a Unix socket */
    VECTOR(struct redis_address) sentinels;

    const char *primary_name; /* as the sentinels know it */
    struct redis_login sentinel_login;

    struct redis_login login;
    int database;
    const char *prefix; /* the hash tag of every key, without its braces */
    int replicas;       /* how many must have a write before it counts */
    const char *shown;  /* the place alone, for messages: never a password */
};

static inline bool redis_address_equal(const struct redis_address *a, const struct redis_address *b)
{
    return a->port == b->port && strcmp(a->host, b->host) == 0;
}

static inline const char *redis_login_user(const struct redis_login *login)
{
    return login->user != NULL ? login->user : "default";
}

/* The strings live in the arena. Errors do not quote the URL. */
int redis_url_parse(struct arena *arena, const char *text, struct redis_url *out,
                    struct berth_error *err);

#endif
