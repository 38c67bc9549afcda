/* Allocate and Release. A call reads the whole forest, works on it here, and commits only if no
 * other has meanwhile; else it starts again, until its deadline. Calls that change nothing, as
 * refusals do, write nothing. */
#include "service/forest.h"

#include <unistd.h>

#include "base/amount.h"
#include "base/clock.h"
#include "base/text.h"
#include "bus/sizes.h"
#include "engine/engine.h"
#include "forest/describe.h"
#include "forest/state.h"
#include "ledger/blob.h"
#include "ledger/forest.h"

/* Each commit writes all of it, and Redis does nothing else meanwhile. */
#define STATE_LIMIT (8 * MIB)

enum {
    KEY_MEMORY_MS = 10 * 60 * 1000, /* service.proto */
    COMMIT_MEMORY_MS = 60 * 1000,   /* of a call with no key: longer than a retry can take */
    CHECKPOINT_INTERVAL = 100,      /* journal.proto */
    SHORTEST_PAUSE_US = 500,
    LONGEST_PAUSE_US = 50000,
};

struct outcome {
    pb_forest_change *answer; /* it has the response, and may lack the call */
    bool has_changed;
};

static pb_entry *entry_for(const struct service_call *call, const struct stored_forest *read,
                           pb_forest_change *change, const char *digest)
{
    pb_entry *entry = PB_NEW(call->arena, entry);

    entry->format_version = LEDGER_FORMAT;
    entry->engine_version = ENGINE_VERSION;
    entry->previous_sequence = read->sequence;
    entry->worker = pb_string(call->service->broker_id);
    entry->forest = change;
    entry->answer_digest = pb_string(digest);
    if (read->changes % CHECKPOINT_INTERVAL == 0)
        entry->forest_before = read->state;
    return entry;
}

static int pack_state(struct arena *arena, const pb_forest_state *state, ProtobufCBinaryData *out,
                      struct berth_error *err)
{
    *out = pb_pack(arena, &state->base);
    if (out->len > STATE_LIMIT)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED,
                         "the forest would pass the limit of %zu MiB, with %zu consumers",
                         STATE_LIMIT / MIB, state->n_consumers);
    return BERTH_OK;
}

static int try_change(struct service_call *call, struct call_identity identity,
                      pb_forest_change *change, struct outcome *outcome, struct berth_error *err)
{
    struct arena *arena = call->arena;
    struct stored_forest read;
    struct forest_commit commit = {identity, &read};
    pb_forest_state *after;

    TRY(ledger_read_forest(call->ledger, arena, &read, err));
    TRY(forest_perform(arena, read.state, change, &after, err));
    if (after != NULL) {
        if (change->call_case == FOREST_CALL(RELEASE)) /* which no limit may stop */
            commit.state = pb_pack(arena, &after->base);
        else
            TRY(pack_state(arena, after, &commit.state, err));

        const char *digest = arena_strdup(arena, digest_of(commit.state).text);
        if (read.sequence > 0 ? !text_equal(digest, read.digest) : commit.state.len > 0)
            commit.entry = entry_for(call, &read, change, digest);
    }
    *outcome = (struct outcome){change, commit.entry != NULL};
    if (commit.entry == NULL && call->idempotency_key[0] == '\0')
        return BERTH_OK;
    return ledger_commit_forest(call->ledger, arena, &commit, &outcome->answer, err);
}

/* Of a random length, so that those who have collided do not come back together. */
static void pause_after_conflict(int64_t *window_us)
{
    usleep((useconds_t)(clock_ns(CLOCK_MONOTONIC) % *window_us));
    *window_us = amount_min(2 * *window_us, LONGEST_PAUSE_US);
}

static int perform(struct service_call *call, pb_forest_change *change, struct outcome *outcome,
                   struct berth_error *err)
{
    const struct digest fingerprint = digest_of(pb_pack(call->arena, &change->base));
    const struct token commit_id = token_random();
    struct call_identity identity = {call->idempotency_key, fingerprint.text, KEY_MEMORY_MS};
    int64_t window_us = SHORTEST_PAUSE_US;

    if (identity.key[0] == '\0')
        identity = (struct call_identity){commit_id.text, fingerprint.text, COMMIT_MEMORY_MS};
    do {
        const struct arena_mark mark = arena_mark(call->arena);
        const int status = try_change(call, identity, change, outcome, err);

        if (status != BERTH_ABORTED)
            return status;
        arena_rewind(call->arena, mark);
        pause_after_conflict(&window_us);
    } while (clock_steady_ms() < call->deadline_ms);
    return error_set(err, BERTH_DEADLINE_EXCEEDED,
                     "other calls kept changing the forest until this one timed out; it has "
                     "changed nothing");
}

int method_allocate(struct service_call *call, const void *request_message, void *response_message,
                    struct berth_error *err)
{
    struct outcome outcome;

    TRY(perform(call, forest_change_to_allocate(call->arena, request_message), &outcome, err));
    *(pb_allocate_response *)response_message = *outcome.answer->allocate_response;
    return BERTH_OK;
}

int method_release(struct service_call *call, const void *request_message, void *response_message,
                   struct berth_error *err)
{
    const pb_release_request *request = request_message;
    struct outcome outcome;

    TRY(perform(call, forest_change_to_release(call->arena, request->id), &outcome, err));
    *(pb_release_response *)response_message = *outcome.answer->release_response;
    return BERTH_OK;
}

int shared_forest_check(struct arena *arena, const pb_snapshot *declaration,
                        struct berth_error *err)
{
    pb_forest_state *after;
    ProtobufCBinaryData packed;

    TRY(forest_perform(arena, PB_NEW(arena, forest_state),
                       forest_change_to_declare(arena, declaration), &after, err));
    return pack_state(arena, after, &packed, err);
}

int shared_forest_declare(struct service_call *call, const pb_snapshot *declaration, bool *changed,
                          struct berth_error *err)
{
    struct outcome outcome;

    TRY(perform(call, forest_change_to_declare(call->arena, declaration), &outcome, err));
    *changed = outcome.has_changed;
    return BERTH_OK;
}

int shared_forest_describe(struct service_call *call, pb_queue_state ***nodes, size_t *count,
                           struct berth_error *err)
{
    struct stored_forest read;
    struct standing_forest standing;

    TRY(ledger_read_forest(call->ledger, call->arena, &read, err));
    TRY(forest_load(call->arena, read.state, &standing, err));
    *nodes = forest_describe_nodes(standing.forest, NULL, count);
    return BERTH_OK;
}
