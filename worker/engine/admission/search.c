#include "engine/admission/search.h"

#include "model/holds.h"

struct victims search_victims(struct search *search)
{
    struct undo_log *undo = &search->session->undo;

    search->start = undo_mark(undo);
    const bool found = ask_victims(search->session->frame, search);
    undo_rollback(undo, search->start);
    return found ? search->victims : (struct victims){0};
}

/* It is always the preemptor's queue that says whom it may evict. */
static Berth__V1__Preemption policy_towards(const struct workload *preemptor,
                                            const struct queue *queue)
{
    const struct queue *own = preemptor->queue;

    return queue == own ? own->spec->preempt_within_queue : own->spec->reclaim_within_cohort;
}

static bool outranks(const struct workload *preemptor, Berth__V1__Preemption policy,
                     const struct workload *other)
{
    if (policy == PB_ENUM(PREEMPTION, ANY) || other->priority < preemptor->priority)
        return true;
    return policy == PB_ENUM(PREEMPTION, LOWER_OR_NEWER_EQUAL_PRIORITY) &&
           other->priority == preemptor->priority && other->queued_ms > preemptor->queued_ms;
}

enum fate search_precedence(const struct workload *preemptor, const struct workload *other)
{
    const Berth__V1__Preemption policy = policy_towards(preemptor, other->queue);

    if (policy == PB_ENUM(PREEMPTION, UNSPECIFIED))
        return FATE_POLICY_NEVER;
    if (!outranks(preemptor, policy, other))
        return FATE_PRIORITY_TOO_HIGH;
    return other->queue->active ? FATE_OPEN : FATE_QUEUE_INACTIVE;
}

bool search_is_fair_game_for_a_borrower(const struct workload *preemptor,
                                        const struct workload *other)
{
    const pb_queue *policy = preemptor->queue->spec;

    return policy->preempt_while_borrowing && other->priority < preemptor->priority &&
           (!PB_HAS(policy, max_priority_threshold) ||
            other->priority <= policy->max_priority_threshold);
}

enum fate search_immunity(const struct search *search, const struct workload *workload)
{
    if (!usage_overlaps(&search->contested, &workload->usage))
        return FATE_OTHER_CELLS;

    const enum fate fate = search_precedence(search->preemptor, workload);
    return fate != FATE_OPEN ? fate : search_protection(workload);
}

enum fate search_protection(const struct workload *workload)
{
    if (workload->holds != NULL && workload->holds->eviction_failed)
        return FATE_EVICTION_FAILED;
    if (workload->holds != NULL && workload->holds->readmitted)
        return FATE_READMITTED;
    return FATE_OPEN;
}

pb_target *search_target(struct arena *arena, const struct workload *preemptor,
                         struct victim victim)
{
    pb_target *target = PB_NEW(arena, target);

    target->workload = pb_string(victim.workload->key);
    target->uid = victim.workload->spec->uid;
    target->queue = pb_string(victim.workload->queue->name);
    target->reason = pb_string(eviction_rule_code(victim.rule));
    target->message = eviction_message(arena, preemptor, victim.workload, victim.rule);
    target->already_evicted = victim.workload->spec->admission->evicted;
    return target;
}

/* A test on the queue as a whole, which saves sorting and walking its workloads. */
static bool may_have_candidates(const struct search *search, const struct queue *queue)
{
    const Berth__V1__Preemption policy = policy_towards(search->preemptor, queue);
    const struct lineup *lineup = &search->session->lineups[queue->index];

    if (!queue->active || lineup->running.count == 0 || policy == PB_ENUM(PREEMPTION, UNSPECIFIED))
        return false;
    if (policy == PB_ENUM(PREEMPTION, LOWER_PRIORITY))
        return lineup->lowest_priority < search->preemptor->priority;
    return policy == PB_ENUM(PREEMPTION, ANY) ||
           lineup->lowest_priority <= search->preemptor->priority;
}

static void pass_the_immune(const struct search *search, struct candidates *candidates)
{
    while (candidates->next != candidates->end &&
           search_immunity(search, *candidates->next) != FATE_OPEN)
        candidates->next++;
}

struct candidates candidates_of(const struct search *search, const struct queue *queue)
{
    if (!may_have_candidates(search, queue))
        return (struct candidates){0};

    const struct workload_list *running = session_running(search->session, queue);
    struct candidates candidates = {running->items, running->items + running->count};
    pass_the_immune(search, &candidates);
    return candidates;
}

void candidates_advance(const struct search *search, struct candidates *candidates)
{
    candidates->next++;
    pass_the_immune(search, candidates);
}

void candidates_note(const struct search *search, struct candidates candidates, enum fate fate)
{
    for (; search->notes != NULL && candidates_first(&candidates) != NULL;
         candidates_advance(search, &candidates))
        search_note(search, candidates_first(&candidates), fate);
}

int search_compare_candidates(const struct search *search, const struct workload *a,
                              const struct workload *b)
{
    const bool a_is_inside = a->queue == search->preemptor->queue;
    const bool b_is_inside = b->queue == search->preemptor->queue;

    if (a->evicted != b->evicted)
        return COMPARE(b->evicted, a->evicted);
    if (a_is_inside != b_is_inside)
        return COMPARE(a_is_inside, b_is_inside);
    return ask_victim_order(search->session->frame, a, b);
}

void search_take(struct search *search, struct workload *workload, enum eviction_rule rule)
{
    undo_take_out(&search->session->undo, workload);
    search_note(search, workload, FATE_NOT_ENOUGH); /* until the search succeeds */
    VECTOR_PUSH(search->session->scratch, &search->victims, (struct victim){workload, rule});
}

bool search_need_fits(const struct search *search)
{
    const struct queue *queue = search->preemptor->queue;

    VECTOR_EACH (entry, &search->need) {
        if (search->within_nominal && !quota_covers(queue, entry->cell, entry->amount))
            return false;
    }
    return quota_first_short(queue, &search->need) == NULL;
}

void search_trim(struct search *search)
{
    struct undo_log *undo = &search->session->undo;

    /* The last one made the need fit, so it is needed. */
    for (size_t at = search->victims.count - 1; at-- > 0;) {
        const struct workload *victim = search->victims.items[at].workload;
        const size_t mark = undo_mark(undo);

        undo_charge(undo, victim->queue, &victim->usage, CHARGE);
        if (search_need_fits(search))
            VECTOR_REMOVE(&search->victims, at);
        else
            undo_rollback(undo, mark);
    }
}

void search_restart(struct search *search)
{
    undo_rollback(&search->session->undo, search->start);
    search->victims.count = 0;
}
