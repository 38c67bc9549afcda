/* What was read and is not honoured: one warning for each code. docs/input.md lists them. */
#ifndef BERTH_MANIFEST_WARNINGS_H
#define BERTH_MANIFEST_WARNINGS_H

#include <stdbool.h>

#include "wire/message.h"

/* In the order of their codes. */
enum warning {
    WARN_NONE,
    WARN_ADMISSION_CHECKS,
    WARN_ADMISSION_FAIR_SHARING,
    WARN_BIND_REQUESTS,
    WARN_CONCURRENT_ADMISSION,
    WARN_CONFIGURATION,
    WARN_DANGLING_NODE,
    WARN_DRAIN,
    WARN_DYNAMIC_RESOURCES,
    WARN_ELASTIC_WORKLOADS,
    WARN_EMPTY_INPUT,
    WARN_GPU_SHARE,
    WARN_JOBS,
    WARN_MIG,
    WARN_MISPLACED_LABEL,
    WARN_MISSING_NODE,
    WARN_MISSING_POD_GROUP,
    WARN_MISSING_PODS,
    WARN_MISSING_QUEUE,
    WARN_MISSING_SCHEDULER,
    WARN_MISSING_TREE,
    WARN_MISSPELT_FIELD,
    WARN_MISSPELT_KIND,
    WARN_NETWORK_TOPOLOGY,
    WARN_NODE_POOLS,
    WARN_NOT_A_MANIFEST,
    WARN_OTHER_SCHEDULER,
    WARN_POD,
    WARN_POD_TEMPLATE,
    WARN_PREEMPTION_GATES,
    WARN_PRIORITY_CLASS,
    WARN_QUEUE_CYCLE,
    WARN_REQUEUE_BACKOFF,
    WARN_SHARED_GPUS,
    WARN_STARTED_JOB,
    WARN_SUBGROUPS,
    WARN_TOLERATION_OPERATOR,
    WARN_TOPOLOGY,
    WARN_UNKNOWN_FIELD,
    WARN_UNKNOWN_KIND,
    WARN_UNSUPPORTED_VERSION,
    WARN_VOLUMES,
    WARNING_COUNT,
};

struct warning_wording {
    const char *code;
    const char *message;
    bool is_mistake; /* it cannot be what the author meant: to a check it is an error */
};

const struct warning_wording *warning_wording(enum warning warning);

/* A zeroed one has none. */
struct warnings {
    struct sighting {
        size_t count;
        char example[320]; /* the first in byte order, so that the input's order does not show */
    } by_code[WARNING_COUNT];
};

/* subject says where it was seen, such as "ClusterQueue research". */
void warnings_add(struct warnings *warnings, enum warning warning, const char *subject);

void warnings_publish(const struct warnings *warnings, struct arena *arena, pb_snapshot *snapshot);

#endif
