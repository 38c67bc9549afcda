/* The stable codes of decisions and targets. docs/decisions.md explains each to users. */
#ifndef BERTH_ENGINE_REASONS_H
#define BERTH_ENGINE_REASONS_H

#include "model/model.h"

enum reason {
    REASON_NONE,

    REASON_WITHIN_QUOTA,
    REASON_BORROWING,
    REASON_PLACED,

    REASON_NEEDS_VICTIMS,
    REASON_AWAITS_ROOM,

    REASON_HELD,
    REASON_INACTIVE,
    REASON_NO_QUEUE,
    REASON_LOCAL_QUEUE_MISSING,
    REASON_LOCAL_QUEUE_STOPPED,
    REASON_QUEUE_MISSING,
    REASON_QUEUE_STOPPED,
    REASON_FLAVOR_MISSING,
    REASON_NAMESPACE_NOT_SELECTED,
    REASON_INVALID,
    REASON_RESOURCE_NOT_COVERED,
    REASON_NO_FLAVOR_SUITS,
    REASON_EXCEEDS_CAPACITY,
    REASON_INSUFFICIENT_QUOTA,
    REASON_BEHIND_HEAD,
    REASON_VICTIMS_CLAIMED,
    REASON_QUOTA_RESERVED,
    REASON_DISPLACED,
    REASON_NOT_TRIED,
    REASON_CLAIMED,
    REASON_POOL_STALE,
    REASON_SHARED_QUOTA_CLOSED,
    REASON_NOT_ENQUEUED,
    REASON_TOO_FEW_PODS,
    REASON_GATED,
    REASON_QUEUE_OVERUSED,
    REASON_QUEUE_TREE_BROKEN,
    REASON_NO_NODE_FITS,
    REASON_OVER_LIMIT,
    REASON_NON_PREEMPTIBLE_OVER_QUOTA,
    REASON_OVER_FAIR_SHARE,
    REASON_NOT_A_LEAF,
    REASON_BEYOND_DEPTH,
    REASON_START_FAILED,
    REASON_ROOM_RESERVED,

    REASON_COUNT,
};

const char *reason_code(enum reason reason);

/* REASON_NONE for an active queue, and for a cohort. */
enum reason reason_queue_is_inactive(const struct queue *queue);

/* The rule that lets a workload be evicted. */
enum eviction_rule {
    EVICT_IN_QUEUE,
    EVICT_RECLAIM,
    EVICT_RECLAIM_WHILE_BORROWING,
    EVICT_FAIR_SHARING,
    EVICT_FROM_FOREST,

    /* Of single pods. */
    EVICT_PREEMPT,
    EVICT_WITHIN_JOB,
    EVICT_RECLAIM_POD,
    EVICT_SHUFFLE,
    EVICT_CONSOLIDATE,
    EVICT_STALE_GANG,

    EVICTION_RULE_COUNT,
};

/* For whole workloads these are Kueue's, to the letter: executors put them in its conditions. */
const char *eviction_rule_code(enum eviction_rule rule);
const char *eviction_rule_cause(enum eviction_rule rule);

char *eviction_message(struct arena *arena, const struct workload *preemptor,
                       const struct workload *victim, enum eviction_rule rule);

/* Why a node does not take a pod. */
enum cause {
    CAUSE_NONE,

    /* Evicting pods from the node could cure these. */
    CAUSE_NO_ROOM,
    CAUSE_POD_COUNT,
    CAUSE_HOST_PORT,
    CAUSE_POD_ANTI_AFFINITY,
    CAUSE_SKEW,

    CAUSE_CORDONED, /* the first that it could not */
    CAUSE_NODE_AFFINITY,
    CAUSE_TAINT,
    CAUSE_POD_AFFINITY,
    CAUSE_NO_SPREAD_KEY,
    CAUSE_REVOCABLE_ZONE,
    CAUSE_OVERLOADED,
    CAUSE_NODE_GROUP,
    CAUSE_KEPT_FOR_SCARCE,
    CAUSE_UNREADY,
    CAUSE_GPU_MEMORY_UNKNOWN,
    CAUSE_TOO_COSTLY,
    CAUSE_FAILED_ROLE,
    CAUSE_FAILED_START,

    CAUSE_COUNT,
};

static inline bool cause_is_incurable(enum cause cause)
{
    return cause >= CAUSE_CORDONED;
}

const char *cause_code(enum cause cause);

/* What follows a number of nodes: "3 cordoned". */
const char *cause_words(const char *code);

#endif
