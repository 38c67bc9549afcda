/* A whole pool: its queues, its nodes, and how much runs and waits. */
#include "engine/explain/parts.h"
#include "engine/run.h"
#include "model/cluster.h"
#include "model/vectors.h"

struct portrait {
    const struct engine_input *input;
    bool with_nodes;
    pb_pool_report **out;
};

static void add_resources(struct arena *arena, const struct cluster *cluster,
                          const struct node *node, pb_node_state *state)
{
    state->resources = ARENA_ARRAY(arena, pb_node_resource *, cluster->width);
    for (uint32_t i = 0; i < cluster->width; i++) {
        if (node->allocatable[i] == 0 && node->used[i] == 0)
            continue;

        pb_node_resource *resource = PB_NEW(arena, node_resource);
        resource->resource = pb_string(names_text(&cluster->model->resources, i));
        resource->allocatable = amount_of(node->allocatable[i]);
        resource->used = amount_of(node->used[i]);
        state->resources[state->n_resources++] = resource;
    }
}

static int compare_keys(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void add_workloads(struct arena *arena, const struct model *model, const struct node *node,
                          pb_node_state *state)
{
    VECTOR(char *) keys = {0};

    VECTOR_EACH (entry, &node->pods) {
        const struct pod *pod = *entry;

        if (PB_HAS(pod->spec, workload))
            VECTOR_PUSH(arena, &keys, pb_string(model->workloads.items[pod->spec->workload].key));
        else if (pod->spec->standalone)
            VECTOR_PUSH(arena, &keys, pb_string(pod->key));
    }
    VECTOR_SORT(&keys, compare_keys, NULL);
    state->workloads = keys.items;
    for (size_t i = 0; i < keys.count; i++) {
        if (i == 0 || keys.items[i] != keys.items[i - 1])
            state->workloads[state->n_workloads++] = keys.items[i];
    }
}

static pb_node_state *describe_node(struct arena *arena, const struct cluster *cluster,
                                    const struct node *node)
{
    pb_node_state *state = PB_NEW(arena, node_state);

    state->name = pb_string(node->name);
    state->closed = node->spec->cordoned || node->spec->unready;
    state->gpus = node->gpu_resource != NONE ? describe_node_gpus(arena, node) : NULL;
    add_resources(arena, cluster, node, state);
    add_workloads(arena, cluster->model, node, state);
    return state;
}

/* On a model of their own, since a profile may have no cluster, or one that leaves resources out.
 */
static int add_nodes(struct session *session, const struct engine_input *input,
                     pb_pool_report *report, struct berth_error *err)
{
    static const struct cluster_rules plain_rules = {"", .has_exact_gpu_shares = true};
    struct arena *arena = session->arena;
    struct model *model;
    struct cluster *cluster;

    TRY(model_build(arena, input->snapshot, &session->frame->policy->request_rules, input->now_ms,
                    &model, err));
    TRY(cluster_build(model, &plain_rules, NULL, &cluster, err));
    report->nodes = ARENA_ARRAY(arena, pb_node_state *, cluster->nodes.count);
    VECTOR_EACH (node, &cluster->nodes)
        report->nodes[report->n_nodes++] = describe_node(arena, cluster, node);
    return BERTH_OK;
}

static int describe(struct session *session, void *context, struct berth_error *err)
{
    const struct portrait *portrait = context;
    pb_pool_report *report = PB_NEW(session->arena, pool_report);

    *portrait->out = report;
    report->profile = pb_string(session->frame->policy->profile);
    report->queues = describe_queues(session);
    VECTOR_EACH (workload, &session->model->workloads) {
        if (!dialect_decides(session->frame->dialect, workload))
            continue;
        report->running += workload_is_running(session, workload);
        report->pending += workload_is_pending(workload);
    }
    if (portrait->with_nodes && portrait->input->snapshot->n_nodes > 0)
        return add_nodes(session, portrait->input, report, err);
    return BERTH_OK;
}

int engine_describe_pool(struct arena *arena, const struct engine_input *input, bool with_nodes,
                         pb_pool_report **out, struct berth_error *err)
{
    return engine_run(arena, input, describe, &(struct portrait){input, with_nodes, out}, err);
}
