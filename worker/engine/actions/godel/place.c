/* Takes units in their order, and places as many of each one's pods as have idle room, if that
 * reaches its minimum. A unit that fails holds up no other. */
#include "engine/placement/fit.h"
#include "engine/placement/orders.h"

static void place_unit(struct session *session, struct job *job)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    const size_t trial = undo_mark(&session->undo);
    struct heap pods = heap_of_pods(session, job, pod_awaits_node);
    struct failures unremembered = {.enabled = false};

    while (pods.count > 0 && job->tally.placed + pods.count >= job->spec->min_pods) {
        struct pod *pod = heap_pop(&pods);
        const struct fit fit = fit_best(session, pod, ROOM_IDLE, &unremembered);

        if (fit.node != NULL)
            cycle_place(session, pod, POD_PLACED, fit.node);
    }
    if (job->tally.placed >= job->spec->min_pods) {
        cycle_keep(session, trial);
        cycle_bind(job);
    } else {
        undo_rollback(&session->undo, trial);
    }
    arena_rewind(session->scratch, mark);
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct heap units = heap_of_jobs(session);
    struct job *job;

    (void)arguments;
    VECTOR_EACH (entry, &session->cluster->jobs) {
        (*entry)->enqueued = true;
        if ((*entry)->tally.pending > 0)
            heap_push(&units, *entry);
    }
    while ((job = heap_pop(&units)) != NULL) {
        cycle_list(session, job);
        if (cycle_admits(session, job))
            place_unit(session, job);
    }
}

const struct action action_place = {
    .name = "place",
    .summary = "places units in their order, whole gangs or nothing",
    .run = run,
};
