#include "engine/placement/grants.h"

struct request_list {
    VECTOR_OF(pb_usage *);
};

struct scribe scribe_of(struct session *session)
{
    return (struct scribe){
        session, ARENA_ARRAY(session->scratch, struct request_list, session->cluster->kinds.count)};
}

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

static const struct request_list *requests_of(struct scribe *scribe, const struct pod_kind *kind)
{
    struct session *session = scribe->session;
    struct request_list *list = &scribe->requests[kind->index];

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

static void name_gpus(struct arena *arena, const struct pod *pod, pb_placement *placement)
{
    placement->gpu_share = pod->kind->shape->gpu_share;
    placement->gpus = ARENA_ARRAY(arena, uint32_t, pod->kind->share->gpu_count);
    placement->gpu_ids = ARENA_ARRAY(arena, char *, pod->kind->share->gpu_count);
    VECTOR_EACH (gpu, &pod->node->shared_gpus) {
        if (pod_is_on_gpu(pod, *gpu)) {
            placement->gpus[placement->n_gpus++] = (*gpu)->index;
            placement->gpu_ids[placement->n_gpu_ids++] = pb_string((*gpu)->id);
        }
    }
}

static pb_placement *placement_of(struct scribe *scribe, struct run run)
{
    pb_placement *placement = PB_NEW(scribe->session->arena, placement);
    const struct request_list *requests = requests_of(scribe, run.pods[0]->kind);

    placement->node = pb_string(run.pods[0]->node->name);
    placement->count = (uint32_t)run.count;
    placement->n_pods = placement->n_pod_uids = run.count;
    name_pods(scribe->session->arena, run, &placement->pods, &placement->pod_uids);
    placement->requests = requests->items;
    placement->n_requests = requests->count;
    if (run.pods[0]->kind->share != NULL)
        name_gpus(scribe->session->arena, run.pods[0], placement);
    return placement;
}

pb_placement *scribe_placement(struct scribe *scribe, struct pod *const *pods, size_t count)
{
    return placement_of(scribe, (struct run){pods, count});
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
    return a->node == b->node && a->bound == b->bound && a->kind == b->kind &&
           a->kind->share == NULL;
}

static pb_pod_set_grant *grant_of(struct scribe *scribe, struct run role, bool is_admission)
{
    struct arena *arena = scribe->session->arena;
    pb_pod_set_grant *grant = PB_NEW(arena, pod_set_grant);
    VECTOR(pb_placement *) placements = {0};
    VECTOR(pb_placement *) reservations = {0};

    grant->name = pb_string(role.pods[0]->role->name);
    while (role.count > 0) {
        const struct run run = next_run(&role, share_placement);

        if (is_admission && !run.pods[0]->bound) {
            VECTOR_PUSH(arena, &reservations, placement_of(scribe, run));
        } else {
            VECTOR_PUSH(arena, &placements, placement_of(scribe, run));
            grant->count += (uint32_t)run.count;
        }
    }
    grant->placements = placements.items;
    grant->n_placements = placements.count;
    grant->reservations = reservations.items;
    grant->n_reservations = reservations.count;
    return grant;
}

void scribe_pod_sets(struct scribe *scribe, struct pod_list *pods, pb_decision *decision)
{
    const bool is_admission = decision->verdict == PB_ENUM(VERDICT, ADMIT);

    VECTOR_SORT(pods, compare_for_placements, NULL);
    decision->pod_sets =
        ARENA_ARRAY(scribe->session->arena, pb_pod_set_grant *, pods->items[0]->job->roles.count);
    for (struct run rest = {pods->items, pods->count}; rest.count > 0;)
        decision->pod_sets[decision->n_pod_sets++] =
            grant_of(scribe, next_run(&rest, share_role), is_admission);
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

static bool never(const struct pod *a, const struct pod *b)
{
    (void)a;
    (void)b;
    return false;
}

static pb_target *target_of(struct scribe *scribe, struct run run)
{
    struct session *session = scribe->session;
    const struct pod *first = run.pods[0];
    const struct eviction *eviction = &session->cycle->evictions[first->index];
    const struct job *job = first->job;
    pb_target *target = PB_NEW(session->arena, target);

    target->workload = pb_string(job->workload->key);
    target->uid = job->workload->spec->uid;
    target->queue = pb_string(job->queue->name);
    target->reason = pb_string(eviction_rule_code(eviction->rule));
    target->message = eviction->message != NULL ? pb_string(eviction->message)
                                                : target_message(session->arena, eviction);
    target->n_pods = target->n_pod_uids = run.count;
    name_pods(session->arena, run, &target->pods, &target->pod_uids);

    if (pod_whereabouts(first) != NULL)
        target->moved_to = placement_of(scribe, (struct run){&first->successor, 1});
    target->victim_side = eviction->victim_side;
    target->claimant_side = eviction->claimant_side;
    target->min_pods = eviction->rule == EVICT_STALE_GANG ? job->spec->min_pods : 0;
    return target;
}

pb_target **scribe_targets(struct scribe *scribe, struct pod_list *victims, size_t *count)
{
    const struct eviction *evictions = scribe->session->cycle->evictions;
    VECTOR(pb_target *) targets = {0};

    VECTOR_SORT(victims, compare_for_targets, NULL);
    for (struct run rest = {victims->items, victims->count}; rest.count > 0;) {
        const bool has_own_message = evictions[rest.pods[0]->index].message != NULL;

        VECTOR_PUSH(scribe->session->arena, &targets,
                    target_of(scribe, next_run(&rest, has_own_message ? never : share_job)));
    }
    *count = targets.count;
    return targets.items;
}
