/* Evicts between queues. Priority protects nobody here; it only orders the victims. */
#include "engine/placement/orders.h"
#include "engine/placement/victims.h"
#include "engine/placement/wording.h"

static bool is_of_another_queue(const struct pod *claimant, const struct pod *other)
{
    const struct queue *queue = other->job->queue;

    return pod_is_running(other) && queue != claimant->job->queue &&
           !queue->spec->allotment->unreclaimable;
}

static bool make_room(const struct claim *claim, const struct node *node)
{
    const struct arena_mark mark = arena_mark(claim->session->scratch);
    struct pod_list victims = {0};
    const bool has_room = claim_find_victims(claim, node, &victims);

    for (size_t i = 0;
         has_room && i < victims.count && node_room_for(node, claim->pod->kind) == ROOM_NONE; i++)
        claim_evict(claim, victims.items[i]);
    arena_rewind(claim->session->scratch, mark);
    return has_room;
}

static void tell_objection(struct session *session, const struct job *job,
                           const struct objection *why)
{
    if (job == session->cycle->watch.job)
        cycle_tell(session, job, why->plugin, "may not reclaim: %s",
                   objection_text(session->arena, why));
}

static bool attempt(struct session *session, struct pod *pod, const struct arguments *arguments,
                    struct failures *failures)
{
    const struct claim claim = {
        session,
        pod,
        ASK_RECLAIMABLE,
        EVICT_RECLAIM_POD,
        is_of_another_queue,
        .needs_candidates = true,
    };
    struct objection why = {.words = "its preemptionPolicy is Never"};

    (void)arguments;
    if (pod->spec->never_preempts || !ask_pod_gate(session->frame, ASK_ENTITLED, pod, &why)) {
        tell_objection(session, pod->job, &why);
        return false;
    }

    const struct option_list options = fit_curable(session, pod, false, failures);
    VECTOR_EACH (option, &options) {
        if (make_room(&claim, option->node)) {
            cycle_place(session, pod, POD_RESERVED, option->node);
            return true;
        }
    }
    claim_tell_failure(&claim, options.count);
    return false;
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct agenda agenda = agenda_of(session, job_is_starving);
    struct queue *queue;

    while ((queue = heap_pop(&agenda.queues)) != NULL) {
        struct objection why = {0};
        const bool is_overused = ask_overused(session->frame, queue, &why);
        struct job *job;

        while ((job = heap_pop(&agenda.jobs[queue->index])) != NULL) {
            if (is_overused)
                tell_objection(session, job, &why);
            else
                claim_for_job(session, job, arguments, attempt);
        }
    }
}

const struct action action_reclaim = {
    .name = "reclaim",
    .summary = "evicts pods of other queues, for jobs that starve",
    .parameters = (const struct parameter[]){ERROR_CACHE_PARAMETER, {NULL}},
    .run = run,
};
