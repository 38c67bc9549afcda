/* Jobs and pods become workloads, as Kueue would make them. docs/jobs.md has the rules. */
#ifndef BERTH_MANIFEST_JOBS_JOBS_H
#define BERTH_MANIFEST_JOBS_JOBS_H

#include "manifest/jobs/table.h"

struct owner {
    const char *kind; /* NULL: there is none */
    const char *name;
    const char *uid;
};

/* What may tie a Pod to one of Kueue's workloads. It lives in the draft's index. */
struct kin {
    struct owner controller;
    const char *workload_name;
    const char *group;
    const char *role;
    pb_workload *workload; /* NULL until it is found */
};

/* The object need not have a name: one that is not meant for Kueue is never refused. kin is that of
 * a Pod, and may be NULL. */
void jobs_read(struct object *object, const struct job_kind *kind, struct kin *kin);

/* For an object of a kind that no table has, which may still be meant for Kueue. */
void jobs_notice(struct object *object);

/* Notes the owners of the Workload that is being read, so that they do not count again. workload is
 * NULL if it has finished. */
void jobs_note_workload(struct object *object, pb_workload *workload);

/* Once all objects have been read. */
void jobs_finish(struct draft *draft);

/* Of the object's controller. Its strings are in the draft's index. */
struct owner jobs_read_owner(struct object *object);

/* Whether the Pod, which may be anything, shows any sign of being part of a workload. */
bool kin_is_likely(const struct object *pod);

struct kin kin_read(struct object *pod);

/* Once all workloads have their names. It also gives Workloads the run times of their jobs. */
struct lineage *lineage_trace(struct draft *draft);

/* Sets the workload and role of a complete pod, if it has any. */
void lineage_adopt(struct lineage *lineage, const struct kin *kin, pb_pod *pod);

#endif
