/* A declaration is a snapshot that has only the cohorts and queues whose quota all pools share. */
#ifndef BERTH_MODEL_DECLARATION_H
#define BERTH_MODEL_DECLARATION_H

#include "model/model.h"

enum {
    DECLARATION_QUOTA_LIMIT = 100000, /* nodes times cells: one script writes them all */
};

/* Picks the cohorts and queues out of any snapshot, with the twins of Volcano's and KAI's, in an
 * order that does not depend on theirs. *out is NULL if there are none. */
int declaration_extract(struct arena *arena, const pb_snapshot *source, pb_snapshot **out,
                        struct berth_error *err);

/* The declared trees, with nothing charged. */
int declaration_model(struct arena *arena, const pb_snapshot *declaration, struct model **out,
                      struct berth_error *err);

/* The names of its queues, without the cohorts. */
struct names declaration_queue_names(struct arena *arena, const pb_snapshot *declaration);

/* The first by name of a snapshot's queues, of any system, that is among them; or NULL. */
const char *declaration_first_used(const struct names *queue_names, const pb_snapshot *snapshot);

/* A pool's snapshot with the declared trees in it. */
struct merger {
    pb_snapshot *snapshot;        /* the pool's indexes still hold in it */
    struct names foreign_flavors; /* declared, and not to be had in this pool */
};

int declaration_merge(struct arena *arena, const pb_snapshot *declaration, const pb_snapshot *pool,
                      struct merger *out, struct berth_error *err);

#endif
