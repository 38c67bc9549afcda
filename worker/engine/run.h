/* What all of the engine's entry points share: a session on their input, under a guard against
 * running out of memory. */
#ifndef BERTH_ENGINE_RUN_H
#define BERTH_ENGINE_RUN_H

#include "engine/engine.h"
#include "engine/session.h"

typedef int (*session_job)(struct session *session, void *context, struct berth_error *err);

/* The session has had no action run on it. job may be NULL. */
int engine_run(struct arena *arena, const struct engine_input *input, session_job job,
               void *context, struct berth_error *err);

/* Runs the policy's actions. */
void engine_act(struct session *session);

#endif
