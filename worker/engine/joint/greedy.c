/* Victims for nodes first, since only some will do there, and then for the quota that is left. */

#include "base/heap.h"
#include "engine/joint/gather.h"
#include "engine/joint/scope.h"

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
        scope_take(scope, next->quarry);
    return hunt->taken.count > before;
}

static bool attempt(const struct scope *scope)
{
    struct hunt *hunt = scope->hunt;
    const struct arena_mark mark = arena_mark(hunt->joint->session->scratch);
    bool works = !hunt_is_out_of_steps(hunt) && (!hunt->lacks_nodes || scope_free_nodes(scope));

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

void gather_greedily(struct hunt *hunt)
{
    struct scope scope = {hunt, .keeps_budgets = true};

    if (attempt_lowest(scope) || hunt->joint->form->snapshot->n_disruption_budgets == 0)
        return;
    scope.keeps_budgets = false;
    attempt_lowest(scope);
}
