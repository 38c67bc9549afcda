/* A trace in the terms of one profile. Manifests of the profile's own system are kept as they are;
 * anything else is written as a user of that system would set it up. */
#ifndef BERTH_SIMULATE_STAGE_H
#define BERTH_SIMULATE_STAGE_H

#include "replay/simulate/trace.h"

#define STAGE_ROOT "(cluster)" /* above all queues; no Kubernetes object can have this name */

enum form {
    FORM_WORKLOAD, /* Kueue's: pod sets, whose pods exist while it is admitted */
    FORM_WRAPPER,  /* MCAD's: one demand, and likewise */
    FORM_GROUP,    /* Volcano's, KAI's and Gödel's: pods that always exist */
};

struct stage {
    const struct trace *trace;
    const char *dialect; /* in which the snapshots are written */
    enum form form;
    bool is_own;      /* the manifests are in that dialect */
    bool sees_nodes;  /* otherwise the profile decides on quota alone */
    bool shares_gpus; /* otherwise a part of a GPU takes a whole one */

    /* What every snapshot has: all but workloads, pods, shapes and label sets. */
    pb_snapshot *scenery;
};

/* Fails if the profile needs nodes and the trace has none. */
int stage_set(struct arena *arena, const struct trace *trace, const char *profile_dialect,
              struct stage *out, struct berth_error *err);

/* The job while it is pending, with the trace's numbers for shapes and label sets. NULL if it
 * cannot be said in this dialect; *reason then has the code with which it waits for ever. */
const pb_workload *stage_workload(struct arena *arena, const struct stage *stage,
                                  const struct trace_job *job, const char **reason);

static inline pb_pod_shape *stage_shape(const struct stage *stage, uint32_t shape)
{
    const struct trace_shape *both = &stage->trace->shapes.items[shape];

    return stage->shares_gpus ? both->spec : both->whole;
}

/* For stage_set(): gives the scenery a queue, or a leaf, for each of the trace's, in their order.
 */
void stage_write_queues(struct arena *arena, const struct stage *stage);

#endif
