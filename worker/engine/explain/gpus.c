/* How the GPUs of nodes are used, device by device. */
#include "model/gpus.h"

#include <math.h>

#include "engine/explain/parts.h"
#include "model/vectors.h"

static int64_t thousandths_of(const struct node *node, int64_t part)
{
    return amount_of(round((double)WHOLE_GPU * (double)part / (double)node->gpu_size));
}

static int compare_tenants(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(pb_gpu_tenant *const *)left)->pod, (*(pb_gpu_tenant *const *)right)->pod);
}

static pb_shared_gpu *describe_shared(struct arena *arena, const struct node *node,
                                      const struct gpu *gpu)
{
    pb_shared_gpu *shared = PB_NEW(arena, shared_gpu);
    VECTOR(pb_gpu_tenant *) tenants = {0};

    VECTOR_EACH (entry, &node->pods) {
        const struct pod *pod = *entry;
        if (pod->kind->share == NULL || !pod_is_on_gpu(pod, gpu))
            continue;

        pb_gpu_tenant *tenant = PB_NEW(arena, gpu_tenant);
        tenant->pod = pb_string(pod->key);
        tenant->taken = thousandths_of(node, gpu_part(pod->kind, node));
        tenant->leaving = pod->state == POD_LEAVING;
        VECTOR_PUSH(arena, &tenants, tenant);
    }
    VECTOR_SORT(&tenants, compare_tenants, NULL);
    shared->index = gpu->index;
    shared->id = pb_string(gpu->id);
    shared->taken = thousandths_of(node, gpu->placed + gpu->leaving);
    shared->pods = tenants.items;
    shared->n_pods = tenants.count;
    return shared;
}

pb_node_gpus *describe_node_gpus(struct arena *arena, const struct node *node)
{
    pb_node_gpus *gpus = PB_NEW(arena, node_gpus);

    gpus->shared = ARENA_ARRAY(arena, pb_shared_gpu *, node->shared_gpus.count);
    VECTOR_EACH (gpu, &node->shared_gpus) {
        if ((*gpu)->placed + (*gpu)->leaving > 0)
            gpus->shared[gpus->n_shared++] = describe_shared(arena, node, *gpu);
    }
    gpus->node = pb_string(node->name);
    gpus->closed = node->spec->cordoned || node->spec->unready;
    gpus->count = amount_of(node->gpu_count);
    gpus->memory_mib = node->spec->gpu_memory_mib;
    gpus->whole = amount_of(node->used[node->gpu_resource] - (double)gpus->n_shared);
    gpus->idle = amount_of(node_idle(node, node->gpu_resource));
    return gpus;
}

pb_node_gpus **describe_gpus(struct session *session, size_t *count)
{
    VECTOR(pb_node_gpus *) nodes = {0};

    VECTOR_EACH (node, &session->cluster->nodes) {
        if (node->gpu_resource != NONE)
            VECTOR_PUSH(session->arena, &nodes, describe_node_gpus(session->arena, node));
    }
    *count = nodes.count;
    return nodes.items;
}

void explain_narrow_gpus(struct session *session, const struct job *job,
                         pb_explanation *explanation)
{
    const struct cluster *cluster = session->cluster;
    const pb_decision *decision = explanation->decision;
    const char *closest =
        decision != NULL && decision->misfit != NULL ? decision->misfit->closest_node : "";
    bool *is_involved = ARENA_ARRAY(session->scratch, bool, cluster->nodes.count);
    size_t kept = 0;

    VECTOR_EACH (pod, &job->pods) {
        if ((*pod)->node != NULL)
            is_involved[(*pod)->node->index] = true;
        if (pod_whereabouts(*pod) != NULL)
            is_involved[pod_whereabouts(*pod)->index] = true;
    }
    for (size_t i = 0; i < explanation->n_gpus; i++) {
        const char *name = explanation->gpus[i]->node;

        if (is_involved[cluster_find_node(cluster, name)->index] || text_equal(name, closest))
            explanation->gpus[kept++] = explanation->gpus[i];
    }
    explanation->n_gpus = kept;
}
