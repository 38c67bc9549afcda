/* Volcano's objects, and what its controllers would make of them. docs/volcano-input.md has the
 * rules. */
#ifndef BERTH_MANIFEST_VOLCANO_VOLCANO_H
#define BERTH_MANIFEST_VOLCANO_VOLCANO_H

#include "manifest/kubernetes/roster.h"

#define VOLCANO_SCHEDULER "volcano"

/* Whether the Pod, which may be anything, names a PodGroup or a Job. */
bool volcano_groups_pod(const struct object *pod);

/* Reads the annotations of the Pod that has just been read, and puts it into its gang. */
void volcano_enlist(struct object *pod, struct member *member);

/* For an object of any kind, which may own pods. Nothing in it is refused. */
void volcano_notice_owner(struct object *object);

/* Once the roster's members are complete. */
void volcano_finish(struct draft *draft);

#endif
