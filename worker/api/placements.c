/* A berth_placement is a pb_placement. */
#include "api/handle.h"

static const pb_placement *as_placement(const struct berth_placement *placement)
{
    return (const pb_placement *)placement;
}

/* index counts through all pod sets. */
static const struct berth_placement *placement_at(const struct berth_decision *decision,
                                                  size_t index, bool is_reservation)
{
    const pb_decision *message = (const pb_decision *)decision;

    for (size_t i = 0; i < message->n_pod_sets; i++) {
        const pb_pod_set_grant *grant = message->pod_sets[i];
        pb_placement *const *list = is_reservation ? grant->reservations : grant->placements;
        const size_t count = is_reservation ? grant->n_reservations : grant->n_placements;

        if (index < count)
            return (const struct berth_placement *)list[index];
        index -= count;
    }
    return NULL;
}

const struct berth_placement *berth_decision_placement(const struct berth_decision *decision,
                                                       size_t index)
{
    return placement_at(decision, index, false);
}

const struct berth_placement *berth_decision_reservation(const struct berth_decision *decision,
                                                         size_t index)
{
    return placement_at(decision, index, true);
}

const char *berth_placement_node(const struct berth_placement *placement)
{
    return as_placement(placement)->node;
}

const char *berth_placement_pod(const struct berth_placement *placement, size_t index)
{
    const pb_placement *message = as_placement(placement);

    return index < message->n_pods ? message->pods[index] : NULL;
}

const char *berth_placement_pod_uid(const struct berth_placement *placement, size_t index)
{
    const pb_placement *message = as_placement(placement);

    return index < message->n_pod_uids ? message->pod_uids[index] : NULL;
}

const uint32_t *berth_placement_gpus(const struct berth_placement *placement, size_t *count)
{
    *count = as_placement(placement)->n_gpus;
    return as_placement(placement)->gpus;
}

const char *berth_placement_gpu_id(const struct berth_placement *placement, size_t index)
{
    const pb_placement *message = as_placement(placement);

    return index < message->n_gpu_ids ? message->gpu_ids[index] : NULL;
}
