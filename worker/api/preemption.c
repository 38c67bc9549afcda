#include "api/handle.h"
#include "base/text.h"
#include "engine/explain.h"
#include "engine/reasons.h"

const char *berth_reason_wording(const char *reason)
{
    for (enum eviction_rule rule = 0; rule < EVICTION_RULE_COUNT; rule++) {
        if (text_equal(eviction_rule_code(rule), reason))
            return eviction_rule_cause(rule);
    }
    return NULL;
}

int berth_find_targets(const struct berth_snapshot *snapshot, const struct berth_policy *policy,
                       const struct berth_ledger_view *view, int64_t now_ms, const char *workload,
                       struct berth_decisions **out, struct berth_error *err)
{
    const struct engine_input input = {handle_message(snapshot), handle_message(policy),
                                       handle_message(view), now_ms};
    struct arena arena = {0};
    pb_decision_set *answer;

    int status = engine_decide_alone(&arena, &input, workload, &answer, err);
    if (status == BERTH_OK)
        status = handle_copy(&answer->base, out, err);
    arena_free(&arena);
    return status;
}

int berth_issue_preemptions(const struct berth_decision *decision, berth_evict_function *evict,
                            void *context, size_t *issued, struct berth_error *err)
{
    int first_failure = BERTH_OK;

    *issued = 0;
    for (size_t i = 0; i < berth_decision_target_count(decision); i++) {
        const struct berth_target *target = berth_decision_target(decision, i);
        if (berth_target_is_evicted(target))
            continue;

        struct berth_error cause = {.message = "the callback has failed"};
        const int status = evict(context, decision, target, &cause);
        *issued += status == BERTH_OK;
        if (status != BERTH_OK && first_failure == BERTH_OK)
            first_failure =
                error_set(err, status, "evicting %s: %.*s", berth_target_workload(target),
                          (int)sizeof cause.message, cause.message);
    }
    return first_failure;
}
