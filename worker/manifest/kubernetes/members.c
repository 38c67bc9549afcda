/* What Kubernetes itself knows of a pod. Each scheduler's folder reads its own annotations. */
#include "manifest/kubernetes/amounts.h"
#include "manifest/kubernetes/classes.h"
#include "manifest/kubernetes/labels.h"
#include "manifest/kubernetes/pod.h"
#include "manifest/kubernetes/roster.h"
#include "manifest/spelling.h"

enum {
    UNRANKED = 1 /* Volcano's priority for a pod that has none */
};

struct member *member_read(struct object *object, const struct value *spec, uint32_t label_set)
{
    return member_read_source(object, (struct pod_source){spec}, label_set);
}

struct member *member_read_source(struct object *object, struct pod_source source,
                                  uint32_t label_set)
{
    struct draft *draft = object->draft;
    const struct value *spec = source.spec;
    struct member *member = ARENA_NEW(draft->index, struct member);
    pb_pod *pod = PB_NEW(draft->arena, pod);

    source.is_pod = true;
    source.labels = label_set_at(draft, label_set);
    pod->namespace_ = draft_namespace(draft, object->namespace);
    if (label_set != NO_NAME)
        PB_SET(pod, labels, label_set);
    pod->gated = field_list(object, spec, "schedulingGates", VALUE_MAP)->count > 0;
    pod->class_priority = field_int32(object, spec, "priority", INT32_MIN, 0);
    pod->never_preempts = field_never_preempts(object, spec);
    pod->max_run_ms = field_seconds_ms(object, spec, "activeDeadlineSeconds");

    member->pod = pod;
    member->self = object_locate_name(object);
    member->self.kind = text_equal(object->kind, "Pod") ? "Pod" : roster_keep(object, object->kind);
    member->self.namespace = names_text(&draft->namespaces.keys, pod->namespace_);
    member->self.name = roster_keep(object, object->name);
    member->template = pod_read(object, &source);
    member->has_priority = value_get(spec, "priority") != NULL;
    member->priority_class = roster_keep(object, field_name(object, spec, "priorityClassName"));
    return member;
}

static void read_conditions(struct object *object, const struct value *status,
                            struct member *member)
{
    const struct value *conditions = field_list(object, status, "conditions", VALUE_MAP);
    pb_pod *pod = member->pod;

    for (uint32_t i = 0; i < conditions->count; i++) {
        const struct value *condition = &conditions->items[i];
        const char *type = field_string(object, condition, "type");
        bool holds = false;

        value_to_bool(value_get(condition, "status"), &holds);
        if (text_equal(type, "Ready"))
            member->is_unready = !holds;
        if (holds && text_equal(type, "PodScheduled"))
            pod->scheduled_ms = field_time_ms(object, condition, "lastTransitionTime");
        if (holds && text_equal(type, "DisruptionTarget"))
            pod->preempted =
                pod->terminating &&
                text_equal(field_string(object, condition, "reason"), "PreemptionByScheduler");
    }
}

static void read_status(struct object *object, struct member *member)
{
    static const struct choice phases[] = {
        {"Pending", PB_ENUM(POD_PHASE, UNSPECIFIED)},
        {"Running", PB_ENUM(POD_PHASE, RUNNING)},
        {"Succeeded", PB_ENUM(POD_PHASE, SUCCEEDED)},
        {"Failed", PB_ENUM(POD_PHASE, FAILED)},
        {"Unknown", PB_ENUM(POD_PHASE, RUNNING)}, /* its node is silent, and it keeps its room */
        {0},
    };
    const struct value *status = field_map(object, object->root, "status");
    const char *nominated = field_name(object, status, "nominatedNodeName");
    pb_pod *pod = member->pod;

    spelling_check_some(object, status, "phase nominatedNodeName startTime");
    pod->phase = field_choice(object, status, "phase", phases);
    pod->started_ms = field_time_ms(object, status, "startTime");
    if (*nominated != '\0' && !PB_HAS(pod, node))
        PB_SET(pod, nominated_node, draft_node(object->draft, nominated));
    read_conditions(object, status, member);
}

/* Returns the number of its entry in draft->listed_pods, or NO_NAME for a duplicate. */
static uint32_t define_pod(struct object *object)
{
    struct table *pods = &object->draft->listed_pods;
    const uint32_t number = table_enter(object->draft, pods, object->namespace, object->name);
    const bool is_new = pods->entries.items[number].message == NULL;

    object_define(object, pods, number);
    return is_new ? number : NO_NAME;
}

static struct member *list_pod(struct draft *draft, uint32_t number, struct member *member)
{
    draft->listed_pods.entries.items[number].message = member->pod;
    VECTOR_PUSH(draft->index, &roster_of(draft)->members, member);
    return member;
}

struct member *member_read_unlisted(struct object *object)
{
    struct draft *draft = object->draft;
    const struct value *spec = field_map(object, object->root, "spec");
    const char *node = field_name(object, spec, "nodeName");
    const struct pod_source source = {spec, .status = field_map(object, object->root, "status")};
    struct member *member =
        member_read_source(object, source, label_set_read(object, object->metadata, NULL, 0));
    pb_pod *pod = member->pod;

    pod->name = object_keep(object, object->name);
    pod->uid = object_keep(object, field_string(object, object->metadata, "uid"));
    pod->created_ms = field_time_ms(object, object->metadata, "creationTimestamp");
    pod->terminating = field_time_ms(object, object->metadata, "deletionTimestamp") != 0;
    if (*node != '\0') {
        PB_SET(pod, node, draft_node(draft, node));
        member->node_line = value_get(spec, "nodeName")->line;
    }
    read_status(object, member);
    member->is_stored = *node != '\0' || value_get(object->metadata, "resourceVersion") != NULL;
    return member;
}

struct member *member_read_pod(struct object *object)
{
    const uint32_t number = define_pod(object);

    return number != NO_NAME ? list_pod(object->draft, number, member_read_unlisted(object)) : NULL;
}

struct member *member_repeat_pod(struct object *object, const struct member *first)
{
    struct draft *draft = object->draft;
    const uint32_t number = define_pod(object);

    if (number == NO_NAME)
        return NULL;

    struct member *member = arena_copy(draft->index, first, sizeof *first);
    member->pod = arena_copy(draft->arena, first->pod, sizeof *first->pod);
    member->pod->name = object_keep(object, object->name);
    member->self.name = member->pod->name;
    return list_pod(draft, number, member);
}

/* The end of the input */

const char *member_limited_by(const struct member *member)
{
    return member->is_stored ? "" : member->self.namespace;
}

static uint32_t with_packing(struct draft *draft, uint32_t plain, const struct member *member)
{
    const struct arena_mark mark = arena_mark(draft->arena);
    pb_pod_shape *shape = draft_copy_shape(draft, plain);

    shape->packing = member->packing;
    if (member->packing_weights.count > 0) {
        shape->packing_weights = amounts_of(draft, member->packing_weights);
        for (size_t i = 0; i < member->packing_weights.count;
             i++) /* not thousandths, even of cpu */
            quantity_to_units(member->packing_weights.items[i].quantity,
                              &shape->packing_weights->amounts[i]);
    }
    return draft_shape(draft, shape, mark);
}

const char *member_complete(struct draft *draft, struct member *member)
{
    const struct pod completed = pod_complete(draft, member->template, member_limited_by(member));
    const struct priority_class *class =
        member->has_priority ? NULL : pod_priority_class(draft, member->priority_class);
    pb_pod *pod = member->pod;

    pod->shape =
        member->packing != 0 ? with_packing(draft, completed.shape, member) : completed.shape;
    if (class != NULL) {
        pod->class_priority = class->value;
        pod->never_preempts |= class->never_preempts;
    }
    if (!member->has_rank)
        pod->priority = member->has_priority || class != NULL ? pod->class_priority : UNRANKED;
    pod->critical =
        text_equal(member->self.namespace, "kube-system") ||
        words_include("system-cluster-critical system-node-critical", member->priority_class);
    return member->is_stored ? NULL : completed.problem;
}
