/* A job from when it is read until the input ends. Only then is it known whether it becomes a
 * workload: its Workload, its owner or its namespace's default queue may come after it. */
#ifndef BERTH_MANIFEST_JOBS_JOB_H
#define BERTH_MANIFEST_JOBS_JOB_H

#include "manifest/jobs/jobs.h"
#include "manifest/kueue/kueue.h"
#include "manifest/recall.h"

enum {
    MOST_POD_SETS = 18, /* in one of Kueue's Workloads */
    MOST_OWNERS = 10,   /* above one job, as in Kueue; it also ends a cycle */
};

struct job_pods {
    const char *name;
    struct set_template template;
    uint32_t count;
    uint32_t min_count; /* 0: none */
};

enum job_state {
    JOB_WAITING,
    JOB_STARTED,
    JOB_SUCCEEDED, /* told from JOB_OVER only for a pod of a group */
    JOB_OVER,      /* finished, on its way out, or none of Kueue's business */
};

/* It lives in the draft's index. Strings that were not given are "". */
struct job {
    const struct job_kind *kind; /* NULL for a kind that is not read */
    struct problem self;         /* its kind, name and place */
    bool generated;              /* its name is a generateName */
    uint64_t content;            /* orders those with one generateName */
    const char *uid;
    int64_t created_ms;
    struct owner owner;
    enum job_state state;
    bool gated;

    const char *queue;
    struct problem queue_label; /* where that is written */
    bool takes_default_queue;
    const char *workload; /* the Workload that it names as its own */

    const char *workload_class; /* a WorkloadPriorityClass, which goes before: */
    const char *pod_class;
    bool has_priority; /* the API server has looked pod_class up: */
    int32_t priority;

    int64_t max_run_ms;

    struct kin *kin; /* of a Pod that takes part in placement; or NULL */
    const char *group;
    int32_t group_size;
    bool group_is_fast; /* its first pod stands for all */

    VECTOR(struct job_pods) pod_sets;
    struct problem_list problems;      /* they count only if the job does */
    struct problem_list node_warnings; /* likewise */
    bool refused;
    pb_workload *made; /* of the job as it stands, not of its replicas or runs; or NULL */
};

/* Adds the pod sets of object->root, and sets pod_class from them if it is empty. */
void job_read_pod_sets(struct object *object, struct job *job);

/* The pods of one group, oldest first, as a workload. It has no pod sets if they have finished. */
struct job group_join(struct draft *draft, struct job *const *pods, size_t count,
                      const char **problem);

/* For a Pod with no queue, which has been read as this job: later ones may be its twins. */
void twins_spell(struct recall_key *key, const struct object *pod);
void twins_offer(struct object *pod, const struct recall_key *key, const struct job *job);

/* Returns whether the Pod has been kept as a twin, and so need not be read as a job. */
bool twins_add(const struct object *pod, const struct recall_key *key, struct kin *kin);

/* Enters among draft->jobs those that a default queue takes. */
void twins_finish(struct draft *draft);

/* Who has a Workload in the input. */
bool owners_has_workload(struct draft *draft, const char *namespace, const struct owner *owner);

/* Notes that something the job made is in the input, so that the job's maker does not count. */
void owners_note_offspring(struct draft *draft, const struct job *job);

/* Ties a job to the workload that berth has made of it. It is then spoken for. */
void owners_note_made(struct draft *draft, const struct job *job);

/* Once all workloads have their names: by a key of draft->owners, its workload or NULL. */
pb_workload **owners_resolve(struct draft *draft);

/* Or NULL. */
pb_workload *owners_find(struct draft *draft, pb_workload *const *by_key, const char *namespace,
                         const struct owner *owner);

/* Or NULL. */
struct job *jobs_find(struct draft *draft, const char *namespace, const struct owner *owner);

#endif
