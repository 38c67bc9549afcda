#include "engine/run.h"

#include "engine/placement/cycle.h"
#include "model/declaration.h"
#include "model/holds.h"
#include "model/sharing.h"

struct opening {
    struct run *run;
    const struct engine_input *input;
};

static int refuse_shared_quota(struct arena *arena, const struct policy *policy,
                               const struct engine_input *input, struct berth_error *err)
{
    const pb_snapshot *declaration = input->view->shared->declaration;
    const char *queue = NULL;

    if (declaration != NULL) {
        const struct names declared = declaration_queue_names(arena, declaration);

        queue = declaration_first_used(&declared, input->snapshot);
    }
    return error_set(err, BERTH_FAILED_PRECONDITION,
                     "the profile %s cannot honour shared quota, and the queue %s is declared as "
                     "shared: use another profile, or another name for the queue",
                     policy->profile, queue != NULL ? queue : "of an earlier admission");
}

static int build_plain_model(struct session *session, const struct engine_input *input,
                             struct berth_error *err)
{
    const struct cluster_rules *cluster_rules = session->frame->dialect->cluster;

    TRY(sharing_build_model(session->arena, input->snapshot, &session->frame->policy->request_rules,
                            input->now_ms, input->view, &session->model, err));
    if (cluster_rules != NULL)
        TRY(cluster_build(session->model, cluster_rules, input->view, &session->cluster, err));
    return BERTH_OK;
}

/* All that can find fault with the input. */
static int build_model(void *context, struct berth_error *err)
{
    const struct opening *opening = context;
    const struct engine_input *input = opening->input;
    struct session *session = &opening->run->session;
    struct frame *frame = &opening->run->frame;
    const struct policy *policy;

    TRY(policy_load(session->arena, input->policy, NULL, input->snapshot->dialect, &policy, err));
    TRY(frame_open(session->arena, policy, frame, err));

    const struct dialect *dialect = frame->dialect;
    if (input->view != NULL && input->view->shared != NULL && !dialect->shares_quota)
        return refuse_shared_quota(session->arena, policy, input, err);
    if (dialect_has_common_form(dialect))
        TRY(dialect->procedure->build_model(session, input, err));
    else
        TRY(build_plain_model(session, input, err));
    return dialect->procedure != NULL ? dialect->procedure->open(session, input->view, err)
                                      : BERTH_OK;
}

static int prepare(struct run *run, struct arena *arena, const struct engine_input *input,
                   struct berth_error *err)
{
    const struct arena empty = {.parent = arena, .limit = arena->limit};

    *run = (struct run){
        .session = {arena, &run->scratch, &run->outer_scratch, &run->frame,
                    .skips_shortcuts = input->skips_shortcuts},
        .scratch = empty,
        .outer_scratch = empty,
    };
    return arena_guard(arena, build_model, &(struct opening){run, input}, err);
}

static int begin(void *context, struct berth_error *err)
{
    struct run *run = context;
    struct session *session = &run->session;

    (void)err;
    session->undo = (struct undo_log){.arena = session->arena, .cluster = session->cluster};
    if (session->cluster != NULL)
        session->cycle = cycle_create(session);
    frame_begin(&run->frame, session);
    if (dialect_admits(run->frame.dialect))
        session_form_lines(session);
    return BERTH_OK;
}

int run_open(struct run *run, struct arena *arena, const struct engine_input *input,
             struct berth_error *err)
{
    TRY(prepare(run, arena, input, err));
    return arena_guard(arena, begin, run, err);
}

void run_close(struct run *run)
{
    arena_free(&run->scratch);
    arena_free(&run->outer_scratch);
}

struct errand {
    struct session *session;
    session_job job;
    void *context;
};

static int do_errand(void *context, struct berth_error *err)
{
    const struct errand *errand = context;

    return errand->job(errand->session, errand->context, err);
}

int run_job(struct run *run, session_job job, void *context, struct berth_error *err)
{
    const struct scratch_mark mark = scratch_mark(&run->session);
    struct errand errand = {&run->session, job, context};
    const int status = arena_guard(run->session.arena, do_errand, &errand, err);

    scratch_rewind(&run->session, mark);
    return status;
}

int engine_run(struct arena *arena, const struct engine_input *input, session_job job,
               void *context, struct berth_error *err)
{
    struct run run;
    int status = run_open(&run, arena, input, err);

    if (status == BERTH_OK)
        status = run_job(&run, job, context, err);
    run_close(&run);
    return status;
}

int engine_validate(struct arena *arena, const struct engine_input *input, struct berth_error *err)
{
    struct run run;
    const int status = prepare(&run, arena, input, err);

    run_close(&run);
    return status;
}
