#include "engine/plugins/berth/vacancy.h"

#include "base/amount.h"
#include "model/gpus.h"
#include "model/vectors.h"

struct cost vacancy_node_size(const struct cluster *cluster, const struct node *node)
{
    return (struct cost){{
        [COST_GPU] = WHOLE_GPU * node->gpu_count,
        [COST_CPU] = node->allocatable[cluster->cpu],
        [COST_MEMORY] = node->allocatable[cluster->memory],
    }};
}

struct vacancy vacancy_of(const struct cluster *cluster, const struct node *node)
{
    struct vacancy vacancy = {
        .size = vacancy_node_size(cluster, node),
        .free.of[COST_CPU] = at_least_zero(node_future(node, cluster->cpu)),
        .free.of[COST_MEMORY] = at_least_zero(node_future(node, cluster->memory)),
        .whole_gpus = at_least_zero(node_future_gpus(node)),
    };

    vacancy.free.of[COST_GPU] = WHOLE_GPU * vacancy.whole_gpus;
    VECTOR_EACH (gpu, &node->shared_gpus)
        vacancy.free.of[COST_GPU] += vacancy_on_gpu(*gpu, node);
    return vacancy;
}

struct vacancy vacancy_after(struct vacancy vacancy, struct cost pod, double whole_gpus)
{
    for (size_t i = 0; i < COST_WIDTH; i++)
        vacancy.free.of[i] = at_least_zero(vacancy.free.of[i] - pod.of[i]);
    vacancy.whole_gpus = at_least_zero(vacancy.whole_gpus - whole_gpus);
    return vacancy;
}

int vacancy_on_gpu(const struct gpu *gpu, const struct node *node)
{
    if (!gpu_has_room(gpu, node, 1))
        return 0;
    return (int)(WHOLE_GPU * (node->gpu_size - gpu->placed - gpu->reserved) / node->gpu_size);
}

int vacancy_part(const struct pod_kind *kind, const struct node *node)
{
    const int64_t part = amount_min(gpu_part(kind, node), node->gpu_size + 1);

    return (int)((WHOLE_GPU * part + node->gpu_size - 1) / node->gpu_size);
}
