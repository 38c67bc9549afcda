/* Victims for nodes first, since only some will do there, and then for the quota that is left. */

#include "base/heap.h"
#include "engine/joint/gather.h"

/* Which quarries one attempt may take. */
struct scope {
    struct hunt *hunt;
    int64_t top_priority;
    bool keeps_budgets;
    bool takes_conditions;
    struct quarry_list *on_node; /* by node, the cheapest first; NULL if nodes are not lacking */
};

/* What one node's cheapest victims cost for each seat that they free. */
struct offer {
    uint32_t node;
    double per_seat[4];
};

static bool take(const struct scope *scope, struct quarry *quarry)
{
    struct hunt *hunt = scope->hunt;

    if (quarry->toll.top_priority > scope->top_priority ||
        (quarry->needs_nominal && !scope->takes_conditions) || !hunt_take(hunt, quarry))
        return false;
    if (!scope->keeps_budgets || hunt->overdraft == 0)
        return true;
    hunt_spare(hunt, quarry);
    return false;
}

/* Takes victims on the node until the party has more seats. If it gets none, it takes nobody. */
static bool free_a_seat(const struct scope *scope, size_t party, uint32_t node)
{
    struct hunt *hunt = scope->hunt;
    const struct seat_count *seats = &hunt->seats[party];
    const size_t before = hunt->taken.count;
    const double had = seats->on_node[node];

    for (size_t i = 0; i < scope->on_node[node].count && seats->on_node[node] == had; i++)
        take(scope, scope->on_node[node].items[i]);
    if (seats->on_node[node] == had) {
        hunt_spare_from(hunt, before);
        return false;
    }

    /* The last was needed. One that is taken again goes to the end, past those still to be seen. */
    for (size_t at = hunt->taken.count - 1; at-- > before;) {
        struct quarry *quarry = hunt->taken.items[at];
        if (hunt_goes_with_another(hunt, quarry))
            continue;

        hunt_spare(hunt, quarry);
        if (seats->on_node[node] == had)
            hunt_take_regardless(hunt, quarry);
    }
    return true;
}

static bool make_offer(const struct scope *scope, size_t party, double wanted, struct offer *offer)
{
    struct hunt *hunt = scope->hunt;
    const size_t before = hunt->taken.count;
    const int64_t overdraft = hunt->overdraft;
    const double had = hunt->seats[party].total;

    if (!free_a_seat(scope, party, offer->node))
        return false;

    const double gain = lesser(hunt->seats[party].total, wanted) - had;
    *offer = (struct offer){offer->node, {(double)(hunt->overdraft - overdraft) / gain}};
    for (size_t i = before; i < hunt->taken.count; i++) {
        const struct toll *toll = &hunt->taken.items[i]->toll;

        offer->per_seat[1] += (double)toll->gpu_work / gain;
        offer->per_seat[2] += (double)toll->cpu_work / gain;
        offer->per_seat[3] += (double)toll->evicted / gain;
    }
    hunt_spare_from(hunt, before);
    return true;
}

static int compare_offers(const void *left, const void *right, void *unused)
{
    const struct offer *a = left;
    const struct offer *b = right;

    (void)unused;
    for (size_t i = 0; i < COUNT_OF(a->per_seat); i++) {
        if (a->per_seat[i] != b->per_seat[i])
            return COMPARE(a->per_seat[i], b->per_seat[i]);
    }
    return COMPARE(a->node, b->node);
}

/* Offers go stale as victims are taken, so the best is made again before it is accepted. */
static bool free_seats(const struct scope *scope, size_t party, double wanted)
{
    struct hunt *hunt = scope->hunt;
    struct session *session = hunt->joint->session;
    struct heap offers = {session->scratch, compare_offers};
    struct offer *best;

    for (uint32_t node = 0; node < session->cluster->nodes.count; node++) {
        struct offer offer = {node};

        if (hunt->seats[party].total < wanted && hunt->seats[party].is_open[node] &&
            make_offer(scope, party, wanted, &offer))
            heap_push(&offers, arena_copy(session->scratch, &offer, sizeof offer));
    }
    while (hunt->seats[party].total < wanted && !hunt_is_out_of_steps(hunt) &&
           (best = heap_pop(&offers)) != NULL) {
        if (!make_offer(scope, party, wanted, best))
            continue;
        if (offers.count == 0 || compare_offers(best, offers.items[0], NULL) <= 0)
            free_a_seat(scope, party, best->node);
        heap_push(&offers, best);
    }
    return hunt->seats[party].total >= wanted;
}

/* Pods of several kinds may count the same room, and other pods can be in the way without taking
 * any. So where enough seats are not enough, it frees ever more, and at last all that it may. */
static bool free_nodes(const struct scope *scope)
{
    struct hunt *hunt = scope->hunt;
    const struct seating *seating = hunt->seating;
    bool has_more = true;

    for (size_t spare = 0; has_more && spare <= 4 * seating->pod_count; spare = 2 * spare + 1) {
        has_more = false;
        for (size_t party = 0; party < seating->parties.count; party++)
            has_more |=
                free_seats(scope, party, (double)(seating->parties.items[party].count + spare));
        if (hunt_has_nodes(hunt))
            return true;
        if (seating_is_plain(seating) || hunt_is_out_of_steps(hunt))
            return false;
    }
    VECTOR_EACH (quarry, &hunt->quarries)
        take(scope, *quarry);
    return hunt_has_nodes(hunt);
}

/* A quarry, and the work that is lost with it for each part of the shortage that it makes up. */
struct bargain {
    struct quarry *quarry;
    double price[2];
};

static double relief_by(const struct usage *shortage, const struct unit *unit)
{
    double relief = 0;

    VECTOR_EACH (entry, shortage)
        relief += lesser(1, (double)usage_amount(unit->usage, entry->cell) / (double)entry->amount);
    return relief;
}

static struct usage shortage_of(struct hunt *hunt)
{
    struct usage shortage = {0};

    VECTOR_EACH (need, &hunt->seating->option->usage) {
        const struct cell_amount lack = {need->cell, hunt_shortage(hunt, *need)};

        if (lack.amount > 0)
            VECTOR_PUSH(hunt->joint->session->scratch, &shortage, lack);
    }
    return shortage;
}

static int compare_bargains(const void *left, const void *right, void *unused)
{
    const struct bargain *a = left;
    const struct bargain *b = right;

    (void)unused;
    if ((a->quarry->toll.overdraft > 0) != (b->quarry->toll.overdraft > 0))
        return a->quarry->toll.overdraft > 0 ? 1 : -1;
    for (size_t i = 0; i < COUNT_OF(a->price); i++) {
        if (a->price[i] != b->price[i])
            return COMPARE(a->price[i], b->price[i]);
    }
    return COMPARE(a->quarry->rank, b->quarry->rank);
}

/* Returns whether it took any. What is short changes as it goes, if a victim brings a condition. */
static bool take_bargains(const struct scope *scope)
{
    struct hunt *hunt = scope->hunt;
    struct arena *scratch = hunt->joint->session->scratch;
    const struct usage shortage = shortage_of(hunt);
    struct heap bargains = {scratch, compare_bargains};
    const size_t before = hunt->taken.count;
    const struct bargain *next;

    VECTOR_EACH (entry, &hunt->quarries) {
        const struct toll *toll = &(*entry)->toll;
        if (toll->top_priority > scope->top_priority || (*entry)->is_taken)
            continue;

        const double relief = relief_by(&shortage, (*entry)->unit);
        if (relief > 0) {
            const struct bargain bargain = {
                *entry, {(double)toll->gpu_work / relief, (double)toll->cpu_work / relief}};

            heap_push(&bargains, arena_copy(scratch, &bargain, sizeof bargain));
        }
    }
    hunt->joint->search_steps += (int64_t)bargains.count;
    while (!hunt_has_quota(hunt) && (next = heap_pop(&bargains)) != NULL)
        take(scope, next->quarry);
    return hunt->taken.count > before;
}

static bool attempt(const struct scope *scope)
{
    struct hunt *hunt = scope->hunt;
    const struct arena_mark mark = arena_mark(hunt->joint->session->scratch);
    bool works = !hunt_is_out_of_steps(hunt) && (!hunt->lacks_nodes || free_nodes(scope));

    while (works && !hunt_has_quota(hunt))
        works = take_bargains(scope);
    works = works && hunt_has_nodes(hunt); /* a victim may have been another pod's anchor */
    if (works)
        hunt_consider(hunt);
    hunt_spare_from(hunt, 0);
    arena_rewind(hunt->joint->session->scratch, mark);
    return works;
}

static bool attempt_up_to(struct scope scope, int64_t top_priority)
{
    bool has_conditions = false;

    scope.top_priority = top_priority;
    VECTOR_EACH (quarry, &scope.hunt->quarries)
        has_conditions |= (*quarry)->needs_nominal && (*quarry)->toll.top_priority <= top_priority;

    const bool works = attempt(&scope);
    scope.takes_conditions = true;
    return (has_conditions && attempt(&scope)) || works;
}

static int compare_priorities(const void *left, const void *right, void *unused)
{
    (void)unused;
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Bisects on the priorities that there are, trying the lowest first as it mostly serves. */
static bool attempt_lowest(struct scope scope)
{
    struct hunt *hunt = scope.hunt;
    VECTOR(int64_t) tops = {0};
    size_t count = 0;

    VECTOR_EACH (quarry, &hunt->quarries) {
        if (tops.count == 0 || tops.items[tops.count - 1] != (*quarry)->toll.top_priority)
            VECTOR_PUSH(hunt->joint->session->scratch, &tops, (*quarry)->toll.top_priority);
    }
    VECTOR_SORT(&tops, compare_priorities, NULL);
    VECTOR_EACH (top, &tops) {
        if (count == 0 || tops.items[count - 1] != *top)
            tops.items[count++] = *top;
    }

    size_t low = 0;
    size_t high = count;
    for (size_t next = 0; low < high; next = low + (high - low) / 2) {
        if (attempt_up_to(scope, tops.items[next]))
            high = next;
        else
            low = next + 1;
    }
    return high < count;
}

static struct quarry_list *list_by_node(const struct hunt *hunt)
{
    struct session *session = hunt->joint->session;
    struct quarry_list *lists =
        ARENA_ARRAY(session->scratch, struct quarry_list, session->cluster->nodes.count);

    VECTOR_EACH (quarry, &hunt->quarries) {
        const struct unit_list *dependents = &(*quarry)->dependents;

        for (size_t i = 0; i <= dependents->count; i++) {
            const struct unit *unit = i == 0 ? (*quarry)->unit : dependents->items[i - 1];

            VECTOR_EACH (pod, &unit->pods) {
                struct quarry_list *list = &lists[(*pod)->node->index];

                if (list->count == 0 || list->items[list->count - 1] != *quarry)
                    VECTOR_PUSH(session->scratch, list, *quarry);
            }
        }
    }
    return lists;
}

void gather_greedily(struct hunt *hunt)
{
    struct scope scope = {hunt, .keeps_budgets = true};

    if (hunt->lacks_nodes)
        scope.on_node = list_by_node(hunt);
    if (attempt_lowest(scope) || hunt->joint->form->snapshot->n_disruption_budgets == 0)
        return;
    scope.keeps_budgets = false;
    attempt_lowest(scope);
}
