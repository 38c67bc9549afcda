/* A pod group: pods that name one group start together. Those that are alike form a pod set. */
#include "base/text.h"
#include "manifest/jobs/job.h"

static const char *find_problem(struct draft *draft, struct job *const *pods, size_t count)
{
    const struct job *first = pods[0];

    for (size_t i = 1; i < count; i++) {
        const bool same_queue = text_equal(pods[i]->queue, first->queue);

        if (!same_queue || pods[i]->group_size != first->group_size)
            return arena_printf(draft->index, "its pods %s and %s state different %s",
                                first->self.name, pods[i]->self.name,
                                same_queue ? "total counts" : "queues");
    }
    if (count < (size_t)first->group_size && !first->group_is_fast)
        return arena_printf(draft->index, "only %zu of its %d pods %s there", count,
                            first->group_size, count == 1 ? "is" : "are");
    return NULL;
}

/* What Kueue tells pods apart by. */
static uint64_t fingerprint_of(const struct draft *draft, struct pod pod)
{
    const pb_pod_shape *shape = draft->shapes.entries.items[pod.shape].message;

    return shape->fingerprint;
}

/* Returns the name of its pod set. */
static const char *add_pod(struct draft *draft, struct job *group, const struct job *pod)
{
    const char *namespace = group->self.namespace;
    const struct set_template template = pod->pod_sets.items[0].template;
    const struct pod completed = pod_complete(draft, template.spec, namespace);

    VECTOR_EACH (set, &group->pod_sets) {
        if (fingerprint_of(draft, pod_complete(draft, set->template.spec, namespace)) !=
            fingerprint_of(draft, completed))
            continue;
        if (completed.problem != NULL)
            set->template = template;
        set->count++;
        return set->name;
    }

    const char *name = arena_printf(draft->index, "role-%zu", group->pod_sets.count + 1);
    VECTOR_PUSH(draft->index, &group->pod_sets, (struct job_pods){name, template, 1});
    return name;
}

struct job group_join(struct draft *draft, struct job *const *pods, size_t count,
                      const char **problem)
{
    struct job group = *pods[0];
    const size_t size = (size_t)group.group_size;

    group.uid = "";
    memset(&group.pod_sets, 0, sizeof group.pod_sets);
    for (size_t i = 0; i < count; i++) {
        group.refused |= pods[i]->refused;
        group.max_run_ms = longer_run_ms(group.max_run_ms, pods[i]->max_run_ms);
    }
    *problem = group.refused ? NULL : find_problem(draft, pods, count);
    if (group.refused || *problem != NULL)
        return group;

    /* Kueue deletes the newest of too many pods, and takes back the quota of those that are done.
     */
    for (size_t i = 0; i < count && i < size; i++) {
        if (pods[i]->state == JOB_SUCCEEDED)
            continue;

        const char *role = add_pod(draft, &group, pods[i]);
        if (pods[i]->kin != NULL)
            pods[i]->kin->role = role;
        if (group.pod_sets.count > MOST_POD_SETS) {
            *problem = arena_printf(draft->index, "its pods are of more than %d different shapes",
                                    MOST_POD_SETS);
            break;
        }
        if (group.group_is_fast) {
            group.pod_sets.items[0].count = (uint32_t)size;
            break;
        }
    }
    return group;
}
