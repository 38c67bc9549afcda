/* Differences, added up by queue. */
#ifndef BERTH_WHAT_IF_TALLY_H
#define BERTH_WHAT_IF_TALLY_H

#include "base/names.h"
#include "wire/comparison.h"

/* Ready for use as `(struct tally){.names.arena = arena}`. */
struct tally {
    struct names names;
    VECTOR(pb_queue_differences *) queues; /* numbered like the names */
};

void tally_add(struct tally *tally, struct arena *scratch, const pb_difference *difference);

/* Fills in the queues and the number of differences. Nothing can be added afterwards. */
void tally_finish(struct tally *tally, pb_comparison_totals *totals);

#endif
