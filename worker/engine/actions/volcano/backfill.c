/* Places pods that request nothing, with no test of queue or room. */
#include "engine/placement/fit.h"
#include "engine/placement/orders.h"

static bool is_for_backfill(const struct pod *pod)
{
    return pod->kind->best_effort &&
           (pod_awaits_node(pod) || (pod->state == POD_RESERVED && !pod->resumed));
}

static bool has_work(struct session *session, const struct job *job)
{
    return job->tally.pending_best_effort + job->tally.reserved > 0 && cycle_admits(session, job);
}

/* A pod that has room reserved keeps that if it finds no node. */
static void place(struct session *session, struct pod *pod, struct failures *failures)
{
    const size_t trial = undo_mark(&session->undo);

    undo_move(&session->undo, pod, POD_PENDING, NULL);

    const struct fit fit = fit_best(session, pod, ROOM_NONE, failures);
    if (fit.node == NULL) {
        undo_rollback(&session->undo, trial);
        return;
    }
    cycle_place(session, pod, POD_PLACED, fit.node);
    cycle_keep(session, trial);
    if (ask_ready(session->frame, pod->job))
        cycle_bind(pod->job);
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct agenda agenda = agenda_of(session, has_work);
    struct job_list jobs = {0};
    struct queue *queue;

    /* The order is settled before anything is placed. */
    while ((queue = heap_pop(&agenda.queues)) != NULL) {
        while (agenda.jobs[queue->index].count > 0)
            VECTOR_PUSH(session->scratch, &jobs, heap_pop(&agenda.jobs[queue->index]));
    }
    VECTOR_EACH (job, &jobs) {
        const struct arena_mark mark = arena_mark(session->scratch);
        struct heap pods = heap_of_pods(session, *job, is_for_backfill);
        struct failures failures = failures_begin(arguments);

        while (pods.count > 0) {
            cycle_list(session, *job);
            place(session, heap_pop(&pods), &failures);
        }
        arena_rewind(session->scratch, mark);
    }
}

const struct action action_backfill = {
    .name = "backfill",
    .summary = "places pods that request nothing",
    .parameters = (const struct parameter[]){ERROR_CACHE_PARAMETER, {NULL}},
    .run = run,
};
