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
    [REASON_CLAIMED] = "Claimed",
    [REASON_POOL_STALE] = "PoolStale",
    [REASON_SHARED_QUOTA_CLOSED] = "SharedQuotaClosed",
    [REASON_PLACED] = "Placed",
    [REASON_AWAITS_ROOM] = "AwaitsRoom",
    [REASON_NOT_ENQUEUED] = "NotEnqueued",
    [REASON_TOO_FEW_PODS] = "TooFewPods",
    [REASON_GATED] = "Gated",
    [REASON_QUEUE_OVERUSED] = "QueueOverused",
    [REASON_QUEUE_TREE_BROKEN] = "QueueTreeBroken",
    [REASON_NO_NODE_FITS] = "NoNodeFits",
    [REASON_OVER_LIMIT] = "OverLimit",
    [REASON_NON_PREEMPTIBLE_OVER_QUOTA] = "NonPreemptibleOverQuota",
    [REASON_OVER_FAIR_SHARE] = "OverFairShare",
    [REASON_NOT_A_LEAF] = "NotALeafQueue",
    [REASON_BEYOND_DEPTH] = "BeyondQueueDepth",
    [REASON_START_FAILED] = "StartFailed",
    [REASON_ROOM_RESERVED] = "RoomReserved",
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
    [EVICT_FROM_FOREST] = {"InQuotaTree", "preemption in a quota tree"},
    [EVICT_PREEMPT] = {"InQueue", "preemption within the queue"},
    [EVICT_WITHIN_JOB] = {"InJob", "preemption within the job"},
    [EVICT_RECLAIM_POD] = {"Reclaimed", "reclaiming between queues"},
    [EVICT_SHUFFLE] = {"Shuffled", "a plugin that wants it moved"},
    [EVICT_CONSOLIDATE] = {"Consolidated", "packing the cluster more tightly"},
    [EVICT_STALE_GANG] = {"StaleGang", "its gang having too few pods"},
};

static const struct {
    const char *code;
    const char *words;
} causes[CAUSE_COUNT] = {
    [CAUSE_NONE] = {"", ""},
    [CAUSE_NO_ROOM] = {"InsufficientResource", "short of "},
    [CAUSE_POD_COUNT] = {"TooManyPods", "full of pods"},
    [CAUSE_HOST_PORT] = {"HostPortTaken", "with its host port taken"},
    [CAUSE_POD_ANTI_AFFINITY] = {"PodAntiAffinity", "against pod anti-affinity"},
    [CAUSE_SKEW] = {"SpreadSkew", "too crowded for its spread"},
    [CAUSE_CORDONED] = {"Cordoned", "cordoned"},
    [CAUSE_NODE_AFFINITY] = {"NodeNotSelected", "not selected"},
    [CAUSE_TAINT] = {"UntoleratedTaint", "tainted"},
    [CAUSE_POD_AFFINITY] = {"PodAffinity", "far from the pods that it needs"},
    [CAUSE_NO_SPREAD_KEY] = {"SpreadKeyMissing", "without its spread's label"},
    [CAUSE_REVOCABLE_ZONE] = {"RevocableZone", "not lent to it now"},
    [CAUSE_OVERLOADED] = {"Overloaded", "overloaded"},
    [CAUSE_NODE_GROUP] = {"NodeGroup", "outside its queue's node groups"},
    [CAUSE_KEPT_FOR_SCARCE] = {"KeptForScarceResource", "kept for a scarce resource"},
    [CAUSE_UNREADY] = {"NotReady", "not ready"},
    [CAUSE_GPU_MEMORY_UNKNOWN] = {"GpuMemoryUnknown", "whose GPU memory is not known"},
    [CAUSE_TOO_COSTLY] = {"OverQueueBound", "where it would cost more than its queue may have"},
    [CAUSE_FAILED_ROLE] = {"FailedSameRole", "ruled out by a pod of the same role"},
    [CAUSE_FAILED_START] = {"FailedStart", "where its start has failed"},
};

const char *cause_code(enum cause cause)
{
    return causes[cause].code;
}

const char *cause_words(const char *code)
{
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (text_equal(causes[i].code, code))
            return causes[i].words;
    }
    return code;
}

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
    if (queue->spec->stopped)
        return REASON_QUEUE_STOPPED;
    return queue_is_for_groups(queue->spec) ? REASON_NONE : REASON_FLAVOR_MISSING;
}

const char *eviction_rule_code(enum eviction_rule rule)
{
    return rules[rule].code;
}

const char *eviction_rule_cause(enum eviction_rule rule)
{
    return rules[rule].cause;
}

/* "/root/cohort/queue" */
static char *queue_path(struct arena *arena, const struct queue *queue)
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
