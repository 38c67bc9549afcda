/* Shared quota in a pool's model: the declared trees, and what the other pools hold of them.
 *
 * The model's usage has the others' victims still running, as it has the pool's own. What their
 * preemptions will change is kept apart, for whoever needs the planned state. */
#ifndef BERTH_MODEL_SHARING_H
#define BERTH_MODEL_SHARING_H

#include "model/declaration.h"

/* What one pool holds in one queue. */
struct stake {
    const pb_pool_share *pool;
    struct queue *queue;
    struct usage used;
    struct usage gained; /* by its preemptors, once their victims have gone */
    struct usage lost;   /* with those victims */
};

struct stakes {
    VECTOR_OF(struct stake);
};

/* ledger.proto describes claims. */
struct claim {
    const pb_claim *spec;
    const pb_pool_share *pool; /* the claimant's */
    struct queue *queue;
    struct usage usage;
    struct workload *claimant; /* NULL if it is another pool's */
};

struct sharing {
    const pb_shared_view *view;
    pb_pool_share *own;                    /* its `exhausted` follows this decision */
    struct names foreign_flavors;          /* declared, and not to be had in this pool */
    struct stakes stakes;                  /* of the other pools */
    VECTOR(const struct stake *) shifting; /* those with gains or losses */
    VECTOR(struct claim) claims;   /* those that have not expired, in the order of service */
    struct workload_list yielding; /* running, and told to stop for a claim */
};

/* Before model_build(): gives the snapshot the declared trees. With no shared view, neither this
 * nor the next changes anything. */
int sharing_merge(struct arena *arena, const pb_shared_view *shared, const pb_snapshot *snapshot,
                  struct merger *out, struct berth_error *err);

/* After holds_apply(): charges what the other pools hold, and gathers the claims. */
void sharing_apply(struct model *model, const pb_shared_view *shared, const struct merger *merger);

/* All four steps. view may be NULL. */
int sharing_build_model(struct arena *arena, const pb_snapshot *snapshot,
                        const struct request_rules *rules, int64_t now_ms,
                        const pb_ledger_view *view, struct model **out, struct berth_error *err);

/* Adds the stakes that a pool's charges come to. */
void stakes_add(const struct model *model, const pb_pool_share *pool, struct stakes *stakes);

bool claim_is(const struct claim *claim, const pb_claim_id *id);
bool claim_has_exhausted(const struct claim *claim, const pb_pool_share *pool);

/* The pool at which the claim is aimed; NULL if none is left. */
const pb_pool_share *claim_target(const struct sharing *sharing, const struct claim *claim);

/* A claimant that may evict any borrower knows that there are enough. One that may not has to ask,
 * and keeps no room once every pool has said no. */
static inline bool claim_keeps_room(const struct sharing *sharing, const struct claim *claim)
{
    return !PB_HAS(claim->spec, below_priority) || claim_target(sharing, claim) != NULL;
}

#endif
