/* What proportion and capacity have in common: each queue's part of the cluster, and the tests of a
 * request against it. */
#ifndef BERTH_ENGINE_PLUGINS_VOLCANO_SHARES_H
#define BERTH_ENGINE_PLUGINS_VOLCANO_SHARES_H

#include "engine/plugins/volcano/totals.h"

struct portion {
    double *guarantee;
    double *ceiling;
    double *deserved; /* each plugin works it out its own way */
    double *promised; /* to jobs that are let in and do not have their minimum yet */
    double *elastic;  /* what jobs have beyond their minimum, at the start of the cycle */
};

struct shares {
    struct session *session;
    const struct cluster *cluster;
    bool is_tree;                    /* a queue's figures include those of all below it */
    struct portion *portions;        /* by queue; not set for one without an allotment */
    struct running_totals remaining; /* by queue */
};

/* Works out all but `deserved`, which is 0. */
struct shares shares_open(struct session *session, bool is_tree);

static inline struct portion *portion_of(const struct shares *shares, const struct queue *queue)
{
    return &shares->portions[queue->index];
}

static inline const double *shares_allocated(const struct shares *shares, const struct queue *queue)
{
    const struct queue_account *account = account_of(shares->cluster, queue);

    return shares->is_tree ? account->allocated_below : account->allocated;
}

/* The next queue whose limits a queue's pods must keep to as well, or NULL. */
static inline const struct queue *shares_above(const struct shares *shares,
                                               const struct queue *queue)
{
    return shares->is_tree ? queue->parent : NULL;
}

/* Adds what the job has been promised and does not have yet, if it is let in. */
void shares_add_promise(const struct cluster *cluster, const struct job *job, bool in_full,
                        double *sum);

bool shares_is_open(const struct queue *queue, struct objection *why);

/* Whether used + request stays within the bound, in every resource that is requested. If not, why
 * has the numbers, and the limit and limit_at that the caller has put there. */
bool request_stays_within(const struct cluster *cluster, const double *request, const double *used,
                          const double *bound, struct objection *why);

/* The same, of a queue's allocation against its deserved part or its ceiling. */
bool shares_can_take(const struct shares *shares, const struct queue *queue, const double *request,
                     Berth__V1__Limit limit, struct objection *why);

enum vote shares_vote_enqueue(struct shares *shares, const struct job *job, struct objection *why);

static inline int shares_compare_priority(const struct queue *a, const struct queue *b)
{
    return COMPARE(b->spec->allotment->priority, a->spec->allotment->priority);
}

#endif
