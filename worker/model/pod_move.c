/* The accounts that follow a pod from one state to the next. */
#include "model/build.h"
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
    account_of(cluster, job->queue)->changes++;
    for (const struct queue *queue = job->queue; queue != NULL; queue = queue->parent)
        vector_add(cluster, account_of(cluster, queue)->allocated_below, sign, request);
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
    cluster->node_changes[node->index]++;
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
