#include "engine/placement/report.h"

#include "engine/answer.h"
#include "engine/placement/orders.h"

struct reporter {
    struct session *session;
    struct pod_list *victims; /* by the claimant's job */
    struct pod_list shuffled;
    struct request_list {
        VECTOR_OF(pb_usage *);
    } * requests; /* by kind; placements share them */
};

/* A stretch of a sorted list. */
struct run {
    struct pod *const *pods;
    size_t count;
};

/* Takes from the front of rest the pods that are like its first. */
static struct run next_run(struct run *rest,
                           bool (*alike)(const struct pod *a, const struct pod *b))
{
    struct run run = {rest->pods, 1};

    while (run.count < rest->count && alike(run.pods[0], run.pods[run.count]))
        run.count++;
    *rest = (struct run){rest->pods + run.count, rest->count - run.count};
    return run;
}

static void name_pods(struct arena *arena, struct run run, char ***keys, char ***uids)
{
    *keys = ARENA_ARRAY(arena, char *, run.count);
    *uids = ARENA_ARRAY(arena, char *, run.count);
    for (size_t i = 0; i < run.count; i++) {
        (*keys)[i] = pb_string(run.pods[i]->key);
        (*uids)[i] = run.pods[i]->spec->uid;
    }
}

static const struct request_list *requests_of(struct reporter *reporter,
                                              const struct pod_kind *kind)
{
    struct session *session = reporter->session;
    struct request_list *list = &reporter->requests[kind->index];

    if (list->count > 0)
        return list;
    VECTOR_EACH (resource, &kind->asked) {
        if (kind->request[*resource] == 0)
            continue;

        pb_usage *usage = PB_NEW(session->arena, usage);
        usage->resource = pb_string(names_text(&session->model->resources, *resource));
        usage->amount = amount_of(kind->request[*resource]);
        VECTOR_PUSH(session->arena, list, usage);
    }
    return list;
}

static pb_placement *placement_of(struct reporter *reporter, struct run run)
{
    pb_placement *placement = PB_NEW(reporter->session->arena, placement);
    const struct request_list *requests = requests_of(reporter, run.pods[0]->kind);

    placement->node = pb_string(run.pods[0]->node->name);
    placement->count = (uint32_t)run.count;
    placement->n_pods = placement->n_pod_uids = run.count;
    name_pods(reporter->session->arena, run, &placement->pods, &placement->pod_uids);
    placement->requests = requests->items;
    placement->n_requests = requests->count;
    return placement;
}

static int compare_for_placements(const void *left, const void *right, void *unused)
{
    const struct pod *a = *(struct pod *const *)left;
    const struct pod *b = *(struct pod *const *)right;

    (void)unused;
    if (a->role != b->role)
        return strcmp(a->role->name, b->role->name);
    if (a->node != b->node)
        return COMPARE(a->node->index, b->node->index);
    if (a->bound != b->bound)
        return COMPARE(a->bound, b->bound);
    return a->kind != b->kind ? COMPARE(a->kind->index, b->kind->index)
                              : COMPARE(a->index, b->index);
}

static bool share_role(const struct pod *a, const struct pod *b)
{
    return a->role == b->role;
}

static bool share_placement(const struct pod *a, const struct pod *b)
{
    return a->node == b->node && a->bound == b->bound && a->kind == b->kind;
}

static pb_pod_set_grant *grant_of(struct reporter *reporter, struct run role, bool is_admission)
{
    struct arena *arena = reporter->session->arena;
    pb_pod_set_grant *grant = PB_NEW(arena, pod_set_grant);
    VECTOR(pb_placement *) placements = {0};
    VECTOR(pb_placement *) reservations = {0};

    grant->name = pb_string(role.pods[0]->role->name);
    while (role.count > 0) {
        const struct run run = next_run(&role, share_placement);

        if (is_admission && !run.pods[0]->bound) {
            VECTOR_PUSH(arena, &reservations, placement_of(reporter, run));
        } else {
            VECTOR_PUSH(arena, &placements, placement_of(reporter, run));
            grant->count += (uint32_t)run.count;
        }
    }
    grant->placements = placements.items;
    grant->n_placements = placements.count;
    grant->reservations = reservations.items;
    grant->n_reservations = reservations.count;
    return grant;
}

static int compare_for_targets(const void *left, const void *right, void *unused)
{
    const struct pod *a = *(struct pod *const *)left;
    const struct pod *b = *(struct pod *const *)right;

    (void)unused;
    return a->job != b->job ? COMPARE(a->job->index, b->job->index) : COMPARE(a->index, b->index);
}

static bool share_job(const struct pod *a, const struct pod *b)
{
    return a->job == b->job;
}

static char *target_message(struct arena *arena, const struct eviction *eviction)
{
    if (eviction->claimant == NULL)
        return arena_printf(arena, "Evicted by the plugin %s, for no other workload",
                            eviction->plugin);

    const struct job *job = eviction->claimant->job;
    return arena_printf(arena, "Evicted to make room for %s (queue %s), due to %s",
                        job->workload->key, job->queue->name, eviction_rule_cause(eviction->rule));
}

static pb_target **targets_of(struct session *session, struct pod_list *victims, size_t *count)
{
    VECTOR(pb_target *) targets = {0};

    VECTOR_SORT(victims, compare_for_targets, NULL);
    for (struct run rest = {victims->items, victims->count}; rest.count > 0;) {
        const struct run run = next_run(&rest, share_job);
        const struct eviction *eviction = &session->cycle->evictions[run.pods[0]->index];
        const struct job *job = run.pods[0]->job;
        pb_target *target = PB_NEW(session->arena, target);

        target->workload = pb_string(job->workload->key);
        target->uid = job->workload->spec->uid;
        target->queue = pb_string(job->queue->name);
        target->reason = pb_string(eviction_rule_code(eviction->rule));
        target->message = target_message(session->arena, eviction);
        target->n_pods = target->n_pod_uids = run.count;
        name_pods(session->arena, run, &target->pods, &target->pod_uids);
        VECTOR_PUSH(session->arena, &targets, target);
    }
    *count = targets.count;
    return targets.items;
}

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
    decision->targets = targets_of(session, victims, &decision->n_targets);

    VECTOR_SORT(&gains->pods, compare_for_placements, NULL);
    decision->pod_sets = ARENA_ARRAY(session->arena, pb_pod_set_grant *, job->roles.count);
    for (struct run rest = {gains->pods.items, gains->pods.count}; rest.count > 0;)
        decision->pod_sets[decision->n_pod_sets++] =
            grant_of(reporter, next_run(&rest, share_role), gains->bound > 0);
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
        .requests = ARENA_ARRAY(session->scratch, struct request_list, cluster->kinds.count),
    };

    VECTOR_EACH (pod, &cluster->pods) {
        if ((*pod)->state != POD_EVICTED)
            continue;

        const struct pod *claimant = session->cycle->evictions[(*pod)->index].claimant;
        struct pod_list *list =
            claimant != NULL ? &reporter.victims[claimant->job->index] : &reporter.shuffled;
        VECTOR_PUSH(session->scratch, list, *pod);
    }

    set->decisions = ARENA_ARRAY(session->arena, pb_decision *, groups.count);
    VECTOR_EACH (workload, &groups)
        set->decisions[set->n_decisions++] = decision_for(&reporter, *workload);
    set->evictions = targets_of(session, &reporter.shuffled, &set->n_evictions);
}
