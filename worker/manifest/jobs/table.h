/* Where each kind of job keeps its pod templates and their counts.
 *
 * A path is keys with dots between them. "" is the place that it starts from, and NULL is a field
 * that the kind does not have. */
#ifndef BERTH_MANIFEST_JOBS_TABLE_H
#define BERTH_MANIFEST_JOBS_TABLE_H

#include "manifest/kubernetes/pod.h"

/* A pod set while it is being read. */
struct found_pods {
    const struct value *job;  /* the root of the job, which may be inside an AppWrapper */
    const struct value *base; /* where the paths of its row start */
    const struct pods_row *row;
    const char *name;
    int64_t count;
    int32_t min_count; /* 0: none */
    const struct value *template;
    struct pod_source source;
};

/* One pod set; or, if `at` leads to a list, one for each item. The other paths start there. */
struct pods_row {
    const char *at;
    bool is_list;
    const char *name;      /* the pod set's name, or else: */
    const char *name_path; /* it is put in lower case */
    const char *template;

    /* There are min(count, at_most) * times pods. Where absent, count and times are 1. */
    const char *count;
    const char *at_most;
    const char *times;

    /* Optional: what paths cannot say. Returns false if the job has no such pod set. It is not
     * called for a job inside an AppWrapper. */
    bool (*adjust)(struct object *object, struct found_pods *pods);
    bool only_unwrapped;
};

enum job_form {
    FORM_GANG,     /* its pod sets are one workload */
    FORM_POD,      /* a workload alone, or with the others of its group */
    FORM_REPLICAS, /* each pod is a workload */
    FORM_SERIES,   /* each run is a workload */
    FORM_WRAPPER,  /* its components' pod sets are one workload */
};

/* It has ended if the condition of one of these types is true; or, with a path, if that field is
 * one of these words. */
struct ending {
    const char *words;
    const char *path;
};

enum {
    MOST_POD_ROWS = 5
};

struct job_kind {
    const char *api_version;
    const char *name;
    enum job_form form;
    struct pods_row pods[MOST_POD_ROWS + 1]; /* the first without `at` ends them */
    struct ending ending;
    const char *labelled;       /* the member of its spec that has Kueue's labels, if any */
    const char *suspend;        /* true until Kueue admits it */
    const char *priority_class; /* goes before those of its pods */
    const char *deadline_in;    /* the map that has its activeDeadlineSeconds */
    const char *not_managed_if; /* Kueue leaves it alone if this is true or not empty */
    const char *spec_fields;    /* optional: all that its spec may have */
    bool wrappable;             /* an AppWrapper finds its pod sets unaided */
};

/* The last has no name. */
extern const struct job_kind job_kinds[];

/* NULL if there is none. */
const struct job_kind *job_kind_find(const char *api_version, const char *name);

#endif
