/* JSON that the codec accepts is written as JSON that it accepts, and that means the same. */
#include <stdlib.h>
#include <string.h>

#include "targets.h"
#include "wire/json.h"

static char *written(const ProtobufCMessage *message, enum pb_style style)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    BERTH_ASSERT(stream != NULL && pb_write_text(stream, message, style, NULL) == BERTH_OK);
    fclose(stream);
    return text;
}

static void check_round_trip(const ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    struct arena arena = {0};
    char *json = written(message, PB_JSON_ONE_LINE);
    ProtobufCMessage *reread;
    ProtobufCMessage *unpacked;

    BERTH_ASSERT(pb_read_json(&arena, type, json, strlen(json), &reread, NULL) == BERTH_OK);

    const ProtobufCBinaryData packed = pb_pack(&arena, reread);
    BERTH_ASSERT(pb_unpack(&arena, type, packed.data, packed.len, &unpacked, NULL) == BERTH_OK);

    char *again = written(unpacked, PB_JSON_ONE_LINE);
    BERTH_ASSERT(strcmp(json, again) == 0);
    free(again);
    free(json);
    free(written(message, PB_YAML));
    arena_free(&arena);
}

void fuzz_codec(const char *bytes, size_t size)
{
    static const ProtobufCMessageDescriptor *const types[] = {
        PB_DESCRIPTOR(snapshot),
        PB_DESCRIPTOR(decision_set),
        PB_DESCRIPTOR(ledger_view),
    };

    for (size_t i = 0; i < COUNT_OF(types); i++) {
        struct arena arena = {.limit = FUZZ_ARENA_LIMIT};
        ProtobufCMessage *message;
        struct berth_error err;

        if (pb_read_json(&arena, types[i], bytes, size, &message, &err) == BERTH_OK)
            check_round_trip(message);
        arena_free(&arena);
    }
}
