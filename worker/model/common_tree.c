#include "model/common_tree.h"

#include "base/text.h"
#include "model/model.h"
#include "model/outline.h"

/* A snapshot's tables while they grow. */
struct growth {
    struct arena *arena;
    const pb_snapshot *original;
    struct supply supply;
    struct names resource_names; /* numbered like resources */
    struct names node_names[2];  /* of queues for pod sets, and of cohorts */
    VECTOR(uint32_t) node_at[2];
    VECTOR(char *) resources;
    VECTOR(pb_flavor *) flavors;
    VECTOR(pb_queue *) queues;
    VECTOR(pb_warning *) warnings;
    uint32_t flavor; /* NONE until a twin needs it */
    bool is_declaration;
};

/* Tables */

static uint32_t add_resource(struct growth *growth, const char *name)
{
    const uint32_t index = names_intern(&growth->resource_names, name, NULL);

    if (index == growth->resources.count)
        VECTOR_PUSH(growth->arena, &growth->resources, pb_string(name));
    return index;
}

static uint32_t append_queue(struct growth *growth, pb_queue *queue)
{
    const uint32_t index = (uint32_t)growth->queues.count;

    VECTOR_PUSH(growth->arena, &growth->queues, queue);
    if (!queue_is_for_groups(queue)) {
        names_intern(&growth->node_names[queue->cohort != 0], queue->name, NULL);
        VECTOR_PUSH(growth->arena, &growth->node_at[queue->cohort != 0], index);
    }
    return index;
}

static struct growth growth_from(struct arena *arena, const pb_snapshot *snapshot)
{
    const struct names none = {.arena = arena};
    struct growth growth = {arena, snapshot,     supply_of(arena, snapshot),
                            none,  {none, none}, .flavor = NONE};

    for (size_t i = 0; i < snapshot->n_resources; i++)
        add_resource(&growth, snapshot->resources[i]);
    for (size_t i = 0; i < snapshot->n_flavors; i++)
        VECTOR_PUSH(arena, &growth.flavors, snapshot->flavors[i]);
    for (size_t i = 0; i < snapshot->n_queues; i++)
        append_queue(&growth, snapshot->queues[i]);
    for (size_t i = 0; i < snapshot->n_warnings; i++)
        VECTOR_PUSH(arena, &growth.warnings, snapshot->warnings[i]);
    return growth;
}

static void add_flavor(struct growth *growth)
{
    pb_flavor *flavor = PB_NEW(growth->arena, flavor);
    uint32_t at = 0;

    flavor->name = pb_string(COMMON_FLAVOR);
    while (at < growth->flavors.count && !text_equal(growth->flavors.items[at]->name, flavor->name))
        at++;
    if (at == growth->flavors.count)
        VECTOR_PUSH(growth->arena, &growth->flavors, flavor);
    else if (growth->flavors.items[at]->missing)
        growth->flavors.items[at] = flavor;
    growth->flavor = at;
}

static void add_warning(struct growth *growth, const char *code, char *message)
{
    pb_warning *warning = PB_NEW(growth->arena, warning);

    warning->code = pb_string(code);
    warning->message = message;
    VECTOR_PUSH(growth->arena, &growth->warnings, warning);
}

/* Who gets a twin */

/* The index of the queue or cohort with the branch's name, or NONE. */
static uint32_t find_namesake(const struct growth *growth, const struct branch *branch)
{
    const bool is_cohort = !branch->is_leaf;
    const uint32_t number = names_find(&growth->node_names[is_cohort], branch->name);

    return number < growth->node_at[is_cohort].count ? growth->node_at[is_cohort].items[number]
                                                     : NONE;
}

static bool is_needed(const struct growth *growth, const struct branch *branch)
{
    if (!branch->is_leaf)
        return branch->children.count > 0;
    if (growth->is_declaration && branch->is_built_in)
        return false;

    const uint32_t namesake = find_namesake(growth, branch);
    return namesake == NONE || growth->queues.items[namesake]->missing;
}

/* A leaf for which another queue stands takes no part of the amounts. */
static void prune(const struct growth *growth, struct outline *outline)
{
    size_t count = 0;

    for (size_t i = outline->branches.count; i-- > 0;) {
        struct branch *branch = outline->branches.items[i];
        size_t kept = 0;

        VECTOR_EACH (child, &branch->children) {
            if (is_needed(growth, *child))
                branch->children.items[kept++] = *child;
        }
        branch->children.count = kept;
    }
    VECTOR_EACH (branch, &outline->branches) {
        if (is_needed(growth, *branch))
            outline->branches.items[count++] = *branch;
    }
    outline->branches.count = count;
}

/* Twins */

static pb_resource_group *new_group(struct growth *growth, const struct outline *outline)
{
    pb_resource_group *group = PB_NEW(growth->arena, resource_group);

    group->flavors = arena_copy(growth->arena, &growth->flavor, sizeof growth->flavor);
    group->n_flavors = 1;
    group->resources = ARENA_ARRAY(growth->arena, uint32_t, outline->resources.count);
    group->quotas = ARENA_ARRAY(growth->arena, pb_quota *, outline->resources.count);
    VECTOR_EACH (resource, &outline->resources)
        group->resources[group->n_resources++] = add_resource(growth, *resource);
    return group;
}

static pb_queue *new_twin(struct growth *growth, const struct outline *outline,
                          const struct branch *branch)
{
    pb_queue *twin = PB_NEW(growth->arena, queue);

    twin->name = pb_string(branch->name);
    twin->cohort = !branch->is_leaf;
    if (branch->parent != NULL)
        PB_SET(twin, parent, branch->parent->index);
    if (branch->weight != 1)
        PB_SET(twin, weight, branch->weight);
    if (outline->resources.count > 0) {
        twin->resource_groups = ARENA_NEW(growth->arena, pb_resource_group *);
        twin->resource_groups[twin->n_resource_groups++] = new_group(growth, outline);
    }
    if (branch->is_leaf) {
        twin->stopped = branch->is_stopped;
        twin->namespace_selector = PB_NEW(growth->arena, selector);
        twin->preempt_within_queue = PB_ENUM(PREEMPTION, LOWER_PRIORITY);
        twin->reclaim_within_cohort = PB_ENUM(PREEMPTION, ANY);
    }
    return twin;
}

/* A cohort that is only named may be above one that stands for the branch's ancestor. */
static bool would_close_cycle(const struct growth *growth, const struct branch *branch,
                              uint32_t index)
{
    for (uint32_t at = branch->parent != NULL ? branch->parent->index : NONE; at != NONE;) {
        const pb_queue *above = growth->queues.items[at];

        if (at == index)
            return true;
        at = PB_HAS(above, parent) ? above->parent : NONE;
    }
    return false;
}

static void plant(struct growth *growth, const struct outline *outline, struct branch *branch)
{
    branch->index = find_namesake(growth, branch);
    if (branch->index == NONE) {
        branch->twin = new_twin(growth, outline, branch);
        branch->index = append_queue(growth, branch->twin);
    } else if (growth->queues.items[branch->index]->missing &&
               !would_close_cycle(growth, branch, branch->index)) {
        branch->twin = new_twin(growth, outline, branch);
        growth->queues.items[branch->index] = branch->twin;
    }
}

/* A cohort brings only what its children do not, and never sees what they keep back. Their quotas
 * must have been added. */
static void add_quota(struct growth *growth, struct branch *branch)
{
    pb_resource_group *group = branch->twin->resource_groups[0];
    pb_quota *quota = PB_NEW(growth->arena, quota);
    struct portion *portion = &branch->portion;
    const int64_t guarantee = amount_min(branch->stake.guarantee, portion->amount);

    quota->flavor = growth->flavor;
    quota->resource = group->resources[group->n_quotas];
    quota->nominal = portion->amount;
    group->quotas[group->n_quotas++] = quota;
    VECTOR_EACH (child, &branch->children) {
        if ((*child)->twin == NULL)
            continue;
        quota->nominal = amount_max(quota->nominal - (*child)->portion.amount, 0);
        portion->kept = amount_add(portion->kept, (*child)->portion.kept);
    }
    if (branch->parent == NULL)
        return;
    if (branch->stake.limit != AMOUNT_MAX)
        PB_SET(quota, borrowing_limit, branch->stake.limit - portion->amount);
    if (guarantee > portion->kept) {
        PB_SET(quota, lending_limit, portion->amount - guarantee);
        portion->kept = guarantee;
    }
}

static void add_quotas(struct growth *growth, struct outline *outline, const char *resource)
{
    VECTOR_EACH (branch, &outline->branches)
        (*branch)->stake = outline->stake_of(growth->original, *branch, resource);
    outline_divide(outline, supply_total(&growth->supply, resource));
    for (size_t i = outline->branches.count; i-- > 0;) {
        if (outline->branches.items[i]->twin != NULL)
            add_quota(growth, outline->branches.items[i]);
    }
}

static void add_twins(struct growth *growth, struct outline outline)
{
    prune(growth, &outline);
    if (outline.left_out != NULL)
        add_warning(growth, "QuotaTreesIgnored",
                    arena_printf(growth->arena,
                                 "only the first of MCAD's trees by name counts, and not %s",
                                 outline.left_out));
    if (outline.branches.count == 0)
        return;
    if (outline.branches.count * outline.resources.count > MODEL_QUOTA_LIMIT) {
        add_warning(growth, "TooManyQuotas",
                    arena_printf(growth->arena,
                                 "the queues below %s are left out: times their resources, they "
                                 "pass the limit of %d",
                                 outline.branches.items[0]->name, MODEL_QUOTA_LIMIT));
        return;
    }
    add_flavor(growth);
    VECTOR_EACH (branch, &outline.branches)
        plant(growth, &outline, *branch);
    VECTOR_EACH (resource, &outline.resources)
        add_quotas(growth, &outline, *resource);
}

static bool has_originals(const pb_snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_queues; i++) {
        if (queue_is_for_groups(snapshot->queues[i]))
            return true;
    }
    return snapshot->n_forest > 0;
}

static pb_snapshot *grow(struct arena *arena, const pb_snapshot *valid, bool is_declaration)
{
    if (!has_originals(valid))
        return (pb_snapshot *)valid;

    struct growth growth = growth_from(arena, valid);
    growth.is_declaration = is_declaration;
    add_twins(&growth, outline_of_volcano(arena, valid, &growth.supply));
    add_twins(&growth, outline_of_kai(arena, valid));
    if (!is_declaration)
        add_twins(&growth, outline_of_mcad(arena, valid));
    if (growth.flavor == NONE && growth.warnings.count == valid->n_warnings)
        return (pb_snapshot *)valid;

    pb_snapshot *grown = arena_copy(arena, valid, sizeof *valid);
    grown->n_resources = growth.resources.count;
    grown->resources = growth.resources.items;
    grown->n_flavors = growth.flavors.count;
    grown->flavors = growth.flavors.items;
    grown->n_queues = growth.queues.count;
    grown->queues = growth.queues.items;
    grown->n_warnings = growth.warnings.count;
    grown->warnings = growth.warnings.items;
    return grown;
}

pb_snapshot *common_tree_add(struct arena *arena, const pb_snapshot *valid)
{
    return grow(arena, valid, false);
}

pb_snapshot *common_tree_add_declared(struct arena *arena, const pb_snapshot *valid)
{
    return grow(arena, valid, true);
}
