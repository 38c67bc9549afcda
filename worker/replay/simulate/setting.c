#include "replay/simulate/setting.h"

#include "replay/simulate/glimpse.h"

struct setting setting_create(struct arena *arena)
{
    pb_snapshot *ground = PB_NEW(arena, snapshot);

    return (struct setting){arena, collage_create(arena, ground), ground};
}

static void note_change(uint64_t *changed_at, const pb_entry *entry)
{
    if (*changed_at == 0)
        *changed_at = entry->sequence;
}

static void observe_tables(struct setting *setting, const pb_entry *entry,
                           const pb_snapshot *snapshot, struct collage_source *source)
{
    static const enum snapshot_table of_quota[] = {TABLE_FLAVORS, TABLE_QUEUES, TABLE_LOCAL_QUEUES,
                                                   TABLE_FOREST};

    for (size_t t = 0; t < COUNT_OF(of_quota); t++) {
        for (uint32_t i = 0; i < snapshot_count(snapshot, of_quota[t]); i++) {
            collage_mention(source, of_quota[t], i);
            if (setting->queues_changed_at == 0 && !collage_has_equal(source, of_quota[t], i))
                note_change(&setting->queues_changed_at, entry);
        }
    }

    /* One of each is enough for the trace to say that they are not simulated. */
    if (snapshot->n_disruption_budgets > 0)
        collage_mention(source, TABLE_DISRUPTION_BUDGETS, 0);
    if (snapshot->n_namespace_quotas > 0)
        collage_mention(source, TABLE_NAMESPACE_QUOTAS, 0);
}

static void take_nodes(struct setting *setting, const pb_snapshot *snapshot,
                       struct collage_source *source)
{
    for (uint32_t i = 0; i < snapshot->n_nodes; i++) {
        if (!snapshot->nodes[i]->missing) {
            collage_mention(source, TABLE_NODES, i);
            setting->node_count++;
        }
    }
    for (size_t i = 0; setting->node_count > 0 && i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];

        if (!PB_HAS(pod, workload) && PB_HAS(pod, node) && !pod_is_job(snapshot, pod))
            VECTOR_PUSH(setting->arena, &setting->bystanders,
                        collage_translate(source, TABLE_PODS, &pod->base));
    }
}

static bool has_other_nodes(const struct setting *setting, const pb_snapshot *snapshot,
                            struct collage_source *source)
{
    size_t count = 0;

    for (uint32_t i = 0; i < snapshot->n_nodes; i++) {
        if (snapshot->nodes[i]->missing)
            continue;
        if (collage_find(source, TABLE_NODES, i) == NO_NAME)
            return true;
        count++;
    }
    return count != setting->node_count;
}

static void observe_declaration(struct setting *setting, struct arena *scratch,
                                const pb_entry *entry)
{
    const pb_shared_view *shared = entry->view != NULL ? entry->view->shared : NULL;

    if (shared == NULL || shared->declaration == NULL)
        return;
    if (setting->declaration == NULL)
        setting->declaration = pb_copy(setting->arena, &shared->declaration->base);
    else if (!pb_equal(scratch, &setting->declaration->base, &shared->declaration->base))
        note_change(&setting->queues_changed_at, entry);
}

static void take_warnings(struct setting *setting, const pb_snapshot *snapshot)
{
    pb_snapshot *ground = setting->ground;

    ground->warnings = ARENA_ARRAY(setting->arena, pb_warning *, snapshot->n_warnings);
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        ground->warnings[ground->n_warnings++] =
            pb_copy(setting->arena, &snapshot->warnings[i]->base);
}

void setting_observe(struct setting *setting, struct arena *scratch, const pb_entry *entry,
                     const pb_snapshot *snapshot, struct collage_source *source)
{
    if (setting->ground->dialect[0] == '\0' && snapshot->dialect[0] != '\0')
        setting->ground->dialect = arena_strdup(setting->arena, snapshot->dialect);
    if (setting->ground->n_warnings == 0 && snapshot->n_warnings > 0)
        take_warnings(setting, snapshot);
    observe_tables(setting, entry, snapshot, source);
    observe_declaration(setting, scratch, entry);

    if (setting->node_count == 0)
        take_nodes(setting, snapshot, source);
    else if (setting->nodes_changed_at == 0 && has_other_nodes(setting, snapshot, source))
        note_change(&setting->nodes_changed_at, entry);

    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];

        setting->has_unplayed_pods |=
            pod->standalone && !PB_HAS(pod, node) && !pod_is_job(snapshot, pod);
    }
}
