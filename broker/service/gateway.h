/* The broker's HTTP routes. Each turns a request into one call of the service, which runs on the
 * dispatcher's threads, and that call's response into an answer. */
#ifndef BERTH_SERVICE_GATEWAY_H
#define BERTH_SERVICE_GATEWAY_H

#include "bus/http_server.h"

/* Both functions run under a guard of the request's arena, and must not block. A failure of either,
 * or of the call, becomes the answer. */
struct route {
    const char *method;
    const char *path;    /* one that ends in a slash takes all targets that start with it */
    uint32_t timeout_ms; /* 0: the service's default */

    /* Makes the request of a method of the service. NULL if the route needs no call. */
    int (*ask)(const struct http_request *request, const ProtobufCMessage **out,
               struct berth_error *err);
    /* asked and answered are the call's messages; NULL if there was none. */
    int (*respond)(struct arena *arena, const void *asked, const void *answered,
                   struct http_response *out, struct berth_error *err);
};

extern const struct route route_health;
extern const struct route route_readiness;
extern const struct route route_mcad_allocate;
extern const struct route route_mcad_release;
extern const struct route route_mcad_trees;

/* Its context is the dispatcher. */
http_receiver gateway_receive;

#endif
