/* The objects that complete others: LimitRange, RuntimeClass and the priority classes. Look them
 * up only once all objects have been read. */
#ifndef BERTH_MANIFEST_KUBERNETES_CLASSES_H
#define BERTH_MANIFEST_KUBERNETES_CLASSES_H

#include "manifest/kubernetes/resources.h"

struct limit_range {
    struct resource_list min;
    struct resource_list max;
    struct resource_list default_limits;
    struct resource_list default_requests;
};

struct limit_ranges {
    struct limit_range container;
    struct limit_range pod;
};

struct priority_class {
    int32_t value;
    bool never_preempts;
};

/* Reads the preemptionPolicy of a PodSpec or a PriorityClass. */
bool field_never_preempts(struct object *object, const struct value *map);

void limit_range_read(struct object *object);
void runtime_class_read(struct object *object);

/* A PriorityClass, or another kind that has its `value`. */
void priority_class_read(struct object *object);

/* All of the namespace's LimitRanges as one. Namespaces with none share one answer. */
const struct limit_ranges *limit_ranges_of(struct draft *draft, const char *namespace);

/* Empty if the class is not in the input. */
struct resource_list runtime_class_overhead(struct draft *draft, const char *name);

/* Returns false if there is no such class. The PriorityClass "" is the cluster's default. */
bool priority_class_find(struct draft *draft, const char *kind, const char *name, int32_t *value);

/* A PriorityClass, or NULL: also for "", if no class is the default. */
const struct priority_class *pod_priority_class(struct draft *draft, const char *name);

#endif
