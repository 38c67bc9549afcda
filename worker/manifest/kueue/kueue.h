/* The readers of Kueue's kinds. They refuse what Kueue's API would, where it bears on decisions. */
#ifndef BERTH_MANIFEST_KUEUE_KUEUE_H
#define BERTH_MANIFEST_KUEUE_KUEUE_H

#include "manifest/object.h"

void kueue_read_flavor(struct object *object);
void kueue_read_cohort(struct object *object);
void kueue_read_cluster_queue(struct object *object);
void kueue_read_local_queue(struct object *object);
void kueue_read_workload(struct object *object);

/* Reads spec.resourceGroups into a queue or cohort whose parent, if any, is set. */
void kueue_read_quotas(struct object *object, const struct value *spec, pb_queue *queue);

#endif
