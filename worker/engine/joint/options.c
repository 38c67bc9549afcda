#include "engine/joint/options.h"

#include "engine/admission/demand.h"
#include "model/labels.h"

enum {
    STEP_LIMIT = 64 * OPTION_LIMIT /* flavors tried in one walk, beyond one for each slot */
};

/* A slot is one pod set in one resource group. */
struct walk {
    struct joint *joint;
    const struct unit *unit;
    const struct queue *queue;
    uint32_t shrink;
    bool must_be_free;
    uint32_t first_row; /* where each slot's flavors begin */
    size_t steps;
    size_t limit;

    size_t slot_count;
    struct asks *asks; /* by slot */
    uint32_t *rows;
    struct options options;
};

static const pb_pod_set *set_of(const struct walk *walk, size_t slot)
{
    return walk->unit->workload->spec->pod_sets[slot / walk->queue->group_count];
}

static const struct resource_group *group_of(const struct walk *walk, size_t slot)
{
    return &walk->queue->groups[slot % walk->queue->group_count];
}

/* Returns false if the queue lacks a resource that is asked for. */
static bool begin_walk(struct walk *walk)
{
    struct session *session = walk->joint->session;
    const pb_workload *spec = walk->unit->workload->spec;

    walk->queue = walk->unit->workload->queue;
    walk->slot_count = spec->n_pod_sets * walk->queue->group_count;
    walk->asks = ARENA_ARRAY(session->scratch, struct asks, walk->slot_count);
    walk->rows = ARENA_ARRAY(session->scratch, uint32_t, walk->slot_count);
    if (walk->unit->part->kind == PART_UNPLACED)
        return true;

    for (size_t i = 0; i < spec->n_pod_sets; i++) {
        const pb_pod_set *set = spec->pod_sets[i];

        if (demand_uncovered(session, walk->queue, set, demand_count(set, walk->shrink)) != NONE)
            return false;
    }
    for (size_t slot = 0; slot < walk->slot_count; slot++)
        walk->asks[slot] = demand_in_group(session, group_of(walk, slot), set_of(walk, slot),
                                           demand_count(set_of(walk, slot), walk->shrink));
    return true;
}

static uint32_t level_of(const struct queue *queue, const struct usage *usage)
{
    uint32_t level = 0;

    VECTOR_EACH (entry, usage)
        level = (uint32_t)amount_max(level, quota_reach(queue, entry->cell, entry->amount).level);
    return level;
}

/* A group's pods do not say in which flavor they run, and count in the first whose labels their
 * node has. So a flavor whose nodes all count as an earlier one's would never fill up. */
static bool is_shadowed(const struct walk *walk, const struct resource_group *group, uint32_t row)
{
    const struct model *model = walk->joint->session->model;
    const pb_flavor *flavor = model->flavors.items[group->flavors[row]];

    for (uint32_t i = 0; i < row && walk->unit->part->origin->spec->group != NULL; i++) {
        if (flavor_suits_labels(model->flavors.items[group->flavors[i]], flavor->node_labels,
                                flavor->n_node_labels))
            return true;
    }
    return false;
}

/* Sets *more to the usage with the slot's asks in the flavor, if that is within reach. */
static bool try_row(struct walk *walk, size_t slot, uint32_t row, const struct usage *usage,
                    struct usage *more)
{
    struct session *session = walk->joint->session;
    const struct resource_group *group = group_of(walk, slot);

    walk->steps++;
    VECTOR_EACH (ask, &walk->asks[slot]) {
        const uint32_t cell = ask_cell(group, row, *ask);
        const int64_t amount = amount_add(ask->amount, usage_amount(usage, cell));

        if (quota_never_holds(walk->queue, cell, amount) ||
            (walk->must_be_free && amount > quota_available(walk->queue, cell)))
            return false;
    }
    if (is_shadowed(walk, group, row) ||
        !demand_suits(session, walk->unit->workload, set_of(walk, slot), group->flavors[row], NULL))
        return false;

    *more = usage_copy(session->scratch, usage);
    VECTOR_EACH (ask, &walk->asks[slot])
        usage_add(session->scratch, more, ask_cell(group, row, *ask), ask->amount);
    walk->rows[slot] = row;
    return true;
}

static struct assignment assignment_of(const struct walk *walk, const struct usage *usage)
{
    return (struct assignment){
        .mode = MODE_FIT,
        .shrink = walk->shrink,
        .level = level_of(walk->queue, usage),
        .usage = *usage,
        .slot_count = walk->slot_count,
        .rows = arena_copy(walk->joint->session->scratch, walk->rows,
                           walk->slot_count * sizeof *walk->rows),
    };
}

static bool is_over(const struct walk *walk)
{
    return walk->options.count >= walk->limit || walk->steps > walk->slot_count + STEP_LIMIT;
}

static void descend(struct walk *walk, size_t slot, const struct usage *usage)
{
    while (slot < walk->slot_count && walk->asks[slot].count == 0)
        walk->rows[slot++] = NONE;
    if (slot == walk->slot_count) {
        VECTOR_PUSH(walk->joint->session->scratch, &walk->options, assignment_of(walk, usage));
        return;
    }

    const size_t count = group_of(walk, slot)->flavor_count;
    for (size_t i = 0; i < count && !is_over(walk); i++) {
        struct usage more;

        if (try_row(walk, slot, (uint32_t)((walk->first_row + i) % count), usage, &more))
            descend(walk, slot + 1, &more);
    }
}

struct options options_of(struct joint *joint, const struct unit *unit, uint32_t shrink,
                          bool must_be_free)
{
    struct walk walk = {joint, unit, .shrink = shrink, must_be_free, .limit = OPTION_LIMIT};
    const struct usage none = {0};

    if (!begin_walk(&walk))
        return walk.options;
    descend(&walk, 0, &none);
    if (!is_over(&walk))
        return walk.options;

    /* A walk that is cut short has varied only the last sets. So that no flavor goes untried, each
     * is also put first for all sets at once. */
    size_t most_flavors = 0;
    for (size_t i = 0; i < walk.queue->group_count; i++)
        most_flavors =
            (size_t)amount_max((int64_t)most_flavors, (int64_t)walk.queue->groups[i].flavor_count);
    for (walk.first_row = 1; walk.first_row < most_flavors; walk.first_row++) {
        walk.steps = 0;
        walk.limit = walk.options.count + 1;
        descend(&walk, 0, &none);
    }
    return walk.options;
}

struct assignment option_nearest(struct joint *joint, const struct unit *unit)
{
    struct walk walk = {joint, unit};
    struct usage usage = {0};

    if (!begin_walk(&walk))
        return (struct assignment){MODE_NO};
    for (size_t slot = 0; slot < walk.slot_count; slot++) {
        struct usage best = usage;
        uint32_t best_level = UINT32_MAX;

        for (uint32_t row = 0; row < group_of(&walk, slot)->flavor_count && best_level > 0; row++) {
            struct usage more;

            if (try_row(&walk, slot, row, &usage, &more) &&
                level_of(walk.queue, &more) < best_level) {
                best = more;
                best_level = level_of(walk.queue, &more);
            }
        }
        usage = best;
    }
    return (struct assignment){MODE_FIT, .level = level_of(walk.queue, &usage), .usage = usage};
}
