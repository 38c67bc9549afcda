/* The order in which KAI gives jobs their turns across a tree of queues. session.h has the
 * conventions. Once its session is destroyed, an order may only be destroyed too.
 *
 * A pop takes the first queue at each level, and then that leaf's first job. Queues are ranked on
 * what they have at that pop, so they take turns if the program allocates what it pops. A job is
 * ranked as it was when it went in: pop it, change it, and push it again. */
#ifndef BERTH_JOBS_ORDER_H
#define BERTH_JOBS_ORDER_H

#include <berth/session.h>

BERTH_BEGIN_DECLARATIONS

struct berth_jobs_order;

/* All but the depth are off at first, and on with any value but 0. Expect new ones. */
enum berth_order_option {
    /* Which jobs a fill takes. */
    BERTH_ORDER_FILTER_UNREADY = 1,              /* only those that are ready */
    BERTH_ORDER_FILTER_NON_PENDING = 2,          /* only those with a pending pod */
    BERTH_ORDER_FILTER_NON_PREEMPTIBLE = 3,      /* only those that are preemptible */
    BERTH_ORDER_FILTER_NON_ACTIVE_ALLOCATED = 4, /* only those with an active pod */

    /* Jobs and queues are both reversed, and what has been popped counts as gone. */
    BERTH_ORDER_VICTIM_QUEUE = 5,

    /* The most jobs that each leaf queue holds; it drops those that would come last. 0 holds none.
     * Negative, as at first: any number. */
    BERTH_ORDER_MAX_JOBS_QUEUE_DEPTH = 6,
};

/* It is empty. */
BERTH_EXPORT int berth_jobs_order_create(struct berth_session *session,
                                         struct berth_jobs_order **out, struct berth_error *err);
BERTH_EXPORT void berth_jobs_order_destroy(struct berth_jobs_order *order);

/* Fails with BERTH_FAILED_PRECONDITION after the first fill or push, and with BERTH_UNIMPLEMENTED
 * for an option that this library does not know. */
BERTH_EXPORT int berth_jobs_order_set(struct berth_jobs_order *order,
                                      enum berth_order_option option, int64_t value,
                                      struct berth_error *err);

/* A fill adds the jobs that pass the filters; a push applies none. Both pass over a job whose queue
 * is no leaf, or is below one that is missing. A job that goes in twice comes out twice. */
BERTH_EXPORT int berth_jobs_order_fill(struct berth_jobs_order *order,
                                       const struct berth_job *const *jobs, size_t count,
                                       struct berth_error *err);
BERTH_EXPORT int berth_jobs_order_push(struct berth_jobs_order *order, const struct berth_job *job,
                                       struct berth_error *err);

/* NULL if it is empty. */
BERTH_EXPORT const struct berth_job *berth_jobs_order_pop(struct berth_jobs_order *order);
BERTH_EXPORT size_t berth_jobs_order_length(const struct berth_jobs_order *order);
BERTH_EXPORT bool berth_jobs_order_is_empty(const struct berth_jobs_order *order);

/* Whether the job may be a victim. It may ask the session questions, and must not change it. */
typedef bool berth_job_filter(void *context, const struct berth_job *job);

/* An order of victims, of any depth, filled with the jobs that pass the filter and have a pod that
 * is pending, gated, or active on a node that exists. A filter of NULL passes all. */
BERTH_EXPORT int berth_victims_queue_create(struct berth_session *session, berth_job_filter *filter,
                                            void *context, struct berth_jobs_order **out,
                                            struct berth_error *err);

BERTH_END_DECLARATIONS

#endif
