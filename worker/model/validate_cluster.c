/* The rules of snapshot.proto for nodes, pods and groups. */
#include <math.h>

#include "base/text.h"
#include "forest/forest.h"
#include "model/build.h"
#include "model/checker.h"

static int check_amounts(struct checker *checker, const char *field, const pb_amounts *amounts,
                         struct berth_error *err)
{
    if (amounts == NULL)
        return BERTH_OK;
    REQUIRE(amounts->n_resources == amounts->n_amounts, "%s: its two lists differ in length",
            field);
    return check_resources(checker, field, amounts->resources, amounts->amounts, amounts->n_amounts,
                           err);
}

int check_allotment(struct checker *checker, const pb_queue *queue, struct berth_error *err)
{
    const pb_allotment *allotment = queue->allotment;

    REQUIRE(!queue->cohort, "allotment: a cohort has none");
    TRY(check_amounts(checker, "allotment.capability", allotment->capability, err));
    TRY(check_amounts(checker, "allotment.deserved", allotment->deserved, err));
    TRY(check_amounts(checker, "allotment.guarantee", allotment->guarantee, err));
    REQUIRE(allotment->n_path == allotment->n_path_weights &&
                allotment->n_path <= MODEL_DEPTH_LIMIT,
            "allotment.path: it has at most %d steps, and a weight for each", MODEL_DEPTH_LIMIT);
    for (size_t i = 0; i < allotment->n_path_weights; i++)
        REQUIRE(isfinite(allotment->path_weights[i]) && allotment->path_weights[i] >= 1,
                "allotment.path_weights: each is finite, and 1 or more");
    return BERTH_OK;
}

static int check_resource_terms(const char *field, const pb_resource_terms *terms,
                                struct berth_error *err)
{
    const double most = 1e18;

    if (terms == NULL)
        return BERTH_OK;
    REQUIRE(fabs(terms->quota) <= most && fabs(terms->limit) <= most && fabs(terms->weight) <= most,
            "terms.%s: each number is finite, and at most 10^18 in size", field);
    REQUIRE(terms->past_usage >= 0 && terms->past_usage <= 1,
            "terms.%s.past_usage: it is from 0 to 1", field);
    return BERTH_OK;
}

int check_terms(const pb_queue *queue, struct berth_error *err)
{
    REQUIRE(!queue->cohort && queue->allotment == NULL,
            "terms: they go with neither cohort nor allotment");
    TRY(check_resource_terms("cpu", queue->terms->cpu, err));
    TRY(check_resource_terms("memory", queue->terms->memory, err));
    return check_resource_terms("gpu", queue->terms->gpu, err);
}

int check_gpu_share(const pb_gpu_share *share, struct berth_error *err)
{
    if (share == NULL)
        return BERTH_OK;
    REQUIRE(share->fraction >= 0 && share->fraction <= 1 && share->memory_mib >= 0 &&
                (share->fraction > 0 || share->memory_mib > 0),
            "gpu_share: it has a fraction above 0 and at most 1, or memory above 0");
    REQUIRE(share->gpu_count >= 1 && share->gpu_count <= MODEL_GPU_SHARE_LIMIT,
            "gpu_share.gpu_count: it is from 1 to %d", MODEL_GPU_SHARE_LIMIT);
    return BERTH_OK;
}

int check_placement_rules(struct checker *checker, const pb_pod_shape *shape,
                          struct berth_error *err)
{
    TRY(check_amounts(checker, "packing_weights", shape->packing_weights, err));
    TRY(check_gpu_share(shape->gpu_share, err));
    TRY(check_amount("assumed_cpu", shape->assumed_cpu, err));
    TRY(check_amount("assumed_memory", shape->assumed_memory, err));
    for (size_t i = 0; i < shape->n_node_preferences; i++) {
        const pb_node_preference *preference = shape->node_preferences[i];

        REQUIRE(preference->selector != NULL && preference->weight <= 100,
                "node_preferences: each has a selector, and a weight of at most 100");
        TRY(check_selector("node_preferences", preference->selector, err));
    }
    for (size_t i = 0; i < shape->n_pod_affinities; i++) {
        const pb_pod_affinity *term = shape->pod_affinities[i];

        REQUIRE(term->weight <= 100, "pod_affinities: a weight is at most 100");
        TRY(check_selector("pod_affinities", term->selector, err));
        TRY(check_selector("pod_affinities", term->namespace_selector, err));
    }
    for (size_t i = 0; i < shape->n_spreads; i++) {
        REQUIRE(shape->spreads[i]->max_skew > 0, "spreads: max_skew is 1 or more");
        TRY(check_selector("spreads", shape->spreads[i]->selector, err));
    }
    return BERTH_OK;
}

int check_group(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_workload *workload = checker->snapshot->workloads[at];
    const pb_group *group = workload->group;

    REQUIRE(workload->n_pod_sets == 0 && workload->admission == NULL &&
                workload->submitted_to_case != BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE,
            "group: it goes with neither pod_sets nor admission nor local_queue");
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE) {
        TRY(check_index("queue", workload->queue, checker->snapshot->n_queues, err));
        REQUIRE(queue_is_for_groups(checker->snapshot->queues[workload->queue]),
                "queue: that of a group has an allotment or terms");
    }
    TRY(check_enum("group.phase", PB_DESCRIPTOR(group_phase), (int)group->phase, err));
    for (size_t i = 0; i < group->n_role_minima; i++)
        REQUIRE(checker_first_sees(checker, at, group->role_minima[i]->role),
                "group.role_minima: the role \"%s\" is there twice", group->role_minima[i]->role);
    REQUIRE((group->wrapper != NULL) == text_equal(group->dialect, FOREST_DIALECT),
            "group.wrapper: it is given in the dialect " FOREST_DIALECT ", and in no other");
    if (group->wrapper != NULL)
        TRY(forest_check_request(checker->arena, group->wrapper->demand, group->wrapper->labels,
                                 group->wrapper->n_labels, err));
    return check_amounts(checker, "group.min_resources", group->min_resources, err);
}

static bool is_percentage(double number)
{
    return number >= 0 && isfinite(number);
}

int check_node(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_node *node = checker->snapshot->nodes[at];

    TRY(check_name(checker, 0, node->name, err));
    TRY(check_taints("taints", node->taints, node->n_taints, err));
    TRY(check_amount("gpu_memory_mib", node->gpu_memory_mib, err));
    for (size_t i = 0; i < node->n_images; i++)
        TRY(check_amount("images.size_bytes", node->images[i]->size_bytes, err));
    REQUIRE(node->load == NULL || (is_percentage(node->load->cpu_percent) &&
                                   is_percentage(node->load->memory_percent)),
            "load: each figure is finite, and 0 or more");
    return check_amounts(checker, "allocatable", node->allocatable, err);
}

int check_label_set(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_label_set *set = checker->snapshot->label_sets[at];

    for (size_t i = 0; i < set->n_labels; i++)
        REQUIRE(checker_first_sees(checker, at, set->labels[i]->key),
                "labels: the key \"%s\" is there twice", set->labels[i]->key);
    return BERTH_OK;
}

int check_pod(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_snapshot *snapshot = checker->snapshot;
    const pb_pod *pod = snapshot->pods[at];

    TRY(check_index("namespace", pod->namespace_, snapshot->n_namespaces, err));
    TRY(check_name(checker, pod->namespace_, pod->name, err));
    TRY(check_index("shape", pod->shape, snapshot->n_shapes, err));
    TRY(check_enum("phase", PB_DESCRIPTOR(pod_phase), (int)pod->phase, err));
    if (PB_HAS(pod, labels))
        TRY(check_index("labels", pod->labels, snapshot->n_label_sets, err));
    if (PB_HAS(pod, node))
        TRY(check_index("node", pod->node, snapshot->n_nodes, err));
    if (PB_HAS(pod, nominated_node))
        TRY(check_index("nominated_node", pod->nominated_node, snapshot->n_nodes, err));
    REQUIRE(pod->n_gpu_ids <= MODEL_GPU_SHARE_LIMIT, "gpu_ids: there are at most %d",
            MODEL_GPU_SHARE_LIMIT);
    for (size_t i = 0; i < pod->n_gpu_ids; i++)
        REQUIRE(checker_first_sees(checker, snapshot->n_namespaces + at, pod->gpu_ids[i]),
                "gpu_ids: \"%s\" is there twice", pod->gpu_ids[i]);
    if (PB_HAS(pod, workload))
        TRY(check_index("workload", pod->workload, snapshot->n_workloads, err));
    REQUIRE(!pod->standalone || !PB_HAS(pod, workload), "standalone: it has a workload");
    return BERTH_OK;
}

int check_disruption_budget(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_disruption_budget *budget = checker->snapshot->disruption_budgets[at];

    TRY(check_index("namespace", budget->namespace_, checker->snapshot->n_namespaces, err));
    return check_selector("selector", budget->selector, err);
}

int check_namespace_quota(struct checker *checker, size_t at, struct berth_error *err)
{
    const pb_namespace_quota *quota = checker->snapshot->namespace_quotas[at];

    TRY(check_index("namespace", quota->namespace_, checker->snapshot->n_namespaces, err));
    TRY(check_name(checker, quota->namespace_, quota->name, err));
    TRY(check_amounts(checker, "hard", quota->hard, err));
    return check_amounts(checker, "used", quota->used, err);
}
