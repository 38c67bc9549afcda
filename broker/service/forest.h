/* MCAD's part of ApplyQuota and GetQuota. */
#ifndef BERTH_SERVICE_FOREST_H
#define BERTH_SERVICE_FOREST_H

#include "service/methods.h"
#include "wire/explain.h"

/* Refuses what shared_forest_declare() would refuse as invalid, and touches nothing. */
int shared_forest_check(struct arena *arena, const pb_snapshot *declaration,
                        struct berth_error *err);

/* Replaces all trees with the snapshot's; with NULL, drops them. Consumers keep their seats. */
int shared_forest_declare(struct service_call *call, const pb_snapshot *declaration, bool *changed,
                          struct berth_error *err);

int shared_forest_describe(struct service_call *call, pb_queue_state ***nodes, size_t *count,
                           struct berth_error *err);

#endif
