/* What has been decided on one workload, over the whole of a pool's history. */
#ifndef BERTH_CLI_TIMELINE_H
#define BERTH_CLI_TIMELINE_H

#include "base/vector.h"
#include "replay/history.h"

/* Entries that are cut down to the workload. A WAIT for the same reason as the one before it is
 * left out. It has at most TIMELINE_LIMIT: the last, or else those around the moment in question.
 */
struct timeline {
    VECTOR_OF(pb_entry *);
    size_t count_by_then;     /* how many of them are not after that moment */
    size_t left_out;          /* earlier ones, for the limit's sake */
    bool goes_on;             /* later ones are left out */
    uint64_t trimmed_through; /* of the journal */
};

enum {
    TIMELINE_LIMIT = 200
};

struct timeline_query {
    const char *pool;
    const char *workload; /* as in a ReadDecisionsRequest */
    /* The moment in question; with both 0, the journal's end. */
    uint64_t sequence;
    int64_t at_ms;
};

/* history is not a file. */
int timeline_read(const struct history *history, struct arena *arena, struct timeline_query query,
                  struct timeline *out, struct berth_error *err);

/* Marks the event that was the last by the moment in question. */
void timeline_print(struct arena *arena, const struct timeline *timeline, const char *workload);

#endif
