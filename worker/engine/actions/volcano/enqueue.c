/* Lets jobs into their queues, where the other actions see them. A refusal blocks no other job. */
#include "engine/placement/ask.h"
#include "engine/placement/orders.h"

static bool is_outside(struct session *session, const struct job *job)
{
    (void)session;
    return !job->enqueued;
}

static void decide(struct session *session, struct job *job)
{
    struct objection why = {0};

    if (job->min_resources != NULL && !ask_vote(session->frame, ASK_ENQUEUE, job, &why)) {
        why.reason = REASON_NOT_ENQUEUED;
        cycle_hinder(session, job, why);
        return;
    }
    job->enqueued = true;
    tell_enqueued(session->frame, job);
    cycle_tell(session, job, NULL, "lets it into the queue %s", job->queue->name);
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct agenda agenda = agenda_of(session, is_outside);
    struct queue *queue;

    (void)arguments;
    agenda_presort(session, &agenda);
    while ((queue = heap_pop(&agenda.queues)) != NULL) {
        decide(session, agenda_pop_job(&agenda, queue));
        agenda_return(session, &agenda, queue);
    }
}

const struct action action_enqueue = {
    .name = "enqueue",
    .summary = "lets jobs into their queues",
    .run = run,
};
