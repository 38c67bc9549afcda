/* Kubernetes' ResourceList: a quantity for each of some resources. */
#ifndef BERTH_MANIFEST_KUBERNETES_RESOURCES_H
#define BERTH_MANIFEST_KUBERNETES_RESOURCES_H

#include "manifest/object.h"

struct stated {
    const char *resource;
    struct quantity quantity;
};

/* Sorted by resource, and never changed: lists may share their items. A zeroed one is empty. */
struct resource_list {
    size_t count;
    const struct stated *items;
};

/* Reads a member as those of object.h do, into the snapshot's arena. */
struct resource_list field_resources(struct object *object, const struct value *map,
                                     const char *key);

/* What becomes of a resource that is in both of two lists. */
enum merge {
    MERGE_FIRST,
    MERGE_LEAST,
    MERGE_MOST,
    MERGE_SUM,
};

struct resource_list resources_merge(struct arena *arena, struct resource_list first,
                                     struct resource_list second, enum merge how);

/* Finds the first resource of both lists of which `list` has more than `bound`, once both are
 * rounded to amounts. */
struct excess {
    const char *resource; /* NULL if there is none */
    int64_t amount;
    int64_t bound;
};
struct excess resources_excess(struct resource_list list, struct resource_list bound);

uint64_t resources_fingerprint(uint64_t hash, struct resource_list list);

#endif
