#include "engine/report.h"
#include "engine/run.h"
#include "model/holds.h"

struct run {
    struct arena *arena;
    struct arena scratch;
    const struct engine_input *input;
    session_job job;
    void *context;
};

static int open_and_run(void *context, struct berth_error *err)
{
    struct run *run = context;
    const struct engine_input *input = run->input;
    const struct policy *policy;
    struct frame frame;
    struct model *model;
    struct session session;

    TRY(policy_load(run->arena, input->policy, NULL, input->snapshot->dialect, &policy, err));
    TRY(frame_open(run->arena, policy, &frame, err));
    TRY(model_build(run->arena, input->snapshot, &policy->request_rules, input->now_ms, &model,
                    err));
    if (input->view != NULL)
        TRY(holds_apply(model, input->view, err));
    if (run->job == NULL)
        return BERTH_OK;

    session_open(&session, &run->scratch, &frame, model);
    return run->job(&session, run->context, err);
}

int engine_run(struct arena *arena, const struct engine_input *input, session_job job,
               void *context, struct berth_error *err)
{
    struct run run = {arena, {.parent = arena, .limit = arena->limit}, input, job, context};
    const int status = arena_guard(arena, open_and_run, &run, err);

    arena_free(&run.scratch);
    return status;
}

void engine_act(struct session *session)
{
    VECTOR_EACH (action, &session->frame->actions)
        (*action)->run(session);
}

static int decide(struct session *session, void *context, struct berth_error *err)
{
    struct engine_output *output = context;

    (void)err;
    engine_act(session);
    output->decisions = report_decisions(session);
    report_charges(session, output);
    return BERTH_OK;
}

int engine_decide(struct arena *arena, const struct engine_input *input,
                  struct engine_output *output, struct berth_error *err)
{
    return engine_run(arena, input, decide, output, err);
}

int engine_validate(struct arena *arena, const struct engine_input *input, struct berth_error *err)
{
    return engine_run(arena, input, NULL, NULL, err);
}
