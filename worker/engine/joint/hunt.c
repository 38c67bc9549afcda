#include "engine/joint/hunt.h"

#include "engine/joint/quarries.h"
#include "engine/joint/reservations.h"
#include "engine/joint/seats.h"
#include "engine/joint/tenants.h"

enum {
    SHORTLIST_BASE = 16, /* the first has so many, and one more for each pod */
    SHORTLIST_GROWTH = 4,
};

static int64_t steps_to_move(const struct unit *unit)
{
    return 1 + (int64_t)unit->pods.count;
}

static void seize(struct hunt *hunt, struct unit *unit)
{
    hunt->overdraft += tenant_overdraft(hunt->joint, unit);
    seats_vacate(hunt, unit);
    hunt->joint->search_steps += steps_to_move(unit);
}

static void put_back(struct hunt *hunt, struct unit *unit)
{
    seats_refill(hunt, unit);
    hunt->overdraft -= tenant_overdraft(hunt->joint, unit);
    hunt->joint->search_steps += steps_to_move(unit);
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
    hunt->setback.search_was_cut_short = hunt->joint->search_steps > hunt->last_step;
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

static bool has_room_on_no_condition(struct hunt *hunt)
{
    const size_t on_condition = hunt->taken_on_condition;

    hunt->taken_on_condition = 0;
    const bool has_room = has_seats(hunt) && hunt_has_quota(hunt);
    hunt->taken_on_condition = on_condition;
    return has_room;
}

/* Whether all quarries together would make the room, if no rule kept any from being taken. Room
 * only grows with each, so the first few can tell; the steps are those of all. */
static bool is_worth_searching(struct hunt *hunt)
{
    struct joint *joint = hunt->joint;
    int64_t steps = joint->search_steps;
    bool is_enough = false;

    VECTOR_EACH (quarry, &hunt->quarries) {
        steps += 2 * steps_to_move((*quarry)->unit);
        if ((*quarry)->unit->is_seized || (is_enough && !joint->session->skips_shortcuts))
            continue;
        hunt_take_regardless(hunt, *quarry);
        is_enough = has_room_on_no_condition(hunt);
    }
    hunt_spare_from(hunt, 0);
    joint->search_steps = steps;
    return is_enough;
}

/* Forgets any earlier search, but for its setback. */
static void begin_search(struct hunt *hunt, int64_t steps_allowed)
{
    *hunt = (struct hunt){
        hunt->joint,
        hunt->seating,
        hunt->looks_ahead,
        hunt->displaces_by_right_alone,
        hunt->limits,
        .last_step = amount_add(hunt->joint->search_steps, steps_allowed),
        .setback = hunt->setback,
    };
    hunt->setback.search_was_cut_short = false;
    seats_count(hunt);
    survey_need(hunt);
}

static bool search_quarries(struct hunt *hunt)
{
    struct session *session = hunt->joint->session;

    if (hunt->quarries.count == 0)
        return false;
    hunt->setback.sought_victims = true;
    hunt->taken.items = ARENA_ARRAY(session->scratch, struct quarry *, hunt->quarries.count);
    hunt->best.items = ARENA_ARRAY(session->scratch, struct quarry *, hunt->quarries.count);
    seats_prepare(hunt);
    if (!is_worth_searching(hunt))
        return false;

    quarries_rank(hunt);
    first_panelist(session->frame, ASK_EVICTIONS)->answer.evictions->search(hunt);
    hunt_spare_from(hunt, 0);
    if (hunt->best_nodes != NULL)
        hunt->seating->nodes = hunt->best_nodes;
    return hunt->best.count > 0;
}

static bool search_all(struct hunt *hunt, int64_t steps_allowed)
{
    if (steps_allowed < 0) {
        hunt->setback.search_was_cut_short = true;
        return false;
    }
    begin_search(hunt, steps_allowed);
    quarries_find_all(hunt);
    return search_quarries(hunt);
}

static int64_t steps_in_reserve(const struct hunt *hunt)
{
    return hunt->limits->search_steps - hunt->joint->reserve_spent;
}

/* Once the cycle's steps are spent, a search looks at the cheapest quarries only, and at more if
 * those do not do. That draws on a reserve of as many steps, unless a shortlist brings victims: so
 * the work is bounded, and yet any number of preemptors can be served. Only a search among all can
 * tell that a disruption budget has to be broken, or that nothing helps. */
static bool search_shortlists(struct hunt *hunt)
{
    struct joint *joint = hunt->joint;
    size_t size = SHORTLIST_BASE + hunt->seating->pod_count;

    for (bool has_more = true; has_more && steps_in_reserve(hunt) >= 0; size *= SHORTLIST_GROWTH) {
        const struct arena_mark mark = arena_mark(joint->session->scratch);
        const int64_t before = joint->search_steps;

        begin_search(hunt, steps_in_reserve(hunt));
        has_more = quarries_find_cheapest(hunt, size);
        if (search_quarries(hunt) && hunt->best_toll.overdraft == 0)
            return true;
        joint->reserve_spent += joint->search_steps - before;
        arena_rewind(joint->session->scratch, mark);
    }

    const int64_t before = joint->search_steps;
    const bool has_found = search_all(hunt, steps_in_reserve(hunt));
    joint->reserve_spent += joint->search_steps - before;
    return has_found;
}

bool hunt_run(struct hunt *hunt)
{
    struct joint *joint = hunt->joint;
    const struct unit *unit = hunt->seating->unit;

    hunt->limits = ask_eviction_limits(joint->session->frame);
    if (hunt->limits == NULL || unit->part->never_preempts ||
        !hunt_is_entitled(joint, unit->workload->queue, &hunt->seating->option->usage, false) ||
        !quarries_may_exist(joint, unit))
        return false;
    return search_all(hunt, hunt->limits->search_steps - joint->search_steps) ||
           (hunt->setback.search_was_cut_short && search_shortlists(hunt));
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
