#include "replay/verify_forest.h"

#include <inttypes.h>

#include "forest/state.h"
#include "ledger/blob.h"

static bool has_bytes(struct arena *arena, const ProtobufCMessage *message,
                      ProtobufCBinaryData bytes)
{
    const ProtobufCBinaryData packed = pb_pack(arena, message);

    return packed.len == bytes.len &&
           (bytes.len == 0 || memcmp(packed.data, bytes.data, bytes.len) == 0);
}

static int find_state(const struct forest_trail *trail, struct arena *arena, const pb_entry *entry,
                      pb_forest_state **out, struct berth_error *err)
{
    const bool is_known = !trail->is_lost && entry->previous_sequence == trail->sequence;

    *out = entry->forest_before;
    if (entry->previous_sequence < trail->sequence)
        return error_set(err, BERTH_DATA_LOSS,
                         "it claims to follow entry %" PRIu64
                         " of the forest, and follows %" PRIu64,
                         entry->previous_sequence, trail->sequence);
    if (*out == NULL && !is_known)
        return error_set(err, BERTH_DATA_LOSS,
                         "it cannot be checked: the forest after entry %" PRIu64 " is not known",
                         entry->previous_sequence);
    if (*out == NULL)
        return pb_unpack(arena, PB_DESCRIPTOR(forest_state), trail->state.data, trail->state.len,
                         out, err);
    if (is_known && !has_bytes(arena, &(*out)->base, trail->state))
        return error_set(err, BERTH_DATA_LOSS,
                         "the forest that it began with is not the one that entry %" PRIu64 " left",
                         trail->sequence);
    return BERTH_OK;
}

static int change_again(const struct forest_trail *trail, struct arena *arena,
                        const pb_entry *entry, ProtobufCBinaryData *state, struct berth_error *err)
{
    pb_forest_change replayed = *entry->forest;
    pb_forest_state *before;
    pb_forest_state *after;

    TRY(find_state(trail, arena, entry, &before, err));
    replayed.allocate_response = NULL;
    replayed.release_response = NULL;

    const int status = forest_perform(arena, before, &replayed, &after, err);
    if (status == BERTH_INVALID_ARGUMENT)
        return error_set(err, BERTH_ABORTED, "its call is refused: %s", err->message);
    TRY(status);
    if (after == NULL || !has_bytes(arena, &replayed.base, pb_pack(arena, &entry->forest->base)))
        return error_set(err, BERTH_ABORTED, "the answer to its call is not that of replay");
    *state = pb_pack(arena, &after->base);
    if (!digest_matches(entry->answer_digest, *state))
        return error_set(err, BERTH_ABORTED, "the forest that it left is not that of replay");
    return BERTH_OK;
}

int forest_trail_follow(struct forest_trail *trail, struct arena *arena, const pb_entry *entry,
                        struct berth_error *err)
{
    ProtobufCBinaryData state;
    const int status = change_again(trail, arena, entry, &state, err);

    trail->sequence = entry->sequence;
    trail->is_lost = status != BERTH_OK;
    TRY(status);
    arena_free(&trail->arena);
    trail->state =
        (ProtobufCBinaryData){state.len, arena_copy(&trail->arena, state.data, state.len)};
    return BERTH_OK;
}
