/* An input is a stack of layers, each a zstd frame in one or more pieces. The lowest is a whole
 * snapshot, and each other has only how a later one differs from the one below it. Cutting by
 * position would share little: pods refer to their workloads by index, so one job that ends changes
 * the bytes of most pods.
 *
 * The snapshots since the last whole one are numbered from 1, and each lies on the one whose number
 * is its own without the lowest bit: 7 on 6, 6 on 4, 4 on 0. So none has more than seven layers,
 * and each needs nothing but its forerunner's lower layers and one of its own.
 *
 * A layout is that number, and then the digests of the pieces: with a space before each layer, and
 * commas within one. */
#include "ledger/pieces.h"

#include <stdlib.h>

#include "base/text.h"
#include "ledger/redis.h"

#define PIECE_SIZE ((size_t)512 << 10)

/* Below this, a layer would save less than it costs in keys and round trips. */
#define SMALLEST_LAYERED ((size_t)32 << 10)

enum {
    SERIES_LENGTH = 64,
    LAYER_LIMIT = 7,
    STAGED_MS = 10 * 60 * 1000,
    READ_ATTEMPTS = 3,
};

struct layout {
    const char *text;
    unsigned number;
    const char *layers[LAYER_LIMIT];
    size_t layer_count;
};

/* What the lower layers of an input come to. */
struct foundation {
    ProtobufCBinaryData content;
    size_t lowest_bytes; /* compressed */
};

static size_t layers_of_number(unsigned number)
{
    return (size_t)__builtin_popcount(number) + 1;
}

static int read_layout(struct ledger *ledger, struct arena *arena, const char *digest,
                       struct layout *out, struct berth_error *err)
{
    const redisReply *reply;

    TRY(redis_command(ledger, &reply, err, "HGET " KEY_INPUT " layout", digest));
    if (reply->type == REDIS_REPLY_NIL)
        return error_set(err, BERTH_NOT_FOUND, "it is not stored");

    char *rest;
    *out = (struct layout){.text = reply_text(arena, reply)};
    out->number = (unsigned)strtoul(reply_text(arena, reply), &rest, 10);
    for (const char *layer; out->layer_count < LAYER_LIMIT && (layer = strtok_r(rest, " ", &rest));)
        out->layers[out->layer_count++] = layer;
    if (out->number >= SERIES_LENGTH || out->layer_count != layers_of_number(out->number))
        return error_set(err, BERTH_DATA_LOSS, "its list of pieces cannot be read");
    return BERTH_OK;
}

static int fetch_layer(struct ledger *ledger, struct arena *arena, const char *layer,
                       ProtobufCBinaryData *frame, struct berth_error *err)
{
    struct text joined = {.arena = arena};
    char *rest = arena_strdup(arena, layer);

    for (const char *digest; (digest = strtok_r(rest, ",", &rest)) != NULL;) {
        const redisReply *piece;

        TRY(redis_command(ledger, &piece, err, "GET " KEY_PIECE, digest));
        if (piece->type == REDIS_REPLY_NIL)
            return error_set(err, BERTH_DATA_LOSS, "a piece of it is missing");
        text_add_bytes(&joined, piece->str, piece->len);
    }
    *frame = (ProtobufCBinaryData){joined.length, (uint8_t *)joined.bytes};
    return BERTH_OK;
}

/* The result is in the arena. What is below it passes through two arenas in turn, so that no more
 * than two layers are expanded at once. */
static int stack_layers(struct ledger *ledger, struct arena *arena, const struct layout *layout,
                        size_t count, struct foundation *out, struct berth_error *err)
{
    struct arena turns[2] = {{0}};
    int status = BERTH_OK;

    *out = (struct foundation){0};
    for (size_t i = 0; i < count && status == BERTH_OK; i++) {
        struct arena *turn = &turns[i % 2];
        ProtobufCBinaryData frame = {0};

        arena_free(turn);
        status = fetch_layer(ledger, turn, layout->layers[i], &frame, err);
        if (status == BERTH_OK)
            status = blob_expand_change(i + 1 == count ? arena : turn, out->content, frame,
                                        &out->content, err);
        if (i == 0)
            out->lowest_bytes = frame.len;
    }
    arena_free(&turns[0]);
    arena_free(&turns[1]);
    return status;
}

/* An input that is stored again gets a new layout, and the pieces of the old one may go while they
 * are being read. */
int ledger_assemble_input(struct ledger *ledger, struct arena *arena, const char *digest,
                          ProtobufCBinaryData *content, struct berth_error *err)
{
    const char *tried = "";
    int status = BERTH_DATA_LOSS;

    for (int attempt = 0; attempt < READ_ATTEMPTS && status == BERTH_DATA_LOSS; attempt++) {
        struct layout layout;
        struct foundation whole;

        TRY(read_layout(ledger, arena, digest, &layout, err));
        if (text_equal(layout.text, tried))
            break;
        tried = layout.text;
        status = stack_layers(ledger, arena, &layout, layout.layer_count, &whole, err);
        *content = whole.content;
    }
    return status;
}

/* A piece that is there already may be in use, so it must not get a time to expire. */
static int put_piece(struct ledger *ledger, const char *digest, ProtobufCBinaryData piece,
                     struct berth_error *err)
{
    const redisReply *last;

    TRY(redis_command(ledger, &last, err, "SET " KEY_PIECE " %b NX GET PX %d", digest, piece.data,
                      piece.len, STAGED_MS));
    if (last->type == REDIS_REPLY_NIL ||
        (last->len == piece.len && memcmp(last->str, piece.data, piece.len) == 0))
        return BERTH_OK;
    return redis_command(ledger, NULL, err, "SET " KEY_PIECE " %b XX KEEPTTL", digest, piece.data,
                         piece.len);
}

static int put_layer(struct ledger *ledger, ProtobufCBinaryData frame, struct text *layout,
                     struct berth_error *err)
{
    for (size_t start = 0; start < frame.len; start += PIECE_SIZE) {
        const size_t left = frame.len - start;
        const ProtobufCBinaryData piece = {left < PIECE_SIZE ? left : PIECE_SIZE,
                                           frame.data + start};
        const struct digest digest = digest_of(piece);

        TRY(put_piece(ledger, digest.text, piece, err));
        text_printf(layout, "%c%s", start == 0 ? ' ' : ',', digest.text);
    }
    return BERTH_OK;
}

/* Leaves the layout empty if the input is better stored whole. */
static int lay_on_forerunner(struct ledger *ledger, struct arena *arena,
                             ProtobufCBinaryData content, const char *digest,
                             const char *forerunner, struct text *layout, struct berth_error *err)
{
    struct layout last;
    struct foundation below;
    ProtobufCBinaryData frame;

    TRY(read_layout(ledger, arena, forerunner, &last, err));
    if (text_equal(digest, forerunner)) {
        TRY(stack_layers(ledger, arena, &last, last.layer_count, &below, err));
        if (below.content.len == content.len &&
            memcmp(below.content.data, content.data, content.len) == 0)
            text_add(layout, last.text);
        return BERTH_OK;
    }

    const unsigned number = last.number + 1;
    const size_t shared = layers_of_number(number) - 1;
    if (number == SERIES_LENGTH)
        return BERTH_OK;
    TRY(stack_layers(ledger, arena, &last, shared, &below, err));
    TRY(blob_compress_change(arena, below.content, content, &frame, err));
    if (frame.len > below.lowest_bytes / 2)
        return BERTH_OK;

    text_printf(layout, "%u", number);
    for (size_t i = 0; i < shared; i++)
        text_printf(layout, " %s", last.layers[i]);
    return put_layer(ledger, frame, layout, err);
}

int ledger_stage_input(struct ledger *ledger, struct arena *arena, ProtobufCBinaryData content,
                       const char *forerunner, struct staged_input *out, struct berth_error *err)
{
    struct text layout = {.arena = arena};

    out->digest = arena_strdup(arena, digest_of(content).text);
    if (content.len >= SMALLEST_LAYERED && forerunner[0] != '\0') {
        const int status =
            lay_on_forerunner(ledger, arena, content, out->digest, forerunner, &layout, err);

        if (status == BERTH_NOT_FOUND || status == BERTH_DATA_LOSS)
            layout.length = 0;
        else
            TRY(status);
    }
    if (layout.length == 0) {
        ProtobufCBinaryData frame;

        text_add(&layout, "0");
        TRY(blob_compress(arena, content, &frame, err));
        TRY(put_layer(ledger, frame, &layout, err));
    }
    out->layout = text_string(&layout);
    return BERTH_OK;
}
