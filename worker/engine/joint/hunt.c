#include "engine/joint/hunt.h"

#include "engine/joint/reservations.h"
#include "engine/joint/story.h"
#include "engine/joint/tenants.h"

int toll_compare(const struct toll *a, const struct toll *b)
{
    if (a->overdraft != b->overdraft)
        return COMPARE(a->overdraft, b->overdraft);
    if (a->top_priority != b->top_priority)
        return COMPARE(a->top_priority, b->top_priority);
    if (a->gpu_work != b->gpu_work)
        return COMPARE(a->gpu_work, b->gpu_work);
    if (a->cpu_work != b->cpu_work)
        return COMPARE(a->cpu_work, b->cpu_work);
    return a->evicted != b->evicted ? COMPARE(a->evicted, b->evicted)
                                    : COMPARE(a->displaced, b->displaced);
}

/* By its pods; or if the snapshot has none, by its quota. */
static struct cost size_of(const struct joint *joint, const struct unit *unit)
{
    const struct model *model = joint->session->model;
    struct cost size = {0};

    VECTOR_EACH (pod, &unit->pods)
        size = cost_add(size, 1, pod_cost(*pod));
    if (unit->pods.count > 0)
        return size;

    VECTOR_EACH (entry, unit->usage) {
        const char *name =
            cell_resource_name(model, unit->workload->queue->tree->cells.items[entry->cell]);

        if (resource_is_gpu(name))
            size.of[COST_GPU] += WHOLE_GPU * (double)entry->amount;
        else if (text_equal(name, cost_resource_name(COST_GPU)))
            size.of[COST_GPU] += (double)entry->amount;
        else if (text_equal(name, cost_resource_name(COST_CPU)))
            size.of[COST_CPU] += (double)entry->amount;
    }
    return size;
}

/* Work that has only just begun counts for a second, so that size still tells two apart. */
static void add_toll(const struct joint *joint, struct unit *unit, struct toll *toll)
{
    const int64_t started_ms = unit->workload->started_ms;

    if (unit->state != UNIT_RUNNING) {
        toll->displaced++;
        return;
    }
    if (!unit->knows_work) {
        const int64_t age_ms = started_ms != 0 ? joint->session->model->now_ms - started_ms : 0;
        const int64_t seconds = amount_max(1, age_ms / 1000);
        const struct cost size = size_of(joint, unit);

        unit->gpu_work = amount_multiply(amount_of(size.of[COST_GPU]), seconds);
        unit->cpu_work = amount_multiply(amount_of(size.of[COST_CPU]), seconds);
        unit->knows_work = true;
    }
    toll->top_priority = amount_max(toll->top_priority, unit->workload->priority);
    toll->gpu_work += unit->gpu_work;
    toll->cpu_work += unit->cpu_work;
}

static void price(struct joint *joint, struct quarry *quarry)
{
    quarry->dependents = tenant_dependents(joint, quarry->unit);
    quarry->toll = (struct toll){tenant_overdraft(joint, quarry->unit), INT64_MIN,
                                 .evicted = quarry->unit->state == UNIT_RUNNING};
    add_toll(joint, quarry->unit, &quarry->toll);
    VECTOR_EACH (dependent, &quarry->dependents)
        add_toll(joint, *dependent, &quarry->toll);
}

struct toll hunt_toll(const struct hunt *hunt)
{
    struct toll toll = {hunt->overdraft, INT64_MIN};

    VECTOR_EACH (entry, &hunt->taken) {
        const struct quarry *quarry = *entry;

        add_toll(hunt->joint, quarry->unit, &toll);
        toll.evicted += quarry->toll.evicted;
        VECTOR_EACH (dependent, &quarry->dependents) {
            if ((*dependent)->seized_by == quarry->unit)
                add_toll(hunt->joint, *dependent, &toll);
        }
    }
    return toll;
}

static void recount_seats(struct hunt *hunt, const struct unit *unit)
{
    for (size_t i = 0; i < hunt->seating->parties.count; i++) {
        const struct party *party = &hunt->seating->parties.items[i];
        struct seat_count *seats = &hunt->seats[i];

        VECTOR_EACH (pod, &unit->pods) {
            const struct node *node = (*pod)->node;
            if (!seats->is_open[node->index])
                continue;

            seats->total -= seats->on_node[node->index];
            seats->on_node[node->index] = node_seats(node, party->kind, ROOM_FUTURE);
            seats->total += seats->on_node[node->index];
        }
    }
    hunt->joint->search_steps += 1 + (int64_t)unit->pods.count;
}

static void seize(struct hunt *hunt, struct unit *unit)
{
    hunt->overdraft += tenant_overdraft(hunt->joint, unit);
    tenant_seize(hunt->joint, unit);
    recount_seats(hunt, unit);
}

static void put_back(struct hunt *hunt, struct unit *unit)
{
    tenant_put_back(hunt->joint, unit);
    hunt->overdraft -= tenant_overdraft(hunt->joint, unit);
    recount_seats(hunt, unit);
}

void hunt_take_regardless(struct hunt *hunt, struct quarry *quarry)
{
    quarry->is_taken = true;
    hunt->taken_on_condition += quarry->needs_nominal;
    hunt->taken.items[hunt->taken.count++] = quarry;
    seize(hunt, quarry->unit);
    VECTOR_EACH (dependent, &quarry->dependents) {
        if (!(*dependent)->is_seized) {
            seize(hunt, *dependent);
            (*dependent)->seized_by = quarry->unit;
        }
    }
}

bool hunt_take(struct hunt *hunt, struct quarry *quarry)
{
    if (quarry->unit->is_seized || !hunt_is_exposed(hunt, quarry))
        return false;
    hunt_take_regardless(hunt, quarry);
    if (!hunt->has_borrowers_terms || hunt_is_fair(hunt, false))
        return true;
    hunt_spare(hunt, quarry);
    return false;
}

void hunt_spare(struct hunt *hunt, struct quarry *quarry)
{
    size_t at = hunt->taken.count - 1;

    while (hunt->taken.items[at] != quarry)
        at--;
    VECTOR_REMOVE(&hunt->taken, at);
    quarry->is_taken = false;
    hunt->taken_on_condition -= quarry->needs_nominal;
    VECTOR_EACH (dependent, &quarry->dependents) {
        if ((*dependent)->seized_by == quarry->unit)
            put_back(hunt, *dependent);
    }
    put_back(hunt, quarry->unit);
}

void hunt_spare_from(struct hunt *hunt, size_t count)
{
    while (hunt->taken.count > count)
        hunt_spare(hunt, hunt->taken.items[hunt->taken.count - 1]);
}

int64_t hunt_shortage(struct hunt *hunt, struct cell_amount need)
{
    const struct unit *unit = hunt->seating->unit;
    const struct queue *queue = unit->workload->queue;
    int64_t room = reservations_leave(hunt->joint, queue, need.cell);

    if (hunt->taken_on_condition > 0 || unit->part->never_borrows)
        room = amount_min(room, queue->quotas[need.cell].total - quota_used(queue, need.cell));
    return need.amount > 0 ? amount_max(0, amount_add(need.amount, -room)) : 0;
}

bool hunt_has_quota(struct hunt *hunt)
{
    VECTOR_EACH (need, &hunt->seating->option->usage) {
        if (hunt_shortage(hunt, *need) > 0)
            return false;
    }
    return true;
}

static bool has_seats(const struct hunt *hunt)
{
    for (size_t i = 0; i < hunt->seating->parties.count; i++) {
        if (hunt->seats[i].total < hunt->seating->parties.items[i].count)
            return false;
    }
    return true;
}

bool hunt_has_nodes(struct hunt *hunt)
{
    const struct seating *seating = hunt->seating;

    if (!has_seats(hunt) || seating_is_plain(seating))
        return has_seats(hunt);
    hunt->joint->search_steps +=
        (int64_t)(seating->pod_count * (1 + hunt->joint->session->cluster->nodes.count / 32));
    return seating_fits(hunt->seating, ROOM_FUTURE);
}

bool hunt_is_out_of_steps(struct hunt *hunt)
{
    hunt->setback.search_was_cut_short = hunt->joint->search_steps > hunt->limits->search_steps;
    return hunt->setback.search_was_cut_short;
}

bool hunt_goes_with_another(const struct hunt *hunt, const struct quarry *quarry)
{
    const enum part_kind kind = quarry->unit->part->kind;
    const struct indexes *parts = &quarry->unit->part->origin->parts;

    if (kind == PART_CORE)
        return false;
    VECTOR_EACH (index, parts) {
        const struct unit *other = &hunt->joint->units[*index];

        if (other->is_seized && (other->part->kind == PART_CORE ||
                                 (other->part->kind == PART_GANG && kind == PART_EXTRA)))
            return true;
    }
    return false;
}

static int compare_dearest_first(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE((*(struct quarry *const *)right)->rank, (*(struct quarry *const *)left)->rank);
}

/* Returns whether it has spared any. */
static bool spare_the_needless(struct hunt *hunt)
{
    struct arena *scratch = hunt->joint->session->scratch;
    const struct arena_mark mark = arena_mark(scratch);
    struct quarry_list order = hunt->taken;
    const size_t before = hunt->taken.count;

    order.items = arena_copy(scratch, order.items, order.count * sizeof(struct quarry *));
    VECTOR_SORT(&order, compare_dearest_first, NULL);
    VECTOR_EACH (quarry, &order) {
        if (hunt_goes_with_another(hunt, *quarry))
            continue;
        hunt_spare(hunt, *quarry);
        if (!hunt_fits(hunt))
            hunt_take_regardless(hunt, *quarry);
    }
    arena_rewind(scratch, mark);
    return hunt->taken.count < before;
}

void hunt_consider(struct hunt *hunt)
{
    /* Sparing one can free its dependents, or lift a condition, so that more can be spared. */
    while (spare_the_needless(hunt))
        ;

    if (hunt->has_borrowers_terms && !hunt_is_fair(hunt, true))
        return;

    const struct toll toll = hunt_toll(hunt);
    if (hunt->limits->max_evictions > 0 &&
        (int64_t)hunt->joint->eviction_count + toll.evicted > hunt->limits->max_evictions) {
        hunt->setback.hit_eviction_cap = true;
        return;
    }
    if (hunt->taken.count == 0 ||
        (hunt->best.count > 0 && toll_compare(&toll, &hunt->best_toll) >= 0))
        return;

    hunt->best_toll = toll;
    hunt->best.count = hunt->taken.count;
    memcpy(hunt->best.items, hunt->taken.items, hunt->taken.count * sizeof(struct quarry *));
    if (hunt->seating->nodes != NULL)
        hunt->best_nodes = arena_copy(hunt->joint->session->outer_scratch, hunt->seating->nodes,
                                      hunt->seating->pods.count * sizeof(struct node *));
}

static void count_seats(struct hunt *hunt)
{
    struct session *session = hunt->joint->session;

    hunt->seats = ARENA_ARRAY(session->scratch, struct seat_count, hunt->seating->parties.count);
    for (size_t i = 0; i < hunt->seating->parties.count; i++) {
        const struct party *party = &hunt->seating->parties.items[i];
        struct seat_count *seats = &hunt->seats[i];

        seats->is_open = seating_open_nodes(hunt->seating, party);
        seats->on_node = ARENA_ARRAY(session->scratch, double, session->cluster->nodes.count);
        VECTOR_EACH (node, &session->cluster->nodes) {
            if (seats->is_open[node->index])
                seats->on_node[node->index] = node_seats(node, party->kind, ROOM_FUTURE);
            seats->total += seats->on_node[node->index];
        }
    }
}

static void survey_need(struct hunt *hunt)
{
    struct arena *scratch = hunt->joint->session->scratch;
    const struct queue *queue = hunt->seating->unit->workload->queue;
    const struct usage *usage = &hunt->seating->option->usage;

    hunt->lacks_nodes = !hunt_has_nodes(hunt);
    hunt->coverer = quota_coverer(scratch, queue, usage);
    hunt->could_be_within_nominal = true;
    VECTOR_EACH (need, usage) {
        if (need->amount > 0 && (hunt->lacks_nodes || hunt_shortage(hunt, *need) > 0))
            VECTOR_PUSH(scratch, &hunt->contested, *need);
        hunt->could_be_within_nominal &= need->amount <= queue->quotas[need->cell].total;
    }
}

static bool could_help(const struct hunt *hunt, const struct unit *tenant)
{
    if (usage_overlaps(&hunt->seating->option->usage, tenant->usage))
        return true;
    for (size_t i = 0; i < hunt->seating->parties.count && hunt->lacks_nodes; i++) {
        VECTOR_EACH (pod, &tenant->pods) {
            if (hunt->seating->is_entangled || hunt->seats[i].is_open[(*pod)->node->index])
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

static void find_quarries(struct hunt *hunt, const struct queue *queue)
{
    struct joint *joint = hunt->joint;
    struct arena *scratch = joint->session->scratch;

    VECTOR_EACH (entry, &joint->tenants[queue->index]) {
        struct unit *tenant = *entry;
        struct quarry quarry;
        if (!unit_is_tenant(tenant) || tenant->is_seized ||
            tenant->part->origin == hunt->seating->unit->part->origin || !could_help(hunt, tenant))
            continue;

        const enum fate fate = hunt_judge(hunt, tenant, &quarry);
        story_note_fate(joint, hunt->seating->unit, tenant,
                        fate == FATE_OPEN ? FATE_NOT_ENOUGH : fate);
        joint->search_steps++;
        hunt->setback.met_settled_plans |= fate == FATE_SETTLED;
        if (fate != FATE_OPEN)
            continue;
        price(joint, &quarry);
        hunt->has_borrowers_terms |= quarry.rule != EVICT_IN_QUEUE && !quarry.is_owed;
        VECTOR_PUSH(scratch, &hunt->quarries, arena_copy(scratch, &quarry, sizeof quarry));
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

/* Whether all quarries together would make the room, if no rule kept any from being taken. */
static bool is_worth_searching(struct hunt *hunt)
{
    VECTOR_EACH (quarry, &hunt->quarries) {
        if (!(*quarry)->unit->is_seized)
            hunt_take_regardless(hunt, *quarry);
    }

    const size_t on_condition = hunt->taken_on_condition;
    hunt->taken_on_condition = 0;
    const bool is_enough = hunt_has_quota(hunt) && has_seats(hunt);
    hunt->taken_on_condition = on_condition;
    hunt_spare_from(hunt, 0);
    return is_enough;
}

bool hunt_run(struct hunt *hunt)
{
    struct joint *joint = hunt->joint;
    struct session *session = joint->session;
    const struct unit *unit = hunt->seating->unit;
    const struct queue *own = unit->workload->queue;
    struct queue_list queues = {0};

    hunt->limits = ask_eviction_limits(session->frame);
    if (hunt->limits == NULL || unit->part->never_preempts ||
        !hunt_is_entitled(joint, own, &hunt->seating->option->usage, false))
        return false;
    VECTOR_EACH (node, &own->tree->nodes) {
        if (may_have_quarries(joint, unit, *node))
            VECTOR_PUSH(session->scratch, &queues, *node);
    }
    if (queues.count == 0 || hunt_is_out_of_steps(hunt))
        return false;

    count_seats(hunt);
    survey_need(hunt);
    VECTOR_EACH (queue, &queues) {
        if (!is_shielded(hunt, *queue))
            find_quarries(hunt, *queue);
    }
    hunt->setback.sought_victims = hunt->quarries.count > 0;
    hunt->taken.items = ARENA_ARRAY(session->scratch, struct quarry *, hunt->quarries.count);
    hunt->best.items = ARENA_ARRAY(session->scratch, struct quarry *, hunt->quarries.count);
    if (hunt->quarries.count == 0 || !is_worth_searching(hunt))
        return false;

    VECTOR_SORT(&hunt->quarries, compare_quarries, (void *)session->frame);
    for (uint32_t i = 0; i < hunt->quarries.count; i++)
        hunt->quarries.items[i]->rank = i;
    first_panelist(session->frame, ASK_EVICTIONS)->answer.evictions->search(hunt);
    hunt_spare_from(hunt, 0);
    if (hunt->best_nodes != NULL)
        hunt->seating->nodes = hunt->best_nodes;
    return hunt->best.count > 0;
}

void hunt_take_best(struct hunt *hunt)
{
    /* Those that have no dependents first, so that none is seized twice. */
    for (int with_dependents = 0; with_dependents <= 1; with_dependents++) {
        VECTOR_EACH (quarry, &hunt->best) {
            if (((*quarry)->dependents.count > 0) == with_dependents && !(*quarry)->unit->is_seized)
                hunt_take_regardless(hunt, *quarry);
        }
    }
}
