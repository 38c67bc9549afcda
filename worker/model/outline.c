/* What each system's queues say. */
#include "model/outline.h"

#include <math.h>

#include "base/text.h"
#include "model/common_tree.h"
#include "model/gpus.h"

#define GPUS "GPUs"

static const struct stake no_stake = {.limit = AMOUNT_MAX};

/* Nodes */

struct supply supply_of(struct arena *arena, const pb_snapshot *snapshot)
{
    struct supply supply = {
        .resources = {.arena = arena},
        .totals = ARENA_ARRAY(arena, int64_t, snapshot->n_resources + 1),
    };

    for (size_t i = 0; i < snapshot->n_resources; i++)
        names_intern(&supply.resources, snapshot->resources[i], NULL);
    for (size_t i = 0; i < snapshot->n_nodes; i++) {
        const pb_amounts *room = snapshot->nodes[i]->allocatable;
        if (snapshot->nodes[i]->missing)
            continue;

        supply.has_nodes = true;
        for (size_t k = 0; room != NULL && k < room->n_amounts; k++)
            supply.totals[room->resources[k]] =
                amount_add(supply.totals[room->resources[k]], room->amounts[k]);
    }

    int64_t *gpus = &supply.totals[names_intern(&supply.resources, GPUS, NULL)];
    for (size_t i = 0; i < snapshot->n_resources; i++) {
        if (resource_is_gpu(snapshot->resources[i]))
            *gpus = amount_add(*gpus, amount_multiply(supply.totals[i], WHOLE_GPU));
    }
    return supply;
}

int64_t supply_total(const struct supply *supply, const char *resource)
{
    const uint32_t number = names_find(&supply->resources, resource);

    if (!supply->has_nodes)
        return PRACTICALLY_UNBOUNDED;
    return number != NO_NAME ? supply->totals[number] : 0;
}

/* Branches */

static struct branch *new_branch(struct arena *arena, const char *name)
{
    struct branch *branch = ARENA_NEW(arena, struct branch);

    *branch = (struct branch){name, .is_leaf = true, .weight = 1, .claim = 1};
    return branch;
}

static void attach(struct arena *arena, struct branch *child, struct branch *parent)
{
    child->parent = parent;
    parent->is_leaf = false;
    VECTOR_PUSH(arena, &parent->children, child);
}

static int compare_branches(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp((*(struct branch *const *)left)->name, (*(struct branch *const *)right)->name);
}

/* What does not lead to the root is left out. */
static void list_from(struct arena *arena, struct branch *root, struct outline *outline)
{
    VECTOR_PUSH(arena, &outline->branches, root);
    for (size_t i = 0; i < outline->branches.count; i++) {
        struct branch *branch = outline->branches.items[i];

        VECTOR_SORT(&branch->children, compare_branches, NULL);
        VECTOR_EACH (child, &branch->children) {
            (*child)->is_stopped |= branch->is_stopped;
            VECTOR_PUSH(arena, &outline->branches, *child);
        }
    }
}

/* By a queue's index, a branch for each one of that sort that is not missing. */
static struct branch **branches_of(struct arena *arena, const pb_snapshot *snapshot,
                                   enum queue_sort sort)
{
    struct branch **branches = ARENA_ARRAY(arena, struct branch *, snapshot->n_queues);

    for (size_t i = 0; i < snapshot->n_queues; i++) {
        const pb_queue *queue = snapshot->queues[i];

        if (queue_sort_of(queue) == sort && !queue->missing) {
            branches[i] = new_branch(arena, queue->name);
            branches[i]->queue = queue;
        }
    }
    for (size_t i = 0; i < snapshot->n_queues; i++) {
        const pb_queue *queue = snapshot->queues[i];

        if (branches[i] != NULL && PB_HAS(queue, parent) && branches[queue->parent] != NULL)
            attach(arena, branches[i], branches[queue->parent]);
    }
    return branches;
}

/* Volcano */

/* Or NULL. */
static const int64_t *amount_in(const pb_snapshot *snapshot, const pb_amounts *amounts,
                                const char *resource)
{
    for (size_t i = 0; amounts != NULL && i < amounts->n_amounts; i++) {
        if (text_equal(snapshot->resources[amounts->resources[i]], resource))
            return &amounts->amounts[i];
    }
    return NULL;
}

static struct stake volcano_stake(const pb_snapshot *snapshot, const struct branch *branch,
                                  const char *resource)
{
    if (branch->queue == NULL)
        return no_stake;

    const pb_allotment *allotment = branch->queue->allotment;
    const int64_t *deserved = amount_in(snapshot, allotment->deserved, resource);
    const int64_t *guarantee = amount_in(snapshot, allotment->guarantee, resource);
    const int64_t *capability = amount_in(snapshot, allotment->capability, resource);
    return (struct stake){
        .entitlement = deserved != NULL ? ENTITLED_TO_AMOUNT : ENTITLED_BY_WEIGHT,
        .deserved = deserved != NULL ? *deserved : 0,
        .guarantee = guarantee != NULL ? *guarantee : 0,
        .limit = capability != NULL ? *capability : AMOUNT_MAX,
    };
}

static void mark_resources(const pb_amounts *amounts, bool *is_marked)
{
    for (size_t i = 0; amounts != NULL && i < amounts->n_resources; i++)
        is_marked[amounts->resources[i]] = true;
}

static int compare_strings(const void *left, const void *right, void *unused)
{
    (void)unused;
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Those that a queue names, and those that the nodes have, but for their count of pods. */
static void list_volcano_resources(struct arena *arena, const pb_snapshot *snapshot,
                                   const struct supply *supply, struct outline *outline)
{
    bool *is_named = ARENA_ARRAY(arena, bool, snapshot->n_resources);

    VECTOR_EACH (branch, &outline->branches) {
        if ((*branch)->queue == NULL)
            continue;
        mark_resources((*branch)->queue->allotment->deserved, is_named);
        mark_resources((*branch)->queue->allotment->guarantee, is_named);
        mark_resources((*branch)->queue->allotment->capability, is_named);
    }
    for (size_t i = 0; i < snapshot->n_resources; i++) {
        if (is_named[i] || (supply->totals[i] > 0 && !text_equal(snapshot->resources[i], "pods")))
            VECTOR_PUSH(arena, &outline->resources, snapshot->resources[i]);
    }
    VECTOR_SORT(&outline->resources, compare_strings, NULL);
}

bool common_tree_default_is_idle(const pb_snapshot *snapshot)
{
    size_t queue = 0;

    while (queue < snapshot->n_queues && (snapshot->queues[queue]->allotment == NULL ||
                                          !text_equal(snapshot->queues[queue]->name, "default")))
        queue++;
    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *workload = snapshot->workloads[i];

        if (workload->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE &&
            workload->queue == queue)
            return false;
    }
    return queue < snapshot->n_queues;
}

static bool has_any(const pb_amounts *amounts)
{
    return amounts != NULL && amounts->n_amounts > 0;
}

/* Every cluster has this queue, wanted or not. */
static void treat_as_default(const pb_snapshot *snapshot, struct branch *branch)
{
    const pb_allotment *allotment = branch->queue->allotment;

    branch->is_built_in = branch->weight == 1 && !branch->is_stopped &&
                          !has_any(allotment->deserved) && !has_any(allotment->guarantee) &&
                          !has_any(allotment->capability);
    if (branch->is_built_in && common_tree_default_is_idle(snapshot))
        branch->claim = 0;
}

struct outline outline_of_volcano(struct arena *arena, const pb_snapshot *snapshot,
                                  const struct supply *supply)
{
    struct branch **branches = branches_of(arena, snapshot, QUEUE_WITH_ALLOTMENT);
    struct branch *root = new_branch(arena, "volcano-root");
    struct outline outline = {.stake_of = volcano_stake};

    for (size_t i = 0; i < snapshot->n_queues; i++) {
        struct branch *branch = branches[i];
        if (branch == NULL)
            continue;

        branch->is_stopped = branch->queue->stopped;
        if (PB_HAS(branch->queue, weight))
            branch->weight = branch->claim = branch->queue->weight;
        if (branch->is_leaf && text_equal(branch->name, "default"))
            treat_as_default(snapshot, branch);
        if (branch->parent == NULL && !branch->is_leaf && text_equal(branch->name, "root"))
            root = branch;
    }
    for (size_t i = 0; i < snapshot->n_queues; i++) {
        if (branches[i] != NULL && branches[i]->parent == NULL && branches[i] != root)
            attach(arena, branches[i], root);
    }
    if (!root->is_leaf) {
        list_from(arena, root, &outline);
        list_volcano_resources(arena, snapshot, supply, &outline);
    }
    return outline;
}

/* KAI */

static const pb_resource_terms *terms_for(const pb_queue *queue, const char *resource)
{
    static const pb_resource_terms forbidden = BERTH__V1__RESOURCE_TERMS__INIT;
    const pb_resource_terms *terms = queue->terms->gpu;

    if (text_equal(resource, "cpu"))
        terms = queue->terms->cpu;
    if (text_equal(resource, "memory"))
        terms = queue->terms->memory;
    return terms != NULL ? terms : &forbidden;
}

static int64_t amount_of_term(double term, const char *resource)
{
    return amount_floor(round(text_equal(resource, GPUS) ? term * WHOLE_GPU : term));
}

static struct stake kai_stake(const pb_snapshot *snapshot, const struct branch *branch,
                              const char *resource)
{
    (void)snapshot;
    if (branch->queue == NULL)
        return no_stake;

    const pb_resource_terms *terms = terms_for(branch->queue, resource);
    return (struct stake){
        .entitlement = terms->quota < 0 ? ENTITLED_TO_ALL : ENTITLED_TO_AMOUNT,
        .deserved = terms->quota < 0 ? 0 : amount_of_term(terms->quota, resource),
        .limit = terms->limit < 0 ? AMOUNT_MAX : amount_of_term(terms->limit, resource),
    };
}

/* Most clusters ration only GPUs. Were cpu covered there with a quota of 0, every job would borrow,
 * and so none could take its GPUs back. */
static bool is_rationed(const struct outline *outline, const char *resource)
{
    VECTOR_EACH (branch, &outline->branches) {
        const struct stake stake = kai_stake(NULL, *branch, resource);

        if (stake.deserved > 0 || stake.limit != AMOUNT_MAX)
            return true;
    }
    return false;
}

struct outline outline_of_kai(struct arena *arena, const pb_snapshot *snapshot)
{
    static const char *const resources[] = {GPUS, "cpu", "memory"};
    struct branch **branches = branches_of(arena, snapshot, QUEUE_WITH_TERMS);
    struct branch *root = new_branch(arena, "kai-root");
    struct outline outline = {.stake_of = kai_stake};

    for (size_t i = 0; i < snapshot->n_queues; i++) {
        const pb_queue *queue = snapshot->queues[i];
        if (branches[i] == NULL)
            continue;

        const bool may_use_gpus = terms_for(queue, GPUS)->limit != 0;
        branches[i]->weight = fmax(0, terms_for(queue, may_use_gpus ? GPUS : "cpu")->weight);
        if (!PB_HAS(queue, parent))
            attach(arena, branches[i], root);
    }
    if (!root->is_leaf)
        list_from(arena, root, &outline);
    for (size_t i = 0; i < COUNT_OF(resources); i++) {
        if (text_equal(resources[i], GPUS) || is_rationed(&outline, resources[i]))
            VECTOR_PUSH(arena, &outline.resources, resources[i]);
    }
    return outline;
}

/* MCAD */

static struct stake mcad_stake(const pb_snapshot *snapshot, const struct branch *branch,
                               const char *resource)
{
    const pb_forest_amounts *quota = branch->node->quota;
    int64_t amount = 0;

    (void)snapshot;
    if (quota != NULL && text_equal(resource, "cpu"))
        amount = quota->cpu;
    else if (quota != NULL)
        amount = text_equal(resource, "memory") ? quota->memory : quota->gpus;
    amount = amount_max(amount, 0);
    return (struct stake){
        .deserved = amount,
        .limit = branch->node->hard || branch->parent == NULL ? amount : AMOUNT_MAX,
    };
}

/* The first by name of the trees, but for one; or NULL. */
static const char *first_tree(const pb_snapshot *snapshot, const char *but)
{
    const char *first = NULL;

    for (size_t i = 0; i < snapshot->n_forest; i++) {
        const char *tree = snapshot->forest[i]->tree;

        if ((but == NULL || !text_equal(tree, but)) && (first == NULL || strcmp(tree, first) < 0))
            first = tree;
    }
    return first;
}

struct outline outline_of_mcad(struct arena *arena, const pb_snapshot *snapshot)
{
    static const char *const resources[] = {"cpu", "memory", "nvidia.com/gpu"};
    const char *tree = first_tree(snapshot, NULL);
    struct outline outline = {.stake_of = mcad_stake, .left_out = first_tree(snapshot, tree)};
    struct names names = {.arena = arena};
    VECTOR(struct branch *) branches = {0}; /* numbered like names */
    struct branch *root = NULL;

    for (size_t i = 0; i < snapshot->n_forest; i++) {
        const pb_forest_node *node = snapshot->forest[i];

        if (text_equal(node->tree, tree) && *node->name != '\0' &&
            names_intern(&names, node->name, NULL) == branches.count) {
            VECTOR_PUSH(arena, &branches, new_branch(arena, node->name));
            branches.items[branches.count - 1]->node = node;
        }
    }
    VECTOR_EACH (branch, &branches) {
        const uint32_t parent = names_find(&names, (*branch)->node->parent);

        if (parent != NO_NAME)
            attach(arena, *branch, branches.items[parent]);
        if (*(*branch)->node->parent == '\0' &&
            (root == NULL || strcmp((*branch)->name, root->name) < 0))
            root = *branch;
    }
    if (root != NULL)
        list_from(arena, root, &outline);
    for (size_t i = 0; i < COUNT_OF(resources); i++)
        VECTOR_PUSH(arena, &outline.resources, resources[i]);
    return outline;
}
