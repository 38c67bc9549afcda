/* An HTTP listener with a table of routes: a broker's, a worker's or a bridge's. */
#ifndef BERTH_SERVICE_GATEWAY_H
#define BERTH_SERVICE_GATEWAY_H

#include "bus/http_server.h"
#include "metrics/exporter.h"
#include "service/access.h"
#include "service/dispatcher.h"

/* MCAD's client sends no credentials. */
enum mcad_exposure {
    MCAD_ROUTES_GUARDED, /* by the tokens, if there are any */
    MCAD_ROUTES_OPEN,
    MCAD_ROUTES_OFF,
};

/* It must not move or change while it is open. */
struct gateway {
    struct http_settings http;         /* with no host, there is no listener */
    const struct route *const *routes; /* ends with NULL */
    struct access *access;             /* NULL if there are no tokens */
    struct dispatcher *dispatcher;     /* a broker's */
    struct exporter *exporter;
    enum mcad_exposure mcad;
    void *context; /* for the routes */

    struct http_server *server;
    bool is_on_loopback;
};

/* One request on its way through a route. */
struct passage {
    const struct gateway *gateway;
    const struct http_request *request;
    struct arena *arena; /* the request's, under a guard */
    const char *token;   /* the bearer's; empty if there is none */
};

/* Runs as an http_handler's functions do. */
typedef int route_step(const struct passage *passage, struct http_response *out,
                       struct berth_error *err);

struct route {
    const char *method;
    const char *path;  /* one like /folder/ takes all targets that start with it */
    route_step *admit; /* before the body is read; NULL if anybody may ask */
    route_step *serve;
    size_t body_limit;
};

extern const struct route route_health;
extern const struct route route_readiness;
extern const struct route route_last_readiness;
extern const struct route route_metrics;
extern const struct route route_targets;
extern const struct route route_connect;
extern const struct route route_page;
extern const struct route route_page_files;
extern const struct route route_mcad_allocate;
extern const struct route route_mcad_release;
extern const struct route route_mcad_trees;

/* Updates the address's port. */
int gateway_open(struct gateway *gateway, struct berth_error *err);

/* Stop the dispatcher first. Also takes a gateway that is not open. */
void gateway_close(struct gateway *gateway);

/* Admits anybody on loopback, and otherwise those who may read. */
route_step gateway_admit_monitor;

/* The envelope of a call for this request, with its token and its Idempotency-Key. */
pb_call *passage_envelope(const struct passage *passage, const char *method);

/* Makes the call that takes this type of request, for a route that has done its own admitting.
 * *response, a pointer to the method's response type, lives in the arena. A timeout of 0 is the
 * service's default. */
int passage_call(const struct passage *passage, const ProtobufCMessage *request,
                 uint32_t timeout_ms, void *response, struct berth_error *err);

#endif
