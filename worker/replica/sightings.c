#include "replica/sightings.h"

#include "base/amount.h"

struct sightings sightings_in(struct arena *arena, const pb_snapshot *snapshot)
{
    struct sightings sightings = {snapshot, workload_index_in(arena)};
    struct text name = {.arena = arena};

    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *workload = snapshot->workloads[i];
        if (workload->admission == NULL)
            continue;

        name.length = 0;
        text_printf(&name, "%s/%s", snapshot->namespaces[workload->namespace_]->name,
                    workload->name);
        workload_index_put(&sightings.running, text_string(&name), workload->uid,
                           workload->admission);
    }
    return sightings;
}

const pb_admission *sightings_find(struct sightings *sightings, const char *workload,
                                   const char *uid)
{
    return workload_index_get(&sightings->running, workload, uid);
}

static int64_t amount_shown(const pb_snapshot *snapshot, const pb_admission *admission,
                            const char *queue, const pb_usage *usage)
{
    int64_t total = 0;

    if (!text_equal(snapshot->queues[admission->queue]->name, queue))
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
