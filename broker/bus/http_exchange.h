/* The requests of one connection, each from its first line to its answer. These are libmicrohttpd's
 * callbacks, whose first argument is the listener. Only the HTTP server includes this. */
#ifndef BERTH_BUS_HTTP_EXCHANGE_H
#define BERTH_BUS_HTTP_EXCHANGE_H

#include <microhttpd.h>

#include "bus/http_peers.h"
#include "bus/http_server.h"

enum {
    HTTP_IDLE_TIMEOUT_S = 120, /* above the 90 s after which clients commonly close their own */
};

struct http_listener {
    struct http_settings settings;
    struct http_handler handler;
    struct http_peers peers;
};

void exchange_on_connection(void *listener, struct MHD_Connection *connection, void **slot,
                            enum MHD_ConnectionNotificationCode event);

void *exchange_on_target(void *listener, const char *target, struct MHD_Connection *connection);

enum MHD_Result exchange_on_request(void *listener, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *bytes, size_t *size, void **slot);

void exchange_on_end(void *listener, struct MHD_Connection *connection, void **slot,
                     enum MHD_RequestTerminationCode cause);

#endif
