#include "check/check.h"

#include "base/text.h"
#include "check/review.h"
#include "engine/engine.h"
#include "engine/reasons.h"
#include "policy/policy.h"

/* No amount of waiting ends these. The reader reports what is missing, at the place that names it.
 */
static bool is_for_ever(const pb_decision *decision)
{
    static const enum reason reasons[] = {
        REASON_EXCEEDS_CAPACITY,       REASON_NO_FLAVOR_SUITS, REASON_RESOURCE_NOT_COVERED,
        REASON_NAMESPACE_NOT_SELECTED, REASON_INVALID,         REASON_NO_QUEUE,
    };

    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (text_equal(decision->reason, reason_code(reasons[i])))
            return true;
    }
    return false;
}

static void check_decisions(struct arena *arena, struct reader *reader,
                            const pb_decision_set *decisions, struct findings *findings)
{
    for (size_t i = 0; i < decisions->n_decisions; i++) {
        const pb_decision *decision = decisions->decisions[i];
        struct finding finding = {.code = decision->reason};

        if (!is_for_ever(decision) || !reader_locate(reader, arena, decision->workload, &finding))
            continue;
        finding.message = arena_printf(arena, "can never start: %s", decision->message);
        findings_add(findings, &finding);
    }
}

static int check_policy(struct arena *arena, const struct check_input *input, const char *dialect,
                        struct findings *findings, struct berth_error *err)
{
    const struct policy *policy;

    TRY(policy_load(arena, input->policy, input->config_file, dialect, &policy, err));
    review_policy(arena, policy, findings);
    VECTOR_EACH (warning, &policy->warnings) {
        const struct finding finding = {
            .is_warning = true,
            .code = (*warning)->code,
            .file = input->config_file,
            .message = (*warning)->message,
        };

        findings_add(findings, &finding);
    }
    return BERTH_OK;
}

static int run_checks(struct arena *arena, const struct check_input *input,
                      struct findings *findings, struct berth_error *err)
{
    pb_snapshot *snapshot;
    struct engine_output output;

    TRY(reader_finish(input->reader, &snapshot, err));
    TRY(check_policy(arena, input, snapshot->dialect, findings, err));

    const struct engine_input question = {snapshot, input->policy, .now_ms = input->now_ms};
    TRY(engine_decide(arena, &question, &output, err));
    check_decisions(arena, input->reader, output.decisions, findings);
    return BERTH_OK;
}

int check_finish(struct arena *arena, const struct check_input *input, struct findings *findings,
                 struct berth_error *err)
{
    struct berth_error cause;
    const int status = run_checks(arena, input, findings, &cause);

    if (status == BERTH_INVALID_ARGUMENT)
        findings_add(findings,
                     &(struct finding){.code = FINDING_BAD_INPUT, .message = cause.message});
    else if (status != BERTH_OK)
        return error_set(err, status, "%s", cause.message);
    return BERTH_OK;
}
