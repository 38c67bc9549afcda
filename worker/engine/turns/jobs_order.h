/* The order in which jobs get their turns across a tree of queues: KAI's JobsOrderByQueues.
 *
 * A pop descends from the top, takes the first sibling at each level, and removes that leaf's first
 * bid. Siblings are ranked on the accounts as they are at that pop, so queues interleave job by
 * job. An order lives in its arena, and never changes the cluster. */
#ifndef BERTH_ENGINE_TURNS_JOBS_ORDER_H
#define BERTH_ENGINE_TURNS_JOBS_ORDER_H

#include "engine/turns/bid.h"

struct order_options {
    /* Which jobs jobs_order_fill() takes. */
    bool only_ready;
    bool only_pending; /* with a pod that waits */
    bool only_preemptible;
    bool only_active; /* with an active pod */

    bool
        of_victims; /* jobs and queues are both reversed, and what has been popped counts as gone */
    int64_t depth;  /* the most bids that a leaf holds; it drops its last. Negative: any number */
};

enum {
    ANY_DEPTH = -1
};

/* What ASK_BRANCH_ORDER compares. */
struct branch_view {
    const struct queue *queue;
    struct cost need; /* of the bid that heads it; 0 among victims */
    struct cost gone; /* among victims: that bid, and all that its leaf has given up */
};

struct jobs_order *jobs_order_create(struct session *session, struct arena *arena,
                                     struct order_options options);

/* Why no order is filled with the queue's jobs, or REASON_NONE. */
enum reason jobs_order_refusal(const struct queue *queue);

/* Pushes a bid for each of the jobs that the options let through. */
void jobs_order_fill(struct jobs_order *order, const struct job_list *jobs);

/* These two apply no filter, and pass over a job that is refused. The bid must outlast the order.
 */
void jobs_order_push(struct jobs_order *order, struct bid *bid);
void jobs_order_push_job(struct jobs_order *order, struct job *job);

/* NULL if it is empty. */
struct bid *jobs_order_pop(struct jobs_order *order);

size_t jobs_order_length(const struct jobs_order *order);

static inline bool jobs_order_is_empty(const struct jobs_order *order)
{
    return jobs_order_length(order) == 0;
}

/* The jobs that the depth has pushed out. */
const struct job_list *jobs_order_dropped(const struct jobs_order *order);

/* Negative if a goes first in an order that is not of victims. Both are of one queue. */
int bids_compare(const struct frame *frame, const struct bid *a, const struct bid *b);

/* A victim order, of any depth, of the jobs that have a living pod and pass the filter. */
struct jobs_order *jobs_order_of_victims(struct session *session, struct arena *arena,
                                         bool (*filter)(void *context, const struct job *job),
                                         void *context);

/* The jobs that have a pod that waits, ready or not, by name. */
struct job_list jobs_with_waiting_pods(const struct cluster *cluster, struct arena *arena);

#endif
