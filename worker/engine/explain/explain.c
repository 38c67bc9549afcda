/* One workload's story. The engine is a pure function, so it is simply run twice: once to learn the
 * decision and at which turn it fell, and once more to look around at that turn. */
#include "engine/admission/report.h"
#include "engine/admission/waiting.h"
#include "engine/explain/parts.h"
#include "engine/run.h"
#include "model/holds.h"

enum {
    AHEAD_SHOWN = 5
};

struct inquiry {
    const char *name;
    pb_explanation *explanation;
    uint32_t turn; /* that made its plan, or else its last; 0 if it had none */
};

static void look_around(struct session *session, const struct plan *plan, void *context)
{
    pb_explanation *explanation = context;
    const struct usage short_cells = explain_flavors(session, plan, explanation);

    explain_holders(session, plan->workload->queue, &short_cells, explanation);
    if (plan->assignment.mode == MODE_PREEMPT)
        explain_fates(session, plan, explanation);
}

pb_place *explain_place(struct arena *arena, const struct workload_list *line,
                        const struct workload *workload)
{
    pb_place *place = PB_NEW(arena, place);
    size_t at = 0;

    while (line->items[at] != workload)
        at++;
    place->position = (uint32_t)at + 1;
    place->line_length = (uint32_t)line->count;
    place->queued_ms = workload->queued_ms;
    place->ahead = ARENA_ARRAY(arena, char *, AHEAD_SHOWN);
    for (size_t i = at > AHEAD_SHOWN ? at - AHEAD_SHOWN : 0; i < at; i++)
        place->ahead[place->n_ahead++] = pb_string(line->items[i]->key);
    return place;
}

static void tell_of_victim(const struct session *session, const struct workload *workload,
                           const struct workload *preemptor, pb_explanation *explanation)
{
    const struct plan *plan = progress_of(session, preemptor)->plan;
    size_t at = 0;

    while (plan->victims.items[at].workload != workload)
        at++;
    explanation->preemptor = pb_string(preemptor->key);
    explanation->eviction = report_plan(session, plan)->targets[at];
    explanation->summary =
        arena_printf(session->arena, "is evicted for %s (queue %s, priority %d), due to %s",
                     preemptor->key, preemptor->queue->name, preemptor->priority,
                     eviction_rule_cause(plan->victims.items[at].rule));
}

static void tell_of_yielding(const struct session *session, const struct workload *workload,
                             pb_explanation *explanation)
{
    explanation->summary = pb_string("is being evicted for a claim, by an earlier answer");
    VECTOR_EACH (target, &session->evictions) {
        if (!text_equal((*target)->workload, workload->key))
            continue;
        explanation->eviction = *target;
        explanation->summary = arena_printf(
            session->arena, "is evicted for %s in pool %s, which claims its quota back",
            (*target)->claimant, (*target)->claimant_pool);
    }
}

static void tell_of_running(const struct session *session, const struct workload *workload,
                            pb_explanation *explanation)
{
    const struct workload *preemptor = progress_of(session, workload)->preemptor;

    explanation->running = true;
    explanation->n_usage = workload->usage.count;
    explanation->usage = report_usage(session, workload->queue, &workload->usage);
    if (preemptor != NULL) {
        tell_of_victim(session, workload, preemptor, explanation);
    } else if (holds_is_yielding(workload)) {
        tell_of_yielding(session, workload, explanation);
    } else if (workload->holds != NULL && workload->holds->evicted_for != NULL) {
        explanation->preemptor = pb_string(workload->holds->evicted_for);
        explanation->summary =
            arena_printf(session->arena, "is being evicted for %s, by an earlier answer",
                         explanation->preemptor);
    } else if (workload->spec->admission->evicted) {
        explanation->summary = pb_string("has been told to stop, and holds its quota until it has");
    } else {
        explanation->summary = pb_string("runs, and nobody evicts it");
    }
}

char *explain_summary(struct arena *arena, const pb_decision *decision)
{
    static const char *const verbs[] = {
        [PB_ENUM(VERDICT, ADMIT)] = "is admitted",
        [PB_ENUM(VERDICT, PREEMPT)] = "preempts",
        [PB_ENUM(VERDICT, WAIT)] = "waits",
    };

    return arena_printf(arena, "%s: %s", verbs[decision->verdict], decision->message);
}

static void tell_of_pending(struct session *session, struct workload *workload,
                            struct inquiry *inquiry)
{
    const struct progress *progress = progress_of(session, workload);
    pb_explanation *explanation = inquiry->explanation;

    explanation->decision = progress->plan != NULL
                                ? report_plan(session, progress->plan)
                                : waiting_decision(&(struct waiting){.session = session}, workload);
    explanation->summary = explain_summary(session->arena, explanation->decision);
    inquiry->turn = progress->plan != NULL ? progress->plan_turn : progress->turns;
    explanation->had_turn = progress->turns > 0;
    if (!explanation->had_turn && progress->stage != STAGE_OUTSIDE &&
        waiting_fault(session, workload, NULL) == REASON_NONE)
        look_around(session, plan_make(session, workload), explanation);
}

static int first_run(struct session *session, void *context, struct berth_error *err)
{
    struct inquiry *inquiry = context;
    pb_explanation *explanation = PB_NEW(session->arena, explanation);
    struct workload *workload;

    TRY(find_subject(session, inquiry->name, &workload, err));
    inquiry->explanation = explanation;
    explanation->workload = pb_string(workload->key);
    explanation->uid = workload->spec->uid;
    explanation->queue = pb_string(workload->queue != NULL ? workload->queue->name : "");
    explanation->priority = workload->priority;
    if (session->frame->dialect->procedure != NULL) {
        session->frame->dialect->procedure->explain(session, workload, explanation);
        return BERTH_OK;
    }
    if (session->cycle != NULL) {
        explain_job(session, workload, explanation);
        return BERTH_OK;
    }
    if (progress_of(session, workload)->stage == STAGE_IN_LINE) {
        BERTH_ASSERT(workload->queue != NULL);
        explanation->place =
            explain_place(session->arena, &session->lineups[workload->queue->index].line, workload);
    }

    engine_act(session);
    if (workload->spec->admission != NULL)
        tell_of_running(session, workload, explanation);
    else
        tell_of_pending(session, workload, inquiry);
    return BERTH_OK;
}

static int second_run(struct session *session, void *context, struct berth_error *err)
{
    const struct inquiry *inquiry = context;

    (void)err;
    session->watch = (struct watch){
        .workload = model_find_workload(session->model, inquiry->explanation->workload),
        .turn = inquiry->turn,
        .notify = look_around,
        .context = inquiry->explanation,
    };
    engine_act(session);
    return BERTH_OK;
}

int engine_explain(struct arena *arena, const struct engine_input *input, const char *workload,
                   pb_explanation **out, struct berth_error *err)
{
    struct inquiry inquiry = {.name = workload};

    TRY(engine_run(arena, input, first_run, &inquiry, err));
    if (inquiry.turn > 0)
        TRY(engine_run(arena, input, second_run, &inquiry, err));
    *out = inquiry.explanation;
    return BERTH_OK;
}
