#include "engine/joint/turn.h"

#include "engine/admission/demand.h"
#include "engine/admission/waiting.h"
#include "engine/joint/eviction.h"
#include "engine/joint/options.h"
#include "engine/joint/reservations.h"
#include "engine/joint/story.h"
#include "engine/joint/tenants.h"

/* Units can have the right to each other's room in a ring. After so many losses one stops using it.
 */
enum {
    DISPLACEMENT_LIMIT = 2
};

enum means {
    MEANS_START,
    MEANS_PROMISE, /* of room that others are leaving anyway */
    MEANS_EVICT,
};

struct attempt {
    const struct assignment *option;
    enum means means;
    size_t position; /* of the option */
};

/* A group's further pods follow its gang, which is its first part; and all depend on its core. */
static bool group_has_enough(const struct joint *joint, const struct unit *unit)
{
    const struct origin *origin = unit->part->origin;
    const struct unit *first = &joint->units[origin->parts.items[0]];

    if (origin->core != NONE && joint->units[origin->core].state != UNIT_RUNNING)
        return false;
    return unit == first || first->part->kind != PART_GANG || first->state == UNIT_STARTED;
}

bool unit_may_try(const struct joint *joint, const struct unit *unit)
{
    return unit->state == UNIT_WAITING &&
           waiting_fault(joint->session, unit->workload, NULL) == REASON_NONE &&
           group_has_enough(joint, unit);
}

static bool may_evict(const struct joint *joint, const struct unit *unit)
{
    return !joint->is_last_pass && unit->times_displaced <= DISPLACEMENT_LIMIT &&
           !unit->kindred->would_evict_in_vain;
}

bool turn_has_quota(const struct seating *seating)
{
    const struct queue *queue = seating->unit->workload->queue;

    VECTOR_EACH (entry, &seating->option->usage) {
        if (seating->unit->part->never_borrows && entry->amount > 0 &&
            !quota_covers(queue, entry->cell, entry->amount))
            return false;
    }
    return reservations_leave_quota(seating->joint, queue, &seating->option->usage);
}

/* Its pods are seated. */
static void commit(const struct seating *seating, enum unit_state state)
{
    struct joint *joint = seating->joint;
    struct arena *arena = joint->session->arena;
    struct unit *unit = seating->unit;

    unit->state = state;
    unit->turn = ++joint->turns;
    unit->preemptor = NULL;
    unit->plan = plan_copy(arena, &(struct plan){unit->workload, *seating->option});
    unit->usage = &unit->plan->assignment.usage;
    VECTOR_EACH (pod, &seating->pods)
        VECTOR_PUSH(arena, &unit->pods, *pod);
    quota_charge(unit->workload->queue, unit->usage, CHARGE);
    if (state == UNIT_STARTED)
        quota_charge(joint->present[unit->workload->queue->index], unit->usage, CHARGE);
    tenant_add(joint, unit);
}

bool turn_start(struct seating *seating, bool on_its_nodes)
{
    struct session *session = seating->joint->session;
    const struct queue *present = seating->joint->present[seating->unit->workload->queue->index];
    const size_t mark = undo_mark(&session->undo);

    if (!turn_has_quota(seating) || quota_first_short(present, &seating->option->usage) != NULL ||
        !(on_its_nodes ? seating_repeat(seating, ROOM_IDLE) : seating_try(seating, ROOM_IDLE)))
        return false;
    cycle_keep(session, mark);
    commit(seating, UNIT_STARTED);
    return true;
}

bool turn_promise(struct seating *seating, bool on_its_nodes)
{
    struct undo_log *undo = &seating->joint->session->undo;
    const size_t mark = undo_mark(undo);

    if (!turn_has_quota(seating))
        return false;
    seating_look_ahead(seating);

    const size_t looked_ahead = undo_mark(undo);
    const bool fits =
        on_its_nodes ? seating_repeat(seating, ROOM_FUTURE) : seating_try(seating, ROOM_FUTURE);
    cycle_keep(seating->joint->session, looked_ahead);
    undo_rollback(undo, mark);
    if (fits)
        commit(seating, UNIT_PROMISED);
    return fits;
}

/* The queue's flavor fungibility, as an order. */
static int compare_attempts(const void *left, const void *right, void *queue_spec)
{
    const pb_queue *queue = queue_spec;
    const struct attempt *a = left;
    const struct attempt *b = right;
    const int by_level = COMPARE(a->option->level, b->option->level);
    const int by_means = COMPARE(a->means, b->means);
    const int by_position = COMPARE(a->position, b->position);

    if (queue->try_next_before_borrowing && queue->prefer_preempting_to_borrowing && by_level != 0)
        return by_level;
    if (by_means != 0 && !queue->preempt_before_trying_next)
        return by_means;
    if (by_level != 0 && queue->try_next_before_borrowing)
        return by_level;
    return by_position != 0 ? by_position : by_means;
}

static bool make_attempt(struct joint *joint, struct unit *unit, const struct attempt *attempt,
                         struct setback *setback)
{
    struct seating seating = seating_of(joint, unit, attempt->option);
    bool works;

    reservations_bind(joint, unit, &attempt->option->usage);
    if (attempt->means == MEANS_START)
        works = turn_start(&seating, false);
    else if (attempt->means == MEANS_PROMISE)
        works =
            unit->part->kind != PART_EXTRA && joint->has_leavers && turn_promise(&seating, false);
    else
        works = eviction_carry_out(&seating, setback);
    if (attempt->means == MEANS_START || works)
        story_tell_attempt(&seating);
    return works;
}

/* Whether the queue has no preference between two attempts that evict. */
static bool are_rivals(const pb_queue *queue, const struct attempt *a, const struct attempt *b)
{
    return a->means == MEANS_EVICT && b->means == MEANS_EVICT &&
           !queue->preempt_before_trying_next &&
           (a->option->level == b->option->level || !queue->try_next_before_borrowing);
}

/* NULL if none of them works. */
static const struct attempt *cheapest_of(struct joint *joint, struct unit *unit,
                                         const struct attempt *first, const struct attempt *end,
                                         struct setback *setback)
{
    const struct attempt *cheapest = NULL;
    struct toll least;

    for (const struct attempt *attempt = first; attempt != end; attempt++) {
        const struct arena_mark mark = arena_mark(joint->session->scratch);
        struct seating seating = seating_of(joint, unit, attempt->option);
        struct toll toll;

        reservations_bind(joint, unit, &attempt->option->usage);
        if (eviction_quote(&seating, &toll, setback) &&
            (cheapest == NULL || toll_compare(&toll, &least) < 0)) {
            cheapest = attempt;
            least = toll;
        }
        arena_rewind(joint->session->scratch, mark);
    }
    return cheapest;
}

static bool try_at_size(struct joint *joint, struct unit *unit, uint32_t shrink,
                        struct setback *setback)
{
    struct arena *scratch = joint->session->scratch;
    const struct options options = options_of(joint, unit, shrink, false);
    const struct options free =
        options.count < OPTION_LIMIT ? options : options_of(joint, unit, shrink, true);
    const pb_queue *queue = unit->workload->queue->spec;
    VECTOR(struct attempt) attempts = {0};

    for (size_t i = 0; i < free.count; i++) {
        VECTOR_PUSH(scratch, &attempts, (struct attempt){&free.items[i], MEANS_START, i});
        VECTOR_PUSH(scratch, &attempts, (struct attempt){&free.items[i], MEANS_PROMISE, i});
    }
    for (size_t i = 0; i < options.count && may_evict(joint, unit); i++)
        VECTOR_PUSH(scratch, &attempts, (struct attempt){&options.items[i], MEANS_EVICT, i});
    VECTOR_SORT(&attempts, compare_attempts, (void *)queue);

    for (size_t at = 0, end; at < attempts.count; at = end) {
        const struct attempt *attempt = &attempts.items[at];

        for (end = at + 1; end < attempts.count; end++) {
            if (!are_rivals(queue, attempt, &attempts.items[end]))
                break;
        }
        if (end > at + 1)
            attempt = cheapest_of(joint, unit, attempt, attempts.items + end, setback);
        if (attempt != NULL && make_attempt(joint, unit, attempt, setback))
            return true;
    }
    return false;
}

/* Whether some attempt would work. It commits none. */
static bool would_work(struct joint *joint, struct unit *unit, uint32_t shrink)
{
    const struct options options = options_of(joint, unit, shrink, false);

    VECTOR_EACH (option, &options) {
        struct seating seating = seating_of(joint, unit, option);

        reservations_bind(joint, unit, &option->usage);
        if ((turn_has_quota(&seating) && seating_fits(&seating, ROOM_FUTURE)) ||
            (may_evict(joint, unit) &&
             eviction_quote(&seating, &(struct toll){0}, &(struct setback){0})))
            return true;
    }
    return false;
}

/* The fewest pods that must be taken off; more than the slack if no size works. */
static uint32_t least_shrink(struct joint *joint, struct unit *unit)
{
    uint32_t low = 1;
    uint32_t high = demand_slack(unit->workload) + 1;

    while (low < high) {
        const struct arena_mark mark = arena_mark(joint->session->scratch);
        const uint32_t middle = low + (high - low) / 2;

        if (would_work(joint, unit, middle))
            high = middle;
        else
            low = middle + 1;
        arena_rewind(joint->session->scratch, mark);
    }
    return low;
}

static bool try_all_sizes(struct joint *joint, struct unit *unit, struct setback *setback)
{
    if (try_at_size(joint, unit, 0, setback))
        return true;

    const uint32_t shrink = least_shrink(joint, unit);
    return shrink <= demand_slack(unit->workload) && try_at_size(joint, unit, shrink, setback);
}

bool unit_take_turn(struct joint *joint, struct unit *unit)
{
    struct session *session = joint->session;
    struct kindred *kindred = unit->kindred;

    if (unit->turn == 0)
        unit->turn = ++joint->turns;
    if (kindred->failed_in_pass == joint->pass && !story_is_about(joint, unit))
        return false;

    const struct scratch_mark mark = scratch_mark(session);
    struct setback setback = {.can_never_fit = kindred->setback.can_never_fit};

    story_begin_turn(joint, unit);
    const bool works = try_all_sizes(joint, unit, &setback);
    if (!works && unit->times_displaced <= DISPLACEMENT_LIMIT)
        kindred->failed_in_pass = joint->pass;
    if (!works && may_evict(joint, unit))
        kindred->setback = setback;
    scratch_rewind(session, mark);
    return works;
}
