/* The annotation `berth/run-time`: how long work really runs. Only a simulation may know that, so
 * it stays out of the snapshot. */
#ifndef BERTH_MANIFEST_RUN_TIMES_H
#define BERTH_MANIFEST_RUN_TIMES_H

#include "manifest/object.h"

/* For any object that has been read. */
void run_times_note(struct object *object);

/* These give -1 if nothing is said. The draft has been finished, and still has its index. */
int64_t run_time_of_workload(struct draft *draft, const char *namespace,
                             const pb_workload *workload);
int64_t run_time_of_pod(struct draft *draft, const char *namespace, const pb_pod *pod);

#endif
