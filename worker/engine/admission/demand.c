#include "engine/admission/demand.h"

#include "model/holds.h"
#include "model/sharing.h"

static bool covers(const struct queue *queue, uint32_t resource)
{
    for (size_t i = 0; i < queue->group_count; i++) {
        for (size_t column = 0; column < queue->groups[i].resource_count; column++) {
            if (queue->groups[i].resources[column] == resource)
                return true;
        }
    }
    return false;
}

uint32_t demand_uncovered(const struct session *session, const struct queue *queue,
                          const pb_pod_set *set, uint32_t count)
{
    VECTOR_EACH (request, &session->model->shapes[set->shape].requests) {
        if (request->amount > 0 && count > 0 && !covers(queue, request->resource))
            return request->resource;
    }
    return NONE;
}

struct asks demand_in_group(const struct session *session, const struct resource_group *group,
                            const pb_pod_set *set, uint32_t count)
{
    const struct requests *requests = &session->model->shapes[set->shape].requests;
    struct asks asks = {0};
    size_t at = 0;

    /* Both lists are sorted by resource. */
    for (uint32_t column = 0; column < group->resource_count; column++) {
        const uint32_t resource = group->resources[column];

        while (at < requests->count && requests->items[at].resource < resource)
            at++;
        if (resource == session->model->pods_resource)
            VECTOR_PUSH(session->scratch, &asks, (struct ask){column, count});
        else if (at < requests->count && requests->items[at].resource == resource)
            VECTOR_PUSH(session->scratch, &asks,
                        (struct ask){column, amount_multiply(requests->items[at].amount, count)});
    }
    return asks;
}

bool demand_suits(const struct session *session, const struct workload *workload,
                  const pb_pod_set *set, uint32_t flavor, struct text *why)
{
    const pb_flavor *spec = session->model->flavors.items[flavor];
    const struct sharing *sharing = session->model->sharing;

    if (sharing != NULL && names_find(&sharing->foreign_flavors, spec->name) != NO_NAME) {
        if (why != NULL)
            text_add(why, "this pool has no such flavor");
        return false;
    }
    if (holds_forbid_flavor(workload, set->name, spec->name)) {
        if (why != NULL)
            text_add(why, "an executor has failed to start it there");
        return false;
    }
    return ask_flavor_gate(session->frame, session->model->shapes[set->shape].spec, spec, why);
}

uint32_t demand_slack(const struct workload *workload)
{
    for (size_t i = 0; i < workload->spec->n_pod_sets; i++) {
        const pb_pod_set *set = workload->spec->pod_sets[i];

        if (PB_HAS(set, min_count) && set->min_count < set->count)
            return set->count - set->min_count;
    }
    return 0;
}

uint32_t demand_promised_shrink(const struct workload *workload)
{
    const uint32_t slack = demand_slack(workload);

    for (size_t i = 0; i < workload->spec->n_pod_sets; i++) {
        const pb_pod_set *set = workload->spec->pod_sets[i];

        if (PB_HAS(set, min_count) && set->count > workload->holds->promised_pods)
            return (uint32_t)amount_min(slack, set->count - workload->holds->promised_pods);
    }
    return 0;
}
