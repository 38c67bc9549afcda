#include "ledger/blob.h"

#include <gnutls/crypto.h>
#include <pthread.h>
#include <string.h>
#include <sys/random.h>
#include <zstd.h>

/* No blob expands to more, so a damaged header cannot ask for all the memory. */
#define EXPANDED_LIMIT ((size_t)512 << 20)

enum {
    LEVEL = 1,
    CHANGE_LEVEL = 3,
    /* It builds no tables for literals, which would take most of a small blob's time. */
    QUICK_LEVEL = -1,
    SMALL_BLOB = 16 << 10,
};

static void write_hex(const uint8_t *bytes, size_t count, char *text)
{
    static const char digits[] = "0123456789abcdef";

    for (size_t i = 0; i < count; i++) {
        text[2 * i] = digits[bytes[i] >> 4];
        text[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    text[2 * count] = '\0';
}

struct digest digest_of(ProtobufCBinaryData bytes)
{
    uint8_t sum[32];
    struct digest digest;

    /* Unlike Mbed TLS, GnuTLS uses the processor's instructions for it. */
    BERTH_ASSERT(gnutls_hash_fast(GNUTLS_DIG_SHA256, bytes.data, bytes.len, sum) == 0);
    write_hex(sum, sizeof sum, digest.text);
    return digest;
}

bool digest_matches(const char *digest, ProtobufCBinaryData bytes)
{
    return strcmp(digest_of(bytes).text, digest) == 0;
}

bool digest_is_valid(const char *text)
{
    const size_t digits = strspn(text, "0123456789abcdef");

    return digits == sizeof(struct digest) - 1 && text[digits] == '\0';
}

struct token token_random(void)
{
    uint8_t bits[16];
    struct token token;

    BERTH_ASSERT(getentropy(bits, sizeof bits) == 0);
    write_hex(bits, sizeof bits, token.text);
    return token;
}

/* Each thread keeps its contexts, since making one costs more than a small blob does. */
static pthread_key_t compressor_key;
static pthread_key_t decompressor_key;
static pthread_once_t keys_once = PTHREAD_ONCE_INIT;

static void free_compressor(void *compressor)
{
    ZSTD_freeCCtx(compressor);
}

static void free_decompressor(void *decompressor)
{
    ZSTD_freeDCtx(decompressor);
}

static void create_keys(void)
{
    BERTH_ASSERT(pthread_key_create(&decompressor_key, free_decompressor) == 0);
    BERTH_ASSERT(pthread_key_create(&compressor_key, free_compressor) == 0);
}

/* NULL without memory. */
static ZSTD_CCtx *compressor(void)
{
    pthread_once(&keys_once, create_keys);

    ZSTD_CCtx *context = pthread_getspecific(compressor_key);
    if (context == NULL && (context = ZSTD_createCCtx()) != NULL) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        BERTH_ASSERT(pthread_setspecific(compressor_key, context) == 0);
    }
    return context;
}

/* Likewise. */
static ZSTD_DCtx *decompressor(void)
{
    pthread_once(&keys_once, create_keys);

    ZSTD_DCtx *context = pthread_getspecific(decompressor_key);
    if (context == NULL && (context = ZSTD_createDCtx()) != NULL)
        BERTH_ASSERT(pthread_setspecific(decompressor_key, context) == 0);
    return context;
}

/* context is NULL if there was no memory for one. */
static int compress(ZSTD_CCtx *context, struct arena *arena, ProtobufCBinaryData bytes,
                    ProtobufCBinaryData *out, struct berth_error *err)
{
    if (bytes.len > EXPANDED_LIMIT)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED,
                         "%zu bytes are over the limit of %zu MiB for one record", bytes.len,
                         EXPANDED_LIMIT >> 20);

    const size_t room = ZSTD_compressBound(bytes.len);
    out->data = arena_try_alloc(arena, room);
    if (context == NULL || out->data == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory to compress %zu bytes",
                         bytes.len);

    out->len = ZSTD_compress2(context, out->data, room, bytes.data, bytes.len);
    if (ZSTD_isError(out->len))
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "cannot compress: %s",
                         ZSTD_getErrorName(out->len));
    return BERTH_OK;
}

int blob_compress(struct arena *arena, ProtobufCBinaryData bytes, ProtobufCBinaryData *out,
                  struct berth_error *err)
{
    ZSTD_CCtx *context = compressor();

    if (context != NULL)
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel,
                               bytes.len < SMALL_BLOB ? QUICK_LEVEL : LEVEL);
    return compress(context, arena, bytes, out, err);
}

static int bits_to_count(size_t count)
{
    int bits = 0;

    for (; count > 0; count >>= 1)
        bits++;
    return bits;
}

/* A record's earlier self is a whole snapshot away, so the window and the table must reach that
 * far. The table takes about as much memory as the base, and is not kept. */
int blob_compress_change(struct arena *arena, ProtobufCBinaryData base, ProtobufCBinaryData bytes,
                         ProtobufCBinaryData *out, struct berth_error *err)
{
    if (base.len < SMALL_BLOB)
        return blob_compress(arena, bytes, out, err);

    ZSTD_CCtx *context = ZSTD_createCCtx();
    if (context != NULL) {
        ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
        ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, CHANGE_LEVEL);
        ZSTD_CCtx_setParameter(context, ZSTD_c_windowLog, bits_to_count(base.len + bytes.len));
        ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, bits_to_count(base.len) - 2);
        ZSTD_CCtx_refPrefix(context, base.data, base.len);
    }

    const int status = compress(context, arena, bytes, out, err);
    ZSTD_freeCCtx(context);
    return status;
}

int blob_pack(struct arena *arena, const ProtobufCMessage *message, ProtobufCBinaryData *out,
              struct berth_error *err)
{
    return blob_compress(arena, pb_pack(arena, message), out, err);
}

int blob_expand_change(struct arena *arena, ProtobufCBinaryData base, ProtobufCBinaryData blob,
                       ProtobufCBinaryData *out, struct berth_error *err)
{
    /* zstd's values for "unknown" and "error" are over the limit too. */
    const unsigned long long size = ZSTD_getFrameContentSize(blob.data, blob.len);
    if (size > EXPANDED_LIMIT)
        return error_set(err, BERTH_DATA_LOSS, "it is not a zstd frame that berth wrote");

    out->data = arena_try_alloc(arena, size + 1);
    ZSTD_DCtx *context = out->data != NULL ? decompressor() : NULL;
    if (context == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory to expand %llu bytes", size);

    ZSTD_DCtx_refPrefix(context, base.data, base.len);
    out->len = ZSTD_decompressDCtx(context, out->data, size, blob.data, blob.len);
    if (ZSTD_isError(out->len))
        return error_set(err, BERTH_DATA_LOSS, "it cannot be decompressed: %s",
                         ZSTD_getErrorName(out->len));
    return BERTH_OK;
}

int blob_expand(struct arena *arena, ProtobufCBinaryData blob, ProtobufCBinaryData *out,
                struct berth_error *err)
{
    return blob_expand_change(arena, (ProtobufCBinaryData){0}, blob, out, err);
}

int blob_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type,
                ProtobufCBinaryData blob, void *out, struct berth_error *err)
{
    ProtobufCBinaryData bytes;
    TRY(blob_expand(arena, blob, &bytes, err));

    const int status = pb_unpack(arena, type, bytes.data, bytes.len, out, err);
    if (status == BERTH_INVALID_ARGUMENT)
        return error_set(err, BERTH_DATA_LOSS, "it is not a %s", type->name);
    return status;
}
