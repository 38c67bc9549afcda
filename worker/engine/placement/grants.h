/* The parts of an answer that name pods: where they go, and which are evicted. */
#ifndef BERTH_ENGINE_PLACEMENT_GRANTS_H
#define BERTH_ENGINE_PLACEMENT_GRANTS_H

#include "engine/placement/cycle.h"

/* It lives in the scratch arena. */
struct scribe {
    struct session *session;
    struct request_list *requests; /* by kind; placements share them */
};

struct scribe scribe_of(struct session *session);

/* The pods are of one kind and on one node. Only one may have a share of a GPU. */
pb_placement *scribe_placement(struct scribe *scribe, struct pod *const *pods, size_t count);

/* Sorts the pods, which are one job's, and adds a pod set for each role. */
void scribe_pod_sets(struct scribe *scribe, struct pod_list *pods, pb_decision *decision);

/* Sorts the victims. */
pb_target **scribe_targets(struct scribe *scribe, struct pod_list *victims, size_t *count);

#endif
