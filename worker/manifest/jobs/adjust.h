/* The `adjust` functions of the table's rows. */
#ifndef BERTH_MANIFEST_JOBS_ADJUST_H
#define BERTH_MANIFEST_JOBS_ADJUST_H

#include "manifest/jobs/table.h"

bool adjust_job(struct object *object, struct found_pods *pods);
bool adjust_cron_job(struct object *object, struct found_pods *pods);
bool adjust_stateful_set(struct object *object, struct found_pods *pods);
bool adjust_ray_head(struct object *object, struct found_pods *pods);
bool adjust_ray_workers(struct object *object, struct found_pods *pods);
bool adjust_ray_submitter(struct object *object, struct found_pods *pods);

#endif
