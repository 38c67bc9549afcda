/* The queues of one system's manifests, as a trace describes them: the leaves, side by side. */
#ifndef BERTH_SIMULATE_OWN_QUEUES_H
#define BERTH_SIMULATE_OWN_QUEUES_H

#include "replay/simulate/trace.h"

/* The trace has its manifests and their dialect. */
void own_queues_describe(struct trace *trace);

/* Among the trace's queues; NO_QUEUE if the workload leads to none. */
int32_t own_queue_of(struct trace *trace, const pb_workload *workload);

#endif
