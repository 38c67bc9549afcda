/* The parts of a PodSpec that matter only on nodes. */
#ifndef BERTH_MANIFEST_KUBERNETES_PLACEMENT_H
#define BERTH_MANIFEST_KUBERNETES_PLACEMENT_H

#include "manifest/kubernetes/pod.h"

/* Adds preferences, affinities to pods, spreads, host ports and images to the shape. */
void placement_read(struct object *object, const struct pod_source *source, pb_pod_shape *shape);

/* Warns of what a pod that is still to be placed asks for, and placement does not look at. */
void placement_warn(struct object *object, const struct value *spec);

/* The same but for resource claims, which matter to quota too. */
void placement_warn_of_room(struct object *object, const struct value *spec);

#endif
