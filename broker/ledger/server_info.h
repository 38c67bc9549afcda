/* What a Redis server says of itself. `info` is the text that INFO returns. */
#ifndef BERTH_LEDGER_SERVER_INFO_H
#define BERTH_LEDGER_SERVER_INFO_H

#include "ledger/redis_url.h"

struct info_value {
    char text[64];
};

/* Empty if there is no such field. */
struct info_value server_info_value(const char *info, const char *field);

/* Fails, and says what to do, unless it is a server that berth can use by this URL. */
int server_info_check(const char *info, const struct redis_url *url, struct berth_error *err);

/* How many replicas are in step, and have been heard from lately. */
int server_info_live_replicas(const char *info);

#endif
