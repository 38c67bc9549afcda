/* Evicts within a queue: first between its jobs, and then within each job. */
#include "engine/actions/volcano/dry_run.h"
#include "engine/placement/orders.h"

static const struct parameter parameters[] = {
    ERROR_CACHE_PARAMETER,
    {"enableTopologyAwarePreemption", PARAMETER_BOOL, "false"},
    {"topologyAwarePreemptWorkerNum", PARAMETER_INTEGER, "16"},
    {"minCandidateNodesPercentage", PARAMETER_INTEGER, "10"},
    {"minCandidateNodesAbsolute", PARAMETER_INTEGER, "1"},
    {"maxCandidateNodesAbsolute", PARAMETER_INTEGER, "100"},
    {NULL},
};

/* A pod that requests nothing may evict only its like. */
static bool is_within_reach(const struct pod *claimant, const struct pod *other)
{
    return !claimant->kind->best_effort || other->kind->best_effort;
}

static bool is_of_another_job(const struct pod *claimant, const struct pod *other)
{
    return other->job != claimant->job && other->job->queue == claimant->job->queue &&
           is_within_reach(claimant, other);
}

static bool is_of_the_same_job(const struct pod *claimant, const struct pod *other)
{
    return other->job == claimant->job && is_within_reach(claimant, other);
}

static bool has_lesser_pod_leaving(const struct node *node, const struct pod *pod)
{
    VECTOR_EACH (other, &node->pods) {
        const pb_pod *spec = (*other)->spec;

        if (spec->terminating && spec->preempted &&
            spec->class_priority < pod->spec->class_priority)
            return true;
    }
    return false;
}

/* Why the pod makes no attempt, or NULL. */
static const char *why_it_abstains(struct session *session, const struct pod *pod)
{
    if (pod->spec->never_preempts)
        return "its preemptionPolicy is Never";
    if (!PB_HAS(pod->spec, nominated_node))
        return NULL;

    const struct node *node = fit_nominated(session, pod);
    if (node == NULL)
        return "its nominated node has gone";

    const enum cause cause = fit_test(session, pod, node);
    if (cause == CAUSE_NONE || (!cause_is_incurable(cause) && has_lesser_pod_leaving(node, pod)))
        return "it waits for its nominated node";
    return NULL;
}

static bool fits(const struct claim *claim, const struct node *node)
{
    return node_room_for(node, claim->pod->kind) != ROOM_NONE &&
           ask_allowed(claim->session->frame, claim->pod);
}

/* Evicts in victim order until the pod fits, which may take no victim at all. */
static bool make_room(const struct claim *claim, const struct node *node)
{
    struct session *session = claim->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    const size_t trial = undo_mark(&session->undo);
    struct pod_list victims = {0};
    bool has_room = false;

    if (claim_find_victims(claim, node, &victims)) {
        has_room = fits(claim, node);
        for (size_t i = 0; i < victims.count && !has_room; i++) {
            claim_evict(claim, victims.items[i]);
            has_room = fits(claim, node);
        }
    }
    if (!has_room)
        undo_rollback(&session->undo, trial);
    arena_rewind(session->scratch, mark);
    return has_room;
}

static bool attempt(const struct claim *claim, const struct arguments *arguments,
                    struct failures *failures)
{
    struct session *session = claim->session;
    struct pod *pod = claim->pod;
    const char *excuse = why_it_abstains(session, pod);
    struct node *chosen = NULL;

    if (excuse != NULL) {
        cycle_tell(session, pod->job, NULL, "evicts nobody for %s: %s", pod->key, excuse);
        return false;
    }

    const struct option_list options = fit_curable(session, pod, true, failures);
    if (argument_bool(arguments, "enableTopologyAwarePreemption")) {
        chosen = dry_run_make_room(claim, &options, arguments);
    } else {
        for (size_t i = 0; i < options.count && chosen == NULL; i++)
            chosen = make_room(claim, options.items[i].node) ? options.items[i].node : NULL;
    }

    if (chosen != NULL)
        cycle_place(session, pod, POD_RESERVED, chosen);
    else
        claim_tell_failure(claim, options.count);
    return chosen != NULL;
}

static bool attempt_between_jobs(struct session *session, struct pod *pod,
                                 const struct arguments *arguments, struct failures *failures)
{
    return attempt(&(struct claim){session, pod, ASK_PREEMPTABLE, EVICT_PREEMPT, is_of_another_job},
                   arguments, failures);
}

static bool attempt_within_job(struct session *session, struct pod *pod,
                               const struct arguments *arguments, struct failures *failures)
{
    const struct claim claim = {session, pod, ASK_PREEMPTABLE, EVICT_WITHIN_JOB,
                                is_of_the_same_job};

    return attempt(&claim, arguments, failures);
}

static void preempt_within_job(struct session *session, struct job *job,
                               const struct arguments *arguments)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    const size_t trial = undo_mark(&session->undo);
    struct heap pods = heap_of_pods(session, job, pod_awaits_node);
    struct failures failures = failures_begin(arguments);
    struct pod *pod;

    while ((pod = heap_pop(&pods)) != NULL &&
           claim_for_pod(session, pod, arguments, &failures, attempt_within_job))
        ;
    cycle_keep(session, trial);
    arena_rewind(session->scratch, mark);
}

static void run(struct session *session, const struct arguments *arguments)
{
    struct agenda agenda = agenda_of(session, job_is_starving);
    struct queue *queue;

    while ((queue = heap_pop(&agenda.queues)) != NULL) {
        struct job_list starving = {0};
        struct job *job;

        while ((job = heap_pop(&agenda.jobs[queue->index])) != NULL) {
            VECTOR_PUSH(session->scratch, &starving, job);
            claim_for_job(session, job, arguments, attempt_between_jobs);
        }
        VECTOR_EACH (entry, &starving)
            preempt_within_job(session, *entry, arguments);
    }
}

const struct action action_preempt = {
    .name = "preempt",
    .summary = "evicts pods within a queue, for jobs that starve",
    .parameters = parameters,
    .run = run,
};
