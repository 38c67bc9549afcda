#include "engine/turns/spare.h"

/* KAI takes such a pod to need no room that is idle. */
static bool kind_is_negligible(const struct cluster *cluster, const struct pod_kind *kind)
{
    const double least_cpu = 10;
    const double least_memory = 10 << 20;
    const size_t always_asked = 3; /* cpu, memory and pods */

    return kind->share == NULL && kind->asked.count == always_asked &&
           kind->request[cluster->cpu] < least_cpu && kind->request[cluster->memory] < least_memory;
}

bool kind_fits_idle(const struct cluster *cluster, const struct pod_kind *kind,
                    const struct node *node)
{
    if (kind_is_negligible(cluster, kind))
        return true;
    VECTOR_EACH (resource, &kind->asked) {
        if (kind->request[*resource] > node_idle(node, *resource))
            return false;
    }
    if (kind->share == NULL)
        return true;
    if (node->gpu_resource == NONE)
        return false;

    double count = node_idle(node, node->gpu_resource);
    VECTOR_EACH (gpu, &node->shared_gpus)
        count += gpu_has_room(*gpu, node, gpu_part(kind, node));
    return count >= kind->share->gpu_count;
}

struct spare node_spare_gpus(const struct node *node)
{
    const double whole = node_future_gpus(node);
    struct spare spare = {WHOLE_GPU * whole, (double)node->gpu_size * whole};

    VECTOR_EACH (entry, &node->shared_gpus) {
        const struct gpu *gpu = *entry;
        const int64_t taken = gpu->placed + gpu->leaving;
        const int64_t freed = gpu->leaving - gpu->reserved;

        if (taken > 0) {
            spare.thousandths += WHOLE_GPU - gpu_thousandths(node, taken);
            spare.mib += (double)(node->gpu_size - taken);
        }
        if (freed > 0 && gpu->placed + gpu->reserved > 0) {
            spare.thousandths += gpu_thousandths(node, freed);
            spare.mib += (double)freed;
        }
    }
    return spare;
}

bool cluster_has_gpus_for(const struct cluster *cluster, const struct pod_list *pods)
{
    struct spare left = {-pods_known_cost(pods).of[COST_GPU]};

    VECTOR_EACH (pod, pods) {
        const pb_gpu_share *share = (*pod)->kind->share;

        if (share != NULL && share->fraction == 0)
            left.mib -= (double)share->memory_mib;
    }
    VECTOR_EACH (node, &cluster->nodes) {
        if (!node_is_ready(node))
            continue;

        const struct spare spare = node_spare_gpus(node);
        left.thousandths += spare.thousandths;
        left.mib += spare.mib;
    }
    return left.thousandths >= 0 && left.mib >= 0;
}
