/* Decides every entry again on its recorded inputs, and compares the bytes. */
#ifndef BERTH_REPLAY_VERIFY_H
#define BERTH_REPLAY_VERIFY_H

#include "replay/history.h"

enum replay_finding {
    FINDING_SAME,
    /* The entry or an input is missing, unreadable or altered. */
    FINDING_DAMAGED,
    /* It is intact as far as can be told, but this engine is not the one that made it, and decides
     * otherwise. */
    FINDING_OTHER_ENGINE,
    FINDING_COUNT,
};

struct verification {
    /* Called for each entry; detail is empty for FINDING_SAME. */
    int (*report)(void *context, const pb_entry *entry, enum replay_finding finding,
                  const char *detail, struct berth_error *err);
    void *context;
    size_t totals[FINDING_COUNT];
};

/* Verifies the entries that have a selected decision, or are selected as a whole; and the
 * checkpoint's likewise, though those count only if they are not the same. Findings are no failure:
 * it fails only if it cannot go on. */
int history_verify(struct history *history, const struct selection *selection,
                   struct verification *verification, struct berth_error *err);

#endif
