/* The steps of common_form_build(), for its files alone. */
#ifndef BERTH_MODEL_LOWERING_H
#define BERTH_MODEL_LOWERING_H

#include "model/common_form.h"
#include "wire/pod.h"

/* What the ledger says of a pod. */
enum pod_mark {
    MARK_NONE,
    MARK_HELD,   /* pending, and placed by an earlier answer */
    MARK_VICTIM, /* running, and told to stop by one */
};

struct lowering {
    struct arena *arena;
    struct arena *scratch; /* rewound after each origin */
    const pb_snapshot *source;
    struct common_form *form;
    VECTOR(pb_workload *) workloads;
    VECTOR(pb_queue *) queues;
    VECTOR(pb_pod_shape *) shapes;
    VECTOR(pb_pod *) pods;

    uint32_t last_part; /* the one that was added last */

    struct names origin_keys;     /* numbered like the origins */
    struct names queue_names;     /* of the queues for pod sets */
    struct indexes queue_at;      /* by those numbers */
    struct names quota_keys;      /* a shape, and the resources that a queue covers */
    struct indexes quota_shapes;  /* by those numbers */
    int64_t least_gpu_memory_mib; /* of any node that says; else 0 */

    /* By the source's pods. */
    struct names pod_keys;   /* only if there are holds */
    struct names node_names; /* likewise; numbered like its nodes */
    uint8_t *marks;
    uint32_t *held_on; /* the node, for MARK_HELD; NONE if that has gone */
    uint32_t *part_of; /* NONE if it is in none */
};

/* Makes a missing queue if there is none of that name. */
uint32_t lowering_queue(struct lowering *lowering, const char *name);

/* What a pod of the shape takes of the queue's quota, as a shape: only what the queue covers. */
uint32_t lowering_quota_shape(struct lowering *lowering, uint32_t shape, uint32_t queue);

/* The quota that pods hold which run, or are held on a node. */
pb_admission *lowering_admission(struct lowering *lowering, const struct indexes *pods,
                                 uint32_t queue);

/* Adds a part, and returns its workload: a copy of the origin's. */
pb_workload *lowering_add_part(struct lowering *lowering, struct part part);

/* Sorts pending pods into the pod sets of the part that was added last. */
void lowering_add_sets(struct lowering *lowering, pb_workload *workload, const struct indexes *pods,
                       uint32_t queue);

void lowering_split_group(struct lowering *lowering, struct origin *origin);
void lowering_lower_wrapper(struct lowering *lowering, struct origin *origin);

/* Before the parts are made: marks pods, and names those that holds only count. */
void lowering_read_holds(struct lowering *lowering, const pb_ledger_view *view);

/* After: has the holds refer to parts. */
void lowering_finish_holds(struct lowering *lowering);

static inline const char *lowering_key(const struct lowering *lowering, uint32_t namespace,
                                       const char *name)
{
    return snapshot_key(lowering->arena, lowering->source, namespace, name);
}

static inline bool pod_spec_is_pending(const pb_pod *pod)
{
    return pod->phase == PB_ENUM(POD_PHASE, UNSPECIFIED) && !PB_HAS(pod, node) && !pod->terminating;
}

#endif
