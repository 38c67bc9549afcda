/* Manifests that are laid over a snapshot. Each object that they define takes the place of the one
 * of its kind and name, or is added; what they only name changes nothing that is there. */
#ifndef BERTH_REPLAY_OVERLAY_H
#define BERTH_REPLAY_OVERLAY_H

#include "manifest/reader.h"

struct overlay {
    const pb_snapshot *snapshot;
    struct implied implied;
};

/* Finishes a reader of a fragment, to which the overlay then belongs. Fails if it defines nothing
 * that a snapshot has. */
int overlay_read(struct arena *scratch, struct reader *reader, struct overlay *out,
                 struct berth_error *err);

/* Whether one of the overlay's warnings holds only while it is read by itself. */
bool overlay_warning_is_moot(const pb_warning *warning);

/* The inputs of a decision that an overlay changes. */
struct cluster_state {
    const pb_snapshot *snapshot;
    const pb_ledger_view *view; /* may be NULL */
};

struct overlay_effect {
    size_t replaced;
    size_t added;
};

/* Points the state at changed copies, in which its indexes still hold. A queue or cohort that the
 * view declares as shared is replaced there too. effect may be NULL.
 *
 * Fails with BERTH_INVALID_ARGUMENT if the state is not valid, or if the overlay has some but not
 * all of the queues of Volcano or KAI that are shared. The result may be invalid too, as when
 * parents come to form a cycle: the engine finds that. */
int overlay_lay(struct arena *arena, const struct overlay *overlay, struct cluster_state *state,
                struct overlay_effect *effect, struct berth_error *err);

#endif
