/* From a ResourceList to a snapshot's Amounts. */
#ifndef BERTH_MANIFEST_KUBERNETES_AMOUNTS_H
#define BERTH_MANIFEST_KUBERNETES_AMOUNTS_H

#include "manifest/kubernetes/resources.h"

pb_amounts *amounts_of(struct draft *draft, struct resource_list list);

/* Reads a member as those of object.h do. Default: NULL. */
pb_amounts *field_amounts(struct object *object, const struct value *map, const char *key);

/* Where the resource's amount is kept; NULL if it is not listed, or amounts is NULL. */
int64_t *amounts_find(const struct draft *draft, const pb_amounts *amounts, const char *resource);

#endif
