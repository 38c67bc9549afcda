/* Kubernetes' own kinds, but for those that make pods: jobs/table.c has them. */
#include "manifest/kinds.h"
#include "manifest/kubernetes/budgets.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/nodes.h"

static void read_namespace(struct object *object)
{
    struct draft *draft = object->draft;
    pb_namespace *namespace =
        object_define(object, &draft->namespaces, draft_namespace(draft, object->name));

    if (namespace == NULL)
        return;
    namespace->labels = field_labels(object, object->metadata, "labels", &namespace->n_labels);
}

static const struct kind core_kinds[] = {
    {"Namespace", SCOPE_CLUSTER, read_namespace},
    {"LimitRange", SCOPE_NAMESPACE, limit_range_read},
    {"Node", SCOPE_CLUSTER, node_read},
    {"ResourceQuota", SCOPE_NAMESPACE, resource_quota_read},
    {0},
};

static const struct kind node_kinds[] = {
    {"RuntimeClass", SCOPE_CLUSTER, runtime_class_read},
    {0},
};

static const struct kind scheduling_kinds[] = {
    {"PriorityClass", SCOPE_CLUSTER, priority_class_read},
    {0},
};

static const struct kind policy_kinds[] = {
    {"PodDisruptionBudget", SCOPE_NAMESPACE, disruption_budget_read},
    {0},
};

static const struct kind metrics_kinds[] = {
    {"NodeMetrics", SCOPE_CLUSTER, node_metrics_read},
    {"PodMetrics"},
    {0},
};

const struct api_group kubernetes_policy = {"policy", "v1 v1beta1", policy_kinds};
const struct api_group kubernetes_metrics = {"metrics.k8s.io", "v1 v1beta1", metrics_kinds};
const struct api_group kubernetes_core = {"", "v1", core_kinds};
const struct api_group kubernetes_node = {"node.k8s.io", "v1 v1beta1", node_kinds};
const struct api_group kubernetes_scheduling = {"scheduling.k8s.io", "v1 v1beta1",
                                                scheduling_kinds};
