#include "engine/admission/report.h"
#include "engine/answer.h"
#include "engine/placement/cycle.h"
#include "engine/placement/resume.h"
#include "engine/run.h"
#include "model/holds.h"

struct run {
    struct arena *arena;
    struct arena scratch;
    struct arena outer_scratch;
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
    struct cluster *cluster = NULL;

    TRY(policy_load(run->arena, input->policy, NULL, input->snapshot->dialect, &policy, err));
    TRY(frame_open(run->arena, policy, &frame, err));
    TRY(model_build(run->arena, input->snapshot, &policy->request_rules, input->now_ms, &model,
                    err));
    if (input->view != NULL)
        TRY(holds_apply(model, input->view, err));
    if (frame.dialect->cluster != NULL)
        TRY(cluster_build(model, frame.dialect->cluster, input->view, &cluster, err));
    if (run->job == NULL)
        return BERTH_OK;

    struct session session = {
        .arena = run->arena,
        .scratch = &run->scratch,
        .outer_scratch = &run->outer_scratch,
        .frame = &frame,
        .model = model,
        .undo = {.arena = run->arena, .cluster = cluster},
        .cluster = cluster,
    };
    if (cluster != NULL)
        session.cycle = cycle_create(&session);
    frame_begin(&frame, &session);
    if (cluster == NULL)
        session_form_lines(&session);
    return run->job(&session, run->context, err);
}

int engine_run(struct arena *arena, const struct engine_input *input, session_job job,
               void *context, struct berth_error *err)
{
    const struct arena empty = {.parent = arena, .limit = arena->limit};
    struct run run = {arena, empty, empty, input, job, context};
    const int status = arena_guard(arena, open_and_run, &run, err);

    arena_free(&run.scratch);
    arena_free(&run.outer_scratch);
    return status;
}

void engine_act(struct session *session)
{
    if (session->cycle != NULL)
        resume_promised_pods(session);
    VECTOR_EACH (step, &session->frame->steps) {
        const struct arena_mark mark = arena_mark(session->scratch);

        if (session->cycle != NULL)
            session->cycle->action = step->action->name;
        step->action->run(session, &step->arguments);
        arena_rewind(session->scratch, mark);
    }
}

static int decide(struct session *session, void *context, struct berth_error *err)
{
    struct engine_output *output = context;

    (void)err;
    engine_act(session);
    *output = (struct engine_output){answer_of(session)};
    if (session->cycle == NULL)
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
