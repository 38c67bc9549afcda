/* PodDisruptionBudgets. */
#ifndef BERTH_MODEL_BUDGETS_H
#define BERTH_MODEL_BUDGETS_H

#include <stdbool.h>

#include "wire/message.h"

/* Whether evicting the pod would count against the budget. */
bool budget_covers(const pb_snapshot *snapshot, const pb_disruption_budget *budget,
                   const pb_pod *pod);

#endif
