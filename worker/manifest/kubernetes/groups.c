/* Kubernetes' own kinds. */
#include "manifest/kinds.h"
#include "manifest/kubernetes/labels.h"

static void read_namespace(struct object *object)
{
    struct draft *draft = object->draft;
    pb_namespace *namespace =
        object_define(object, &draft->namespaces, draft_namespace(draft, object->name));

    if (namespace != NULL)
    namespace->labels = field_labels(object, object->metadata, "labels", &namespace->n_labels);
}

static void notice_node(struct object *object)
{
    object_warn(object, WARN_NODES);
}

static void notice_limit_range(struct object *object)
{
    object_warn(object, WARN_LIMIT_RANGE);
}

static void notice_runtime_class(struct object *object)
{
    object_warn_of(object, object->root, "overhead", WARN_RUNTIME_CLASS);
}

static const char *const versions[] = {"v1", NULL};

static const struct kind core_kinds[] = {
    {"Namespace", SCOPE_CLUSTER, read_namespace},
    {"Node", .notice = notice_node},
    {"LimitRange", .notice = notice_limit_range},
    {0},
};

static const struct kind node_kinds[] = {
    {"RuntimeClass", .notice = notice_runtime_class},
    {0},
};

const struct api_group kubernetes_core = {"", versions, core_kinds};
const struct api_group kubernetes_node = {"node.k8s.io", versions, node_kinds};
