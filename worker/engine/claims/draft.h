/* A claim in the making: the flavors in which a waiting workload is owed its request. */
#ifndef BERTH_ENGINE_CLAIMS_DRAFT_H
#define BERTH_ENGINE_CLAIMS_DRAFT_H

#include "engine/session.h"
#include "model/sharing.h"

/* All but the pools is in the session's scratch arena. */
struct claim_draft {
    struct workload *workload;
    uint32_t shrink;
    struct usage usage;
    uint32_t *rows;            /* as an assignment's, or with 0 where nothing is asked */
    const struct queue *owner; /* whose own quota covers the usage */
    VECTOR(char *) pools;
};

/* Whether claimants need nodes. The two functions below then reserve those, in the undo log. */
bool claim_drafts_need_nodes(const struct session *session);

/* Takes the first flavors in which the request is owned, not borrowed. False if there are none. */
bool claim_draft_owned(struct session *session, struct workload *workload, uint32_t shrink,
                       struct claim_draft *out);

/* Takes the flavors of one of the pool's claims, owned or not. False if they no longer suit. */
bool claim_draft_again(struct session *session, const struct claim *claim, struct claim_draft *out);

#endif
