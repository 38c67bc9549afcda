/* What the files of this folder share. */
#ifndef BERTH_MANIFEST_VOLCANO_PARTS_H
#define BERTH_MANIFEST_VOLCANO_PARTS_H

#include "manifest/volcano/volcano.h"

#define VOLCANO_JOB_NAME "volcano.sh/job-name"
#define VOLCANO_ROLE "volcano.sh/task-spec"

/* Volcano's side of a gang. Strings that were not given are "". */
struct volcano_gang {
    const char *job_name;      /* the Job that its PodGroup belongs to */
    const char *pods_job_name; /* the Job that its first pod belongs to */
    const char *owner;         /* KIND/NAME, for pods in no PodGroup */
    struct volcano_job *job;   /* if it is one */
};

/* marks.c: annotations and labels */

struct volcano_gang *volcano_side(struct draft *draft, struct gang *gang);

/* The member names the gang's queue. */
void volcano_read_queue_name(struct object *object, struct gang *gang, const struct value *map,
                             const char *key);

/* The annotation, or else the label. */
const char *volcano_mark(struct object *object, const struct value *metadata, const char *key);

/* What a PodGroup, or an object that one is made from, says to the plugin tdm. */
void volcano_read_group_marks(struct object *object, pb_group *group);

/* For the plugin sla; 0 if there is none. annotations may be anything. */
int64_t volcano_max_wait_ms(const struct value *annotations);

/* job_metadata is NULL for a Pod. For a Job's template, what it says goes first. */
void volcano_read_pod_marks(struct object *object, const struct value *metadata,
                            const struct value *job_metadata, struct member *member);

/* queues.c */

void volcano_read_queue(struct object *object);
void volcano_finish_queues(struct draft *draft);

/* groups.c */

/* Adds what `count` such pods need, under all the names that a ResourceQuota may use for it. */
struct resource_list volcano_add_usage(struct draft *draft, struct resource_list sum,
                                       const struct member *member, uint32_t count);

/* The phase that Volcano would have given a PodGroup with these pods. */
void volcano_infer_phase(struct gang *gang);

/* pods.c */

/* The name of the Job that made the object, which may be anything; or "". */
const char *volcano_owning_job(const struct object *object);

/* For a gang of pods that are in no PodGroup. */
void volcano_settle_pods(struct draft *draft, struct gang *gang);

/* job.c and job_finish.c */

void volcano_read_job(struct object *object);

/* Joins each Job with its PodGroup and pods, and makes whichever of them is not in the input. */
void volcano_finish_jobs(struct draft *draft);

#endif
