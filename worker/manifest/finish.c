/* From a draft to a Snapshot whose bytes do not depend on the order of the input. */
#include <stdlib.h>

#include "base/text.h"
#include "manifest/draft.h"
#include "manifest/parents.h"
#include "manifest/references.h"

/* For each table, the final position of each entry. */
struct ranks {
    const uint32_t *resources;
    const uint32_t *flavors;
    const uint32_t *queues;
    const uint32_t *namespaces;
    const uint32_t *local_queues;
    const uint32_t *shapes;
    const uint32_t *workloads;
    const uint32_t *nodes;
    const uint32_t *label_sets;
};

static int compare_keys(const void *left, const void *right)
{
    const struct name *a = *(const struct name *const *)left;
    const struct name *b = *(const struct name *const *)right;
    const int order = memcmp(a->bytes, b->bytes, a->length < b->length ? a->length : b->length);

    return order != 0 ? order : (a->length > b->length) - (a->length < b->length);
}

static const uint32_t *rank(struct draft *draft, const struct table *table)
{
    const struct name *keys = table->keys.list.items;
    const size_t count = table->entries.count;
    const struct name **sorted = ARENA_ARRAY(draft->index, const struct name *, count);
    uint32_t *ranks = ARENA_ARRAY(draft->index, uint32_t, count);

    for (size_t i = 0; i < count; i++)
        sorted[i] = &keys[i];
    qsort(sorted, count, sizeof *sorted, compare_keys);
    for (uint32_t i = 0; i < count; i++)
        ranks[sorted[i] - keys] = i;
    return ranks;
}

/* The table's messages in their final order, as a repeated field. */
static void *arrange(struct draft *draft, const struct table *table, const uint32_t *ranks,
                     size_t *count)
{
    void **messages = ARENA_ARRAY(draft->arena, void *, table->entries.count);

    *count = table->entries.count;
    for (size_t i = 0; i < *count; i++)
        messages[ranks[i]] = table->entries.items[i].message;
    return messages;
}

/* References */

static void renumber(uint32_t *numbers, size_t count, const uint32_t *ranks)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = ranks[numbers[i]];
}

static void renumber_amounts(pb_amounts *amounts, const struct ranks *ranks)
{
    if (amounts != NULL)
        renumber(amounts->resources, amounts->n_resources, ranks->resources);
}

static void renumber_queue(pb_queue *queue, const struct ranks *ranks)
{
    if (PB_HAS(queue, parent))
        queue->parent = ranks->queues[queue->parent];
    if (queue->allotment != NULL) {
        renumber_amounts(queue->allotment->capability, ranks);
        renumber_amounts(queue->allotment->deserved, ranks);
        renumber_amounts(queue->allotment->guarantee, ranks);
    }
    for (size_t g = 0; g < queue->n_resource_groups; g++) {
        pb_resource_group *group = queue->resource_groups[g];

        renumber(group->resources, group->n_resources, ranks->resources);
        renumber(group->flavors, group->n_flavors, ranks->flavors);
        for (size_t q = 0; q < group->n_quotas; q++) {
            group->quotas[q]->flavor = ranks->flavors[group->quotas[q]->flavor];
            group->quotas[q]->resource = ranks->resources[group->quotas[q]->resource];
        }
    }
}

static void renumber_local_queue(pb_local_queue *queue, const struct ranks *ranks)
{
    queue->namespace_ = ranks->namespaces[queue->namespace_];
    if (!queue->missing)
        queue->queue = ranks->queues[queue->queue];
}

static void renumber_shape(pb_pod_shape *shape, const struct ranks *ranks)
{
    renumber(shape->resources, shape->n_resources, ranks->resources);
    renumber_amounts(shape->packing_weights, ranks);
}

static void renumber_workload(pb_workload *workload, const struct ranks *ranks)
{
    pb_admission *admission = workload->admission;

    workload->namespace_ = ranks->namespaces[workload->namespace_];
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE)
        workload->queue = ranks->queues[workload->queue];
    if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE)
        workload->local_queue = ranks->local_queues[workload->local_queue];
    for (size_t i = 0; i < workload->n_pod_sets; i++) {
        pb_pod_set *set = workload->pod_sets[i];

        set->shape = ranks->shapes[set->shape];
        if (PB_HAS(set, labels))
            set->labels = ranks->label_sets[set->labels];
    }
    if (workload->group != NULL)
        renumber_amounts(workload->group->min_resources, ranks);
    if (admission != NULL) {
        admission->queue = ranks->queues[admission->queue];
        renumber(admission->flavors, admission->n_flavors, ranks->flavors);
        renumber(admission->resources, admission->n_resources, ranks->resources);
    }
}

static void renumber_pod(pb_pod *pod, const struct ranks *ranks)
{
    pod->namespace_ = ranks->namespaces[pod->namespace_];
    pod->shape = ranks->shapes[pod->shape];
    if (PB_HAS(pod, labels))
        pod->labels = ranks->label_sets[pod->labels];
    if (PB_HAS(pod, workload))
        pod->workload = ranks->workloads[pod->workload];
    if (PB_HAS(pod, node))
        pod->node = ranks->nodes[pod->node];
    if (PB_HAS(pod, nominated_node))
        pod->nominated_node = ranks->nodes[pod->nominated_node];
}

static void renumber_namespace_quota(pb_namespace_quota *quota, const struct ranks *ranks)
{
    quota->namespace_ = ranks->namespaces[quota->namespace_];
    renumber_amounts(quota->hard, ranks);
    renumber_amounts(quota->used, ranks);
}

static void renumber_all(pb_snapshot *snapshot, const struct ranks *ranks)
{
    for (size_t i = 0; i < snapshot->n_queues; i++)
        renumber_queue(snapshot->queues[i], ranks);
    for (size_t i = 0; i < snapshot->n_local_queues; i++)
        renumber_local_queue(snapshot->local_queues[i], ranks);
    for (size_t i = 0; i < snapshot->n_shapes; i++)
        renumber_shape(snapshot->shapes[i], ranks);
    for (size_t i = 0; i < snapshot->n_workloads; i++)
        renumber_workload(snapshot->workloads[i], ranks);
    for (size_t i = 0; i < snapshot->n_nodes; i++)
        renumber_amounts(snapshot->nodes[i]->allocatable, ranks);
    for (size_t i = 0; i < snapshot->n_pods; i++)
        renumber_pod(snapshot->pods[i], ranks);
    for (size_t i = 0; i < snapshot->n_disruption_budgets; i++)
        renumber(&snapshot->disruption_budgets[i]->namespace_, 1, ranks->namespaces);
    for (size_t i = 0; i < snapshot->n_namespace_quotas; i++)
        renumber_namespace_quota(snapshot->namespace_quotas[i], ranks);
}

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

/* For a table whose entries nothing refers to. */
static void *in_order(struct draft *draft, const struct table *table, size_t *count)
{
    return arrange(draft, table, rank(draft, table), count);
}

static pb_snapshot *assemble(struct draft *draft)
{
    pb_snapshot *out = PB_NEW(draft->arena, snapshot);
    const struct ranks ranks = {
        .resources = rank(draft, &draft->resources),
        .flavors = rank(draft, &draft->flavors),
        .queues = rank(draft, &draft->queues),
        .namespaces = rank(draft, &draft->namespaces),
        .local_queues = rank(draft, &draft->local_queues),
        .shapes = rank(draft, &draft->shapes),
        .workloads = rank(draft, &draft->workloads),
        .nodes = rank(draft, &draft->nodes),
        .label_sets = rank(draft, &draft->label_sets),
    };

    out->resources = arrange(draft, &draft->resources, ranks.resources, &out->n_resources);
    out->flavors = arrange(draft, &draft->flavors, ranks.flavors, &out->n_flavors);
    out->queues = arrange(draft, &draft->queues, ranks.queues, &out->n_queues);
    out->namespaces = arrange(draft, &draft->namespaces, ranks.namespaces, &out->n_namespaces);
    out->local_queues =
        arrange(draft, &draft->local_queues, ranks.local_queues, &out->n_local_queues);
    out->shapes = arrange(draft, &draft->shapes, ranks.shapes, &out->n_shapes);
    out->workloads = arrange(draft, &draft->workloads, ranks.workloads, &out->n_workloads);
    out->nodes = arrange(draft, &draft->nodes, ranks.nodes, &out->n_nodes);
    out->label_sets = arrange(draft, &draft->label_sets, ranks.label_sets, &out->n_label_sets);
    out->pods = in_order(draft, &draft->listed_pods, &out->n_pods);
    out->disruption_budgets =
        in_order(draft, &draft->disruption_budgets, &out->n_disruption_budgets);
    out->namespace_quotas = in_order(draft, &draft->namespace_quotas, &out->n_namespace_quotas);
    out->forest = in_order(draft, &draft->forest, &out->n_forest);
    renumber_all(out, &ranks);
    return out;
}

pb_snapshot *draft_finish(struct draft *draft)
{
    find_cycles(draft);
    if (draft->problems.findings != NULL)
        stop_doubtful_trees(draft);
    references_check(draft);
    drop_idle_labels(draft);

    pb_snapshot *out = assemble(draft);
    for (size_t i = 0; i < out->n_namespaces; i++)
        label_with_name(draft->arena, out->namespaces[i]);
    warnings_publish(&draft->problems.warnings, draft->arena, out);
    if (draft->dialect != NULL)
        out->dialect = pb_string(draft->dialect);
    return out;
}
