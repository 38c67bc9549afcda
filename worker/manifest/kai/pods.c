/* Pods join their PodGroup, or get the one that KAI's pod-grouper would make. */
#include "manifest/kai/parts.h"
#include "manifest/spelling.h"

#define GROUP_NAME "pod-group-name"
#define QUEUE "kai.scheduler/queue"
#define CLASS "priorityClassName"
#define PREEMPTIBILITY "kai.scheduler/preemptibility"

bool kai_groups_pod(const struct object *pod)
{
    return !value_is_empty(value_get(object_marks(pod, "annotations"), GROUP_NAME));
}

static struct gang *own_gang(struct object *pod, const struct member *member)
{
    const struct value *labels = object_marks(pod, "labels");
    const char *class = field_name(pod, labels, CLASS);
    const bool has_queue = !value_is_empty(value_get(labels, QUEUE));
    struct gang *gang = gang_define(pod, GANG_KAI_POD);
    struct kai_gang *side = kai_side(pod->draft, gang);

    gang_read_queue(pod, gang, labels, has_queue ? QUEUE : "project", "default-queue");
    gang->priority_class = *class != '\0' ? roster_keep(pod, class) : member->priority_class;
    side->default_class = "train";
    side->preemptibility = kai_read_preemptibility(pod, labels, PREEMPTIBILITY);
    gang->workload->group->min_pods = 1;
    gang->workload->group->lone_pod = true;
    return gang;
}

void kai_enlist(struct object *pod, struct member *member)
{
    struct draft *draft = pod->draft;
    const struct value *annotations = object_marks(pod, "annotations");
    const char *group = field_name(pod, annotations, GROUP_NAME);
    const char *problem = kai_read_gpu_share(pod, pod->metadata, member);
    struct gang *gang =
        *group != '\0' ? gang_named(pod, GANG_KAI_GROUP, group) : own_gang(pod, member);

    spelling_check_some(pod, annotations, GROUP_NAME);
    spelling_check_some(pod, object_marks(pod, "labels"), QUEUE " " CLASS " " PREEMPTIBILITY);
    kai_read_gpu_ids(pod, member);
    kai_side(draft, gang);
    gang_add(draft, gang, member);
    if (problem != NULL && !PB_HAS(member->pod, node) && !pod_has_finished(member->pod))
        gang_set_problem(draft, gang,
                         arena_printf(draft->scratch, "in pod %s, %s", pod->name, problem));
}
