/* The server's side of HTTP/1.1, with TLS or without. It hands on whole requests, and knows no
 * route. docs/http.md has its limits. */
#ifndef BERTH_BUS_HTTP_SERVER_H
#define BERTH_BUS_HTTP_SERVER_H

#include "bus/endpoint.h"
#include "bus/http.h"
#include "bus/tls.h"

struct http_server;

/* Both functions run on the connection's own thread, under a guard of the request's arena, and may
 * block. A failure becomes the answer; http_refuse() chooses its status. */
struct http_handler {
    /* Sees a request before its body is read, and says how many bytes that may have. */
    int (*admit)(void *context, const struct http_request *request, size_t *body_limit,
                 struct http_response *refusal, struct berth_error *err);
    int (*answer)(void *context, const struct http_request *request, struct http_response *out,
                  struct berth_error *err);
    void *context;
};

/* What it points to must outlive the server. */
struct http_settings {
    struct endpoint address;
    struct tls_identity tls; /* used if the address is https:// */

    /* Host must be an IP address, localhost, the address's host or one of these names. That keeps
     * out a web page whose name has been made to resolve to this machine. */
    const char *own_name; /* optional */
    const char *const *names;
    size_t name_count;
    bool takes_any_host;
};

/* Updates the address's port. */
int http_server_create(struct http_server **out, struct http_settings *settings,
                       struct http_handler handler, struct berth_error *err);

/* Closes all connections, and waits for the handlers that are running. */
void http_server_destroy(struct http_server *server);

#endif
