/* A recording from the journal. */
#ifndef BERTH_SIMULATE_JOURNAL_H
#define BERTH_SIMULATE_JOURNAL_H

#include "replay/history.h"
#include "replay/simulate/recording.h"

struct recorded_history {
    struct recording *recording;
    const char *pool;
    pb_policy *policy; /* of the first entry */
    bool policy_has_changed;
    size_t damaged; /* entries, which are left out */
};

/* Fails if the selected entries are of no pool, or of several. The result lives in the arena. */
int recorded_history_read(struct arena *arena, struct history *history,
                          const struct selection *selection, struct recorded_history *out,
                          struct berth_error *err);

#endif
