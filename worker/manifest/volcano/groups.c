/* PodGroups, and what all of Volcano's gangs have in common. */
#include "manifest/kinds.h"
#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/kubernetes/pod.h"
#include "manifest/spelling.h"
#include "manifest/volcano/parts.h"

static int compare_minima(const void *left, const void *right, void *context)
{
    (void)context;
    return strcmp((*(pb_role_minimum *const *)left)->role,
                  (*(pb_role_minimum *const *)right)->role);
}

/* The empty key is the role of pods that state none. */
static void read_role_minima(struct object *object, const struct value *map, pb_group *group)
{
    struct arena *arena = object->draft->arena;
    VECTOR(pb_role_minimum *) minima = {0};

    for (uint32_t i = 0; map != NULL && i < map->count; i++) {
        pb_role_minimum *minimum = PB_NEW(arena, role_minimum);

        minimum->role = object_keep(object, map->items[i].key);
        minimum->min_pods = (uint32_t)scalar_int32(object, &map->items[i], 0, 0);
        VECTOR_PUSH(arena, &minima, minimum);
    }
    VECTOR_SORT(&minima, compare_minima, NULL);
    group->role_minima = minima.items;
    group->n_role_minima = minima.count;
}

static int read_phase(struct object *object)
{
    const char *phase = field_string(object, field_map(object, object->root, "status"), "phase");

    if (*phase == '\0' || text_equal(phase, "Pending"))
        return PB_ENUM(GROUP_PHASE, UNSPECIFIED);
    if (text_equal(phase, "Inqueue"))
        return PB_ENUM(GROUP_PHASE, INQUEUE);
    return text_equal(phase, "Running") ? PB_ENUM(GROUP_PHASE, RUNNING)
                                        : PB_ENUM(GROUP_PHASE, OTHER);
}

static void volcano_read_pod_group(struct object *object)
{
    const struct value *spec = field_map(object, object->root, "spec");
    const struct value *owner = object_controller(object);
    struct gang *gang = gang_define(object, GANG_VOLCANO_GROUP);

    if (gang == NULL)
        return;
    spelling_check(object, spec,
                   "minMember minTaskMember minResources queue priorityClassName networkTopology "
                   "subGroupPolicy");
    object_warn_of(object, spec, "networkTopology", WARN_NETWORK_TOPOLOGY);
    object_warn_of(object, spec, "subGroupPolicy", WARN_SUBGROUPS);
    volcano_read_queue_name(object, gang, spec, "queue");
    gang->volcano->job_name = roster_keep(object, volcano_owning_job(object));
    gang->priority_class = roster_keep(object, field_name(object, spec, "priorityClassName"));
    gang->workload->job_uid = object_keep(object, field_string(object, owner, "uid"));

    pb_group *group = gang->workload->group;
    group->min_pods = (uint32_t)field_int32(object, spec, "minMember", 0, 0);
    group->min_resources = field_amounts(object, spec, "minResources");
    group->phase = read_phase(object);
    group->max_wait_ms = volcano_max_wait_ms(object_marks(object, "annotations"));
    read_role_minima(object, field_map(object, spec, "minTaskMember"), group);
    volcano_read_group_marks(object, group);
}

/* PodGroups that Volcano's controllers would make */

static struct resource_list add_scaled(struct arena *arena, struct resource_list sum,
                                       const char *prefix, struct resource_list list,
                                       uint32_t count)
{
    struct stated *items = ARENA_ARRAY(arena, struct stated, list.count);

    for (size_t i = 0; i < list.count; i++) {
        items[i].resource = arena_printf(arena, "%s%s", prefix, list.items[i].resource);
        items[i].quantity = quantity_multiply(list.items[i].quantity, count);
    }
    return resources_merge(arena, sum, (struct resource_list){list.count, items}, MERGE_SUM);
}

/* Kubernetes has quotas on the limits of these alone. Volcano would take a name such as
 * limits.nvidia.com/gpu for a resource that no node has. */
static struct resource_list counted_limits(struct arena *arena, struct resource_list limits)
{
    VECTOR(struct stated) counted = {0};

    for (size_t i = 0; i < limits.count; i++) {
        if (words_include("cpu memory ephemeral-storage", limits.items[i].resource))
            VECTOR_PUSH(arena, &counted, limits.items[i]);
    }
    return (struct resource_list){counted.count, counted.items};
}

struct resource_list volcano_add_usage(struct draft *draft, struct resource_list sum,
                                       const struct member *member, uint32_t count)
{
    const struct pod_totals totals = pod_totals(draft, member->template, member_limited_by(member));
    const struct resource_list limits = counted_limits(draft->scratch, totals.limits);
    const struct stated pods = {"pods", quantity_of_units(1)};
    const struct resource_list one_pod = {1, &pods};

    if (count == 0)
        return sum;
    sum = add_scaled(draft->scratch, sum, "", totals.requests, count);
    sum = add_scaled(draft->scratch, sum, "requests.", totals.requests, count);
    sum = add_scaled(draft->scratch, sum, "limits.", limits, count);
    sum = add_scaled(draft->scratch, sum, "", one_pod, count);
    return add_scaled(draft->scratch, sum, "count/", one_pod, count);
}

void volcano_infer_phase(struct gang *gang)
{
    pb_group *group = gang->workload->group;
    size_t placed = 0;
    size_t finished = 0;

    VECTOR_EACH (pod, &gang->pods) {
        placed += PB_HAS(*pod, node);
        finished += pod_has_finished(*pod);
    }
    if (finished > 0 && finished == gang->pods.count)
        group->phase = PB_ENUM(GROUP_PHASE, OTHER);
    else if (placed > 0)
        group->phase = placed >= group->min_pods ? PB_ENUM(GROUP_PHASE, RUNNING)
                                                 : PB_ENUM(GROUP_PHASE, INQUEUE);
}

/* The end of the input */

static void rank(struct draft *draft, struct gang *gang)
{
    const struct priority_class *class = pod_priority_class(draft, gang->priority_class);

    if (class == NULL) {
        gang_note_missing_class(draft, gang);
        class = pod_priority_class(draft, "");
    }
    gang->workload->priority = class != NULL ? class->value : 0;
}

static void settle(struct draft *draft, struct gang *gang)
{
    gang->workload->group->dialect = pb_string("volcano");
    if (gang->kind == GANG_VOLCANO_OWNER || gang->kind == GANG_VOLCANO_POD)
        volcano_settle_pods(draft, gang);
    if (gang->is_void)
        return;
    if (gang->self.place.file == NULL) {
        gang_report_missing(draft, gang);
        return;
    }
    gang_submit(draft, gang, draft_allotted_queue(draft, gang->queue));
    rank(draft, gang);
}

void volcano_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);
    struct roster *roster = roster_of(draft);

    if (roster->has_volcano) {
        if (draft->dialect == NULL)
            draft->dialect = "volcano";
        volcano_finish_queues(draft);
        volcano_finish_jobs(draft);
    }
    VECTOR_EACH (gang, &roster->in_order) {
        if ((*gang)->volcano != NULL)
            settle(draft, *gang);
        arena_rewind(draft->scratch, mark);
    }
}

/* Kinds */

static void notice_hyper_node(struct object *object)
{
    object_warn(object, WARN_NETWORK_TOPOLOGY);
}

static const struct kind scheduling_kinds[] = {
    {"Queue", SCOPE_CLUSTER, volcano_read_queue},
    {"PodGroup", SCOPE_NAMESPACE, volcano_read_pod_group},
    {0},
};

static const struct kind batch_kinds[] = {
    {"Job", SCOPE_NAMESPACE, volcano_read_job},
    {"CronJob"},
    {0},
};

static const struct kind topology_kinds[] = {
    {"HyperNode", .notice = notice_hyper_node},
    {0},
};

const struct api_group volcano_scheduling = {"scheduling.volcano.sh", "v1beta1", scheduling_kinds,
                                             .complete = true};
const struct api_group volcano_batch = {"batch.volcano.sh", "v1alpha1", batch_kinds};
const struct api_group volcano_topology = {"topology.volcano.sh", "v1alpha1", topology_kinds};
