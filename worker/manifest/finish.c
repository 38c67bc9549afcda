/* From a draft to a Snapshot whose bytes do not depend on the order of the input. */
#include "base/text.h"
#include "manifest/draft.h"
#include "manifest/parents.h"
#include "manifest/references.h"
#include "wire/indexes.h"

/* Cycles */

static void report_cycle(struct draft *draft, uint32_t first)
{
    struct entry *entry = &draft->queues.entries.items[first];
    struct text what = {.arena = draft->scratch};
    uint32_t at = first;

    text_printf(&what, "the cohorts form a cycle: %s", draft_queue_at(draft, first)->name);
    do {
        at = draft_queue_at(draft, at)->parent;
        text_printf(&what, " -> %s", draft_queue_at(draft, at)->name);
    } while (at != first);

    const struct problem problem = {
        .place = {entry->defined.file, entry->parent_line},
        .kind = "Cohort",
        .name = draft_queue_at(draft, first)->name,
        .field = "spec.parentName",
        .what = text_string(&what),
    };
    problems_report(&draft->problems, draft->scratch, &problem);
    draft_queue_at(draft, first)->optional_parent_case = 0;
    entry->refused = true;
}

/* Climbs from each node until it meets a root or a climb: an earlier one, or else its own. */
static void find_cycles(struct draft *draft)
{
    const size_t count = draft->queues.entries.count;
    uint32_t *climb_of = ARENA_ARRAY(draft->index, uint32_t, 2 * count); /* a break adds a node */

    for (uint32_t climb = 1; climb <= count; climb++) {
        uint32_t at = climb - 1;

        for (; climb_of[at] == 0 && PB_HAS(draft_queue_at(draft, at), parent);
             at = draft_queue_at(draft, at)->parent)
            climb_of[at] = climb;
        if (climb_of[at] == climb && !draft_queue_at(draft, at)->cohort)
            parents_break_cycle(draft, at);
        else if (climb_of[at] == climb)
            report_cycle(draft, at);
    }
}

/* Each node's answer is noted on the way, so that a deep tree is climbed only once. */
static uint32_t root_of(const struct draft *draft, uint32_t *above, uint32_t node)
{
    uint32_t root = node;

    while (PB_HAS(draft_queue_at(draft, root), parent))
        root = above[root];
    for (uint32_t next; node != root; node = next) {
        next = above[node];
        above[node] = root;
    }
    return root;
}

/* A check decides on what is left after refusals. Where a quota was refused, that would make
 * workloads seem too large; so the queues of such a tree are stopped. */
static void stop_doubtful_trees(struct draft *draft)
{
    const uint32_t count = (uint32_t)draft->queues.entries.count;
    uint32_t *above = ARENA_ARRAY(draft->index, uint32_t, count);
    bool *doubtful = ARENA_ARRAY(draft->index, bool, count);

    for (uint32_t i = 0; i < count; i++)
        above[i] = draft_queue_at(draft, i)->parent;
    for (uint32_t i = 0; i < count; i++) {
        if (!draft->queues.entries.items[i].refused)
            continue;
        doubtful[root_of(draft, above, i)] = true;
        draft_queue_at(draft, i)->n_resource_groups = 0;
        draft_queue_at(draft, i)->namespace_selector = NULL;
    }
    for (uint32_t i = 0; i < count; i++)
        draft_queue_at(draft, i)->stopped |= doubtful[root_of(draft, above, i)];
}

/* Kubernetes gives every namespace this label, and lets nobody change it. Labels stay sorted. */
static void label_with_name(struct arena *arena, pb_namespace *namespace)
{
    pb_label **labels = ARENA_ARRAY(arena, pb_label *, namespace->n_labels + 1);
    pb_label *own = PB_NEW(arena, label);
    size_t from = 0;
    size_t count = 0;

    own->key = pb_string("kubernetes.io/metadata.name");
    own->value = namespace->name;
    while (from < namespace->n_labels && strcmp(namespace->labels[from]->key, own->key) < 0)
        labels[count++] = namespace->labels[from++];
    labels[count++] = own;
    for (; from < namespace->n_labels; from++) {
        if (!text_equal(namespace->labels[from]->key, own->key))
            labels[count++] = namespace->labels[from];
    }
    namespace->labels = labels;
    namespace->n_labels = count;
}

/* Without nodes and pods nothing can select them, and each job's are apt to be its own. */
static void drop_idle_labels(struct draft *draft)
{
    if (draft->nodes.entries.count > 0 || draft->listed_pods.entries.count > 0 ||
        draft->label_sets.entries.count == 0)
        return;
    draft->label_sets = (struct table){0};
    VECTOR_EACH (entry, &draft->workloads.entries) {
        const pb_workload *workload = entry->message;

        for (size_t i = 0; i < workload->n_pod_sets; i++)
            workload->pod_sets[i]->optional_labels_case = 0;
    }
}

/* Assembling */

/* For each table, the final position of each entry. */
struct ranks {
    const uint32_t *of[TABLE_COUNT];
};

static uint32_t final_index(void *ranks, enum snapshot_table table, uint32_t number)
{
    return ((const struct ranks *)ranks)->of[table][number];
}

/* The table's messages in their final order, as a repeated field. */
static void *arrange(struct draft *draft, const struct table *table, const uint32_t *ranks)
{
    void **messages = ARENA_ARRAY(draft->arena, void *, table->entries.count);

    for (size_t i = 0; i < table->entries.count; i++)
        messages[ranks[i]] = table->entries.items[i].message;
    return messages;
}

static const bool *find_implied(struct draft *draft, const struct table *table,
                                const uint32_t *ranks)
{
    bool *is_implied = ARENA_ARRAY(draft->arena, bool, table->entries.count);

    for (size_t i = 0; i < table->entries.count; i++) {
        const struct entry *entry = &table->entries.items[i];

        is_implied[ranks[i]] = entry->defined.file == NULL || entry->stands_in;
    }
    return is_implied;
}

static pb_snapshot *assemble(struct draft *draft)
{
    const struct table *tables[TABLE_COUNT] = {
        [TABLE_RESOURCES] = &draft->resources,
        [TABLE_FLAVORS] = &draft->flavors,
        [TABLE_QUEUES] = &draft->queues,
        [TABLE_NAMESPACES] = &draft->namespaces,
        [TABLE_LOCAL_QUEUES] = &draft->local_queues,
        [TABLE_SHAPES] = &draft->shapes,
        [TABLE_LABEL_SETS] = &draft->label_sets,
        [TABLE_WORKLOADS] = &draft->workloads,
        [TABLE_NODES] = &draft->nodes,
        [TABLE_PODS] = &draft->listed_pods,
        [TABLE_DISRUPTION_BUDGETS] = &draft->disruption_budgets,
        [TABLE_NAMESPACE_QUOTAS] = &draft->namespace_quotas,
        [TABLE_FOREST] = &draft->forest,
    };
    pb_snapshot *out = PB_NEW(draft->arena, snapshot);
    struct ranks ranks;

    for (enum snapshot_table table = 0; table < TABLE_COUNT; table++)
        ranks.of[table] = names_rank(&tables[table]->keys, draft->index);
    for (enum snapshot_table table = 0; table < TABLE_COUNT; table++) {
        snapshot_set_table(out, table, arrange(draft, tables[table], ranks.of[table]),
                           tables[table]->entries.count);
        VECTOR_EACH (entry, &tables[table]->entries)
            object_renumber(table, entry->message, &(struct renumbering){final_index, &ranks});
    }
    if (draft->is_fragment)
        draft->implied = (struct implied){
            .queues = find_implied(draft, &draft->queues, ranks.of[TABLE_QUEUES]),
            .namespaces = find_implied(draft, &draft->namespaces, ranks.of[TABLE_NAMESPACES]),
            .workloads = find_implied(draft, &draft->workloads, ranks.of[TABLE_WORKLOADS]),
        };
    return out;
}

pb_snapshot *draft_finish(struct draft *draft)
{
    find_cycles(draft);
    if (draft->problems.findings != NULL)
        stop_doubtful_trees(draft);
    references_check(draft);
    if (!draft->is_fragment)
        drop_idle_labels(draft);

    pb_snapshot *out = assemble(draft);
    for (size_t i = 0; i < out->n_namespaces; i++)
        label_with_name(draft->arena, out->namespaces[i]);
    warnings_publish(&draft->problems.warnings, draft->arena, out);
    if (draft->dialect != NULL)
        out->dialect = pb_string(draft->dialect);
    return out;
}
