/* Decides entries again with another policy, or with manifests laid over their snapshots, and tells
 * what comes out otherwise. Each entry is decided on its recorded state, with its recorded holds:
 * nothing that differs is carried on to the next. */
#ifndef BERTH_WHAT_IF_WHAT_IF_H
#define BERTH_WHAT_IF_WHAT_IF_H

#include "replay/history.h"
#include "replay/overlay.h"
#include "replay/what_if/differences.h"

/* What these are given lasts only as long as the call. A failure ends the walk. */
struct what_if_listener {
    /* For each entry that has any that are selected, and no repeats. */
    int (*differs)(void *context, struct differences differences, struct berth_error *err);
    int (*skips)(void *context, pb_skipped_entry *skipped, struct berth_error *err);
    /* What the person should know. Each is made once. */
    void (*remarks)(const char *remark);
    void *context;
};

struct what_if {
    const pb_policy *policy;       /* either field may be empty: other_policy.h */
    const struct overlay *overlay; /* may be NULL */
    const struct selection *selection;
    struct what_if_listener listener;
};

/* Between entries it keeps a hash of each difference of each pool's last one. The totals live in
 * the arena. Differences and skipped entries are no failure: it fails only if it cannot go on. */
int what_if_run(struct arena *arena, struct history *history, const struct what_if *what_if,
                pb_comparison_totals **totals, struct berth_error *err);

#endif
