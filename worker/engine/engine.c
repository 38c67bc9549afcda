#include "engine/admission/report.h"
#include "engine/answer.h"
#include "engine/claims/claims.h"
#include "engine/placement/cycle.h"
#include "engine/placement/resume.h"
#include "engine/run.h"

void engine_act(struct session *session)
{
    const struct procedure *procedure = session->frame->dialect->procedure;

    if (session->model->sharing != NULL)
        claims_serve(session);
    if (procedure != NULL && procedure->begin != NULL)
        procedure->begin(session);
    else if (session->cycle != NULL)
        resume_promised_pods(session);
    VECTOR_EACH (step, &session->frame->steps) {
        const struct arena_mark mark = arena_mark(session->scratch);

        if (session->cycle != NULL)
            session->cycle->action = step->action->name;
        step->action->run(session, &step->arguments);
        arena_rewind(session->scratch, mark);
    }
    if (procedure != NULL && procedure->end != NULL)
        procedure->end(session);
    if (session->model->sharing != NULL)
        claims_file(session);
}

static int decide(struct session *session, void *context, struct berth_error *err)
{
    struct engine_output *output = context;

    (void)err;
    engine_act(session);
    *output = (struct engine_output){answer_of(session)};
    if (session->model->sharing != NULL)
        report_share(session, output);
    else if (dialect_admits(session->frame->dialect))
        output->charges = report_charges(session, &output->charge_count);
    return BERTH_OK;
}

int engine_decide(struct arena *arena, const struct engine_input *input,
                  struct engine_output *output, struct berth_error *err)
{
    return engine_run(arena, input, decide, output, err);
}
