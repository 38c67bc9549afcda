/* A running container can be resized in place. Its spec then says what is wanted, and its pod's
 * status what it has. */
#ifndef BERTH_MANIFEST_KUBERNETES_RESIZE_H
#define BERTH_MANIFEST_KUBERNETES_RESIZE_H

#include "manifest/kubernetes/pod.h"

/* Makes the requests those that Kubernetes' scheduler counts: the larger of the two, unless the
 * kubelet has turned the resize down for good. `status` is the pod's. */
void resize_account(struct object *object, const struct value *status,
                    struct pod_template *template);

/* False if resize_account() would find nothing to read. status may be NULL. */
bool resize_may_apply(const struct value *status);

#endif
