/* The jobs of one pool's history, gathered from its successive snapshots. It takes memory for each
 * job, and none for an entry that brings no new one. */
#ifndef BERTH_SIMULATE_RECORDING_H
#define BERTH_SIMULATE_RECORDING_H

#include "replay/simulate/career.h"
#include "replay/simulate/setting.h"
#include "wire/workload_index.h"

/* Its messages have the indexes of the setting's collage. */
struct recorded_job {
    pb_workload *workload; /* as it was first seen; NULL for a pod that is a job by itself */
    VECTOR(pb_pod *) pods; /* a group's, from when it had the most to run; on no node */
    int64_t created_ms;
    struct career career;
    bool ran_at_start;
    uint64_t last_seen_in; /* which snapshot, counted from 1 */
};

struct recording {
    struct arena *arena;
    struct setting setting;
    VECTOR(struct recorded_job *) jobs;
    VECTOR(struct recorded_job *) present; /* in the last snapshot */
    struct workload_index index;
    uint64_t snapshot_count;
    int64_t start_ms;
    int64_t now_ms;
};

struct recording *recording_create(struct arena *arena);

/* Entries come in order, and each with its snapshot, which must be valid. */
void recording_add(struct recording *recording, struct arena *scratch, const pb_entry *entry,
                   const pb_snapshot *snapshot);

#endif
