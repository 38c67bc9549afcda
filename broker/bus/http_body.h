/* Bodies, with gzip or without: a request's is collected as it arrives, and an answer's packed. */
#ifndef BERTH_BUS_HTTP_BODY_H
#define BERTH_BUS_HTTP_BODY_H

#include <stdbool.h>

#define ZLIB_CONST
#include <zlib.h>

#include "wire/message.h"

/* It grows with what has come, and not by what was announced. It must not move once it is used. */
struct http_body {
    size_t limit; /* after decompressing */
    bool is_gzip;

    ProtobufCBinaryData content;
    size_t capacity;
    z_stream inflater;
    bool is_inside_member; /* a gzip stream may have several */
};

/* Takes some of the bytes, and leaves the rest in *bytes: a call inflates only a little, so that
 * the caller can keep an eye on memory. Past the limit it fails with BERTH_RESOURCE_EXHAUSTED. */
int http_body_add(struct http_body *body, ProtobufCBinaryData *bytes, struct berth_error *err);

/* Fails if it was cut short. */
int http_body_check_end(const struct http_body *body, struct berth_error *err);

/* Frees the content too. Also takes a zeroed body. */
void http_body_clear(struct http_body *body);

int http_body_refuse_size(size_t limit, struct berth_error *err);

/* Returns false if memory is short. */
bool http_gzip(struct arena *arena, ProtobufCBinaryData plain, ProtobufCBinaryData *out);

#endif
