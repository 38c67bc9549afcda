/* KAI's objects, and what its pod-grouper would make of others. docs/kai-input.md has the rules. */
#ifndef BERTH_MANIFEST_KAI_KAI_H
#define BERTH_MANIFEST_KAI_KAI_H

#include "manifest/jobs/table.h"
#include "manifest/kubernetes/roster.h"

#define KAI_SCHEDULER "kai-scheduler"

/* Whether the Pod, which may be anything, names a PodGroup. */
bool kai_groups_pod(const struct object *pod);

/* Reads the annotations of the Pod that has just been read, and puts it into its gang. */
void kai_enlist(struct object *pod, struct member *member);

/* For a Pod or job, which may be anything, that names no scheduler that berth stands in for. */
void kai_notice_stray_label(struct object *object);

/* Reads the share of a GPU that a Pod or template asks for; its gpu_count stays 0 if there is none.
 * Returns what is wrong with the annotations, or NULL. */
const char *kai_parse_gpu_share(struct object *object, const struct value *annotations,
                                pb_gpu_share *share);

/* For a pod that has a share. */
void kai_find_gpu_ids(struct draft *draft, pb_pod *pod);

/* Such a pod takes a whole GPU from Kubernetes, on behalf of those that share it. */
bool kai_is_reservation(const struct draft *draft, const pb_pod *pod);

/* A job that is written by hand, once it is known that its pods are not in the input. It lives in
 * the draft's scratch. */
struct kai_job *kai_job_read(struct object *object, const struct job_kind *kind);

/* How many pods it has. */
uint64_t kai_job_size(const struct kai_job *job);

/* Enters its pods and gangs in the roster. */
void kai_job_make(struct kai_job *job);

/* Once the roster's members are complete. */
void kai_finish(struct draft *draft);

#endif
