#include "engine/placement/victims.h"

#include "engine/placement/orders.h"

static bool would_leave_room(const struct pod_kind *kind, const struct node *node,
                             const struct pod_list *leavers)
{
    VECTOR_EACH (resource, &kind->asked) {
        double room = node_future(node, *resource);

        VECTOR_EACH (pod, leavers)
            room += (*pod)->kind->request[*resource];
        if (kind->request[*resource] > room)
            return false;
    }
    return true;
}

bool claim_find_victims(const struct claim *claim, const struct node *node,
                        struct pod_list *victims)
{
    struct session *session = claim->session;
    struct pod_list candidates = {0};

    VECTOR_EACH (entry, &node->pods) {
        struct pod *other = *entry;

        if (pod_can_be_victim(other) && !other->spec->unevictable &&
            claim->is_candidate(claim->pod, other))
            VECTOR_PUSH(session->scratch, &candidates, other);
    }
    if ((candidates.count == 0 && claim->needs_candidates) ||
        !would_leave_room(claim->pod->kind, node, &candidates))
        return false;

    sort_victims(session, claim->pod, &candidates);
    *victims = ask_sieve(session, claim->sieve, claim->pod, candidates);
    return would_leave_room(claim->pod->kind, node, victims);
}

void claim_evict(const struct claim *claim, struct pod *victim)
{
    cycle_evict(claim->session, victim, (struct eviction){claim->pod, claim->rule});
}

void claim_tell_failure(const struct claim *claim, size_t node_count)
{
    cycle_tell(claim->session, claim->pod->job, NULL,
               "finds no victims for %s %s, on the %zu node%s where evictions could help",
               claim->pod->key,
               claim->rule == EVICT_WITHIN_JOB ? "in its own job" : "in other jobs", node_count,
               plural(node_count));
}

/* Whether, with nothing changed in between, an attempt for one ends as that for the other. */
static bool fare_alike(const struct pod *a, const struct pod *b)
{
    const pb_pod *first = a->spec;
    const pb_pod *second = b->spec;

    return a->kind == b->kind && a->role == b->role && first->priority == second->priority &&
           first->never_preempts == second->never_preempts &&
           first->unevictable == second->unevictable && !PB_HAS(first, nominated_node) &&
           a->failed_nodes.count == 0 && PB_HAS(first, labels) == PB_HAS(second, labels) &&
           first->labels == second->labels;
}

bool claim_for_pod(struct session *session, struct pod *pod, const struct arguments *arguments,
                   struct failures *failures, claim_attempt *attempt)
{
    failures_of(session, failures, pod->role); /* before the mark: they outlast the attempt */

    const struct arena_mark mark = arena_mark(session->scratch);
    const bool has_room = attempt(session, pod, arguments, failures);
    arena_rewind(session->scratch, mark);
    return has_room;
}

void claim_for_job(struct session *session, struct job *job, const struct arguments *arguments,
                   claim_attempt *attempt)
{
    const struct arena_mark scratch_mark = arena_mark(session->scratch);
    const size_t trial = undo_mark(&session->undo);
    struct heap pods = heap_of_pods(session, job, pod_awaits_node);
    struct failures failures = failures_begin(arguments);
    struct objection why = {0};
    const struct pod *last_failed = NULL;
    struct pod *pod;

    while (ask_starving(session->frame, job) && (pod = heap_pop(&pods)) != NULL) {
        if (last_failed != NULL && fare_alike(last_failed, pod))
            continue;
        cycle_list(session, job);
        job_progress_of(session, job)->sought_victims = true;
        last_failed = claim_for_pod(session, pod, arguments, &failures, attempt) ? NULL : pod;
    }

    if (undo_mark(&session->undo) == trial || ask_vote(session->frame, ASK_VIABLE, job, &why)) {
        cycle_keep(session, trial);
    } else {
        cycle_tell(session, job, why.plugin, "undoes that, since too few of its pods have room");
        undo_rollback(&session->undo, trial);
    }
    arena_rewind(session->scratch, scratch_mark);
}

bool job_is_starving(struct session *session, const struct job *job)
{
    return job->tally.pending > 0 && cycle_admits(session, job) &&
           ask_starving(session->frame, job);
}
