/* One workload's plan on the snapshot as it is, whoever is ahead of it in line. */
#include "engine/admission/report.h"
#include "engine/admission/round.h"
#include "engine/admission/waiting.h"
#include "engine/answer.h"
#include "engine/explain/parts.h"
#include "engine/run.h"

struct request_alone {
    const char *name;
    pb_decision_set *answer;
};

static pb_decision *decide(struct session *session, struct workload *workload)
{
    struct progress *progress = progress_of(session, workload);

    if (waiting_fault(session, workload, NULL) == REASON_NONE) {
        const struct plan *plan = plan_make(session, workload);
        struct round round = round_begin(session, workload->queue->tree);
        const enum play play = round_play(&round, plan);

        round_end(&round);
        if (play == PLAY_ADMITTED || play == PLAY_PREEMPTS)
            return report_plan(session, plan);
    }
    if (progress->stage == STAGE_IN_LINE)
        session_park(session, workload, false); /* so that no head is blamed */
    return waiting_decision(&(struct waiting){.session = session}, workload);
}

static int run(struct session *session, void *context, struct berth_error *err)
{
    struct request_alone *request = context;
    struct workload *workload;

    if (!dialect_admits(session->frame->dialect) ||
        dialect_has_common_form(session->frame->dialect))
        return error_set(err, BERTH_UNIMPLEMENTED, "the profile %s plans for no workload alone",
                         session->frame->policy->profile);
    TRY(find_subject(session, request->name, &workload, err));
    if (workload->state == WORKLOAD_RUNNING)
        return error_set(err, BERTH_FAILED_PRECONDITION, "%s is running", workload->key);

    pb_decision_set *answer = PB_NEW(session->arena, decision_set);
    answer->n_decisions = 1;
    answer->decisions = ARENA_NEW(session->arena, pb_decision *);
    answer->decisions[0] = decide(session, workload);
    answer->warnings = answer_warnings(session, &answer->n_warnings);
    request->answer = answer;
    return BERTH_OK;
}

int engine_decide_alone(struct arena *arena, const struct engine_input *input, const char *workload,
                        pb_decision_set **out, struct berth_error *err)
{
    struct request_alone request = {.name = workload};

    TRY(engine_run(arena, input, run, &request, err));
    *out = request.answer;
    return BERTH_OK;
}
