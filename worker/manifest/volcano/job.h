/* A Job from when it is read until the input ends. It lives in the draft's index. */
#ifndef BERTH_MANIFEST_VOLCANO_JOB_H
#define BERTH_MANIFEST_VOLCANO_JOB_H

#include "manifest/volcano/parts.h"

struct volcano_task {
    struct member *member; /* its pod has the task's name as its role, and no name */
    uint32_t replicas;
    uint32_t minimum;
    uint32_t position;
    bool has_own_class;
    int32_t priority; /* of that class; set at the end of the input */
};

enum volcano_job_state {
    VOLCANO_JOB_WAITING,
    VOLCANO_JOB_STARTED,
    VOLCANO_JOB_OVER, /* or on its way out, or another scheduler's */
};

struct volcano_job {
    enum volcano_job_state state;
    VECTOR(struct volcano_task) tasks;
    struct gang *pod_group; /* if the input has it */
};

#endif
