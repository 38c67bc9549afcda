#include "engine/joint/quarries.h"

#include "engine/joint/seats.h"
#include "engine/joint/story.h"
#include "engine/joint/tenants.h"

enum {
    MANY_IN = 32 /* if one in so many workloads is a quarry, a pass over all beats sorting */
};

struct ranked {
    struct unit *unit;
    const struct queue *queue;
};

struct ranked_list {
    VECTOR_OF(struct ranked);
};

/* All that ran when the cycle began, the cheapest first by what they cost when it was made. */
struct price_list {
    struct ranked_list *of_queue; /* by queue */
    struct ranked_list *of_tree;  /* by the queue that is its root */
    size_t count;
};

static bool could_help(const struct hunt *hunt, const struct unit *tenant)
{
    if (usage_overlaps(&hunt->seating->option->usage, tenant->usage))
        return true;
    for (size_t i = 0; i < hunt->seating->parties.count && hunt->lacks_nodes; i++) {
        VECTOR_EACH (pod, &tenant->pods) {
            if (hunt->seating->is_entangled || seats_are_open(&hunt->seats[i], (*pod)->node->index))
                return true;
        }
    }
    return false;
}

/* A test on a queue as a whole, which saves walking its tenants. */
static bool may_have_quarries(const struct joint *joint, const struct unit *unit,
                              const struct queue *queue)
{
    const pb_queue *own = unit->workload->queue->spec;
    const Berth__V1__Preemption policy =
        queue == unit->workload->queue ? own->preempt_within_queue : own->reclaim_within_cohort;

    if (story_is_about(joint, unit))
        return true;
    return joint->tenants[queue->index].count > 0 && policy != PB_ENUM(PREEMPTION, UNSPECIFIED) &&
           (policy != PB_ENUM(PREEMPTION, LOWER_PRIORITY) ||
            joint->lowest_priority[queue->index] < unit->workload->priority);
}

static bool is_shielded(const struct hunt *hunt, const struct queue *queue)
{
    const struct queue *own = hunt->seating->unit->workload->queue;

    return queue != own && !quota_is_over_in(queue, &hunt->contested) &&
           !story_is_about(hunt->joint, hunt->seating->unit);
}

static bool is_worth_a_look(const struct hunt *hunt, const struct queue *queue)
{
    return !is_shielded(hunt, queue) && may_have_quarries(hunt->joint, hunt->seating->unit, queue);
}

/* Returns whether it is a quarry. */
static bool look_at(struct hunt *hunt, struct unit *tenant)
{
    struct joint *joint = hunt->joint;
    struct arena *scratch = joint->session->scratch;
    struct quarry quarry;

    if (!unit_is_tenant(tenant) || tenant->is_seized ||
        tenant->part->origin == hunt->seating->unit->part->origin || !could_help(hunt, tenant))
        return false;

    const enum fate fate = hunt_judge(hunt, tenant, &quarry);
    story_note_fate(joint, hunt->seating->unit, tenant, fate == FATE_OPEN ? FATE_NOT_ENOUGH : fate);
    joint->search_steps++;
    hunt->setback.met_settled_plans |= fate == FATE_SETTLED;
    if (fate != FATE_OPEN)
        return false;

    quarry_price(joint, &quarry);
    hunt->has_borrowers_terms |= quarry.rule != EVICT_IN_QUEUE && !quarry.is_owed;
    VECTOR_PUSH(scratch, &hunt->quarries, arena_copy(scratch, &quarry, sizeof quarry));
    return true;
}

bool quarries_may_exist(const struct joint *joint, const struct unit *unit)
{
    VECTOR_EACH (queue, &unit->workload->queue->tree->nodes) {
        if (may_have_quarries(joint, unit, *queue))
            return true;
    }
    return false;
}

/* Looking at a tenant is mostly waiting for memory, which this lets many do at once. */
static void fetch_ahead(const struct unit_list *tenants)
{
    VECTOR_EACH (entry, tenants) {
        const struct unit *tenant = *entry;

        __builtin_prefetch(&tenant->part->origin);
        __builtin_prefetch(&tenant->part->is_firm);
        __builtin_prefetch(&tenant->workload->priority);
        __builtin_prefetch(&tenant->workload->holds);
        __builtin_prefetch(&tenant->cpu_work);
        __builtin_prefetch(tenant->usage->items);
    }
}

void quarries_find_all(struct hunt *hunt)
{
    VECTOR_EACH (queue, &hunt->seating->unit->workload->queue->tree->nodes) {
        if (!is_worth_a_look(hunt, *queue))
            continue;
        fetch_ahead(&hunt->joint->tenants[(*queue)->index]);
        VECTOR_EACH (tenant, &hunt->joint->tenants[(*queue)->index])
            look_at(hunt, *tenant);
    }
}

/* Of equals, what was decided last or is last in line goes first. */
static int compare_quarries(const void *left, const void *right, void *frame)
{
    const struct quarry *a = *(struct quarry *const *)left;
    const struct quarry *b = *(struct quarry *const *)right;
    const int order = toll_compare(&a->toll, &b->toll);

    if (order != 0)
        return order;
    if (a->unit->turn != b->unit->turn)
        return COMPARE(b->unit->turn, a->unit->turn);
    return ask_workload_order(frame, b->unit->workload, a->unit->workload);
}

/* The price list */

static struct ranked_list *ranked_in_tree(const struct price_list *prices,
                                          const struct queue *queue)
{
    return &prices->of_tree[queue->tree->nodes.items[0]->index];
}

/* Those that are evicted are in it too, as their plans may be undone. */
static struct price_list *list_prices(struct joint *joint)
{
    struct session *session = joint->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    struct price_list *prices = ARENA_NEW(session->arena, struct price_list);
    struct quarry_list all = {0};

    VECTOR_EACH (workload, &session->model->workloads) {
        struct quarry quarry = {unit_of(joint, workload)};
        if (quarry.unit->state != UNIT_RUNNING && quarry.unit->state != UNIT_EVICTED)
            continue;

        quarry_price(joint, &quarry);
        VECTOR_PUSH(session->scratch, &all, arena_copy(session->scratch, &quarry, sizeof quarry));
    }
    VECTOR_SORT(&all, compare_quarries, (void *)session->frame);

    prices->of_queue =
        ARENA_ARRAY(session->arena, struct ranked_list, session->model->queues.count);
    prices->of_tree = ARENA_ARRAY(session->arena, struct ranked_list, session->model->queues.count);
    VECTOR_EACH (quarry, &all) {
        const struct ranked ranked = {(*quarry)->unit, (*quarry)->unit->workload->queue};

        ranked.unit->place_by_price = (uint32_t)prices->count++;
        VECTOR_PUSH(session->arena, &prices->of_queue[ranked.queue->index], ranked);
        VECTOR_PUSH(session->arena, ranked_in_tree(prices, ranked.queue), ranked);
    }
    arena_rewind(session->scratch, mark);
    return prices;
}

static const struct price_list *prices_of(struct joint *joint)
{
    if (joint->prices == NULL)
        joint->prices = list_prices(joint);
    return joint->prices;
}

/* Puts those that run in the order of the price list, after the others. Unless they have become
 * dearer or cheaper since, that is the right one. Returns whether it is. */
static bool sort_as_listed(struct hunt *hunt)
{
    struct session *session = hunt->joint->session;
    const size_t place_count = prices_of(hunt->joint)->count;
    const struct arena_mark mark = arena_mark(session->scratch);
    struct quarry **by_place = ARENA_ARRAY(session->scratch, struct quarry *, place_count);
    struct quarry_list sorted = {hunt->quarries.items};

    VECTOR_EACH (quarry, &hunt->quarries) {
        if ((*quarry)->unit->state == UNIT_RUNNING)
            by_place[(*quarry)->unit->place_by_price] = *quarry;
        else
            sorted.items[sorted.count++] = *quarry;
    }
    VECTOR_SORT(&sorted, compare_quarries, (void *)session->frame);
    for (size_t place = 0; place < place_count; place++) {
        if (by_place[place] != NULL)
            sorted.items[sorted.count++] = by_place[place];
    }
    arena_rewind(session->scratch, mark);

    for (size_t i = 1; i < sorted.count; i++) {
        if (compare_quarries(&sorted.items[i - 1], &sorted.items[i], (void *)session->frame) > 0)
            return false;
    }
    return true;
}

void quarries_rank(struct hunt *hunt)
{
    const struct session *session = hunt->joint->session;
    const bool are_many = hunt->quarries.count * MANY_IN >= session->model->workloads.count;

    if (are_many)
        prices_of(hunt->joint); /* on either path, as it matters to shortlists when it is made */
    if (!are_many || session->skips_shortcuts || !sort_as_listed(hunt))
        VECTOR_SORT(&hunt->quarries, compare_quarries, (void *)session->frame);
    for (uint32_t i = 0; i < hunt->quarries.count; i++)
        hunt->quarries.items[i]->rank = i;
}

/* Shortlists */

/* Each of these returns whether it has found as many as it may. */

static bool find_first(struct hunt *hunt, const struct ranked_list *list, const struct queue *but,
                       size_t size)
{
    size_t found = 0;

    for (size_t i = 0; i < list->count && found < size; i++) {
        const struct ranked *ranked = &list->items[i];

        if (ranked->queue != but && is_worth_a_look(hunt, ranked->queue) &&
            tenant_overdraft(hunt->joint, ranked->unit) == 0)
            found += look_at(hunt, ranked->unit);
    }
    return found == size;
}

static bool find_latest(struct hunt *hunt, size_t size)
{
    const struct joint *joint = hunt->joint;
    size_t found = 0;

    for (size_t i = joint->arrivals.count; i-- > 0 && found < size;) {
        const struct arrival *arrival = &joint->arrivals.items[i];
        const struct queue *queue = arrival->unit->workload->queue;

        if (arrival->turn <= joint->last_evicting_turn && !hunt->looks_ahead)
            break; /* the rest are settled */
        if (arrival->turn == arrival->unit->turn &&
            queue->tree == hunt->seating->unit->workload->queue->tree &&
            is_worth_a_look(hunt, queue))
            found += look_at(hunt, arrival->unit);
    }
    return found == size;
}

bool quarries_find_cheapest(struct hunt *hunt, size_t size)
{
    const struct price_list *prices = prices_of(hunt->joint);
    const struct queue *own = hunt->seating->unit->workload->queue;

    bool has_more = find_latest(hunt, size);
    has_more |= find_first(hunt, &prices->of_queue[own->index], NULL, size);
    has_more |= find_first(hunt, ranked_in_tree(prices, own), own, size);
    return has_more;
}
