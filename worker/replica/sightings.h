/* What one snapshot shows running, to be looked up by the names that holds use. */
#ifndef BERTH_REPLICA_SIGHTINGS_H
#define BERTH_REPLICA_SIGHTINGS_H

#include "wire/service.h"
#include "wire/workload_index.h"

struct sightings {
    const pb_snapshot *snapshot;
    struct workload_index running; /* to each one's pb_admission */
};

/* The snapshot is valid. The result lives in the arena. */
struct sightings sightings_in(struct arena *arena, const pb_snapshot *snapshot);

/* NULL if the snapshot does not show it running. */
const pb_admission *sightings_find(struct sightings *sightings, const char *workload,
                                   const char *uid);

/* For an ADMIT hold whose workload is shown running, though perhaps from an earlier admission: a
 * hold on no workload, for the quota that the snapshot does not show it using. NULL if none. */
pb_hold *sightings_unseen_part(struct arena *arena, struct sightings *sightings,
                               const pb_hold *hold);

#endif
