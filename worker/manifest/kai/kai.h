/* KAI's objects, and what its pod-grouper would make of others. docs/kai-input.md has the rules. */
#ifndef BERTH_MANIFEST_KAI_KAI_H
#define BERTH_MANIFEST_KAI_KAI_H

#include "manifest/kubernetes/roster.h"

#define KAI_SCHEDULER "kai-scheduler"

/* Whether the Pod, which may be anything, names a PodGroup. */
bool kai_groups_pod(const struct object *pod);

/* Reads the annotations of the Pod that has just been read, and puts it into its gang. */
void kai_enlist(struct object *pod, struct member *member);

/* Once the roster's members are complete. */
void kai_finish(struct draft *draft);

#endif
