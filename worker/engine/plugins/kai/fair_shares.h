/* The state of KAI's plugin `proportion`, for the files that make it up. */
#ifndef BERTH_ENGINE_PLUGINS_KAI_FAIR_SHARES_H
#define BERTH_ENGINE_PLUGINS_KAI_FAIR_SHARES_H

#include "engine/turns/ask.h"

struct fair_shares {
    struct session *session;
    struct cost total;          /* of ready nodes, less what other schedulers' pods take */
    struct standing *standings; /* by queue */
    double
        saturation_factor; /* by how much a reclaimer must stay less saturated than its victims */
};

/* Fills in total and standings. k is how strongly past usage counts. */
void fair_shares_divide(struct fair_shares *shares, double k);

static inline const struct standing *standing_of(const struct fair_shares *shares,
                                                 const struct queue *queue)
{
    return &shares->standings[queue->index];
}

static inline struct cost allocated_to(const struct fair_shares *shares, const struct queue *queue)
{
    return account_of(shares->session->cluster, queue)->cost;
}

/* For ASK_BRANCH_ORDER. */
int fair_shares_order(void *state, const void *left, const void *right);

/* Whether the victims' queues may lose that much, seen from the shares alone. */
bool fair_shares_allow_losses(const struct fair_shares *shares, const struct bid *claim,
                              const struct loss_list *losses);

#endif
