/* The steps of model_build() and cluster_build(), for the files of this folder alone. */
#ifndef BERTH_MODEL_BUILD_H
#define BERTH_MODEL_BUILD_H

#include "model/cluster.h"

/* Passes NULL. */
int check_gpu_share(const pb_gpu_share *share, struct berth_error *err);

/* Fills in queues, queue_at and trees, without cells or quotas. */
void model_build_trees(struct model *model);

/* Numbers each tree's cells, and fills in its nodes' groups and quotas. */
int model_build_quotas(struct model *model, struct berth_error *err);

/* Adds the pod, as it is, to the accounts of its job and node; or with the sign -1 takes it off. */
void pod_enter(struct cluster *cluster, const struct pod *pod, int sign);

/* The part of pod_enter() for a pod that has a share and is on a node. */
void gpus_enter(const struct pod *pod, int sign);

void gpus_describe_node(const struct cluster *cluster, struct node *node);

/* The kind keeps request. */
struct pod_kind *cluster_add_kind(struct cluster *cluster, const pb_pod_shape *shape,
                                  double *request);

void cluster_apply_holds(struct cluster *cluster, const pb_ledger_view *view);

#endif
