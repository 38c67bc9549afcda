/* The pods that Kubernetes' controllers would make of a Deployment or the like that is written by
 * hand, if they are for a scheduler that berth stands in for. */
#ifndef BERTH_MANIFEST_KUBERNETES_TEMPLATES_H
#define BERTH_MANIFEST_KUBERNETES_TEMPLATES_H

#include "manifest/kubernetes/roster.h"

/* For an object of any kind but Pod, whose name has been glanced at. */
void templates_notice(struct object *object, const char *api_version);

/* A Pod of the input shows that its owner's pods need not be made. */
void templates_note_pod(const struct object *pod);

/* Enters the pods that are still wanted in the roster. */
void templates_finish(struct draft *draft);

/* "KIND/NAME", in the draft's scratch. */
const char *owner_key(struct draft *draft, const char *kind, const char *name);

/* For a ReplicaSet's key, that of the Deployment that it is named after; otherwise NULL. */
const char *owner_key_above(struct draft *draft, const char *key);

#endif
