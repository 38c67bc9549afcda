/* Preemption for one workload, for a program that runs its own loop. berth.h has the
 * conventions. */
#ifndef BERTH_PREEMPTION_H
#define BERTH_PREEMPTION_H

#include <berth/decisions.h>

BERTH_BEGIN_DECLARATIONS

/* Values of berth_target_reason(). Other profiles may give others. */
#define BERTH_REASON_IN_CLUSTER_QUEUE "InClusterQueue"
#define BERTH_REASON_IN_COHORT_RECLAMATION "InCohortReclamation"
#define BERTH_REASON_IN_COHORT_RECLAIM_WHILE_BORROWING "InCohortReclaimWhileBorrowing"
#define BERTH_REASON_IN_COHORT_FAIR_SHARING "InCohortFairSharing"

/* What follows "due to" in a target's message; NULL if reason is no target's. It is static. */
BERTH_EXPORT const char *berth_reason_wording(const char *reason);

/* Plans for one pending workload, "namespace/name", as if no other were pending. *out has exactly
 * one decision: BERTH_PREEMPT with its targets, BERTH_ADMIT if it needs none, or BERTH_WAIT if none
 * would do. Fails with BERTH_NOT_FOUND if there is no such workload, and with
 * BERTH_FAILED_PRECONDITION if it runs. The other arguments are as for berth_decide(). */
BERTH_EXPORT int berth_find_targets(const struct berth_snapshot *snapshot,
                                    const struct berth_policy *policy,
                                    const struct berth_ledger_view *view, int64_t now_ms,
                                    const char *workload, struct berth_decisions **out,
                                    struct berth_error *err);

/* Tells the target to stop. Returns BERTH_OK, or another status, with a message in err. */
typedef int berth_evict_function(void *context, const struct berth_decision *preemptor,
                                 const struct berth_target *target, struct berth_error *err);

/* Calls evict, in order, for each of the decision's targets that has not been told to stop already.
 * A failure does not stop the rest, and the first is returned. *issued is always set, to the number
 * of calls that succeeded. */
BERTH_EXPORT int berth_issue_preemptions(const struct berth_decision *decision,
                                         berth_evict_function *evict, void *context, size_t *issued,
                                         struct berth_error *err);

BERTH_END_DECLARATIONS

#endif
