/* What bounds a namespace: PodDisruptionBudget and ResourceQuota. */
#ifndef BERTH_MANIFEST_KUBERNETES_BUDGETS_H
#define BERTH_MANIFEST_KUBERNETES_BUDGETS_H

#include "manifest/object.h"

void disruption_budget_read(struct object *object);
void resource_quota_read(struct object *object);

/* Once the roster has all pods: works out what each budget without a status allows. */
void disruption_budgets_finish(struct draft *draft);

#endif
