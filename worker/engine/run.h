/* What all of the engine's entry points share: a session on their input, under a guard against
 * running out of memory. */
#ifndef BERTH_ENGINE_RUN_H
#define BERTH_ENGINE_RUN_H

#include "engine/engine.h"
#include "engine/session.h"

/* A session, and the parts of it that are not in its arena. It must not move once it is open. */
struct run {
    struct session session;
    struct frame frame;
    struct arena scratch;
    struct arena outer_scratch;
};

typedef int (*session_job)(struct session *session, void *context, struct berth_error *err);

/* Runs no action. The arena, and all that the input points to, must outlast the run. Close it even
 * if this fails. */
int run_open(struct run *run, struct arena *arena, const struct engine_input *input,
             struct berth_error *err);
void run_close(struct run *run);

/* Does the job under a guard, and frees what it leaves in the scratch arenas. If memory runs out,
 * the session may be half changed. */
int run_job(struct run *run, session_job job, void *context, struct berth_error *err);

/* Opens a run, does one job, and closes it. */
int engine_run(struct arena *arena, const struct engine_input *input, session_job job,
               void *context, struct berth_error *err);

/* Runs the policy's actions. */
void engine_act(struct session *session);

#endif
