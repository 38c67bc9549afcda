/* Pods and kinds that the snapshot does not have. */
#ifndef BERTH_ENGINE_JOINT_KINDS_H
#define BERTH_ENGINE_JOINT_KINDS_H

#include "engine/joint/joint.h"

/* A flavor confines pods to the nodes with its labels, and gives them its tolerations. This is the
 * pod's kind with those of all flavors that the option gives its pod set. */
const struct pod_kind *kind_in_flavors(struct joint *joint, const struct pod *pod,
                                       const struct queue *queue, const struct assignment *option,
                                       size_t set);

/* One more pending pod like the pattern, whose index it shares. */
struct pod *pattern_copy(struct session *session, const struct pod *pattern);

#endif
