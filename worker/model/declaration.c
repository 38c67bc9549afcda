#include "model/declaration.h"

#include "base/text.h"
#include "model/build.h"
#include "model/common_tree.h"

/* The tables of a snapshot that queues of another are being copied into. */
struct tables {
    struct arena *arena;
    const pb_snapshot *source;
    struct names resource_names;
    struct names flavor_names;
    struct names node_names[2]; /* of queues, and of cohorts */
    VECTOR(uint32_t) node_at[2];
    VECTOR(char *) resources;
    VECTOR(pb_flavor *) flavors;
    VECTOR(pb_queue *) queues;
};

static struct tables tables_for(struct arena *arena, const pb_snapshot *source)
{
    const struct names none = {.arena = arena};

    return (struct tables){arena, source, none, none, {none, none}};
}

static uint32_t add_resource(struct tables *tables, char *name)
{
    bool is_new;
    const uint32_t index = names_intern(&tables->resource_names, name, &is_new);

    if (is_new)
        VECTOR_PUSH(tables->arena, &tables->resources, name);
    return index;
}

static uint32_t add_flavor(struct tables *tables, pb_flavor *flavor)
{
    bool is_new;
    const uint32_t index = names_intern(&tables->flavor_names, flavor->name, &is_new);

    if (is_new)
        VECTOR_PUSH(tables->arena, &tables->flavors, flavor);
    return index;
}

/* The index of the queue or cohort with the name of `like`. If there is none yet, it is `like`. */
static uint32_t add_node(struct tables *tables, pb_queue *like)
{
    bool is_new;
    const uint32_t number = names_intern(&tables->node_names[like->cohort], like->name, &is_new);

    if (is_new) {
        VECTOR_PUSH(tables->arena, &tables->node_at[like->cohort], (uint32_t)tables->queues.count);
        VECTOR_PUSH(tables->arena, &tables->queues, like);
    }
    return tables->node_at[like->cohort].items[number];
}

static pb_resource_group *import_group(struct tables *tables, const pb_resource_group *original)
{
    const pb_snapshot *source = tables->source;
    struct arena *arena = tables->arena;
    pb_resource_group *group = arena_copy(arena, original, sizeof *group);

    group->resources = ARENA_ARRAY(arena, uint32_t, group->n_resources);
    for (size_t i = 0; i < group->n_resources; i++)
        group->resources[i] = add_resource(tables, source->resources[original->resources[i]]);

    group->flavors = ARENA_ARRAY(arena, uint32_t, group->n_flavors);
    for (size_t i = 0; i < group->n_flavors; i++)
        group->flavors[i] = add_flavor(tables, source->flavors[original->flavors[i]]);

    group->quotas = ARENA_ARRAY(arena, pb_quota *, group->n_quotas);
    for (size_t i = 0; i < group->n_quotas; i++) {
        pb_quota *quota = arena_copy(arena, original->quotas[i], sizeof *quota);

        quota->resource = add_resource(tables, source->resources[quota->resource]);
        quota->flavor = add_flavor(tables, source->flavors[quota->flavor]);
        group->quotas[i] = quota;
    }
    return group;
}

/* A copy of one of the source's nodes that refers to the tables. Its parent must be imported too.
 */
static pb_queue *import_node(struct tables *tables, const pb_queue *original)
{
    pb_queue *node = arena_copy(tables->arena, original, sizeof *node);

    node->resource_groups =
        ARENA_ARRAY(tables->arena, pb_resource_group *, node->n_resource_groups);
    for (size_t i = 0; i < node->n_resource_groups; i++)
        node->resource_groups[i] = import_group(tables, original->resource_groups[i]);
    if (PB_HAS(node, parent))
        node->parent = add_node(tables, tables->source->queues[node->parent]);
    return node;
}

static void set_tables(pb_snapshot *snapshot, const struct tables *tables)
{
    snapshot->resources = tables->resources.items;
    snapshot->n_resources = tables->resources.count;
    snapshot->flavors = tables->flavors.items;
    snapshot->n_flavors = tables->flavors.count;
    snapshot->queues = tables->queues.items;
    snapshot->n_queues = tables->queues.count;
}

int declaration_model(struct arena *arena, const pb_snapshot *declaration, struct model **out,
                      struct berth_error *err)
{
    return model_build(arena, declaration, &(struct request_rules){0}, 0, out, err);
}

static int check_size(struct arena *arena, const pb_snapshot *declaration, struct berth_error *err)
{
    struct model *model;
    size_t quotas = 0;

    TRY(declaration_model(arena, declaration, &model, err));
    VECTOR_EACH (tree, &model->trees)
        quotas += tree->nodes.count * (tree->cells.count > 0 ? tree->cells.count : 1);
    if (quotas > DECLARATION_QUOTA_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "the trees have %zu quotas (queues and cohorts, times pairs of flavor and "
                         "resource), and at most %d can be shared",
                         quotas, DECLARATION_QUOTA_LIMIT);
    return BERTH_OK;
}

int declaration_extract(struct arena *arena, const pb_snapshot *source, pb_snapshot **out,
                        struct berth_error *err)
{
    struct model *model;

    TRY(snapshot_validate(arena, source, err));
    TRY(declaration_model(arena, common_tree_add_declared(arena, source), &model, err));

    struct tables tables = tables_for(arena, model->snapshot);
    VECTOR_EACH (queue, &model->queues) {
        const pb_queue *spec = (*queue)->spec;

        if (!queue_is_for_groups(spec) && (spec->cohort || !spec->missing)) {
            pb_queue *node = import_node(&tables, spec);
            const uint32_t index = add_node(&tables, node);

            tables.queues.items[index] = node;
        }
    }

    *out = NULL;
    if (tables.queues.count == 0)
        return BERTH_OK;
    *out = PB_NEW(arena, snapshot);
    set_tables(*out, &tables);
    return check_size(arena, *out, err);
}

struct names declaration_queue_names(struct arena *arena, const pb_snapshot *declaration)
{
    struct names names = {.arena = arena};

    for (size_t i = 0; i < declaration->n_queues; i++) {
        if (!declaration->queues[i]->cohort)
            names_intern(&names, declaration->queues[i]->name, NULL);
    }
    return names;
}

const char *declaration_first_used(const struct names *queue_names, const pb_snapshot *snapshot)
{
    const char *first = NULL;

    for (size_t i = 0; i < snapshot->n_queues; i++) {
        const pb_queue *queue = snapshot->queues[i];

        if (!queue->cohort && names_find(queue_names, queue->name) != NO_NAME &&
            (first == NULL || strcmp(queue->name, first) < 0))
            first = queue->name;
    }
    return first;
}

static void begin_with(struct tables *tables, const pb_snapshot *pool)
{
    for (size_t i = 0; i < pool->n_resources; i++)
        add_resource(tables, pool->resources[i]);
    for (size_t i = 0; i < pool->n_flavors; i++)
        add_flavor(tables, pool->flavors[i]);
    for (size_t i = 0; i < pool->n_queues; i++) {
        if (queue_is_for_groups(pool->queues[i]))
            VECTOR_PUSH(tables->arena, &tables->queues, pool->queues[i]);
        else
            add_node(tables, pool->queues[i]);
    }
}

/* Clusters differ in their hardware, so one that defines flavors has only those. A flavor that it
 * lacks must not count as missing, which would stop the whole queue. The twins' flavor is no
 * hardware: every cluster has it. */
static struct names merge_flavors(struct tables *tables, const pb_snapshot *pool)
{
    struct names foreign = {.arena = tables->arena};
    bool defines_flavors = false;

    for (size_t i = 0; i < pool->n_flavors; i++)
        defines_flavors |=
            !pool->flavors[i]->missing && !text_equal(pool->flavors[i]->name, COMMON_FLAVOR);
    for (size_t i = 0; i < tables->source->n_flavors; i++) {
        pb_flavor *declared = tables->source->flavors[i];
        const uint32_t index = add_flavor(tables, declared);

        if (index < pool->n_flavors && !pool->flavors[index]->missing)
            continue;
        tables->flavors.items[index] = declared;
        if (defines_flavors && !text_equal(declared->name, COMMON_FLAVOR)) {
            tables->flavors.items[index] = PB_NEW(tables->arena, flavor);
            tables->flavors.items[index]->name = declared->name;
            names_intern(&foreign, declared->name, NULL);
        }
    }
    return foreign;
}

static bool says_whom_to_evict(const pb_queue *queue)
{
    return queue->preempt_within_queue != PB_ENUM(PREEMPTION, UNSPECIFIED) ||
           queue->reclaim_within_cohort != PB_ENUM(PREEMPTION, UNSPECIFIED);
}

/* A queue keeps what the pool says of how it is run, and takes the terms on which it shares. */
static pb_queue *merge_node(struct arena *arena, const pb_queue *own, pb_queue *declared)
{
    if (own->missing || own->cohort)
        return declared;

    pb_queue *merged = arena_copy(arena, own, sizeof *merged);
    merged->stopped |= declared->stopped;
    merged->optional_parent_case = declared->optional_parent_case;
    merged->parent = declared->parent;
    merged->optional_weight_case = declared->optional_weight_case;
    merged->weight = declared->weight;
    merged->resource_groups = declared->resource_groups;
    merged->n_resource_groups = declared->n_resource_groups;
    if (says_whom_to_evict(declared)) {
        merged->preempt_within_queue = declared->preempt_within_queue;
        merged->reclaim_within_cohort = declared->reclaim_within_cohort;
        merged->preempt_while_borrowing = declared->preempt_while_borrowing;
        merged->optional_max_priority_threshold_case =
            declared->optional_max_priority_threshold_case;
        merged->max_priority_threshold = declared->max_priority_threshold;
    }
    return merged;
}

static void warn_of_stranger(struct arena *arena, pb_snapshot *snapshot, const pb_queue *stranger,
                             const pb_queue *cohort)
{
    pb_warning **warnings = ARENA_ARRAY(arena, pb_warning *, snapshot->n_warnings + 1);
    pb_warning *warning = PB_NEW(arena, warning);

    warning->code = pb_string("NotDeclared");
    warning->message = arena_printf(arena,
                                    "%s is in the shared cohort %s and is not declared itself, so "
                                    "it shares only with other such queues of this pool",
                                    stranger->name, cohort->name);
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        warnings[i] = snapshot->warnings[i];
    warnings[snapshot->n_warnings++] = warning;
    snapshot->warnings = warnings;
}

/* Other pools cannot see a local node, so it may neither lend to a shared cohort nor borrow from
 * it. Those that name one get a stand-in, which has no quota. */
static void part_local_nodes(struct tables *tables, const pb_snapshot *pool,
                             const bool *is_declared, pb_snapshot *merged)
{
    const pb_queue *first = NULL;

    for (size_t i = 0; i < pool->n_queues; i++) {
        const pb_queue *own = pool->queues[i];
        if (is_declared[i] || !PB_HAS(own, parent) || !is_declared[own->parent])
            continue;

        pb_queue *stand_in = PB_NEW(tables->arena, queue);
        pb_queue *local = arena_copy(tables->arena, own, sizeof *local);
        stand_in->cohort = true;
        stand_in->name =
            arena_printf(tables->arena, "%s (this pool)", pool->queues[own->parent]->name);
        local->parent = add_node(tables, stand_in);
        tables->queues.items[i] = local;
        if (text_equal(own->name, "default") && common_tree_default_is_idle(pool))
            continue; /* nobody has asked for it, and nobody would notice */
        if (first == NULL || strcmp(own->name, first->name) < 0)
            first = own;
    }
    if (first != NULL)
        warn_of_stranger(tables->arena, merged, first, pool->queues[first->parent]);
}

int declaration_merge(struct arena *arena, const pb_snapshot *declaration, const pb_snapshot *pool,
                      struct merger *out, struct berth_error *err)
{
    struct tables tables = tables_for(arena, declaration);
    bool *is_declared = ARENA_ARRAY(arena, bool, pool->n_queues);

    TRY(snapshot_validate(arena, declaration, err));
    TRY(snapshot_validate(arena, pool, err));
    begin_with(&tables, pool);
    out->snapshot = arena_copy(arena, pool, sizeof *pool);
    out->foreign_flavors = merge_flavors(&tables, pool);

    for (size_t i = 0; i < declaration->n_queues; i++) {
        pb_queue *node = import_node(&tables, declaration->queues[i]);
        const uint32_t index = add_node(&tables, node);

        if (index < pool->n_queues) {
            node = merge_node(arena, pool->queues[index], node);
            is_declared[index] = true;
        }
        tables.queues.items[index] = node;
    }
    part_local_nodes(&tables, pool, is_declared, out->snapshot);
    set_tables(out->snapshot, &tables);
    return BERTH_OK;
}
