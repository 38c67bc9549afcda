#include "model/budgets.h"

#include "base/text.h"
#include "model/labels.h"

bool budget_covers(const pb_snapshot *snapshot, const pb_disruption_budget *budget,
                   const pb_pod *pod)
{
    const pb_label_set *set = PB_HAS(pod, labels) ? snapshot->label_sets[pod->labels] : NULL;

    if (budget->namespace_ != pod->namespace_ || budget->selector == NULL ||
        budget->selector->n_requirements == 0 ||
        !selector_matches(budget->selector, set != NULL ? set->labels : NULL,
                          set != NULL ? set->n_labels : 0))
        return false;
    for (size_t i = 0; i < budget->n_disrupted_pods; i++) {
        if (text_equal(budget->disrupted_pods[i], pod->name))
            return false;
    }
    return true;
}
