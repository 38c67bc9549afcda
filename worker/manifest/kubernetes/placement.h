/* The parts of a PodSpec that matter only on nodes. */
#ifndef BERTH_MANIFEST_KUBERNETES_PLACEMENT_H
#define BERTH_MANIFEST_KUBERNETES_PLACEMENT_H

#include "manifest/object.h"

/* Adds preferences, affinities to pods, spreads, host ports and images to the shape. labels are
 * the pod's own, from which matchLabelKeys takes its values. */
void placement_read(struct object *object, const struct value *spec, const pb_label_set *labels,
                    pb_pod_shape *shape);

/* Warns of what a pod that is still to be placed asks for, and placement does not look at. */
void placement_warn(struct object *object, const struct value *spec);

#endif
