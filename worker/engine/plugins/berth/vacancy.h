/* What is free on a node once those that are leaving have left, and those with a promise have come:
 * all that the packing score knows of it, apart from how its shared GPUs are cut. */
#ifndef BERTH_ENGINE_PLUGINS_BERTH_VACANCY_H
#define BERTH_ENGINE_PLUGINS_BERTH_VACANCY_H

#include "model/cluster.h"

struct vacancy {
    struct cost size;
    struct cost free; /* never negative; of GPUs, whole ones and the remainders of shared ones */
    double whole_gpus;
};

/* All that a node has. */
struct cost vacancy_node_size(const struct cluster *cluster, const struct node *node);

struct vacancy vacancy_of(const struct cluster *cluster, const struct node *node);

/* What would be left after a pod that fits, and that takes or opens that many whole GPUs. */
struct vacancy vacancy_after(struct vacancy vacancy, struct cost pod, double whole_gpus);

/* In thousandths, rounded down. 0 if no other pod can have any. */
int vacancy_on_gpu(const struct gpu *gpu, const struct node *node);

/* What a pod with a share takes of each of its GPUs there: in thousandths, rounded up, and at most
 * WHOLE_GPU + 1. */
int vacancy_part(const struct pod_kind *kind, const struct node *node);

#endif
