/* Earlier placements and evictions that a snapshot does not show yet; see Hold in ledger.proto. */
#include "base/text.h"
#include "model/build.h"
#include "model/gpus.h"
#include "model/vectors.h"

static struct pod *find(const struct cluster *cluster, const char *key, const char *uid)
{
    struct pod *pod = cluster_find_pod(cluster, key);

    return pod != NULL && (uid[0] == '\0' || text_equal(pod->spec->uid, uid)) ? pod : NULL;
}

static void seat(struct cluster *cluster, const pb_placement *placement, struct pod *pod,
                 struct node *node)
{
    pod_move(cluster, pod, POD_PLACED, NULL);
    if (node != NULL && pod->kind->share != NULL)
        gpus_assign_by_id(cluster, pod, node, placement->gpu_ids, placement->n_gpu_ids);
    pod_move(cluster, pod, POD_PLACED, node);
}

/* An overtaken read may lack the pod, or show an earlier run. Its room is still taken. */
static void add_stand_in(struct cluster *cluster, const pb_placement *placement, const char *key,
                         struct node *node)
{
    double *request = vector_new(cluster, cluster->arena);
    struct pod *pod = ARENA_NEW(cluster->arena, struct pod);
    pb_pod_shape *shape = PB_NEW(cluster->arena, pod_shape);

    for (size_t i = 0; i < placement->n_requests; i++) {
        const uint32_t resource =
            names_find(&cluster->model->resources, placement->requests[i]->resource);

        if (resource != NO_NAME && cluster->counted[resource])
            request[resource] = at_least_zero((double)placement->requests[i]->amount);
    }
    if (check_gpu_share(placement->gpu_share, &(struct berth_error){0}) == BERTH_OK)
        shape->gpu_share = placement->gpu_share;
    *pod = (struct pod){
        .spec = PB_NEW(cluster->arena, pod),
        .key = key,
        .index = NONE,
        .kind = cluster_add_kind(cluster, shape, request),
        .held = true,
    };
    seat(cluster, placement, pod, node);
}

/* Where holds disagree the first node by name counts, so that their order does not. */
static struct node *first_of(struct node *known, struct node *other)
{
    return known != NULL && (other == NULL || known->index < other->index) ? known : other;
}

static void apply_admission(struct cluster *cluster, const pb_placement *placement, const char *key,
                            struct pod *pod, struct node *node)
{
    if (pod != NULL)
        pod->held = true;
    if (pod != NULL && pod->was_pending) {
        if (first_of(pod->node, node) == node)
            seat(cluster, placement, pod, node);
        return;
    }

    const bool is_shown_there = pod != NULL && pod->node == node && !pod->spec->terminating &&
                                pod_spec_is_on_gpus_of(pod->spec, placement);
    if (node != NULL && !is_shown_there)
        add_stand_in(cluster, placement, key, node);
}

static void apply_promise(const pb_placement *placement, struct pod *pod, struct node *node)
{
    if (first_of(pod->promised_node, node) != node)
        return;
    pod->promised_node = node;
    pod->promise = placement;
}

static void apply_placement(struct cluster *cluster, const pb_hold *hold,
                            const pb_placement *placement)
{
    struct node *node = cluster_find_node(cluster, placement->node);

    for (size_t i = 0; i < placement->n_pods; i++) {
        const char *uid = i < placement->n_pod_uids ? placement->pod_uids[i] : "";
        struct pod *pod = find(cluster, placement->pods[i], uid);
        const bool is_pending = pod != NULL && pod->was_pending;

        if (hold->kind == PB_ENUM(HOLD_KIND, ADMIT))
            apply_admission(cluster, placement, placement->pods[i], pod, node);
        else if (is_pending && hold->kind == PB_ENUM(HOLD_KIND, PREEMPT))
            apply_promise(placement, pod, node);
        else if (is_pending && hold->n_victims == 0 && node != NULL)
            VECTOR_PUSH(cluster->arena, &pod->failed_nodes, node);
    }
}

static void apply_victim(struct cluster *cluster, const pb_hold *hold, const pb_victim *victim)
{
    struct pod *pod = find(cluster, victim->pod, victim->pod_uid);

    if (pod == NULL || pod->was_pending)
        return;
    if (hold->kind == PB_ENUM(HOLD_KIND, FAILED))
        pod->eviction_failed = true;
    if (hold->kind == PB_ENUM(HOLD_KIND, PREEMPT) && pod->state == POD_PLACED)
        pod_move(cluster, pod, POD_LEAVING, pod->node);
}

void cluster_apply_holds(struct cluster *cluster, const pb_ledger_view *view)
{
    for (size_t h = 0; h < view->n_holds; h++) {
        const pb_hold *hold = view->holds[h];

        for (size_t i = 0; i < hold->n_pod_sets; i++) {
            for (size_t k = 0; k < hold->pod_sets[i]->n_placements; k++)
                apply_placement(cluster, hold, hold->pod_sets[i]->placements[k]);
        }
        for (size_t i = 0; i < hold->n_victims; i++)
            apply_victim(cluster, hold, hold->victims[i]);
    }
}
