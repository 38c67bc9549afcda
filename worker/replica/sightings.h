/* What one snapshot shows of workloads and pods, to be looked up by the names that holds use. */
#ifndef BERTH_REPLICA_SIGHTINGS_H
#define BERTH_REPLICA_SIGHTINGS_H

#include "wire/service.h"
#include "wire/workload_index.h"

struct sightings {
    const pb_snapshot *snapshot;
    struct workload_index running; /* to each one's pb_admission */
    struct workload_index pods;    /* by name alone, to each pb_pod that has started */
    struct workload_index
        bound; /* given nodes: each that is no group, to its count of pods there */
    struct names nodes_with_leavers;
};

enum victim_state {
    VICTIM_UNTOUCHED,
    VICTIM_TERMINATING,
    VICTIM_GONE, /* absent, finished, or pending again */
};

/* The snapshot is valid. The result lives in the arena. */
struct sightings sightings_in(struct arena *arena, const pb_snapshot *snapshot);

/* NULL if the snapshot does not show it running. */
const pb_admission *sightings_find(struct sightings *sightings, const char *workload,
                                   const char *uid);

/* Whether a snapshot with nodes shows it without an admission, though it is no group. */
bool sightings_lacks_admission(struct sightings *sightings, const char *workload, const char *uid);

/* Of a workload that is no group. Pods that are leaving or over may be an earlier run's, and do not
 * count. */
uint32_t sightings_bound_pods(struct sightings *sightings, const char *workload, const char *uid);

/* Whether it is on a node, or has been. An empty uid stands for any. */
bool sightings_pod_has_started(struct sightings *sightings, const char *pod, const char *uid);

/* Whether a pod on the node is terminating. */
bool sightings_node_has_leaver(const struct sightings *sightings, const char *node);

enum victim_state sightings_of_victim(struct sightings *sightings, const pb_victim *victim);

/* For an ADMIT hold whose workload is shown running, though perhaps from an earlier admission: a
 * hold on no workload, for the quota that the snapshot does not show it using. NULL if none. */
pb_hold *sightings_unseen_part(struct arena *arena, struct sightings *sightings,
                               const pb_hold *hold);

#endif
