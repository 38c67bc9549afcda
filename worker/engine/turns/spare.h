/* What nodes have to spare, as KAI counts it. */
#ifndef BERTH_ENGINE_TURNS_SPARE_H
#define BERTH_ENGINE_TURNS_SPARE_H

#include "engine/turns/bid.h"

static inline bool node_is_ready(const struct node *node)
{
    return !node->spec->cordoned && !node->spec->unready;
}

static inline bool kind_wants_gpu(const struct pod_kind *kind)
{
    return kind->share != NULL || kind->cost.of[COST_GPU] > 0;
}

/* Whether the kind fits what is idle. Unlike ROOM_IDLE, this counts room on a shared GPU that
 * others are still leaving. */
bool kind_fits_idle(const struct cluster *cluster, const struct pod_kind *kind,
                    const struct node *node);

/* On all of a node's GPUs together, once those that are leaving have left. */
struct spare {
    double thousandths;
    double mib;
};

struct spare node_spare_gpus(const struct node *node);

/* KAI's IsEnoughGPUsAllocatableForJob: whether the ready nodes together have the GPUs for these
 * pods. It ignores fragmentation, other resources and quota. */
bool cluster_has_gpus_for(const struct cluster *cluster, const struct pod_list *pods);

#endif
