#include "ledger/inputs.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "ledger/redis.h"
#include "wire/service.h"

/* Before compression, and such that even a piece that does not shrink stays within 512 KiB. */
#define PIECE_SIZE ((size_t)500 << 10)

static int put_piece(struct ledger *ledger, struct arena *arena, const char *digest,
                     ProtobufCBinaryData piece, struct berth_error *err)
{
    const struct arena_mark mark = arena_mark(arena);
    ProtobufCBinaryData blob;

    TRY(blob_compress(arena, piece, &blob, err));
    TRY(redis_command(ledger, NULL, err, "SET " KEY_PIECE " %b", digest, blob.data, blob.len));
    arena_rewind(arena, mark);
    return BERTH_OK;
}

int ledger_put_input(struct ledger *ledger, struct arena *arena, const char *digest,
                     ProtobufCBinaryData content, struct berth_error *err)
{
    pb_stored_input *stored = PB_NEW(arena, stored_input);

    stored->size = content.len;
    stored->piece_digests = ARENA_ARRAY(arena, char *, content.len / PIECE_SIZE + 1);
    for (size_t start = 0; start < content.len; start += PIECE_SIZE) {
        const size_t left = content.len - start;
        const ProtobufCBinaryData piece = {left < PIECE_SIZE ? left : PIECE_SIZE,
                                           content.data + start};
        char *piece_digest =
            arena_strdup(arena, piece.len == content.len ? digest : digest_of(piece).text);

        TRY(put_piece(ledger, arena, piece_digest, piece, err));
        stored->piece_digests[stored->n_piece_digests++] = piece_digest;
    }

    /* Last, so that whoever finds the list finds its pieces. */
    const ProtobufCBinaryData list = pb_pack(arena, &stored->base);
    return redis_command(ledger, NULL, err, "SET " KEY_INPUT " %b", digest, list.data, list.len);
}

static int append_piece(struct ledger *ledger, const char *digest, struct text *content,
                        struct berth_error *err)
{
    const redisReply *reply;
    ProtobufCBinaryData piece;

    TRY(redis_command(ledger, &reply, err, "GET " KEY_PIECE, digest));
    if (reply->type == REDIS_REPLY_NIL)
        return error_set(err, BERTH_DATA_LOSS, "a piece of it is missing");
    TRY(blob_expand(content->arena, reply_bytes(reply), &piece, err));
    text_add_bytes(content, piece.data, piece.len);
    return BERTH_OK;
}

static int get_input(struct ledger *ledger, struct arena *arena, const char *digest,
                     ProtobufCBinaryData *content, struct berth_error *err)
{
    const redisReply *list;
    pb_stored_input *stored;

    TRY(redis_command(ledger, &list, err, "GET " KEY_INPUT, digest));
    if (list->type == REDIS_REPLY_NIL)
        return error_set(err, BERTH_NOT_FOUND, "it is not stored");
    if (pb_unpack(arena, PB_DESCRIPTOR(stored_input), list->str, list->len, &stored, err) != 0)
        return error_set(err, BERTH_DATA_LOSS, "its list of pieces cannot be read");

    struct text joined = {.arena = arena};
    for (size_t i = 0; i < stored->n_piece_digests; i++)
        TRY(append_piece(ledger, stored->piece_digests[i], &joined, err));
    *content = (ProtobufCBinaryData){joined.length, (uint8_t *)text_string(&joined)};
    if (content->len != stored->size || !text_equal(digest_of(*content).text, digest))
        return error_set(err, BERTH_DATA_LOSS, "what is stored has another digest");
    return BERTH_OK;
}

int ledger_get_input(struct ledger *ledger, struct arena *arena, const char *digest,
                     ProtobufCBinaryData *content, struct berth_error *err)
{
    const int status = get_input(ledger, arena, digest, content, err);

    if (status == BERTH_NOT_FOUND || status == BERTH_DATA_LOSS)
        error_prefix(err, "input %s", digest);
    return status;
}

int ledger_load_input(struct ledger *ledger, struct arena *arena, const char *digest,
                      const ProtobufCMessageDescriptor *type, void *out, struct berth_error *err)
{
    ProtobufCBinaryData content;

    TRY(ledger_get_input(ledger, arena, digest, &content, err));
    return pb_unpack(arena, type, content.data, content.len, out, err);
}

static void keep_input(struct ledger *ledger, const char *digest, ProtobufCBinaryData content)
{
    struct kept_input *kept = &ledger->kept_inputs[ledger->next_kept];
    uint8_t *bytes = content.len <= PIECE_SIZE ? malloc(content.len + 1) : NULL;

    if (bytes == NULL)
        return;
    free(kept->bytes);
    kept->bytes = memcpy(bytes, content.data, content.len);
    kept->size = content.len;
    snprintf(kept->digest, sizeof kept->digest, "%s", digest);
    ledger->next_kept = (ledger->next_kept + 1) % LEDGER_KEPT_INPUTS;
}

int ledger_load_lasting_input(struct ledger *ledger, struct arena *arena, const char *digest,
                              const ProtobufCMessageDescriptor *type, void *out,
                              struct berth_error *err)
{
    for (size_t i = 0; i < LEDGER_KEPT_INPUTS; i++) {
        const struct kept_input *kept = &ledger->kept_inputs[i];

        if (kept->bytes != NULL && text_equal(kept->digest, digest))
            return pb_unpack(arena, type, kept->bytes, kept->size, out, err);
    }

    ProtobufCBinaryData content;
    TRY(ledger_get_input(ledger, arena, digest, &content, err));
    keep_input(ledger, digest, content);
    return pb_unpack(arena, type, content.data, content.len, out, err);
}
