/* Any bytes are refused or decided, and a pending workload gets exactly one decision.
 * The input is a packed Snapshot; a packed LedgerView may follow, after the word VIEW. */
#include <string.h>

#include "engine/engine.h"
#include "targets.h"

#define VIEW_MARK "VIEW"

static size_t count_pending(const pb_snapshot *snapshot)
{
    size_t count = 0;

    for (size_t i = 0; i < snapshot->n_workloads; i++)
        count += snapshot->workloads[i]->admission == NULL;
    return count;
}

static void decide(struct engine_input input, const char *profile)
{
    struct arena arena = {.limit = FUZZ_ARENA_LIMIT};
    pb_policy *policy = PB_NEW(&arena, policy);
    struct engine_output output;
    struct berth_error err;

    policy->profile = pb_string(profile);
    input.policy = policy;

    const int status = engine_decide(&arena, &input, &output, &err);
    if (status == BERTH_OK) {
        BERTH_ASSERT(output.decisions->n_decisions == count_pending(input.snapshot));
        for (size_t i = 0; i < output.charge_count; i++)
            BERTH_ASSERT(output.charges[i]->used >= 0 && output.charges[i]->planned >= 0);
    } else {
        BERTH_ASSERT(status == BERTH_INVALID_ARGUMENT || status == BERTH_RESOURCE_EXHAUSTED);
    }
    arena_free(&arena);
}

static int unpack(struct arena *arena, const char *bytes, size_t size, struct engine_input *input)
{
    const char *mark = size > 0 ? memmem(bytes, size, VIEW_MARK, strlen(VIEW_MARK)) : NULL;

    if (mark != NULL) {
        const char *view = mark + strlen(VIEW_MARK);

        TRY(pb_unpack(arena, PB_DESCRIPTOR(ledger_view), view, (size_t)(bytes + size - view),
                      &input->view, NULL));
        size = (size_t)(mark - bytes);
    }
    return pb_unpack(arena, PB_DESCRIPTOR(snapshot), bytes, size, &input->snapshot, NULL);
}

void fuzz_snapshot(const char *bytes, size_t size)
{
    struct arena arena = {.limit = FUZZ_ARENA_LIMIT};
    struct engine_input input = {.now_ms = 1767312000000};

    if (unpack(&arena, bytes, size, &input) == BERTH_OK) {
        decide(input, "kueue");
        decide(input, "kueue-fair");
    }
    arena_free(&arena);
}
