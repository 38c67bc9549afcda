/* Pods join their PodGroup, or get the one that KAI's pod-grouper would make. */
#include "manifest/kai/parts.h"
#include "manifest/spelling.h"

#define CLASS "priorityClassName"
#define PREEMPTIBILITY "kai.scheduler/preemptibility"

bool kai_groups_pod(const struct object *pod)
{
    return !value_is_empty(value_get(object_marks(pod, "annotations"), KAI_GROUP_NAME));
}

/* The labels in which the key is given: the owner's go before the pod's. */
static const struct value *labels_with(const struct object *owner, const struct value *metadata,
                                       const char *key)
{
    const struct value *own = object_marks(owner, "labels");

    return !value_is_empty(value_get(own, key)) ? own : value_get(metadata, "labels");
}

void kai_read_labels(struct object *owner, const struct value *metadata,
                     const struct member *member, struct gang *gang)
{
    const bool has_queue =
        !value_is_empty(value_get(labels_with(owner, metadata, KAI_QUEUE), KAI_QUEUE));
    const char *queue_key = has_queue ? KAI_QUEUE : "project";
    const char *class = field_name(owner, labels_with(owner, metadata, CLASS), CLASS);
    struct kai_gang *side = kai_side(owner->draft, gang);

    gang_read_queue(owner, gang, labels_with(owner, metadata, queue_key), queue_key,
                    "default-queue");
    gang->priority_class = *class != '\0' ? roster_keep(owner, class) : member->priority_class;
    side->default_class = "train";
    side->preemptibility = kai_read_preemptibility(
        owner, labels_with(owner, metadata, PREEMPTIBILITY), PREEMPTIBILITY);
}

void kai_check_spelling(struct object *object, const struct value *metadata)
{
    spelling_check_some(object, value_get(metadata, "annotations"), KAI_GROUP_NAME);
    spelling_check_some(object, value_get(metadata, "labels"),
                        KAI_QUEUE " " CLASS " " PREEMPTIBILITY " kai.scheduler/task-priority");
}

static struct gang *own_gang(struct object *pod, const struct member *member)
{
    struct gang *gang = gang_define(pod, GANG_KAI_POD);

    kai_read_labels(pod, pod->metadata, member, gang);
    gang->workload->group->min_pods = 1;
    gang->workload->group->lone_pod = true;
    return gang;
}

void kai_enlist(struct object *pod, struct member *member)
{
    struct draft *draft = pod->draft;
    const struct value *annotations = object_marks(pod, "annotations");
    const char *group = field_name(pod, annotations, KAI_GROUP_NAME);
    const char *problem = kai_read_gpu_share(pod, pod->metadata, member);
    struct gang *gang =
        *group != '\0' ? gang_named(pod, GANG_KAI_GROUP, group) : own_gang(pod, member);

    kai_check_spelling(pod, pod->metadata);
    if (!pod_has_finished(member->pod))
        kai_warn_of_pod(pod, pod->root);
    if (member->gpu_share != NULL)
        kai_find_gpu_ids(draft, member->pod);
    kai_side(draft, gang);
    gang_add(draft, gang, member);
    if (problem != NULL && !PB_HAS(member->pod, node) && !pod_has_finished(member->pod))
        gang_set_problem(draft, gang,
                         arena_printf(draft->scratch, "in pod %s, %s", pod->name, problem));
}
