/* Volcano's switches. Each belongs to one entry of a tier, and silences that plugin on a question.
 */
#ifndef BERTH_POLICY_SWITCHES_H
#define BERTH_POLICY_SWITCHES_H

#include <stdbool.h>
#include <stdint.h>

enum plugin_switch {
    SWITCH_NONE, /* for questions that no switch covers; always on */

    SWITCH_QUEUE_ORDER,
    SWITCH_JOB_ORDER,
    SWITCH_TASK_ORDER,
    SWITCH_JOB_ENQUEUED,
    SWITCH_JOB_READY,
    SWITCH_JOB_PIPELINED,
    SWITCH_JOB_STARVING,
    SWITCH_OVERUSED,
    SWITCH_ALLOCATABLE,
    SWITCH_PREEMPTIVE,
    SWITCH_PREEMPTABLE,
    SWITCH_RECLAIMABLE,
    SWITCH_VICTIM,
    SWITCH_PREDICATE,
    SWITCH_NODE_ORDER,
    SWITCH_HIERARCHY,

    /* These are parsed and shown, and change nothing. */
    SWITCH_BEST_NODE,
    SWITCH_TARGET_JOB,
    SWITCH_RESERVED_NODES,
    SWITCH_CLUSTER_ORDER,
    SWITCH_SUB_JOB_READY,
    SWITCH_SUB_JOB_PIPELINED,
    SWITCH_SUB_JOB_ORDER,
    SWITCH_HYPER_NODE_ORDER,
    SWITCH_HYPER_NODE_GRADIENT,

    SWITCH_COUNT,
    SWITCH_FIRST = SWITCH_NONE + 1,
};

/* Zeroed, it has every switch at its default. */
struct switches {
    uint32_t flipped; /* a bit for each that is not */
};

/* Its key in a file. */
const char *switch_name(enum plugin_switch which);

/* SWITCH_NONE unless the name is spelt exactly. */
enum plugin_switch switch_find(const char *name);

static inline bool switch_default(enum plugin_switch which)
{
    return which != SWITCH_HIERARCHY && which != SWITCH_CLUSTER_ORDER;
}

static inline bool switch_is_on(struct switches switches, enum plugin_switch which)
{
    return switch_default(which) != ((switches.flipped >> which & 1) != 0);
}

#endif
