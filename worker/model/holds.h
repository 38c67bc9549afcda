/* Earlier decisions that a snapshot does not show yet, laid over the model. ledger.proto says
 * what each kind of hold means. */
#ifndef BERTH_MODEL_HOLDS_H
#define BERTH_MODEL_HOLDS_H

#include "model/model.h"

/* What the ledger says about one workload. */
struct holds {
    /* As a preemptor that is still pending. */
    bool promised;
    struct usage promised_usage;
    uint32_t promised_pods;       /* of the pod set that can shrink, if there is one */
    struct workload_list victims; /* those that still run */
    const struct claim *claim;    /* for victims in other pools, if room is kept for it */

    /* As a victim. */
    const char *evicted_for; /* the key of a preemptor; empty for a claim; or NULL */
    bool eviction_failed;
    bool readmitted; /* the run that the snapshot shows may be an earlier one */

    VECTOR(const pb_hold *) failed_admissions;
};

/* Charges the admissions, and marks preemptors and victims. A hold on a queue, flavor or resource
 * that the snapshot no longer has takes no quota there. */
int holds_apply(struct model *model, const pb_ledger_view *view, struct berth_error *err);

/* Makes the workload's record if it has none. */
struct holds *holds_of(struct model *model, struct workload *workload);

/* Whether room is kept for the workload while victims of an earlier decision, or of its claim, go.
 */
static inline bool holds_awaits_victims(const struct workload *workload)
{
    return workload->state == WORKLOAD_PENDING && workload->holds != NULL &&
           (workload->holds->victims.count > 0 || workload->holds->claim != NULL);
}

/* Whether it has been told to stop for a claim. */
static inline bool holds_is_yielding(const struct workload *workload)
{
    return workload->holds != NULL && workload->holds->evicted_for != NULL &&
           workload->holds->evicted_for[0] == '\0';
}

/* Whether an executor has failed to start this pod set in this flavor. */
bool holds_forbid_flavor(const struct workload *workload, const char *pod_set, const char *flavor);

#endif
