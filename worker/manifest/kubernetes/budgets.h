/* What bounds a namespace: PodDisruptionBudget and ResourceQuota. */
#ifndef BERTH_MANIFEST_KUBERNETES_BUDGETS_H
#define BERTH_MANIFEST_KUBERNETES_BUDGETS_H

#include "manifest/object.h"

void disruption_budget_read(struct object *object);
void resource_quota_read(struct object *object);

#endif
