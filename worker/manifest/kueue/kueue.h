/* The readers of Kueue's kinds. They refuse what Kueue's API would, where it bears on decisions. */
#ifndef BERTH_MANIFEST_KUEUE_KUEUE_H
#define BERTH_MANIFEST_KUEUE_KUEUE_H

#include "manifest/kubernetes/pod.h"
#include "manifest/references.h"

extern const struct referent kueue_flavors;
extern const struct referent kueue_cluster_queues;
extern const struct referent kueue_local_queues;

void kueue_read_flavor(struct object *object);
void kueue_read_cohort(struct object *object);
void kueue_read_cluster_queue(struct object *object);
void kueue_read_local_queue(struct object *object);
void kueue_read_workload(struct object *object);

/* Reads spec.resourceGroups into a queue or cohort whose parent, if any, is set. */
void kueue_read_quotas(struct object *object, const struct value *spec, const char *parent_key,
                       pb_queue *queue);

/* Puts the workload in a LocalQueue of its namespace. `from`, which may be NULL, is where
 * that is named, for a check. */
void kueue_submit(struct draft *draft, pb_workload *workload, const char *queue,
                  const struct problem *from);

/* Has the Workload that is being read get its priority from a class, once all are known. */
void kueue_rank_later(struct object *object, pb_workload *workload, const char *kind,
                      const char *name);

/* A pod set's template, as numbers of the draft's entries. */
struct set_template {
    uint32_t spec;
    uint32_t labels; /* or NO_NAME */
};

/* source has the spec of the template, which may be NULL. job_name is that of the batch Job that
 * labels the pods, or NULL. What placement does not honour goes to node_warnings, if that is given.
 */
struct set_template kueue_read_template(struct object *object, const struct value *template,
                                        struct pod_source source, const char *job_name,
                                        struct problem_list *node_warnings);

void kueue_set_template(pb_pod_set *set, struct set_template template);

/* The name of the pod set that a complete pod is most like, or "" if there is none. hint may name
 * it. */
char *kueue_find_role(const struct draft *draft, const pb_workload *workload, const pb_pod *pod,
                      const char *hint);

/* Once all objects have been read: turns the templates of its pod sets into shapes. */
void kueue_complete_pod_sets(struct draft *draft, pb_workload *workload);

/* Completes the Workloads of the input. */
void kueue_finish(struct draft *draft);

#endif
