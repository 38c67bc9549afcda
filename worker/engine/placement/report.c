#include "engine/placement/report.h"

#include "engine/answer.h"
#include "engine/placement/grants.h"
#include "engine/placement/orders.h"

struct reporter {
    struct session *session;
    struct pod_list *victims; /* by the claimant's job */
    struct pod_list unclaimed;
    struct scribe scribe;
};

/* The job's pods that have got a node in this cycle. */
struct gains {
    struct pod_list pods;
    size_t bound;
    size_t newly_reserved;
};

static struct gains gains_of(struct arena *arena, const struct job *job)
{
    struct gains gains = {0};

    VECTOR_EACH (entry, &job->pods) {
        struct pod *pod = *entry;

        if (!pod->was_pending || pod->held || pod->node == NULL)
            continue;
        VECTOR_PUSH(arena, &gains.pods, pod);
        gains.bound += pod->bound;
        gains.newly_reserved += pod->state == POD_RESERVED && !pod->resumed;
    }
    return gains;
}

static enum reason describe_gains(const struct job *job, const struct gains *gains, size_t victims,
                                  struct text *out)
{
    const size_t unbound = gains->pods.count - gains->bound;
    const size_t count = gains->bound > 0 ? gains->bound : unbound;
    const struct node *only = NULL;
    bool has_several = false;

    VECTOR_EACH (pod, &gains->pods) {
        if ((*pod)->bound != (gains->bound > 0))
            continue;
        has_several |= only != NULL && only != (*pod)->node;
        only = (*pod)->node;
    }
    text_printf(out, "%zu", count);
    if (count < job->workload->pending_pods)
        text_printf(out, " of %u", job->workload->pending_pods);
    text_printf(out, " pod%s on %s", plural(job->workload->pending_pods),
                only != NULL && !has_several ? only->name : "several nodes");
    if (gains->bound > 0 && unbound > 0)
        text_printf(out, ", and %zu more", unbound);
    if (victims > 0)
        text_printf(out, ", once %zu pod%s gone", victims, victims == 1 ? " has" : "s have");
    else if (unbound > 0)
        text_add(out, ", once room is free");

    if (gains->bound > 0)
        return REASON_PLACED;
    return victims > 0 ? REASON_NEEDS_VICTIMS : REASON_AWAITS_ROOM;
}

static void add_gains(struct reporter *reporter, const struct job *job, struct gains *gains,
                      pb_decision *decision)
{
    struct session *session = reporter->session;
    struct pod_list *victims = &reporter->victims[job->index];
    struct text message = {.arena = session->scratch};

    decision->verdict = gains->bound > 0 ? PB_ENUM(VERDICT, ADMIT) : PB_ENUM(VERDICT, PREEMPT);
    decision->reason = pb_string(reason_code(describe_gains(job, gains, victims->count, &message)));
    decision->message = arena_strdup(session->arena, text_string(&message));
    decision->targets = scribe_targets(&reporter->scribe, victims, &decision->n_targets);
    scribe_pod_sets(&reporter->scribe, &gains->pods, decision);
}

static pb_decision *decision_for(struct reporter *reporter, const struct workload *workload)
{
    struct session *session = reporter->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    pb_decision *decision = answer_new_decision(session->arena, workload, PB_ENUM(VERDICT, WAIT));
    struct gains gains =
        workload->job != NULL ? gains_of(session->scratch, workload->job) : (struct gains){0};

    if (gains.bound + gains.newly_reserved > 0)
        add_gains(reporter, workload->job, &gains, decision);
    else
        placement_explain_wait(session, workload, decision);
    if (workload->job != NULL)
        decision->search_cut_short = job_progress_of(session, workload->job)->search_was_cut_short;
    arena_rewind(session->scratch, mark);
    return decision;
}

/* Jobs that had a turn, then the other jobs in their order, then the groups that took no part. */
static struct workload_list list_groups(struct session *session)
{
    struct heap untried = heap_of_jobs(session);
    struct workload_list left_out = {0};
    struct workload_list all = {0};
    struct job *job;

    VECTOR_EACH (workload, &session->model->workloads) {
        if (workload->job == NULL && workload->pending_pods > 0 &&
            dialect_decides(session->frame->dialect, workload))
            VECTOR_PUSH(session->scratch, &left_out, workload);
    }
    workloads_sort_by_key(&left_out);
    VECTOR_EACH (entry, &session->cluster->jobs) {
        if ((*entry)->workload->pending_pods > 0 && !job_progress_of(session, *entry)->listed)
            heap_push(&untried, *entry);
    }
    while ((job = heap_pop(&untried)) != NULL)
        cycle_list(session, job);

    VECTOR_EACH (entry, &session->cycle->decided) {
        if ((*entry)->workload->pending_pods > 0)
            VECTOR_PUSH(session->scratch, &all, (*entry)->workload);
    }
    VECTOR_EACH (workload, &left_out)
        VECTOR_PUSH(session->scratch, &all, *workload);
    return all;
}

void placement_report(struct session *session, pb_decision_set *set)
{
    const struct cluster *cluster = session->cluster;
    const struct workload_list groups = list_groups(session);
    struct reporter reporter = {
        .session = session,
        .victims = ARENA_ARRAY(session->scratch, struct pod_list, cluster->jobs.count),
        .scribe = scribe_of(session),
    };

    gpus_number(session->cluster);
    VECTOR_EACH (pod, &cluster->pods) {
        if ((*pod)->state != POD_EVICTED)
            continue;

        const struct pod *claimant = session->cycle->evictions[(*pod)->index].claimant;
        struct pod_list *list =
            claimant != NULL ? &reporter.victims[claimant->job->index] : &reporter.unclaimed;
        VECTOR_PUSH(session->scratch, list, *pod);
    }

    set->decisions = ARENA_ARRAY(session->arena, pb_decision *, groups.count);
    VECTOR_EACH (workload, &groups)
        set->decisions[set->n_decisions++] = decision_for(&reporter, *workload);
    set->evictions = scribe_targets(&reporter.scribe, &reporter.unclaimed, &set->n_evictions);
}
