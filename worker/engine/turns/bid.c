#include "engine/turns/bid.h"

#include "engine/placement/orders.h"

struct cost kind_estimate(const struct pod_kind *kind)
{
    struct cost cost = kind->cost;

    if (kind->share != NULL && kind->share->fraction == 0)
        cost.of[COST_GPU] =
            (double)kind->share->memory_mib * kind->share->gpu_count * WHOLE_GPU / 100;
    return cost;
}

struct cost pods_known_cost(const struct pod_list *pods)
{
    struct cost sum = {0};

    VECTOR_EACH (pod, pods)
        sum = cost_add(sum, 1, (*pod)->kind->cost);
    return sum;
}

static bool wants_node(const struct session *session, const struct pod *pod)
{
    return pod_awaits_node(pod) ||
           (pod->state == POD_EVICTED && session->cycle->evictions[pod->index].is_on_trial);
}

/* Bids are many and mostly small, so their lists get no room to spare. */
static struct pod_list list_for(struct arena *arena, size_t most)
{
    return (struct pod_list){ARENA_ARRAY(arena, struct pod *, most), 0, most};
}

struct bid *bid_for_step(struct session *session, struct arena *arena, struct job *job)
{
    const struct pod_list *pods = job_pods_in_order(session, job);
    struct bid *bid = ARENA_NEW(arena, struct bid);

    *bid = (struct bid){job, .active = job_active(job), .min_pods = job_min(job)};

    const size_t size = bid->active < bid->min_pods ? bid->min_pods - bid->active : 1;
    bid->pods = list_for(arena, size < pods->count ? size : pods->count);
    for (size_t i = 0; i < pods->count && bid->pods.count < size; i++) {
        if (!wants_node(session, pods->items[i]))
            continue;
        VECTOR_PUSH(arena, &bid->pods, pods->items[i]);
        bid->cost = cost_add(bid->cost, 1, kind_estimate(pods->items[i]->kind));
    }
    return bid;
}

struct bid *bid_of_pods(struct arena *arena, struct job *job, struct pod_list pods)
{
    struct bid *bid = ARENA_NEW(arena, struct bid);

    *bid = (struct bid){job, pods, pods_known_cost(&pods), (uint32_t)pods.count, job_min(job)};
    return bid;
}

struct bid *bid_of_active_pods(struct session *session, struct arena *arena, struct job *job)
{
    const struct pod_list *pods = job_pods_in_order(session, job);
    struct pod_list active = list_for(arena, job_active(job));

    VECTOR_EACH (pod, pods) {
        if ((*pod)->state == POD_PLACED || (*pod)->state == POD_RESERVED)
            VECTOR_PUSH(arena, &active, *pod);
    }
    return bid_of_pods(arena, job, active);
}
