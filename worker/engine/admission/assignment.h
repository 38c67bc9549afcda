/* Choosing a flavor for each pod set of a workload, in each resource group of its queue.
 *
 * Each such pair has a cursor: the flavor at which its next scan begins. A workload that is refused
 * goes on, in the next round, from where it stopped, as in Kueue. */
#ifndef BERTH_ENGINE_ASSIGNMENT_H
#define BERTH_ENGINE_ASSIGNMENT_H

#include "engine/session.h"

enum mode {
    MODE_NO, /* some pod set got no flavor; the rest describes those before it */
    MODE_PREEMPT,
    MODE_FIT,
};

struct assignment {
    enum mode mode;
    uint32_t shrink; /* pods taken off; see demand_count() */
    uint32_t level;  /* the highest of its cells */
    struct usage usage;
    struct usage contested; /* the cells that are not free; the amounts do not matter */

    /* Each has an entry for every group, for one pod set after another. */
    size_t slot_count;
    uint32_t *rows;    /* the position of the flavor in its group; NONE where nothing is asked */
    uint32_t *cursors; /* for the next scan */
};

/* It lives in the session's scratch arena. Without may_preempt the mode is never MODE_PREEMPT. */
struct assignment assign_flavors(struct session *session, const struct workload *workload,
                                 uint32_t shrink, bool may_preempt);

/* Whether there are flavors that the next scan would see and this one did not. */
bool assignment_has_more(const struct assignment *assignment);

#endif
