/* Claims: how an owner gets back quota that is lent out in another pool.
 *
 * No worker sees another pool's workloads, only its charges. So the claimant's worker says what is
 * needed and which pools have borrowed it, and the worker of one of those finds the victims. Both
 * work on the planned state, in which all that are told to stop have gone, so neither needs to
 * remember what it has done. Claims take their room in the order of their rank. */
#ifndef BERTH_ENGINE_CLAIMS_H
#define BERTH_ENGINE_CLAIMS_H

#include "engine/session.h"
#include "model/sharing.h"

enum {
    CLAIM_LIMIT = 100, /* of one pool at a time */
};

/* Before the actions: evicts for the claims that are aimed at this pool. */
void claims_serve(struct session *session);

/* After them: renews the pool's claims that still stand, and files new ones. */
void claims_file(struct session *session);

/* owner is the node whose own quota covers a claim. Returns how much a queue owes it in a cell: the
 * least that the queue, or a cohort above it that is not above the owner too, borrows. */
int64_t claims_debt(const struct queue *owner, const struct queue *queue, uint32_t cell);

#endif
