/* A forest that lasts from one call to the next as a ForestState: the one in Redis, the one that a
 * replay rebuilds, and libberth's. The same state and call give the same bytes. */
#ifndef BERTH_FOREST_STATE_H
#define BERTH_FOREST_STATE_H

#include "forest/forest.h"
#include "wire/forest.h"

/* MCAD's id for an AppWrapper is these two, each followed by a part of its name. */
#define FOREST_ID_START "NAMESPACE_"
#define FOREST_ID_MIDDLE "_AWNAME_"

enum {
    FOREST_ID_LIMIT = 1024,      /* bytes */
    FOREST_VICTIM_MEMORY = 1000, /* how many unreleased victims keep their ids taken */
};

/* A ForestState, taken apart. A consumer's owner is its earlier pb_consumer, if it has one. */
struct standing_forest {
    struct forest *forest;
    struct consumer_list consumers;
    VECTOR(char *) unreleased_victims;
};

/* The state's nodes may be others than those on which its consumers were seated. Each keeps its
 * seat if that is still on its way; else it goes to its leaf, or to the root if that is gone. */
int forest_load(struct arena *arena, const pb_forest_state *state, struct standing_forest *out,
                struct berth_error *err);

pb_forest_state *forest_save(const struct standing_forest *standing);

/* Carries out the change's call, which may come from anywhere, and gives the change its response.
 * *after is NULL if the forest is as before. It points into the state and the call. */
int forest_perform(struct arena *arena, const pb_forest_state *before, pb_forest_change *change,
                   pb_forest_state **after, struct berth_error *err);

/* MCAD's start-up: the trees of a valid snapshot, with its dispatched AppWrappers at their leaves.
 */
int forest_start(struct arena *arena, const pb_snapshot *snapshot, bool preemptable,
                 pb_forest_state **out, struct berth_error *err);

/* These wrap a call, for forest_perform(). */
pb_forest_change *forest_change_to_allocate(struct arena *arena,
                                            const pb_allocate_request *request);
pb_forest_change *forest_change_to_release(struct arena *arena, const char *id);
/* Of the snapshot's trees; with NULL, of none. */
pb_forest_change *forest_change_to_declare(struct arena *arena, const pb_snapshot *snapshot);

char *forest_consumer_id(struct arena *arena, const char *namespace, const char *name);

/* What MCAD's controller would ask for a workload of the snapshot that has a wrapper. */
pb_allocate_request *forest_request_for(struct arena *arena, const pb_snapshot *snapshot,
                                        const pb_workload *workload);

#endif
