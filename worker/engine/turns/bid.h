/* A job, with the pods that are at stake when its turn comes: KAI gives jobs one step at a time,
 * and takes from them one chunk at a time. */
#ifndef BERTH_ENGINE_TURNS_BID_H
#define BERTH_ENGINE_TURNS_BID_H

#include "engine/placement/cycle.h"

struct bid {
    struct job *job;
    struct pod_list pods; /* in pod order */
    struct cost cost;

    /* What orders see of the job. */
    uint32_t active;
    uint32_t min_pods;
};

/* Pods that are placed or have room reserved. */
static inline uint32_t job_active(const struct job *job)
{
    return job->tally.placed - job->tally.succeeded + job->tally.reserved;
}

/* Pods that are pending and not gated. */
static inline uint32_t job_waiting(const struct job *job)
{
    return job->tally.pending - job->tally.pending_gated;
}

static inline uint32_t job_min(const struct job *job)
{
    return job->spec->min_pods > 0 ? job->spec->min_pods : 1;
}

static inline bool job_is_ready(const struct job *job)
{
    return job_active(job) + job_waiting(job) >= job_min(job);
}

/* What a pod that has no node yet is expected to cost. KAI means to divide a share in MiB by the
 * smallest GPU's memory, and always divides by 100. */
struct cost kind_estimate(const struct pod_kind *kind);

/* The sum of what the pods cost on any node: shares in MiB count nothing. */
struct cost pods_known_cost(const struct pod_list *pods);

/* The job's next step, at its estimate: the pods that bring it to its minimum, or else one more.
 * Pods that are evicted on trial count as pending. */
struct bid *bid_for_step(struct session *session, struct arena *arena, struct job *job);

/* For a victim order: the job as if these were all its active pods. The bid keeps the list. */
struct bid *bid_of_pods(struct arena *arena, struct job *job, struct pod_list pods);

/* The same with those that really are. */
struct bid *bid_of_active_pods(struct session *session, struct arena *arena, struct job *job);

#endif
