#include "ledger/inputs.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "ledger/pieces.h"

#define LARGEST_KEPT ((size_t)512 << 10)

int ledger_get_input(struct ledger *ledger, struct arena *arena, const char *digest,
                     ProtobufCBinaryData *content, struct berth_error *err)
{
    int status = ledger_assemble_input(ledger, arena, digest, content, err);

    if (status == BERTH_OK && !digest_matches(digest, *content))
        status = error_set(err, BERTH_DATA_LOSS, "what is stored has another digest");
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
    uint8_t *bytes = content.len <= LARGEST_KEPT ? malloc(content.len + 1) : NULL;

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
