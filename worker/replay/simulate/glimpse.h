/* What one snapshot shows of the progress of each of its jobs. */
#ifndef BERTH_SIMULATE_GLIMPSE_H
#define BERTH_SIMULATE_GLIMPSE_H

#include <stdbool.h>

#include "base/vector.h"
#include "wire/message.h"

enum progress_seen {
    SEEN_UNREADY, /* it is out of line, or cannot start as it is written */
    SEEN_WAITING,
    SEEN_RUNNING,
    SEEN_STOPPING, /* it has been evicted */
    SEEN_IDLE,     /* a group with no pod left to run: it is over, or its pods are yet to be made */
};

/* Of a workload, or of a pod that is a job by itself. */
struct glimpse {
    const pb_workload *workload; /* NULL for such a pod */
    VECTOR(const pb_pod *) pods; /* a group's, or that one */
    enum progress_seen progress;
    int64_t started_ms; /* while it runs: since when, or 0 if the snapshot does not say */
};

struct glimpses {
    VECTOR_OF(struct glimpse);
};

/* Where no system has any object, each pod that stands alone is a job. */
static inline bool pod_is_job(const pb_snapshot *snapshot, const pb_pod *pod)
{
    return pod->standalone && snapshot->dialect[0] == '\0';
}

/* They point into the snapshot, which must be valid. */
struct glimpses glimpses_of(struct arena *arena, const pb_snapshot *snapshot);

#endif
