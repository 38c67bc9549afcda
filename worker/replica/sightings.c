#include "replica/sightings.h"

#include "base/amount.h"
#include "forest/forest.h"
#include "wire/pod.h"

/* Good until the text is used again. */
static const char *full_name(struct text *text, const pb_namespace *namespace, const char *name)
{
    text->length = 0;
    text_add(text, namespace->name);
    text_add(text, "/");
    text_add(text, name);
    return text_string(text);
}

/* NULL unless it runs. That of an AppWrapper has no queue and no amounts. */
static pb_admission *admission_of(struct arena *arena, const pb_workload *workload)
{
    const pb_wrapper *wrapper = forest_wrapper_of(workload);

    if (wrapper == NULL || !wrapper->dispatched)
        return workload->admission;

    pb_admission *admission = PB_NEW(arena, admission);
    admission->evicted = wrapper->evicted;
    return admission;
}

struct sightings sightings_in(struct arena *arena, const pb_snapshot *snapshot)
{
    struct sightings sightings = {
        .snapshot = snapshot,
        .running = workload_index_in(arena),
        .pods = workload_index_in(arena),
        .bound = workload_index_in(arena),
        .nodes_with_leavers = {.arena = arena},
    };
    struct text text = {.arena = arena};
    uint32_t *bound = ARENA_ARRAY(arena, uint32_t, snapshot->n_workloads);

    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *workload = snapshot->workloads[i];
        const pb_namespace *namespace = snapshot->namespaces[workload->namespace_];
        pb_admission *admission = admission_of(arena, workload);

        if (admission != NULL)
            workload_index_put(&sightings.running, full_name(&text, namespace, workload->name),
                               workload->uid, admission);
        if (workload->group == NULL && snapshot->n_nodes > 0)
            workload_index_put(&sightings.bound, full_name(&text, namespace, workload->name),
                               workload->uid, &bound[i]);
    }
    for (size_t i = 0; i < snapshot->n_pods; i++) {
        pb_pod *pod = snapshot->pods[i];
        const pb_namespace *namespace = snapshot->namespaces[pod->namespace_];

        if (PB_HAS(pod, node) || pod->phase != PB_ENUM(POD_PHASE, UNSPECIFIED))
            workload_index_put(&sightings.pods, full_name(&text, namespace, pod->name), "", pod);
        if (PB_HAS(pod, node) && PB_HAS(pod, workload) && !pod->terminating &&
            !pod_has_finished(pod))
            bound[pod->workload]++;
        if (PB_HAS(pod, node) && pod->terminating && !pod_has_finished(pod))
            names_intern(&sightings.nodes_with_leavers, snapshot->nodes[pod->node]->name, NULL);
    }
    return sightings;
}

const pb_admission *sightings_find(struct sightings *sightings, const char *workload,
                                   const char *uid)
{
    return workload_index_get(&sightings->running, workload, uid);
}

bool sightings_lacks_admission(struct sightings *sightings, const char *workload, const char *uid)
{
    return workload_index_get(&sightings->bound, workload, uid) != NULL &&
           sightings_find(sightings, workload, uid) == NULL;
}

uint32_t sightings_bound_pods(struct sightings *sightings, const char *workload, const char *uid)
{
    const uint32_t *count = workload_index_get(&sightings->bound, workload, uid);

    return count != NULL ? *count : 0;
}

static const pb_pod *find_started(struct sightings *sightings, const char *name, const char *uid)
{
    const pb_pod *pod = workload_index_get(&sightings->pods, name, "");

    return pod != NULL && (uid[0] == '\0' || text_equal(pod->uid, uid)) ? pod : NULL;
}

bool sightings_pod_has_started(struct sightings *sightings, const char *pod, const char *uid)
{
    return find_started(sightings, pod, uid) != NULL;
}

bool sightings_node_has_leaver(const struct sightings *sightings, const char *node)
{
    return names_find(&sightings->nodes_with_leavers, node) != NO_NAME;
}

enum victim_state sightings_of_victim(struct sightings *sightings, const pb_victim *victim)
{
    if (victim->pod[0] != '\0') {
        const pb_pod *pod = find_started(sightings, victim->pod, victim->pod_uid);

        if (pod == NULL || pod_has_finished(pod))
            return VICTIM_GONE;
        return pod->terminating ? VICTIM_TERMINATING : VICTIM_UNTOUCHED;
    }

    const pb_admission *admission = sightings_find(sightings, victim->workload, victim->uid);
    if (admission == NULL)
        return VICTIM_GONE;
    return admission->evicted ? VICTIM_TERMINATING : VICTIM_UNTOUCHED;
}

static int64_t amount_shown(const pb_snapshot *snapshot, const pb_admission *admission,
                            const char *queue, const pb_usage *usage)
{
    int64_t total = 0;

    if (admission->n_amounts == 0 || !text_equal(snapshot->queues[admission->queue]->name, queue))
        return 0;
    for (size_t i = 0; i < admission->n_amounts; i++) {
        if (text_equal(snapshot->flavors[admission->flavors[i]]->name, usage->flavor) &&
            text_equal(snapshot->resources[admission->resources[i]], usage->resource))
            total = amount_add(total, admission->amounts[i]);
    }
    return total;
}

pb_hold *sightings_unseen_part(struct arena *arena, struct sightings *sightings,
                               const pb_hold *hold)
{
    const pb_admission *admission = sightings_find(sightings, hold->workload, hold->uid);
    pb_hold *part = PB_NEW(arena, hold);

    part->kind = hold->kind;
    part->queue = hold->queue;
    part->usage = ARENA_ARRAY(arena, pb_usage *, hold->n_usage);
    for (size_t i = 0; i < hold->n_usage; i++) {
        pb_usage *usage = arena_copy(arena, hold->usage[i], sizeof *usage);

        usage->amount -= amount_shown(sightings->snapshot, admission, hold->queue, usage);
        if (usage->amount > 0)
            part->usage[part->n_usage++] = usage;
    }
    return part->n_usage > 0 ? part : NULL;
}
