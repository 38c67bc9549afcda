/* Gödel's units: a PodGroup with its pods, or a pod that is in none. */
#ifndef BERTH_MANIFEST_GODEL_GODEL_H
#define BERTH_MANIFEST_GODEL_GODEL_H

#include "manifest/kubernetes/roster.h"

#define GODEL_SCHEDULER "godel-scheduler"

/* Whether the Pod, which may be anything, names a PodGroup. */
bool godel_groups_pod(const struct object *pod);

/* Puts the Pod that has just been read into its unit. */
void godel_enlist(struct object *pod, struct member *member);

/* Once the roster's members are complete. */
void godel_finish(struct draft *draft);

#endif
