/* Hierarchical DRF: shares over the tree that queues' paths span, with jobs for leaves. */
#ifndef BERTH_ENGINE_PLUGINS_VOLCANO_DRF_TREE_H
#define BERTH_ENGINE_PLUGINS_VOLCANO_DRF_TREE_H

#include "engine/placement/cycle.h"

struct drf_tree *drf_tree_create(const struct cluster *cluster);

/* On the cluster as it is now; negative if a goes first. Both queues have jobs. */
int drf_tree_compare(struct drf_tree *tree, const struct queue *a, const struct queue *b);

#endif
