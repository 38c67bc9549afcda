/* Where Redis is:
 *
 *     redis://[[USER]:PASSWORD@]HOST[:PORT][/DB]
 *     unix://[[USER]:PASSWORD@]PATH[?db=DB]
 *
 * USER and PASSWORD may have %XX escapes. */
#ifndef BERTH_LEDGER_REDIS_URL_H
#define BERTH_LEDGER_REDIS_URL_H

#include "base/arena.h"

struct redis_url {
    const char *path; /* of a Unix socket; NULL for TCP */
    const char *host;
    int port;
    const char *user;     /* optional */
    const char *password; /* optional */
    int database;
    const char *shown; /* the place alone, for messages: never the password */
};

/* The strings live in the arena. Errors do not quote the URL. */
int redis_url_parse(struct arena *arena, const char *text, struct redis_url *out,
                    struct berth_error *err);

#endif
