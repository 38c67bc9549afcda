/* The questions of actions that give jobs turns; engine/frame.h describes them. */
#ifndef BERTH_ENGINE_TURNS_ASK_H
#define BERTH_ENGINE_TURNS_ASK_H

#include "engine/turns/bid.h"

/* Where a queue with terms stands for the whole of a cycle. No bound is INFINITY. */
struct standing {
    struct cost deserved;
    struct cost limit;
    struct cost requested;
    struct cost fair_share;
    struct cost entitlement; /* the larger of deserved and fair_share, within the limit */
};

/* What one leaf queue would lose to a reclaim. It loses it in pieces. */
struct loss {
    const struct queue *queue;
    struct cost total;
    struct cost last_piece;
    size_t last_piece_number; /* pieces of all queues are numbered in one sequence */
};

struct loss_list {
    VECTOR_OF(struct loss);
};

/* For ASK_AFFORDABLE, ASK_MAY_PREEMPT and ASK_MAY_RECLAIM. On a no, `why` is filled. */
bool ask_cost_gate(const struct frame *frame, enum question question, const struct job *job,
                   struct cost cost, struct objection *why);

static inline bool ask_affordable(const struct frame *frame, const struct job *job,
                                  struct cost cost)
{
    return ask_cost_gate(frame, ASK_AFFORDABLE, job, cost, &(struct objection){0});
}

/* These two yield the plugin that says no, or NULL. */
const char *ask_who_protects(const struct frame *frame, enum eviction_rule rule,
                             const struct job *claimant, const struct job *victim, uint32_t taken);
/* Nothing of the claim is placed yet, nor of the losses evicted. */
const char *ask_who_finds_unfair(const struct frame *frame, const struct bid *claim,
                                 const struct loss_list *losses);

/* For answers, with the queue's account as it is now. NULL likewise. */
pb_queue_standing *standing_message(struct session *session, const struct queue *queue);

#endif
