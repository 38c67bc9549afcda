/* Places pods that request something. The first queue's first job gets a turn, again and again. A
 * gang takes its minimum in one turn, and then one pod a turn. */
#include "engine/catalog.h"
#include "engine/placement/fit.h"
#include "engine/placement/orders.h"

static bool is_for_allocate(const struct pod *pod)
{
    return pod_awaits_node(pod) && !pod->kind->best_effort;
}

static bool has_work(struct session *session, const struct job *job)
{
    return job->tally.pending > job->tally.pending_best_effort && cycle_admits(session, job);
}

/* After a pod has found no node: whether the job could still reach its minimum without its role. */
static bool is_worth_going_on(const struct job *job)
{
    uint32_t attainable = job->tally.placed;

    if (job->spec->min_pods >= job->pods.count)
        return false;
    VECTOR_EACH (entry, &job->roles) {
        const struct role *role = *entry;

        if (!role->found_no_node)
            attainable += role->tally.pending;
        else if (job->roles_count &&
                 role->tally.placed + role->tally.pending_best_effort < role->min_pods)
            return false;
    }
    return job->roles_count || attainable >= job->spec->min_pods;
}

/* Returns whether the turn goes on. */
static bool try_pod(struct session *session, struct pod *pod, struct failures *failures)
{
    struct objection why = {0};

    if (!ask_pod_gate(session->frame, ASK_ALLOWED, pod, &why)) {
        cycle_hinder(session, pod->job, why);
        return true;
    }
    if (pod->role->found_no_node && pod->role->name[0] != '\0')
        return true;

    const struct fit fit = fit_best(session, pod, ROOM_FUTURE, failures);
    if (fit.node == NULL) {
        pod->role->found_no_node = true;
        return is_worth_going_on(pod->job);
    }
    cycle_place(session, pod, fit.room == ROOM_IDLE ? POD_PLACED : POD_RESERVED, fit.node);
    return !ask_ready(session->frame, pod->job);
}

/* Returns whether the job gets another. */
static bool take_turn(struct session *session, struct job *job, struct heap *untried,
                      const struct arguments *arguments)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    const size_t trial = undo_mark(&session->undo);
    struct failures failures = failures_begin(arguments);
    const char *plugin = NULL;

    cycle_list(session, job);
    while (untried->count > 0 && try_pod(session, heap_pop(untried), &failures))
        ;
    arena_rewind(session->scratch, mark);

    const bool is_ready = ask_job_gate(session->frame, ASK_READY, job, &plugin);
    if (is_ready || ask_viable(session->frame, job)) {
        cycle_keep(session, trial);
    } else if (undo_mark(&session->undo) > trial) {
        cycle_tell(session, job, plugin, "undoes that, since too few of its pods have a node");
        undo_rollback(&session->undo, trial);
    }
    if (is_ready)
        cycle_bind(job);
    return is_ready && untried->count > 0;
}

static void pass_over(struct session *session, struct agenda *agenda, const struct queue *queue,
                      struct objection why)
{
    struct job *job;

    while ((job = agenda_pop_job(agenda, queue)) != NULL)
        cycle_hinder(session, job, why);
}

static void run(struct session *session, const struct arguments *arguments)
{
    const struct job_list *all = &session->cluster->jobs;
    struct heap *untried = ARENA_ARRAY(session->scratch, struct heap, all->count);
    const bool has_gate = frame_has_action(session->frame, catalog_action("volcano", "enqueue"));

    VECTOR_EACH (job, all) {
        (*job)->enqueued |= !has_gate;
        untried[(*job)->index] = heap_of_pods(session, *job, is_for_allocate);
    }

    struct agenda agenda = agenda_of(session, has_work);
    struct queue *queue;

    agenda_presort(session, &agenda);
    while ((queue = heap_pop(&agenda.queues)) != NULL) {
        struct objection why = {0};

        if (ask_overused(session->frame, queue, &why)) {
            pass_over(session, &agenda, queue, why);
            continue;
        }

        struct job *job = agenda_pop_job(&agenda, queue);
        if (untried[job->index].count > 0 &&
            take_turn(session, job, &untried[job->index], arguments))
            heap_push(&agenda.jobs[queue->index], job);
        agenda_return(session, &agenda, queue);
    }
}

const struct action action_allocate = {
    .name = "allocate",
    .summary = "places pods on nodes, whole gangs or nothing",
    .parameters = (const struct parameter[]){ERROR_CACHE_PARAMETER, {NULL}},
    .run = run,
};
