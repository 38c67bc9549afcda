/* Which of a node's GPUs a pod that has a share takes: the best by the policy's scores. Among
 * equals, shared ones go before whole ones, and by index. */
#ifndef BERTH_ENGINE_PLACEMENT_GPU_CHOICE_H
#define BERTH_ENGINE_PLACEMENT_GPU_CHOICE_H

#include "engine/placement/cycle.h"

/* The node has that much room for the kind. The choices, as gpus_assign() takes them, are in the
 * scratch arena. */
struct gpu **gpus_choose(struct session *session, const struct pod_kind *kind,
                         const struct node *node, enum room least);

/* Whether a pod could start on the chosen GPUs without waiting for any other to leave. */
bool gpus_are_idle(const struct pod_kind *kind, const struct node *node,
                   struct gpu *const *choices);

#endif
