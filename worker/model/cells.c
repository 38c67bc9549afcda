/* The cells of each tree, and what every node has of them. */
#include "base/amount.h"
#include "model/build.h"

struct collector {
    struct model *model;
    struct names seen;
    size_t quota_count;
};

static int compare_cells(const void *left, const void *right)
{
    const struct cell *a = left;
    const struct cell *b = right;

    return a->flavor != b->flavor ? COMPARE(a->flavor, b->flavor)
                                  : COMPARE(a->resource, b->resource);
}

static int compare_numbers(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static int compare_by_resource(const void *left, const void *right, void *cells)
{
    const struct cell *a = (const struct cell *)cells + *(const uint32_t *)left;
    const struct cell *b = (const struct cell *)cells + *(const uint32_t *)right;

    return a->resource != b->resource ? COMPARE(a->resource, b->resource)
                                      : COMPARE(a->flavor, b->flavor);
}

uint32_t tree_find_cell(const struct tree *tree, struct cell cell)
{
    if (tree->cells.count == 0)
        return NONE;

    const struct cell *found =
        bsearch(&cell, tree->cells.items, tree->cells.count, sizeof cell, compare_cells);
    return found != NULL ? (uint32_t)(found - tree->cells.items) : NONE;
}

uint32_t model_find_cell(const struct model *model, const struct tree *tree, const char *flavor,
                         const char *resource)
{
    return tree_find_cell(tree, (struct cell){names_find(&model->flavor_names, flavor),
                                              names_find(&model->resources, resource)});
}

struct usage model_usage_of(const struct model *model, const struct tree *tree,
                            pb_usage *const *amounts, size_t count)
{
    struct usage usage = {0};

    for (size_t i = 0; i < count; i++) {
        const uint32_t cell =
            model_find_cell(model, tree, amounts[i]->flavor, amounts[i]->resource);

        if (cell != NONE)
            usage_add(model->arena, &usage, cell, amounts[i]->amount);
    }
    return usage;
}

bool queue_lists_cell(const struct queue *node, uint32_t cell)
{
    for (size_t i = 0; i < node->group_count; i++) {
        const struct resource_group *group = &node->groups[i];

        for (size_t at = 0; at < group->flavor_count * group->resource_count; at++) {
            if (group->cells[at] == cell)
                return true;
        }
    }
    return false;
}

/* flavor and resource are the snapshot's indexes. */
static int collect(struct collector *collector, struct tree *tree, uint32_t flavor,
                   uint32_t resource, struct berth_error *err)
{
    struct model *model = collector->model;
    const uint32_t key[] = {tree->nodes.items[0]->index, flavor, resource};
    bool is_new;

    names_intern_bytes(&collector->seen, key, sizeof key, &is_new);
    if (!is_new)
        return BERTH_OK;

    collector->quota_count += tree->nodes.count;
    if (collector->quota_count > MODEL_QUOTA_LIMIT)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "snapshot: queues and cohorts, times the pairs of flavor and resource in "
                         "their tree, pass the limit of %d",
                         MODEL_QUOTA_LIMIT);
    VECTOR_PUSH(model->arena, &tree->cells,
                (struct cell){model->flavor_at[flavor], model->resource_at[resource]});
    return BERTH_OK;
}

static int collect_group(struct collector *collector, struct tree *tree,
                         const pb_resource_group *group, struct berth_error *err)
{
    for (size_t flavor = 0; flavor < group->n_flavors; flavor++) {
        for (size_t resource = 0; resource < group->n_resources; resource++)
            TRY(collect(collector, tree, group->flavors[flavor], group->resources[resource], err));
    }
    return BERTH_OK;
}

/* A running workload may hold a cell that no node lists any more; it still counts as borrowed. */
static int collect_cells(struct model *model, struct berth_error *err)
{
    struct collector collector = {.model = model, .seen = {.arena = model->arena}};

    VECTOR_EACH (queue, &model->queues) {
        const pb_queue *spec = (*queue)->spec;

        for (size_t i = 0; i < spec->n_resource_groups; i++)
            TRY(collect_group(&collector, (*queue)->tree, spec->resource_groups[i], err));
    }
    for (size_t i = 0; i < model->snapshot->n_workloads; i++) {
        const pb_admission *admission = model->snapshot->workloads[i]->admission;

        for (size_t k = 0; admission != NULL && k < admission->n_amounts; k++)
            TRY(collect(&collector, model->queue_at[admission->queue]->tree, admission->flavors[k],
                        admission->resources[k], err));
    }
    return BERTH_OK;
}

static void sort_cells(struct arena *arena, struct tree *tree)
{
    const size_t count = tree->cells.count;

    if (count == 0)
        return;
    qsort(tree->cells.items, count, sizeof(struct cell), compare_cells);
    tree->cells_by_resource = ARENA_ARRAY(arena, uint32_t, count);
    for (uint32_t cell = 0; cell < count; cell++)
        tree->cells_by_resource[cell] = cell;
    qsort_r(tree->cells_by_resource, count, sizeof(uint32_t), compare_by_resource,
            tree->cells.items);
}

static struct resource_group group_of(const struct model *model, const struct tree *tree,
                                      const pb_resource_group *spec)
{
    struct resource_group group = {
        .resource_count = spec->n_resources,
        .flavor_count = spec->n_flavors,
        .resources = ARENA_ARRAY(model->arena, uint32_t, spec->n_resources),
        .flavors = ARENA_ARRAY(model->arena, uint32_t, spec->n_flavors),
        .cells = ARENA_ARRAY(model->arena, uint32_t, spec->n_flavors * spec->n_resources),
    };

    for (size_t i = 0; i < group.resource_count; i++)
        group.resources[i] = model->resource_at[spec->resources[i]];
    qsort(group.resources, group.resource_count, sizeof(uint32_t), compare_numbers);

    for (size_t row = 0; row < group.flavor_count; row++) {
        group.flavors[row] = model->flavor_at[spec->flavors[row]];
        for (size_t i = 0; i < group.resource_count; i++)
            group.cells[row * group.resource_count + i] =
                tree_find_cell(tree, (struct cell){group.flavors[row], group.resources[i]});
    }
    return group;
}

/* The node's total already holds what its children share. */
static void apply_quota(const struct model *model, struct queue *node, const pb_quota *spec)
{
    const struct cell cell = {model->flavor_at[spec->flavor], model->resource_at[spec->resource]};
    struct quota *quota = &node->quotas[tree_find_cell(node->tree, cell)];

    quota->nominal = spec->nominal;
    quota->total = amount_add(quota->total, spec->nominal);
    if (PB_HAS(spec, lending_limit))
        quota->kept = amount_max(0, quota->total - spec->lending_limit);
    if (PB_HAS(spec, borrowing_limit))
        quota->ceiling = amount_add(quota->total, spec->borrowing_limit);
}

static void sum_totals(const struct model *model, struct queue *node)
{
    const pb_queue *spec = node->spec;

    node->quotas = ARENA_ARRAY(model->arena, struct quota, node->tree->cells.count);
    for (size_t cell = 0; cell < node->tree->cells.count; cell++) {
        struct quota *quota = &node->quotas[cell];

        quota->ceiling = AMOUNT_MAX;
        VECTOR_EACH (child, &node->children) {
            const struct quota *theirs = &(*child)->quotas[cell];

            quota->total = amount_add(quota->total, theirs->total - theirs->kept);
        }
    }

    node->group_count = spec->n_resource_groups;
    node->groups = ARENA_ARRAY(model->arena, struct resource_group, node->group_count);
    for (size_t i = 0; i < node->group_count; i++) {
        const pb_resource_group *group = spec->resource_groups[i];

        node->groups[i] = group_of(model, node->tree, group);
        for (size_t k = 0; k < group->n_quotas; k++)
            apply_quota(model, node, group->quotas[k]);
    }
}

static void hand_down_capacity(struct queue *node)
{
    for (size_t cell = 0; cell < node->tree->cells.count; cell++) {
        struct quota *quota = &node->quotas[cell];

        if (node->parent == NULL)
            quota->capacity = quota->total;
        else
            quota->capacity = amount_min(
                quota->ceiling, amount_add(quota->kept, node->parent->quotas[cell].capacity));
    }
}

int model_build_quotas(struct model *model, struct berth_error *err)
{
    TRY(collect_cells(model, err));
    VECTOR_EACH (tree, &model->trees) {
        sort_cells(model->arena, tree);
        for (size_t slot = tree->nodes.count; slot-- > 0;)
            sum_totals(model, tree->nodes.items[slot]);
        VECTOR_EACH (node, &tree->nodes)
            hand_down_capacity(*node);
    }
    return BERTH_OK;
}
