/* What the filters and scores make of a node depends only on the node and the pod's kind, so it is
 * kept, and worked out again only for nodes that have changed since the kind was last asked for. */
#ifndef BERTH_ENGINE_PLACEMENT_JUDGEMENTS_H
#define BERTH_ENGINE_PLACEMENT_JUDGEMENTS_H

#include "engine/placement/tournament.h"

/* Why the kind last found no node. It holds for its next pods, until a node changes. */
struct known_misfit {
    uint64_t time; /* the cluster's node_clock; 0 if none is known */
    enum room least;
    pb_node_misfit misfit;
};

struct judgements {
    const struct judgement *by_node;
    const struct judgement *best; /* as a tournament ranks them */
    const size_t *open_counts;    /* by their room, of those with no failure that is incurable */
    struct known_misfit *known_misfit; /* for misfit.c to fill */
};

struct fit_cache *fit_cache_create(const struct cluster *cluster);

/* They hold until a node changes, or another kind is asked for. */
struct judgements judgements_of(struct session *session, const struct pod_kind *kind);

#endif
