/* HTTP's requests and answers, as a route sees them. */
#ifndef BERTH_BUS_HTTP_H
#define BERTH_BUS_HTTP_H

#include <stdbool.h>

#include "base/vector.h"
#include "wire/message.h"

struct http_field {
    const char *name;
    const char *value;
};

/* All of it lasts until the answer has been sent. */
struct http_request {
    const char *method;
    const char *target; /* as it was sent, with its query and escapes */
    VECTOR(struct http_field) headers;
    ProtobufCBinaryData body; /* no longer compressed */
    struct arena *arena;
};

enum {
    HTTP_RESPONSE_HEADER_LIMIT = 6
};

struct http_response {
    uint16_t status;
    const char *content_type; /* NULL if there is no body */
    ProtobufCBinaryData body;
    struct http_field headers[HTTP_RESPONSE_HEADER_LIMIT]; /* the unused ones have no name */
};

/* The first of that name; NULL if there is none. */
const char *http_header(const struct http_request *request, const char *name);

/* Whether a header's value, less any parameters, is this word: "application/json; charset=utf-8" is
 * "application/json". A value that is NULL is none. */
bool http_value_is(const char *value, const char *word);

/* Whether an Accept-Encoding header allows gzip. */
bool http_accepts_gzip(const struct http_request *request);

void http_add_header(struct http_response *response, const char *name, const char *value);

/* The Connect protocol's word for a failure's status, such as "not_found". */
const char *http_code_name(int status);

/* Gives the response the body that the Connect protocol has for a failure, {"code": "not_found",
 * "message": "..."}, and the status that goes with the code unless it has one. It needs no guard.
 */
void http_describe_failure(struct arena *arena, const struct berth_error *err,
                           struct http_response *response);

/* As error_set(), for a failure whose HTTP status says more than its code does. */
#define http_refuse(response, http_status, err, code, ...) \
    ((response)->status = (http_status), error_set((err), (code), __VA_ARGS__))

#endif
