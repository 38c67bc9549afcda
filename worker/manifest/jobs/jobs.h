/* Jobs and pods become workloads, as Kueue would make them. docs/jobs.md has the rules. */
#ifndef BERTH_MANIFEST_JOBS_JOBS_H
#define BERTH_MANIFEST_JOBS_JOBS_H

#include "manifest/jobs/table.h"

/* The object need not have a name: one that is not meant for Kueue is never refused. */
void jobs_read(struct object *object, const struct job_kind *kind);

/* For an object of a kind that no table has, which may still be meant for Kueue. */
void jobs_notice(struct object *object);

/* Notes the owners of the Workload that is being read, so that they do not count again. */
void jobs_note_workload(struct object *object, bool finished);

/* Once all objects have been read. */
void jobs_finish(struct draft *draft);

#endif
