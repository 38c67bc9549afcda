#include "replay/what_if/recorded_answer.h"

#include "ledger/blob.h"
#include "wire/workload_index.h"

bool entry_has_answer(struct arena *arena, const pb_entry *entry, const pb_decision_set *answer)
{
    return digest_matches(entry->answer_digest, pb_pack(arena, &answer->base));
}

static pb_decision *wait_without_reason(struct arena *arena, const pb_decision *decision)
{
    pb_decision *wait = PB_NEW(arena, decision);

    wait->workload = decision->workload;
    wait->uid = decision->uid;
    wait->queue = decision->queue;
    wait->verdict = PB_ENUM(VERDICT, WAIT);
    return wait;
}

pb_decision_set *entry_answer_completed(struct arena *arena, const pb_entry *entry,
                                        const pb_decision_set *guess, bool trusts_reasons)
{
    const pb_decision_set *news = entry->decisions;
    pb_decision_set *whole = arena_copy(arena, news, sizeof *news);
    struct workload_index recorded = workload_index_in(arena);

    whole->decisions = ARENA_ARRAY(arena, pb_decision *, news->n_decisions + guess->n_decisions);
    for (size_t i = 0; i < news->n_decisions; i++) {
        pb_decision *decision = whole->decisions[i] = news->decisions[i];

        workload_index_put(&recorded, decision->workload, decision->uid, decision);
    }
    for (size_t i = 0; i < guess->n_decisions; i++) {
        pb_decision *decision = guess->decisions[i];
        const bool is_trusted = trusts_reasons && decision->verdict == PB_ENUM(VERDICT, WAIT);

        if (workload_index_get(&recorded, decision->workload, decision->uid) == NULL)
            whole->decisions[whole->n_decisions++] =
                is_trusted ? decision : wait_without_reason(arena, decision);
    }
    return whole;
}
