/* What a snapshot does not say of its workloads and pods: how long each runs, and when it arrives
 * if that is not when it was created. */
#ifndef BERTH_SIMULATE_TIMETABLE_H
#define BERTH_SIMULATE_TIMETABLE_H

#include "base/names.h"
#include "manifest/reader.h"

enum {
    UNSTATED = -1
};

struct timing {
    int64_t run_ms;     /* or UNSTATED */
    int64_t arrival_ms; /* 0: at its creation */
};

enum timed_kind {
    TIMED_WORKLOAD,
    TIMED_POD,
};

struct timetable;

struct timetable *timetable_create(struct arena *arena);

/* The timing stands where it is until the next call. At first it states nothing. */
struct timing *timetable_entry(struct timetable *timetable, enum timed_kind kind,
                               const char *namespace, const char *name);

/* Enters the run times that annotations state. The reader keeps them, and has made the snapshot. */
void timetable_add_annotations(struct timetable *timetable, struct reader *reader,
                               const pb_snapshot *snapshot);

#endif
