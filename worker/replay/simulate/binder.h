/* A plain model of kube-scheduler, for the pods of work that was admitted on quota alone. It binds
 * one pod at a time, knows nothing of gangs, and evicts nobody. Of a pod's wishes it honours
 * requests, the node selector, required node affinity and tolerations. */
#ifndef BERTH_SIMULATE_BINDER_H
#define BERTH_SIMULATE_BINDER_H

#include "replay/simulate/stage.h"

enum node_choice {
    CHOOSE_EMPTIEST, /* by cpu and memory, as kube-scheduler does when it is installed */
    CHOOSE_FULLEST,  /* by the main axis, as it is often set up for GPUs */
};

struct binder;

/* Pods that ask for the same, and may use the same nodes. */
struct binder_kind;

struct binder *binder_create(struct arena *arena, const struct stage *stage,
                             enum node_choice choice);

/* The grant's flavors add their node labels and tolerations, as Kueue's do. It may be NULL. */
struct binder_kind *binder_kind_of(struct binder *binder, uint32_t shape,
                                   const pb_pod_set_grant *grant);

/* Takes room for one pod, and returns its node; NO_NAME if it fits on none. */
uint32_t binder_take(struct binder *binder, struct binder_kind *kind);

void binder_release(struct binder *binder, const struct binder_kind *kind, uint32_t node);

#endif
