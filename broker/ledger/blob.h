/* Digests, compression and random names: how bytes are prepared for Redis. */
#ifndef BERTH_LEDGER_BLOB_H
#define BERTH_LEDGER_BLOB_H

#include <stdbool.h>

#include "wire/message.h"

/* SHA-256, in hexadecimal. */
struct digest {
    char text[65];
};

struct digest digest_of(ProtobufCBinaryData bytes);
bool digest_matches(const char *digest, ProtobufCBinaryData bytes);
bool digest_is_valid(const char *text);

/* 128 random bits, in hexadecimal. */
struct token {
    char text[33];
};

struct token token_random(void);

/* One zstd frame with a checksum, so that damage is noticed. */
int blob_compress(struct arena *arena, ProtobufCBinaryData bytes, ProtobufCBinaryData *out,
                  struct berth_error *err);
int blob_pack(struct arena *arena, const ProtobufCMessage *message, ProtobufCBinaryData *out,
              struct berth_error *err);

/* A frame that has only how bytes differ from base, and needs the same base to be expanded. With an
 * empty base it is as from blob_compress(). */
int blob_compress_change(struct arena *arena, ProtobufCBinaryData base, ProtobufCBinaryData bytes,
                         ProtobufCBinaryData *out, struct berth_error *err);

/* The reverse. All fail with BERTH_DATA_LOSS if the blob is damaged. */
int blob_expand(struct arena *arena, ProtobufCBinaryData blob, ProtobufCBinaryData *out,
                struct berth_error *err);
int blob_expand_change(struct arena *arena, ProtobufCBinaryData base, ProtobufCBinaryData blob,
                       ProtobufCBinaryData *out, struct berth_error *err);
int blob_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                ProtobufCBinaryData blob, void *out, struct berth_error *err);

#endif
