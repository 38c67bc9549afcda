#include "manifest/godel/godel.h"
#include "manifest/kinds.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/spelling.h"

#define GROUP_NAME "godel.bytedance.com/pod-group-name"
#define RESOURCE_TYPE "godel.bytedance.com/pod-resource-type"
#define QOS_LEVEL "katalyst.kubewharf.io/qos_level"

enum {
    DEFAULT_PRIORITY = 100,
    BEST_EFFORT_PRIORITY = 40,
};

static void read_pod_group(struct object *object)
{
    const struct value *spec = field_map(object, object->root, "spec");
    const char *phase = field_string(object, field_map(object, object->root, "status"), "phase");
    struct gang *gang = gang_define(object, GANG_GODEL_GROUP);

    if (gang == NULL)
        return;
    spelling_check(object, spec,
                   "minMember priorityClassName scheduleTimeoutSeconds application affinity");
    object_warn_of(object, spec, "affinity", WARN_NETWORK_TOPOLOGY);
    gang->priority_class = roster_keep(object, field_name(object, spec, "priorityClassName"));

    pb_group *group = gang->workload->group;
    group->min_pods = (uint32_t)field_int32(object, spec, "minMember", 0, 0);
    if (words_include("Scheduled Running", phase))
        group->phase = PB_ENUM(GROUP_PHASE, RUNNING);
    else if (words_include("Finished Failed Timeout", phase))
        group->phase = PB_ENUM(GROUP_PHASE, OTHER);
}

static const struct kind kinds[] = {
    {"PodGroup", SCOPE_NAMESPACE, read_pod_group},
    {0},
};

const struct api_group godel_scheduling = {"scheduling.godel.kubewharf.io", "v1alpha1", kinds};

/* Pods */

static struct quantity request_of(struct object *object, const struct value *container,
                                  const char *resource)
{
    const struct value *requests = value_get(value_get(container, "resources"), "requests");

    return scalar_quantity(object, value_get(requests, resource));
}

/* Gödel's own sum: it knows nothing of sidecars, overhead or limits. */
static int64_t read_size(struct object *object, const char *resource)
{
    const struct value *spec = value_get(object->root, "spec");
    const struct value *containers = field_list(object, spec, "containers", VALUE_MAP);
    const struct value *inits = field_list(object, spec, "initContainers", VALUE_MAP);
    struct quantity size = {0};

    for (uint32_t i = 0; i < containers->count; i++)
        size = quantity_add(size, request_of(object, &containers->items[i], resource));
    for (uint32_t i = 0; i < inits->count; i++) {
        const struct quantity request = request_of(object, &inits->items[i], resource);

        if (request.nanos > size.nanos)
            size = request;
    }
    return quantity_to_amount(size, resource);
}

static bool is_best_effort(struct object *object)
{
    const char *level = object_annotation(object, QOS_LEVEL);

    if (words_include("reclaimed_cores shared_cores dedicated_cores", level))
        return text_equal(level, "reclaimed_cores");
    return text_equal(object_annotation(object, RESOURCE_TYPE), "best-effort");
}

bool godel_groups_pod(const struct object *pod)
{
    return !value_is_empty(value_get(object_marks(pod, "annotations"), GROUP_NAME));
}

void godel_enlist(struct object *pod, struct member *member)
{
    const char *name = field_name(pod, object_marks(pod, "annotations"), GROUP_NAME);

    member->is_best_effort = is_best_effort(pod);
    if (*name != '\0') {
        gang_add(pod->draft, gang_named(pod, GANG_GODEL_GROUP, name), member);
        return;
    }

    struct gang *gang = gang_define(pod, GANG_GODEL_POD);
    pb_workload *workload = gang->workload;
    gang_add(pod->draft, gang, member);
    workload->priority = member->has_priority ? member->pod->class_priority : DEFAULT_PRIORITY;
    workload->group->min_pods = 1;
    workload->group->lone_pod = true;
    workload->group->size_cpu = read_size(pod, "cpu");
    workload->group->size_memory = read_size(pod, "memory");
}

/* The end of the input */

static int32_t priority_by_pod(const struct member *first)
{
    if (first == NULL)
        return DEFAULT_PRIORITY;
    if (first->has_priority)
        return first->pod->class_priority;
    return first->is_best_effort ? BEST_EFFORT_PRIORITY : DEFAULT_PRIORITY;
}

static void settle_group(struct draft *draft, struct gang *gang)
{
    const char *class = gang->priority_class;

    if (gang->self.place.file == NULL)
        gang_report_missing(draft, gang);
    else if (*class == '\0')
        gang->workload->priority = priority_by_pod(gang->first);
    else if (!priority_class_find(draft, "PriorityClass", class, &gang->workload->priority))
        gang_set_problem(draft, gang,
                         arena_printf(draft->scratch, "there is no PriorityClass \"%s\"", class));
}

void godel_finish(struct draft *draft)
{
    VECTOR_EACH (item, &roster_of(draft)->in_order) {
        struct gang *gang = *item;

        if (gang->kind != GANG_GODEL_GROUP && gang->kind != GANG_GODEL_POD)
            continue;
        gang->workload->group->dialect = pb_string("godel");
        if (gang->kind == GANG_GODEL_GROUP)
            settle_group(draft, gang);
        if (draft->dialect == NULL)
            draft->dialect = "godel";
    }
}
