/* What a cluster's pods ask for, running and pending alike, in no order of arrival. The packing
 * score expects more of the same. */
#ifndef BERTH_ENGINE_PLUGINS_BERTH_MIX_H
#define BERTH_ENGINE_PLUGINS_BERTH_MIX_H

#include "model/cluster.h"

struct mix_shape {
    struct cost cost; /* of one pod, with its GPUs in exact thousandths */
    int part;         /* of each of its GPUs; WHOLE_GPU for whole ones, and 0 if it has none */
    double pods;
};

/* Sorted by what the shapes ask for, so that no sum over them depends on names or on the input. */
struct mix {
    VECTOR_OF(struct mix_shape);
};

/* Leaves out pods that are larger than every node. A share that is given in MiB counts as its part
 * of the median GPU. */
struct mix mix_learn(const struct cluster *cluster, struct arena *arena);

/* How much of one resource the mix needs in order to use another. */
struct appetite {
    size_t used; /* COST_GPU and so on */
    size_t needed;
    double reach;    /* how much is used for each unit that is needed; 0 if none is needed */
    double variance; /* of that, for each unit that is used */
};

/* The nodes' own proportions count as one more pod, so that an empty mix has an appetite too. */
struct appetite mix_appetite(const struct mix *mix, size_t used, size_t needed,
                             struct cost node_sizes);

#endif
