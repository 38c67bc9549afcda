/* Everything about a pod and a node that never changes, worked out once for each shape, when it is
 * first needed. After that no string is compared for a pod and a node. */
#ifndef BERTH_MODEL_NODE_INDEX_H
#define BERTH_MODEL_NODE_INDEX_H

#include "model/cluster.h"

/* One label of all nodes. The nodes that have the same value are a domain. */
struct label_column {
    struct names values; /* numbered by domain */
    uint32_t *domain_of; /* by node; NONE where the label is absent */
};

/* A bit for each node. */
struct node_set {
    uint64_t *words;
};

static inline bool node_set_has(struct node_set set, const struct node *node)
{
    return (set.words[node->index / 64] >> node->index % 64 & 1) != 0;
}

struct shape_fit {
    struct node_set selected;  /* by its node selector and required node affinity */
    struct node_set tolerated; /* with no binding taint that it does not tolerate */
    bool tolerates_cordon;

    /* By node; each is NULL if it would be 0 for all. */
    uint32_t *preference;  /* the weights of its preferred node affinity terms that match */
    uint32_t *soft_taints; /* PreferNoSchedule taints that it does not tolerate */
    double *image_bytes;   /* of its images on the node, each by the part of nodes that have it */
};

struct node_index;

struct node_index *node_index_create(struct cluster *cluster);
const struct label_column *node_index_column(struct node_index *index, const char *key);
const struct shape_fit *node_index_fit(struct node_index *index, const struct pod_kind *kind);

#endif
