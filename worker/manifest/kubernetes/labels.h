/* Labels and taints, and what selects or tolerates them. Each function reads the member `key` of
 * `map`, as those of object.h do, into the snapshot's arena. Those with a count make a repeated
 * field. */
#ifndef BERTH_MANIFEST_KUBERNETES_LABELS_H
#define BERTH_MANIFEST_KUBERNETES_LABELS_H

#include "manifest/object.h"

/* Sorted by key. */
pb_label **field_labels(struct object *object, const struct value *map, const char *key,
                        size_t *count);

/* Default: NULL. */
pb_selector *field_label_selector(struct object *object, const struct value *map, const char *key);

/* The terms of a NodeSelector. */
pb_selector **field_node_selector(struct object *object, const struct value *map, const char *key,
                                  size_t *count);

pb_taint **field_taints(struct object *object, const struct value *map, const char *key,
                        size_t *count);

pb_toleration **field_tolerations(struct object *object, const struct value *map, const char *key,
                                  size_t *count);

#endif
