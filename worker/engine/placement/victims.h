/* What preempt and reclaim share: making room for one pod on one node. */
#ifndef BERTH_ENGINE_PLACEMENT_VICTIMS_H
#define BERTH_ENGINE_PLACEMENT_VICTIMS_H

#include "engine/placement/fit.h"

struct claim {
    struct session *session;
    struct pod *pod;
    enum question sieve;
    enum eviction_rule rule;
    bool (*is_candidate)(const struct pod *claimant, const struct pod *other);
    bool needs_candidates; /* a node with none is passed over, even if it has room */
};

/* Whether evicting all that the plugins yield would leave room. If so, *victims has those, in
 * victim order, in the scratch arena. */
bool claim_find_victims(const struct claim *claim, const struct node *node,
                        struct pod_list *victims);

void claim_evict(const struct claim *claim, struct pod *victim);

/* For the job's story: none of that many nodes could be made to take the pod. */
void claim_tell_failure(const struct claim *claim, size_t node_count);

/* Returns whether it has reserved room for the pod. */
typedef bool claim_attempt(struct session *session, struct pod *pod,
                           const struct arguments *arguments, struct failures *failures);

/* Makes the attempt, and frees the lists of nodes and victims that it has used. */
bool claim_for_pod(struct session *session, struct pod *pod, const struct arguments *arguments,
                   struct failures *failures, claim_attempt *attempt);

/* Gives the job's pending pods, in their order, to `attempt` for as long as the job is starving.
 * All that is one trial, which is kept if the job ends up viable. */
void claim_for_job(struct session *session, struct job *job, const struct arguments *arguments,
                   claim_attempt *attempt);

/* For agenda_of(). */
bool job_is_starving(struct session *session, const struct job *job);

#endif
