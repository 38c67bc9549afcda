/* A trace from a recording. docs/what-if.md has the rules. */
#ifndef BERTH_SIMULATE_RECORDED_TRACE_H
#define BERTH_SIMULATE_RECORDED_TRACE_H

#include "replay/overlay.h"
#include "replay/simulate/recording.h"
#include "replay/simulate/trace.h"

/* How many jobs were treated in each way. */
struct job_counts {
    size_t by_ending[ENDING_FINISHED + 1];
    size_t ran_at_start;
    size_t restarted;
    struct overlay_effect overlay;
};

/* Does the work of trace_add_manifests(), and fills in the timetable for
 * trace_add_manifest_jobs(). overlay may be NULL. It uses the recording up. */
int trace_add_recording(struct trace *trace, struct recording *recording,
                        const struct overlay *overlay, struct timetable *timetable,
                        struct job_counts *counts, struct berth_error *err);

#endif
