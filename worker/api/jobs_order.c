#include "engine/turns/jobs_order.h"

#include <stdlib.h>

#include "api/session.h"

struct berth_jobs_order {
    struct berth_session *session;
    struct arena arena; /* under the guard of the session's */
    struct order_options options;
    struct jobs_order *inner; /* NULL while options may still be set */
};

int berth_jobs_order_create(struct berth_session *session, struct berth_jobs_order **out,
                            struct berth_error *err)
{
    struct berth_jobs_order *order = malloc(sizeof *order);
    if (order == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "out of memory");

    *order = (struct berth_jobs_order){session, {.parent = &session->arena}, {.depth = ANY_DEPTH}};
    *out = order;
    return BERTH_OK;
}

void berth_jobs_order_destroy(struct berth_jobs_order *order)
{
    if (order != NULL)
        arena_free(&order->arena);
    free(order);
}

int berth_jobs_order_set(struct berth_jobs_order *order, enum berth_order_option option,
                         int64_t value, struct berth_error *err)
{
    struct order_options *options = &order->options;

    if (order->inner != NULL)
        return error_set(err, BERTH_FAILED_PRECONDITION,
                         "the options of an order are set before it gets jobs");
    switch (option) {
    case BERTH_ORDER_FILTER_UNREADY:
        options->only_ready = value != 0;
        return BERTH_OK;
    case BERTH_ORDER_FILTER_NON_PENDING:
        options->only_pending = value != 0;
        return BERTH_OK;
    case BERTH_ORDER_FILTER_NON_PREEMPTIBLE:
        options->only_preemptible = value != 0;
        return BERTH_OK;
    case BERTH_ORDER_FILTER_NON_ACTIVE_ALLOCATED:
        options->only_active = value != 0;
        return BERTH_OK;
    case BERTH_ORDER_VICTIM_QUEUE:
        options->of_victims = value != 0;
        return BERTH_OK;
    case BERTH_ORDER_MAX_JOBS_QUEUE_DEPTH:
        options->depth = value;
        return BERTH_OK;
    }
    return error_set(err, BERTH_UNIMPLEMENTED, "an order has no option %d", (int)option);
}

struct addition {
    struct berth_jobs_order *order;
    const struct berth_job *const *jobs;
    size_t count;
    bool is_push; /* of one job */
};

static int add_jobs(struct session *session, void *context, struct berth_error *err)
{
    const struct addition *addition = context;
    struct berth_jobs_order *order = addition->order;
    const struct job_list jobs = {ARENA_ARRAY(session->scratch, struct job *, addition->count),
                                  addition->count};

    for (size_t i = 0; i < jobs.count; i++)
        TRY(session_own_job(session, addition->jobs[i], &jobs.items[i], err));
    if (order->inner == NULL)
        order->inner = jobs_order_create(session, &order->arena, order->options);
    if (addition->is_push)
        jobs_order_push_job(order->inner, jobs.items[0]);
    else
        jobs_order_fill(order->inner, &jobs);
    return BERTH_OK;
}

int berth_jobs_order_fill(struct berth_jobs_order *order, const struct berth_job *const *jobs,
                          size_t count, struct berth_error *err)
{
    return session_call(order->session, add_jobs, &(struct addition){order, jobs, count}, err);
}

int berth_jobs_order_push(struct berth_jobs_order *order, const struct berth_job *job,
                          struct berth_error *err)
{
    return session_call(order->session, add_jobs, &(struct addition){order, &job, 1, true}, err);
}

const struct berth_job *berth_jobs_order_pop(struct berth_jobs_order *order)
{
    return berth_jobs_order_is_empty(order) ? NULL : public_job(jobs_order_pop(order->inner)->job);
}

size_t berth_jobs_order_length(const struct berth_jobs_order *order)
{
    return order->inner != NULL ? jobs_order_length(order->inner) : 0;
}

bool berth_jobs_order_is_empty(const struct berth_jobs_order *order)
{
    return berth_jobs_order_length(order) == 0;
}

struct gathering {
    struct berth_jobs_order *order;
    berth_job_filter *filter;
    void *context;
};

static bool passes_filter(void *context, const struct job *job)
{
    const struct gathering *gathering = context;

    return gathering->filter == NULL || gathering->filter(gathering->context, public_job(job));
}

static int gather_victims(struct session *session, void *context, struct berth_error *err)
{
    struct berth_jobs_order *order = ((struct gathering *)context)->order;

    (void)err;
    order->inner = jobs_order_of_victims(session, &order->arena, passes_filter, context);
    return BERTH_OK;
}

int berth_victims_queue_create(struct berth_session *session, berth_job_filter *filter,
                               void *context, struct berth_jobs_order **out,
                               struct berth_error *err)
{
    struct gathering gathering = {NULL, filter, context};

    TRY(berth_jobs_order_create(session, &gathering.order, err));

    const int status = session_call(session, gather_victims, &gathering, err);
    if (status == BERTH_OK)
        *out = gathering.order;
    else
        berth_jobs_order_destroy(gathering.order);
    return status;
}
