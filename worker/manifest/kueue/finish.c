/* What a workload takes from other objects, which may come after it in the input. */
#include "manifest/kubernetes/classes.h"
#include "manifest/kubernetes/pod.h"
#include "manifest/kueue/kueue.h"
#include "manifest/naming.h"

const struct referent kueue_flavors = {
    "ResourceFlavor", "MissingFlavor",
    "its quota cannot be used, and a queue that lists it admits nothing"};
const struct referent kueue_cluster_queues = {"ClusterQueue", "MissingQueue",
                                              "nothing is admitted this way"};
const struct referent kueue_local_queues = {"LocalQueue", "MissingQueue", "this waits for ever"};

struct unranked {
    pb_workload *workload;
    const char *kind;
    const char *name;
    struct problem if_missing;
};

static const char *namespace_of(const struct draft *draft, const pb_workload *workload)
{
    return names_text(&draft->namespaces.keys, workload->namespace_);
}

void kueue_submit(struct draft *draft, pb_workload *workload, const char *queue,
                  const struct problem *from)
{
    workload->submitted_to_case = BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE;
    workload->local_queue = draft_local_queue(draft, namespace_of(draft, workload), queue);
    if (from != NULL)
        references_add(draft, &kueue_local_queues, &draft->local_queues, workload->local_queue,
                       from);
}

void kueue_rank_later(struct object *object, pb_workload *workload, const char *kind,
                      const char *name)
{
    struct arena *index = object->draft->index;
    struct problem if_missing = object_locate_name(object);

    if_missing.warning = WARN_PRIORITY_CLASS;

    const struct unranked unranked = {workload, kind, arena_strdup(index, name),
                                      problem_copy(index, &if_missing)};
    VECTOR_PUSH(index, &object->draft->unranked, arena_copy(index, &unranked, sizeof unranked));
}

void kueue_complete_pod_sets(struct draft *draft, pb_workload *workload)
{
    for (size_t i = 0; i < workload->n_pod_sets; i++) {
        pb_pod_set *set = workload->pod_sets[i];
        const struct pod pod = pod_complete(draft, set->shape, namespace_of(draft, workload));

        set->shape = pod.shape;
        if (pod.problem != NULL && *workload->problem == '\0')
            workload->problem =
                arena_printf(draft->arena, "in pod set \"%s\", %s", set->name, pod.problem);
    }
}

void kueue_finish(struct draft *draft)
{
    const struct arena_mark mark = arena_mark(draft->scratch);

    VECTOR_EACH (item, &draft->unranked) {
        const struct unranked *unranked = *item;

        if (!priority_class_find(draft, unranked->kind, unranked->name,
                                 &unranked->workload->priority))
            problems_report(&draft->problems, draft->scratch, &unranked->if_missing);
        arena_rewind(draft->scratch, mark);
    }
    VECTOR_EACH (entry, &draft->workloads.entries)
        kueue_complete_pod_sets(draft, entry->message);
    VECTOR_EACH (nameless, &draft->nameless)
        kueue_complete_pod_sets(draft, (*nameless)->workload);
}
