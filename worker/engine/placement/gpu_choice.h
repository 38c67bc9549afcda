/* Which of a node's GPUs a pod that has a share takes: the best by the policy's scores. Among
 * equals, shared ones go before whole ones, and by index. */
#ifndef BERTH_ENGINE_PLACEMENT_GPU_CHOICE_H
#define BERTH_ENGINE_PLACEMENT_GPU_CHOICE_H

#include "engine/placement/cycle.h"

/* The node has that much room for the kind. The choices, as gpus_assign() takes them, are in the
 * scratch arena. */
struct gpu **gpus_choose(struct session *session, const struct pod_kind *kind,
                         const struct node *node, enum room least);

/* As choices too. NULL if the promise names none, or they have no room for the kind now. A fresh
 * choice could take what another pod was promised. */
struct gpu **gpus_as_promised(struct session *session, const struct pod_kind *kind,
                              const struct node *node, const pb_placement *promise);

/* Once the pod has those choices, which may be NULL: lets the other promises of the same GPUs find
 * the ones that it has opened. */
void gpus_note_promise(struct pod *pod, const pb_placement *promise, struct gpu *const *choices);

/* Whether a pod could start on the chosen GPUs without waiting for any other to leave. */
bool gpus_are_idle(const struct pod_kind *kind, const struct node *node,
                   struct gpu *const *choices);

#endif
