/* Questions about an input, other than what to decide. Like engine_decide() these are pure, and
 * their answers live in the arena and point into the input.
 *
 * A workload is named as "namespace/name", or by its name alone if no other has that name. One that
 * is not there is BERTH_NOT_FOUND. */
#ifndef BERTH_ENGINE_EXPLAIN_H
#define BERTH_ENGINE_EXPLAIN_H

#include "engine/engine.h"
#include "wire/describe.h"

int engine_explain(struct arena *arena, const struct engine_input *input, const char *workload,
                   pb_explanation **out, struct berth_error *err);

/* The one decision that a pending workload would get if it alone had a turn. One that runs is
 * BERTH_FAILED_PRECONDITION. */
int engine_decide_alone(struct arena *arena, const struct engine_input *input, const char *workload,
                        pb_decision_set **out, struct berth_error *err);

int engine_describe_queues(struct arena *arena, const struct engine_input *input,
                           pb_queue_report **out, struct berth_error *err);

int engine_describe_pool(struct arena *arena, const struct engine_input *input, bool with_nodes,
                         pb_pool_report **out, struct berth_error *err);

#endif
