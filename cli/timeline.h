/* What has been decided on one workload, over the whole of a pool's history. */
#ifndef BERTH_CLI_TIMELINE_H
#define BERTH_CLI_TIMELINE_H

#include "base/vector.h"
#include "replay/history.h"

/* Entries that are cut down to the workload. A WAIT for the same reason as the one before it is
 * left out, and so are all but the last TIMELINE_LIMIT. */
struct timeline {
    VECTOR_OF(pb_entry *);
    size_t left_out;          /* for the limit's sake */
    uint64_t trimmed_through; /* of the journal */
};

enum {
    TIMELINE_LIMIT = 200
};

/* workload is as in a ReadDecisionsRequest. history is not a file. */
int timeline_read(const struct history *history, struct arena *arena, const char *pool,
                  const char *workload, struct timeline *out, struct berth_error *err);

/* Marks the event that was the last by this entry. */
void timeline_print(struct arena *arena, const struct timeline *timeline, const char *workload,
                    uint64_t explained);

#endif
