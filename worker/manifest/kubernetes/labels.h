/* Labels and taints, and what selects or tolerates them. Each function reads the member `key` of
 * `map`, as those of object.h do, into the snapshot's arena. Those with a count make a repeated
 * field. */
#ifndef BERTH_MANIFEST_KUBERNETES_LABELS_H
#define BERTH_MANIFEST_KUBERNETES_LABELS_H

#include "manifest/object.h"

#define AFFINITY_REQUIRED "requiredDuringSchedulingIgnoredDuringExecution"
#define AFFINITY_PREFERRED "preferredDuringSchedulingIgnoredDuringExecution"

/* A list of strings. */
char **field_strings(struct object *object, const struct value *map, const char *key,
                     size_t *count);

/* Sorted by key. */
pb_label **field_labels(struct object *object, const struct value *map, const char *key,
                        size_t *count);

/* Default: NULL. */
pb_selector *field_label_selector(struct object *object, const struct value *map, const char *key);

/* The terms of a NodeSelector. */
pb_selector **field_node_selector(struct object *object, const struct value *map, const char *key,
                                  size_t *count);

/* One NodeSelectorTerm, which may be NULL. One that is empty matches no node. */
pb_selector *node_term_read(struct object *object, const struct value *term);

/* With the operator IN or NOT_IN. It shares the label's strings. */
pb_requirement *label_requirement(struct arena *arena, pb_label *label, int operation);

pb_taint **field_taints(struct object *object, const struct value *map, const char *key,
                        size_t *count);

pb_toleration **field_tolerations(struct object *object, const struct value *map, const char *key,
                                  size_t *count);

/* A pod's labels, with the added keys and values over them. Returns the number of their entry in
 * draft->label_sets, or NO_NAME if there are none. */
uint32_t label_set_read(struct object *object, const struct value *metadata,
                        const char *const (*added)[2], size_t added_count);

/* For NO_NAME, an empty set. */
const pb_label_set *label_set_at(const struct draft *draft, uint32_t number);

/* Or NULL. */
pb_label *labels_find(const pb_label_set *set, const char *key);

#endif
