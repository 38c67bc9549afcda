/* Deciding, and reading the answer. berth.h has the conventions.
 *
 * Decisions, targets, placements and their strings belong to the berth_decisions that they came
 * from. Strings are never NULL, unless a function says so. An index past the end yields NULL. */
#ifndef BERTH_DECISIONS_H
#define BERTH_DECISIONS_H

#include <berth/policy.h>
#include <berth/snapshot.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

BERTH_BEGIN_DECLARATIONS

struct berth_decisions;
struct berth_decision;
struct berth_target;
struct berth_placement; /* pods of one shape on one node */

enum berth_verdict {
    BERTH_ADMIT = 1,   /* start it now */
    BERTH_PREEMPT = 2, /* evict its targets; it is admitted in a later answer */
    BERTH_WAIT = 3,
};

/* A pure function: the same arguments give the same bytes, on any machine. policy and view may be
 * NULL. now_ms is the time that the policy sees, in milliseconds since the Unix epoch. */
BERTH_EXPORT int berth_decide(const struct berth_snapshot *snapshot,
                              const struct berth_policy *policy,
                              const struct berth_ledger_view *view, int64_t now_ms,
                              struct berth_decisions **out, struct berth_error *err);
BERTH_EXPORT void berth_decisions_destroy(struct berth_decisions *decisions);

/* The whole answer, a berth.v1.DecisionSet, which has more than the functions below give. */
BERTH_EXPORT const void *berth_decisions_bytes(const struct berth_decisions *decisions,
                                               size_t *size);
BERTH_EXPORT int berth_decisions_write_json(const struct berth_decisions *decisions, FILE *stream,
                                            struct berth_error *err);

/* What was read and is not honoured, as sentences. */
BERTH_EXPORT const char *berth_decisions_warning(const struct berth_decisions *decisions,
                                                 size_t index);

/* There is one for each pending workload, in the order in which they were decided. */
BERTH_EXPORT size_t berth_decisions_count(const struct berth_decisions *decisions);
BERTH_EXPORT const struct berth_decision *
berth_decisions_at(const struct berth_decisions *decisions, size_t index);

/* Evictions on behalf of no workload, such as those of a stale gang. */
BERTH_EXPORT const struct berth_target *
berth_decisions_eviction(const struct berth_decisions *decisions, size_t index);

/* "namespace/name" */
BERTH_EXPORT const char *berth_decision_workload(const struct berth_decision *decision);
BERTH_EXPORT const char *berth_decision_queue(const struct berth_decision *decision);
BERTH_EXPORT enum berth_verdict berth_decision_verdict(const struct berth_decision *decision);
/* A stable code, such as "InsufficientQuota". Expect new ones. */
BERTH_EXPORT const char *berth_decision_reason(const struct berth_decision *decision);
/* For people; the wording may change. */
BERTH_EXPORT const char *berth_decision_message(const struct berth_decision *decision);

/* How many pods of the pod set start, or are planned to; 0 if the workload waits. */
BERTH_EXPORT uint32_t berth_decision_pod_count(const struct berth_decision *decision,
                                               const char *pod_set);
/* NULL if the pod set gets none of that resource. */
BERTH_EXPORT const char *berth_decision_flavor(const struct berth_decision *decision,
                                               const char *pod_set, const char *resource);

/* From profiles that place pods: where they start or, in a BERTH_PREEMPT, are planned to. */
BERTH_EXPORT const struct berth_placement *
berth_decision_placement(const struct berth_decision *decision, size_t index);
/* In a BERTH_ADMIT: room that is kept for further pods, which must not be started yet. */
BERTH_EXPORT const struct berth_placement *
berth_decision_reservation(const struct berth_decision *decision, size_t index);

/* The running workloads to evict: for a BERTH_PREEMPT, or for reservations. Where pods are placed,
 * several targets may be of one workload. */
BERTH_EXPORT size_t berth_decision_target_count(const struct berth_decision *decision);
BERTH_EXPORT const struct berth_target *berth_decision_target(const struct berth_decision *decision,
                                                              size_t index);

/* "namespace/name" */
BERTH_EXPORT const char *berth_target_workload(const struct berth_target *target);
BERTH_EXPORT const char *berth_target_uid(const struct berth_target *target);
BERTH_EXPORT const char *berth_target_queue(const struct berth_target *target);
/* A stable code for the rule that allows it, such as "InCohortReclamation". */
BERTH_EXPORT const char *berth_target_reason(const struct berth_target *target);
/* What to tell its owner. */
BERTH_EXPORT const char *berth_target_message(const struct berth_target *target);
/* It has been told to stop already. */
BERTH_EXPORT bool berth_target_is_evicted(const struct berth_target *target);
/* Evict only these of its pods, as "namespace/name"; with none, all of it. A UID may be empty. */
BERTH_EXPORT const char *berth_target_pod(const struct berth_target *target, size_t index);
BERTH_EXPORT const char *berth_target_pod_uid(const struct berth_target *target, size_t index);
/* Where there is room for the pod that replaces its one pod; NULL if it is not moved. */
BERTH_EXPORT const struct berth_placement *berth_target_moved_to(const struct berth_target *target);

BERTH_EXPORT const char *berth_placement_node(const struct berth_placement *placement);
/* "namespace/name"; a UID may be empty. */
BERTH_EXPORT const char *berth_placement_pod(const struct berth_placement *placement, size_t index);
BERTH_EXPORT const char *berth_placement_pod_uid(const struct berth_placement *placement,
                                                 size_t index);
/* A pod that shares GPUs has a placement of its own, with their indexes on the node. For any other
 * *count is 0. */
BERTH_EXPORT const uint32_t *berth_placement_gpus(const struct berth_placement *placement,
                                                  size_t *count);
/* For each of those, the id under which later snapshots must show the pod there. */
BERTH_EXPORT const char *berth_placement_gpu_id(const struct berth_placement *placement,
                                                size_t index);

BERTH_END_DECLARATIONS

#endif
