#include "engine/reasons.h"

#include <berth/preemption.h>

#include "base/text.h"

static const char *const codes[REASON_COUNT] = {
    [REASON_NONE] = "",
    [REASON_WITHIN_QUOTA] = "WithinQuota",
    [REASON_BORROWING] = "Borrowing",
    [REASON_NEEDS_VICTIMS] = "NeedsVictims",
    [REASON_HELD] = "Held",
    [REASON_INACTIVE] = "Inactive",
    [REASON_NO_QUEUE] = "NoQueue",
    [REASON_LOCAL_QUEUE_MISSING] = "LocalQueueMissing",
    [REASON_LOCAL_QUEUE_STOPPED] = "LocalQueueStopped",
    [REASON_QUEUE_MISSING] = "QueueMissing",
    [REASON_QUEUE_STOPPED] = "QueueStopped",
    [REASON_FLAVOR_MISSING] = "FlavorMissing",
    [REASON_NAMESPACE_NOT_SELECTED] = "NamespaceNotSelected",
    [REASON_INVALID] = "Invalid",
    [REASON_RESOURCE_NOT_COVERED] = "ResourceNotCovered",
    [REASON_NO_FLAVOR_SUITS] = "NoFlavorSuits",
    [REASON_EXCEEDS_CAPACITY] = "ExceedsCapacity",
    [REASON_INSUFFICIENT_QUOTA] = "InsufficientQuota",
    [REASON_BEHIND_HEAD] = "BehindHead",
    [REASON_VICTIMS_CLAIMED] = "VictimsClaimed",
    [REASON_QUOTA_RESERVED] = "QuotaReserved",
    [REASON_DISPLACED] = "Displaced",
    [REASON_NOT_TRIED] = "NotTried",
};

static const struct {
    const char *code;
    const char *cause;
} rules[EVICTION_RULE_COUNT] = {
    [EVICT_IN_QUEUE] = {BERTH_REASON_IN_CLUSTER_QUEUE, "prioritization in the ClusterQueue"},
    [EVICT_RECLAIM] = {BERTH_REASON_IN_COHORT_RECLAMATION, "reclamation within the cohort"},
    [EVICT_RECLAIM_WHILE_BORROWING] = {BERTH_REASON_IN_COHORT_RECLAIM_WHILE_BORROWING,
                                       "reclamation within the cohort while borrowing"},
    [EVICT_FAIR_SHARING] = {BERTH_REASON_IN_COHORT_FAIR_SHARING, "Fair Sharing within the cohort"},
};

const char *reason_code(enum reason reason)
{
    return codes[reason];
}

enum reason reason_queue_is_inactive(const struct queue *queue)
{
    if (queue->active || queue->spec->cohort)
        return REASON_NONE;
    if (queue->spec->missing)
        return REASON_QUEUE_MISSING;
    return queue->spec->stopped ? REASON_QUEUE_STOPPED : REASON_FLAVOR_MISSING;
}

const char *eviction_rule_code(enum eviction_rule rule)
{
    return rules[rule].code;
}

const char *eviction_rule_cause(enum eviction_rule rule)
{
    return rules[rule].cause;
}

char *queue_path(struct arena *arena, const struct queue *queue)
{
    return arena_printf(arena, "%s/%s",
                        queue->parent != NULL ? queue_path(arena, queue->parent) : "", queue->name);
}

static const char *or_unknown(const char *uid)
{
    return uid[0] != '\0' ? uid : "UNKNOWN";
}

char *eviction_message(struct arena *arena, const struct workload *preemptor,
                       const struct workload *victim, enum eviction_rule rule)
{
    return arena_printf(arena,
                        "Preempted to accommodate a workload (UID: %s, JobUID: %s) due to %s; "
                        "preemptor path: %s; preemptee path: %s",
                        or_unknown(preemptor->spec->uid), or_unknown(preemptor->spec->job_uid),
                        rules[rule].cause, queue_path(arena, preemptor->queue),
                        queue_path(arena, victim->queue));
}
