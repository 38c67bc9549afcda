#include "bus/http_body.h"

#include <stdlib.h>
#include <string.h>

enum {
    GZIP_WINDOW = MAX_WBITS + 16, /* zlib's way to ask for gzip's header */
    GZIP_MEMORY_LEVEL = 8,        /* its default */
    INFLATED_STEP = 64 * 1024,
};

static int out_of_memory(struct berth_error *err)
{
    return error_set(err, BERTH_UNAVAILABLE, "no memory for the body");
}

int http_body_refuse_size(size_t limit, struct berth_error *err)
{
    return error_set(err, BERTH_RESOURCE_EXHAUSTED, "the body is over the limit of %zu bytes",
                     limit);
}

static int append(struct http_body *body, const uint8_t *bytes, size_t size,
                  struct berth_error *err)
{
    const size_t length = body->content.len + size;

    if (length > body->limit)
        return http_body_refuse_size(body->limit, err);
    if (length > body->capacity) {
        uint8_t *larger = realloc(body->content.data, 2 * length);

        if (larger == NULL)
            return out_of_memory(err);
        body->content.data = larger;
        body->capacity = 2 * length;
    }
    if (size > 0)
        memcpy(body->content.data + body->content.len, bytes, size);
    body->content.len = length;
    return BERTH_OK;
}

/* Output is never left pending when the input has run out for good, since gzip's checksum follows
 * the data, and is only taken after them. */
static int inflate_some(struct http_body *body, ProtobufCBinaryData *bytes, struct berth_error *err)
{
    z_stream *stream = &body->inflater;
    uint8_t piece[INFLATED_STEP];

    if (stream->state == NULL && inflateInit2(stream, GZIP_WINDOW) != Z_OK)
        return out_of_memory(err);
    stream->next_in = bytes->data;
    stream->avail_in = (uInt)bytes->len;
    stream->next_out = piece;
    stream->avail_out = sizeof piece;

    const int result = inflate(stream, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        return out_of_memory(err);
    if (result != Z_OK && result != Z_STREAM_END)
        return error_set(err, BERTH_INVALID_ARGUMENT, "the body is not gzip: %s",
                         stream->msg != NULL ? stream->msg : zError(result));

    const size_t size = sizeof piece - stream->avail_out;
    bytes->data += bytes->len - stream->avail_in;
    bytes->len = stream->avail_in;
    stream->next_out = NULL;
    body->is_inside_member = result != Z_STREAM_END;
    if (!body->is_inside_member)
        inflateReset(stream);
    return append(body, piece, size, err);
}

int http_body_add(struct http_body *body, ProtobufCBinaryData *bytes, struct berth_error *err)
{
    if (body->is_gzip)
        return inflate_some(body, bytes, err);

    TRY(append(body, bytes->data, bytes->len, err));
    bytes->len = 0;
    return BERTH_OK;
}

int http_body_check_end(const struct http_body *body, struct berth_error *err)
{
    if (body->is_inside_member)
        return error_set(err, BERTH_INVALID_ARGUMENT, "the body's gzip is cut short");
    return BERTH_OK;
}

void http_body_clear(struct http_body *body)
{
    if (body->inflater.state != NULL)
        inflateEnd(&body->inflater);
    free(body->content.data);
    *body = (struct http_body){0};
}

bool http_gzip(struct arena *arena, ProtobufCBinaryData plain, ProtobufCBinaryData *out)
{
    z_stream stream = {.next_in = plain.data, .avail_in = (uInt)plain.len};

    if (plain.len > INT32_MAX || deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                                              GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    stream.avail_out = (uInt)deflateBound(&stream, plain.len);

    uint8_t *packed = arena_try_alloc(arena, stream.avail_out);
    stream.next_out = packed;

    const bool is_done = packed != NULL && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    if (is_done)
        *out = (ProtobufCBinaryData){stream.total_out, packed};
    deflateEnd(&stream);
    return is_done;
}
