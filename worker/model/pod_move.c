/* The accounts that follow a pod from one state to the next. */
#include "model/build.h"
#include "model/gpus.h"
#include "model/node_recency.h"
#include "model/vectors.h"

static void count(struct tally *tally, const struct pod *pod, int sign)
{
    const uint32_t step = (uint32_t)sign;

    if (pod->state == POD_PLACED || pod->state == POD_SUCCEEDED)
        tally->placed += step;
    if (pod->state == POD_RESERVED)
        tally->reserved += step;
    if (pod->state == POD_PENDING)
        tally->pending += step;
    if (pod->state == POD_PENDING && pod->kind->best_effort)
        tally->pending_best_effort += step;
    if (pod->state == POD_PENDING && pod->spec->gated)
        tally->pending_gated += step;
    if (pod->state == POD_SUCCEEDED)
        tally->succeeded += step;
    if (pod->state == POD_LEAVING || pod->state == POD_EVICTED)
        tally->leaving += step;
}

struct cost pod_cost(const struct pod *pod)
{
    const struct pod_kind *kind = pod->kind;
    struct cost cost = kind->cost;

    if (kind->share != NULL && kind->share->fraction == 0 && pod->node != NULL)
        cost.of[COST_GPU] =
            kind->share->gpu_count * gpu_thousandths(pod->node, gpu_part(kind, pod->node));
    return cost;
}

void queue_add_cost(struct cluster *cluster, const struct queue *queue, int sign, struct cost cost,
                    bool is_firm)
{
    for (; queue != NULL; queue = queue->parent) {
        struct queue_account *account = account_of(cluster, queue);

        account->cost = cost_add(account->cost, sign, cost);
        if (is_firm)
            account->firm_cost = cost_add(account->firm_cost, sign, cost);
        account->changes++;
    }
}

static void enter_in_job(struct cluster *cluster, const struct pod *pod, int sign)
{
    const double *request = pod->kind->request;
    struct job *job = pod->job;

    count(&job->tally, pod, sign);
    count(&pod->role->tally, pod, sign);
    if (pod->state != POD_PLACED && pod->state != POD_RESERVED)
        return;

    vector_add(cluster, job->allocated, sign, request);
    vector_add(cluster, cluster->allocated, sign, request);
    if (job->queue == NULL)
        return;
    vector_add(cluster, account_of(cluster, job->queue)->allocated, sign, request);
    for (const struct queue *queue = job->queue; queue != NULL; queue = queue->parent) {
        vector_add(cluster, account_of(cluster, queue)->allocated_below, sign, request);
        account_of(cluster, queue)->changes++;
    }
    if (job->queue->spec->terms != NULL)
        queue_add_cost(cluster, job->queue, sign, pod_cost(pod), !job->spec->preemptable);
}

static void enter_on_node(struct cluster *cluster, const struct pod *pod, int sign)
{
    const double *request = pod->kind->request;
    struct node *node = pod->node;

    vector_add(cluster, pod->state == POD_RESERVED ? node->reserved : node->used, sign, request);
    if (pod->state == POD_LEAVING || pod->state == POD_EVICTED)
        vector_add(cluster, node->freeing, sign, request);
    if (pod_is_present(pod)) {
        vector_add(cluster, node->present, sign, request);
        node->assumed_cpu += sign * (double)pod->kind->shape->assumed_cpu;
        node->assumed_memory += sign * (double)pod->kind->shape->assumed_memory;
    }
    if (pod->kind->share != NULL)
        gpus_enter(pod, sign);
    node_note_change(cluster, node);
}

void pod_enter(struct cluster *cluster, const struct pod *pod, int sign)
{
    if (pod->job != NULL)
        enter_in_job(cluster, pod, sign);
    if (pod->node != NULL)
        enter_on_node(cluster, pod, sign);
}

static void unlist(struct node *node, const struct pod *pod)
{
    size_t at = node->pods.count - 1;

    while (node->pods.items[at] != pod)
        at--;
    VECTOR_REMOVE(&node->pods, at);
}

void node_reserve(struct cluster *cluster, struct node *node, int sign, const double *amounts)
{
    vector_add(cluster, node->reserved, sign, amounts);
    node_note_change(cluster, node);
    cluster->changes++;
}

struct pod *pod_successor(struct cluster *cluster, struct pod *pod)
{
    if (pod->successor == NULL) {
        struct pod *successor = arena_copy(cluster->arena, pod, sizeof *pod);

        successor->state = POD_UNBORN;
        successor->node = NULL;
        successor->gpus = NULL;
        pod->successor = successor;
    }
    return pod->successor;
}

void pod_move(struct cluster *cluster, struct pod *pod, enum pod_state state, struct node *node)
{
    pod_enter(cluster, pod, -1);
    if (pod->node != NULL && pod->node != node)
        unlist(pod->node, pod);
    if (node != NULL && pod->node != node)
        VECTOR_PUSH(cluster->arena, &node->pods, pod);
    pod->state = state;
    pod->node = node;
    pod_enter(cluster, pod, 1);
    cluster->changes++;
}
