/* Which pods each affinity term and spread constraint is about. Labels do not change in a cycle, so
 * that is worked out once; where those pods are is looked up when it is needed. */
#ifndef BERTH_MODEL_POD_INDEX_H
#define BERTH_MODEL_POD_INDEX_H

#include "model/cluster.h"

/* A term or a constraint, as the pods of one namespace mean it. One of the first two is set. */
struct pod_rule {
    const pb_pod_affinity *affinity;
    const pb_spread *spread;
    uint32_t namespace;       /* of its owners, as the snapshot numbers them */
    struct pod_list owners;   /* the pods that have it */
    struct pod_list subjects; /* the pods that it matches, in their order */
};

struct pod_rules {
    VECTOR_OF(struct pod_rule *);
};

/* The rules that concern one pod. */
struct pod_ties {
    struct pod_rules own;
    struct pod_rules about; /* those that match it, its own among them */
};

struct pod_index {
    struct pod_ties *ties; /* by pod; NULL if no pod has a rule */
};

/* Pods with the same shape, or the same labels, share lists. */
struct pod_index *pod_index_create(struct cluster *cluster);
const struct pod_ties *pod_index_ties(const struct pod_index *index, const struct pod *pod);

bool pod_ties_match(const struct pod_ties *ties, const struct pod_rule *rule);

/* NULL if it has none. */
const pb_label_set *pod_labels(const struct cluster *cluster, const struct pod *pod);

#endif
