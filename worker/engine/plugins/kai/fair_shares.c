/* Works out each queue's standing, once for a cycle. */
#include "engine/plugins/kai/fair_shares.h"

#include <math.h>

#include "engine/plugins/kai/division.h"
#include "engine/turns/spare.h"

static bool is_foreign(const struct session *session, const struct pod *pod)
{
    if (pod->job != NULL || pod->index == NONE)
        return false;
    return !PB_HAS(pod->spec, workload) ||
           !dialect_decides(session->frame->dialect,
                            &session->model->workloads.items[pod->spec->workload]);
}

static struct cost total_of(const struct session *session)
{
    const struct cluster *cluster = session->cluster;
    struct cost total = {0};

    VECTOR_EACH (node, &cluster->nodes) {
        if (!node_is_ready(node))
            continue;

        const struct cost own = {{[COST_GPU] = WHOLE_GPU * node->gpu_count,
                                  [COST_CPU] = node->allocatable[cluster->cpu],
                                  [COST_MEMORY] = node->allocatable[cluster->memory]}};
        total = cost_add(total, 1, own);
        VECTOR_EACH (pod, &node->pods) {
            if (is_foreign(session, *pod))
                total = cost_add(total, -1, pod_cost(*pod));
        }
    }
    for (size_t i = 0; i < COST_WIDTH; i++)
        total.of[i] = at_least_zero(total.of[i]);
    return total;
}

static void add_requests(struct fair_shares *shares)
{
    const struct cluster *cluster = shares->session->cluster;

    VECTOR_EACH (queue, &cluster->model->queues)
        shares->standings[(*queue)->index].requested = allocated_to(shares, *queue);
    VECTOR_EACH (entry, &cluster->pods) {
        const struct pod *pod = *entry;
        if (pod->job == NULL || !pod_awaits_node(pod))
            continue;

        for (const struct queue *queue = pod->job->queue; queue != NULL; queue = queue->parent) {
            struct cost *requested = &shares->standings[queue->index].requested;

            *requested = cost_add(*requested, 1, kind_estimate(pod->kind));
        }
    }
}

/* How many of a cost's units make one of those in which terms are given. */
static double scale_of(size_t resource)
{
    return resource == COST_GPU ? WHOLE_GPU : 1;
}

/* A quota of 0.29 GPUs must be 290 thousandths, not the double just below. */
static double to_cost(size_t resource, double amount)
{
    const double precision = 1e6;

    if (amount < 0)
        return INFINITY;
    return resource == COST_GPU ? round(amount * WHOLE_GPU * precision) / precision : amount;
}

static struct stake stake_of(const struct fair_shares *shares, const struct queue *queue,
                             size_t resource)
{
    const pb_terms *terms = queue->spec->terms;
    const pb_resource_terms *const by_resource[COST_WIDTH] = {terms->gpu, terms->cpu,
                                                              terms->memory};
    const pb_resource_terms *own = by_resource[resource];
    struct stake stake = {
        .request = standing_of(shares, queue)->requested.of[resource] / scale_of(resource),
        .priority = terms->priority,
        .created_ms = terms->created_ms,
    };

    if (own != NULL) {
        stake.quota = own->quota;
        stake.limit = own->limit;
        stake.weight = own->weight;
        stake.past_usage = own->past_usage;
    }
    return stake;
}

static void divide_resource(struct fair_shares *shares, size_t resource, double k)
{
    struct arena *arena = shares->session->scratch;
    const struct arena_mark mark = arena_mark(arena);
    const struct queue_list *queues = &shares->session->model->queues;
    struct stake *stakes = ARENA_ARRAY(arena, struct stake, queues->count);
    struct stake_list top = {0};

    VECTOR_EACH (queue, queues) {
        if ((*queue)->spec->terms != NULL)
            stakes[(*queue)->index] = stake_of(shares, *queue, resource);
    }
    VECTOR_EACH (entry, queues) {
        const struct queue *queue = *entry;
        struct stake_list *siblings =
            queue->parent != NULL ? &stakes[queue->parent->index].children : &top;

        if (queue->spec->terms != NULL && !queue->spec->missing)
            VECTOR_PUSH(arena, siblings, &stakes[queue->index]);
    }
    divide_among(&top, shares->total.of[resource] / scale_of(resource), k);

    for (size_t i = 0; i < queues->count; i++) {
        struct standing *standing = &shares->standings[i];
        const double deserved = to_cost(resource, stakes[i].quota);
        const double limit = to_cost(resource, stakes[i].limit);
        const double fair_share = to_cost(resource, at_least_zero(stakes[i].fair_share));

        standing->deserved.of[resource] = deserved;
        standing->limit.of[resource] = limit;
        standing->fair_share.of[resource] = fair_share;
        standing->entitlement.of[resource] = lesser(limit, greater(deserved, fair_share));
    }
    arena_rewind(arena, mark);
}

void fair_shares_divide(struct fair_shares *shares, double k)
{
    struct session *session = shares->session;

    shares->total = total_of(session);
    shares->standings = ARENA_ARRAY(session->arena, struct standing, session->model->queues.count);
    add_requests(shares);
    for (size_t resource = 0; resource < COST_WIDTH; resource++)
        divide_resource(shares, resource, k);
}
