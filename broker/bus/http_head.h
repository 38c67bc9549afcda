/* What the server checks in every request's head, whatever its route. */
#ifndef BERTH_BUS_HTTP_HEAD_H
#define BERTH_BUS_HTTP_HEAD_H

#include "bus/http_server.h"

/* How the body will come. */
struct http_framing {
    uint64_t length; /* as sent; 0 if it is chunked */
    bool is_chunked;
    bool is_gzip;
};

/* Fails as a handler does, for a request that is ambiguous or from another site's page. */
int http_head_check(const struct http_settings *settings, const struct http_request *request,
                    struct http_framing *framing, struct http_response *refusal,
                    struct berth_error *err);

#endif
