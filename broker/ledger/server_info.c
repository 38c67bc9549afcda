#include "ledger/server_info.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

enum {
    OLDEST_MAJOR_VERSION = 7, /* before it, Redis could run out of memory in mid-script */
    LONGEST_SILENCE_S = 2,    /* a replica reports once a second */
};

/* Returns what follows "FIELD:" at the start of a line, or "". The first line is a heading. */
static const char *find_field(const char *info, const char *field)
{
    char start[64];

    snprintf(start, sizeof start, "\n%s:", field);

    const char *line = strstr(info, start);
    return line != NULL ? line + strlen(start) : "";
}

struct info_value server_info_value(const char *info, const char *field)
{
    const char *text = find_field(info, field);
    struct info_value value;

    snprintf(value.text, sizeof value.text, "%.*s", (int)strcspn(text, "\r\n"), text);
    return value;
}

int server_info_check(const char *info, const struct redis_url *url, struct berth_error *err)
{
    const struct info_value version = server_info_value(info, "redis_version");

    if (text_equal(server_info_value(info, "redis_mode").text, "sentinel"))
        return error_set(err, BERTH_FAILED_PRECONDITION,
                         "Redis at %s is a sentinel: name it as redis+sentinel://HOST:PORT/NAME",
                         url->shown);
    if (strtol(version.text, NULL, 10) < OLDEST_MAJOR_VERSION)
        return error_set(err, BERTH_FAILED_PRECONDITION,
                         "Redis at %s has version %s, which cannot refuse a commit whole when it "
                         "is full: upgrade it to %d.0 or later",
                         url->shown, version.text, OLDEST_MAJOR_VERSION);
    if (url->sentinels.count > 0 && !text_equal(server_info_value(info, "role").text, "master"))
        return error_set(err, BERTH_UNAVAILABLE,
                         "Redis at %s is away: the server that the sentinels name is a replica",
                         url->shown);
    return BERTH_OK;
}

/* Each has a line "slaveN:ip=IP,port=PORT,state=online,offset=OFFSET,lag=SECONDS". */
int server_info_live_replicas(const char *info)
{
    int count = 0;

    for (const char *at = info; (at = strstr(at, ",state=online,")) != NULL; at++) {
        const char *lag = strstr(at, ",lag=");

        count += lag != NULL && strtol(lag + strlen(",lag="), NULL, 10) <= LONGEST_SILENCE_S;
    }
    return count;
}
