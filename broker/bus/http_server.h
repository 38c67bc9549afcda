/* The server's side of HTTP/1.1. It hands on whole requests, and knows no route. */
#ifndef BERTH_BUS_HTTP_SERVER_H
#define BERTH_BUS_HTTP_SERVER_H

#include "bus/endpoint.h"
#include "wire/message.h"

struct http_server;

/* A request that has not been answered yet. It and its arena last until it is. */
struct http_request {
    const char *method;
    const char *target; /* as it was sent, with its query and escapes */
    ProtobufCBinaryData body;
    struct arena *arena; /* it has a limit, so use it under a guard */
};

struct http_response {
    uint16_t status;
    const char *content_type; /* NULL if there is no body */
    ProtobufCBinaryData body;
    const char *allow; /* with the status 405 */
};

/* Runs on one of NNG's threads, and must not block. */
typedef void http_receiver(void *context, struct http_request *request);

struct http_settings {
    struct endpoint address;
    /* If not, Host must be an IP address, localhost or the address's host. That keeps out a web
     * page whose name has been made to resolve to this machine. */
    bool takes_any_host;
};

/* Requests that are too large, chunked, or from another site's page are answered here.
 * Updates the address's port. */
int http_server_create(struct http_server **out, struct http_settings *settings,
                       http_receiver *receiver, void *context, struct berth_error *err);

/* Every request that the receiver has had must have been answered. It gets none after this. */
void http_server_destroy(struct http_server *server);

/* NULL if it has none. */
const char *http_header(const struct http_request *request, const char *name);

/* Exactly one of these two for each request, from any thread, and outside its arena's guard. */
void http_answer(struct http_request *request, const struct http_response *response);
void http_fail(struct http_request *request, const struct berth_error *err);

/* A failure, as the Connect protocol has it: {"code": "not_found", "message": "..."}. */
struct http_response http_failure(struct arena *arena, const struct berth_error *err);

#endif
