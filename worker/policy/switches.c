#include "policy/switches.h"

#include "base/text.h"

/* The odd spellings are Volcano's. */
static const char *const names[SWITCH_COUNT] = {
    [SWITCH_NONE] = "",
    [SWITCH_QUEUE_ORDER] = "enableQueueOrder",
    [SWITCH_JOB_ORDER] = "enableJobOrder",
    [SWITCH_TASK_ORDER] = "enableTaskOrder",
    [SWITCH_JOB_ENQUEUED] = "enableJobEnqueued",
    [SWITCH_JOB_READY] = "enableJobReady",
    [SWITCH_JOB_PIPELINED] = "enableJobPipelined",
    [SWITCH_JOB_STARVING] = "enableJobStarving",
    [SWITCH_OVERUSED] = "enabledOverused",
    [SWITCH_ALLOCATABLE] = "enabledAllocatable",
    [SWITCH_PREEMPTIVE] = "enablePreemptive",
    [SWITCH_PREEMPTABLE] = "enablePreemptable",
    [SWITCH_RECLAIMABLE] = "enableReclaimable",
    [SWITCH_VICTIM] = "enabledVictim",
    [SWITCH_PREDICATE] = "enablePredicate",
    [SWITCH_NODE_ORDER] = "enableNodeOrder",
    [SWITCH_HIERARCHY] = "enableHierarchy",
    [SWITCH_BEST_NODE] = "enableBestNode",
    [SWITCH_TARGET_JOB] = "enableTargetJob",
    [SWITCH_RESERVED_NODES] = "enableReservedNodes",
    [SWITCH_CLUSTER_ORDER] = "EnabledClusterOrder",
    [SWITCH_SUB_JOB_READY] = "enabledSubJobReady",
    [SWITCH_SUB_JOB_PIPELINED] = "enabledSubJobPipelined",
    [SWITCH_SUB_JOB_ORDER] = "enabledSubJobOrder",
    [SWITCH_HYPER_NODE_ORDER] = "enabledHyperNodeOrder",
    [SWITCH_HYPER_NODE_GRADIENT] = "enabledHyperNodeGradient",
};

const char *switch_name(enum plugin_switch which)
{
    return names[which];
}

enum plugin_switch switch_find(const char *name)
{
    for (enum plugin_switch which = SWITCH_FIRST; which < SWITCH_COUNT; which++) {
        if (text_equal(names[which], name))
            return which;
    }
    return SWITCH_NONE;
}
