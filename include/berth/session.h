/* A cluster as KAI's actions see it, for a program that runs its own loop over jobs. berth.h has
 * the conventions.
 *
 * A session is a private copy, on which a program may suppose that pods are placed or evicted. One
 * thread at a time may use it and its orders. Jobs, pods and strings belong to the session, and
 * those of another are BERTH_INVALID_ARGUMENT. Once a call has run out of memory, further ones fail
 * with BERTH_FAILED_PRECONDITION. */
#ifndef BERTH_SESSION_H
#define BERTH_SESSION_H

#include <berth/policy.h>
#include <berth/snapshot.h>
#include <stdbool.h>
#include <stdint.h>

BERTH_BEGIN_DECLARATIONS

struct berth_session;
struct berth_job; /* a pod group, or a pod that is in none */
struct berth_pod;

/* The arguments are as for berth_decide(). Fair shares are worked out, and no action is run. Fails
 * with BERTH_UNIMPLEMENTED unless the policy is KAI's. */
BERTH_EXPORT int berth_session_create(const struct berth_snapshot *snapshot,
                                      const struct berth_policy *policy,
                                      const struct berth_ledger_view *view, int64_t now_ms,
                                      struct berth_session **out, struct berth_error *err);
BERTH_EXPORT void berth_session_destroy(struct berth_session *session);

/* By name. Jobs that are invalid, or whose own queue is missing, are left out. */
BERTH_EXPORT const struct berth_job *const *berth_session_jobs(const struct berth_session *session,
                                                               size_t *count);

/* name is "namespace/name". Fails with BERTH_NOT_FOUND. */
BERTH_EXPORT int berth_session_find_job(const struct berth_session *session, const char *name,
                                        const struct berth_job **out, struct berth_error *err);

/* Those that have a pending pod now, ready or not, by name. The list lasts until the next call of
 * this function. */
BERTH_EXPORT const struct berth_job *const *
berth_session_pending_jobs(struct berth_session *session, size_t *count);

/* Whether the ready nodes together have GPUs to spare for the job's next step: the pods that bring
 * it to its minimum, or else one more. Fragmentation, other resources and quota are ignored. Pods
 * that berth_session_evict() has evicted count as pending, unless real_allocation is set. */
BERTH_EXPORT int berth_session_has_gpus_for(struct berth_session *session,
                                            const struct berth_job *job, bool real_allocation,
                                            bool *out, struct berth_error *err);

/* Gives the job's next step of pending pods its nodes, as the action `allocate` would. *placed is
 * false, and nothing changes, if the job is not ready or has no such pod, or if its queue or the
 * nodes refuse the step. */
BERTH_EXPORT int berth_session_allocate(struct berth_session *session, const struct berth_job *job,
                                        bool *placed, struct berth_error *err);

/* Its queue is charged no more, and its room may be promised to others. Fails with
 * BERTH_FAILED_PRECONDITION unless the pod is bound to a node, and not leaving. */
BERTH_EXPORT int berth_session_evict(struct berth_session *session, const struct berth_pod *pod,
                                     struct berth_error *err);

/* What to tell the owner of a pod that is evicted for the claimant; the wording may change. action
 * is "preempt", "reclaim" or "consolidation", and any other gives "". Only the first two need a
 * claimant. Queues are described as they are now, so ask before evicting. */
BERTH_EXPORT int berth_session_eviction_message(struct berth_session *session, const char *action,
                                                const struct berth_pod *victim,
                                                const struct berth_job *claimant, const char **out,
                                                struct berth_error *err);

/* "namespace/name" */
BERTH_EXPORT const char *berth_job_name(const struct berth_job *job);
BERTH_EXPORT const char *berth_job_queue(const struct berth_job *job);
BERTH_EXPORT int32_t berth_job_priority(const struct berth_job *job);
BERTH_EXPORT bool berth_job_is_preemptible(const struct berth_job *job);

/* Active pods are bound to a node or promised one, and not leaving. Pending ones have no scheduling
 * gate. A job is ready if the two together reach its minimum. */
BERTH_EXPORT uint32_t berth_job_min_pods(const struct berth_job *job);
BERTH_EXPORT uint32_t berth_job_active_pods(const struct berth_job *job);
BERTH_EXPORT uint32_t berth_job_pending_pods(const struct berth_job *job);

/* All its pods, by name; NULL past the end. */
BERTH_EXPORT const struct berth_pod *berth_job_pod(const struct berth_job *job, size_t index);

/* "namespace/name" */
BERTH_EXPORT const char *berth_pod_name(const struct berth_pod *pod);
/* NULL unless the pod is active, on a node that exists. */
BERTH_EXPORT const char *berth_pod_node(const struct berth_pod *pod);

BERTH_END_DECLARATIONS

#endif
