#include "engine/turns/line.h"

static const char *refusal_words(struct arena *arena, const struct queue *queue, enum reason reason)
{
    if (reason == REASON_NOT_A_LEAF)
        return arena_printf(arena, "its queue %s has queues below it, and only a leaf holds jobs",
                            queue->name);

    const struct queue *missing = queue;
    while (!missing->spec->missing)
        missing = missing->parent;
    return arena_printf(arena, "its queue %s is below %s, which does not exist", queue->name,
                        missing->name);
}

static void tell_if_left_out(struct session *session, const struct job *job)
{
    const enum reason refusal = jobs_order_refusal(job->queue);

    if (job_waiting(job) == 0 || job_progress_of(session, job)->obstacle.reason != REASON_NONE)
        return;
    if (refusal != REASON_NONE)
        cycle_hinder(session, job,
                     (struct objection){
                         refusal, .words = refusal_words(session->arena, job->queue, refusal)});
    else if (!job_is_ready(job) && job->tally.pending_gated == 0)
        cycle_hinder(session, job,
                     (struct objection){REASON_TOO_FEW_PODS,
                                        .words = arena_printf(
                                            session->arena, "has %u of the %u pods that it needs",
                                            job_active(job) + job_waiting(job), job_min(job))});
}

struct jobs_order *line_up(struct session *session, const struct arguments *arguments,
                           bool only_preemptible)
{
    const struct order_options options = {
        .only_ready = true,
        .only_pending = true,
        .only_preemptible = only_preemptible,
        .depth = argument_integer(arguments, "queueDepth"),
    };
    struct jobs_order *order = jobs_order_create(session, session->scratch, options);

    VECTOR_EACH (job, &session->cluster->jobs)
        tell_if_left_out(session, *job);
    jobs_order_fill(order, &session->cluster->jobs);

    const char *words = arena_printf(session->arena, "%s looks at only the first %lld in its queue",
                                     session->cycle->action, (long long)options.depth);
    VECTOR_EACH (job, jobs_order_dropped(order))
        cycle_hinder(session, *job, (struct objection){REASON_BEYOND_DEPTH, .words = words});
    return order;
}
