/* Why gangs do not fit, while the cluster stays as it is. That takes a pass over the nodes, and is
 * the same for all that only need room for as many pods of one kind, whatever their queues. */
#ifndef BERTH_ENGINE_JOINT_MISFITS_H
#define BERTH_ENGINE_JOINT_MISFITS_H

#include "engine/joint/seating.h"

struct shortage {
    pb_node_misfit *misfit; /* these two are as seating_misfit() gives them */
    size_t seated;
};

/* Ready for use with the arena of `keys` set. */
struct misfits {
    struct names keys;
    VECTOR(struct shortage) known; /* numbered like keys */
};

/* The seating does not fit. */
struct shortage misfits_find(struct misfits *misfits, struct seating *seating);

#endif
