/* Which part of the journal a reader wants. */
#ifndef BERTH_WIRE_SELECTION_H
#define BERTH_WIRE_SELECTION_H

#include <stdbool.h>

#include "wire/service.h"

/* A verdict's bit in `verdicts`; and the bit for evictions, whoever they are for. */
#define SELECT_VERDICT(verdict) (1U << (verdict))
#define SELECT_EVICTIONS (1U << 31)

/* What is NULL, empty or 0 selects all. Bounds are inclusive. */
struct selection {
    const char *pool;
    uint64_t first; /* sequences */
    uint64_t last;
    int64_t since_ms; /* of the commit */
    int64_t until_ms;

    /* These pick among an entry's decisions. */
    const char *queue;
    const char *workload; /* `namespace/name`, or a name in any namespace */
    unsigned verdicts;
};

/* By pool, sequence and time. A damaged entry may be of any pool and time. */
bool selection_has_entry(const struct selection *selection, const pb_entry *entry);

bool selection_picks_decisions(const struct selection *selection);
bool selection_has_workload(const struct selection *selection, const char *workload,
                            const char *queue);

/* What a grant of MCAD's forest counts as. */
Berth__V1__Verdict selection_verdict_of_grant(const pb_allocate_response *grant);

/* The entry with only the selected decisions; NULL if there are none. A decision that evicts a
 * selected workload is among them, with only such targets. A damaged entry stays as it is, and so
 * does a change to the forest that grants, preempts or releases a selected id. */
pb_entry *selection_narrow(struct arena *arena, const struct selection *selection,
                           const pb_entry *entry);

#endif
