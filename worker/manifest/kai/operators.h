/* What differs between kinds of job: how KAI's pod-grouper groups their pods, and which labels
 * their operators give those. */
#ifndef BERTH_MANIFEST_KAI_OPERATORS_H
#define BERTH_MANIFEST_KAI_OPERATORS_H

#include "manifest/jobs/table.h"

enum gang_extent {
    GANG_OF_JOB,
    GANG_OF_SET,
    GANG_OF_POD,
};

struct job_plan {
    enum gang_extent extent;
    int64_t min_pods;          /* of each gang; 0: the sum of its sets' */
    const char *class;         /* if not NULL, it goes before all others */
    const char *default_class; /* if not NULL, in place of `train` */
};

enum {
    MOST_ADDED_LABELS = 3
};

struct set_plan {
    bool is_absent; /* its pods are made later, or never */
    int64_t min_pods;
    const char *labels[MOST_ADDED_LABELS][2];
    size_t label_count;
};

/* Strings live as long as the object. */
struct job_plan operator_plan_job(struct object *job);
struct set_plan operator_plan_set(struct object *job, const struct found_pods *pods);

#endif
