/* Who may evict whom. The policies are Kueue's. */
#include "engine/claims/claims.h"
#include "engine/joint/hunt.h"
#include "engine/joint/tenants.h"

const struct eviction_limits *ask_eviction_limits(const struct frame *frame)
{
    const struct panelist *first = first_panelist(frame, ASK_EVICTIONS);

    return first != NULL ? first->answer.evictions->limits(first->member->state) : NULL;
}

static bool shares_are_weighed(const struct joint *joint)
{
    return first_panelist(joint->session->frame, ASK_FAIRER) != NULL;
}

static bool owes(const struct queue *claimants, const struct usage *cells,
                 const struct unit *debtor, const struct usage *held)
{
    VECTOR_EACH (entry, cells) {
        if (usage_amount(held, entry->cell) > 0 &&
            claims_debt(claimants, debtor->workload->queue, entry->cell) > 0)
            return true;
    }
    return false;
}

/* What the two queues' policies say, whatever the state. */
static enum fate judge_by_policy(const struct unit *claimant, const struct unit *other)
{
    const struct queue *queue = other->workload->queue;
    const bool is_inside = queue == claimant->workload->queue;

    if (claimant->part->never_preempts || queue->tree != claimant->workload->queue->tree)
        return FATE_POLICY_NEVER;

    const enum fate fate = search_precedence(claimant->workload, other->workload);
    if (fate != FATE_OPEN)
        return fate;
    if (other->part->is_firm || (other->part->is_unreclaimable && !is_inside))
        return FATE_UNEVICTABLE;
    return FATE_OPEN;
}

/* Sets the terms on which another queue's borrower may be taken. */
static void set_terms(const struct joint *joint, const struct unit *claimant,
                      const struct queue *coverer, struct quarry *quarry)
{
    const struct queue *own = claimant->workload->queue;
    const struct queue *meeting = queue_meeting_point(own, quarry->unit->workload->queue);

    quarry->rule = EVICT_RECLAIM;
    quarry->is_owed = coverer != NULL && coverer->depth > meeting->depth;
    if (quarry->is_owed)
        return;
    if (shares_are_weighed(joint))
        quarry->rule = EVICT_FAIR_SHARING;
    else if (search_is_fair_game_for_a_borrower(claimant->workload, quarry->unit->workload))
        quarry->rule = EVICT_RECLAIM_WHILE_BORROWING;
    else
        quarry->needs_nominal = true;
}

/* An admission of this cycle can be taken back at no cost, unless a later plan has evicted on the
 * strength of it: those victims might then be needless. */
static enum fate judge_tenancy(const struct hunt *hunt, const struct unit *tenant)
{
    const int64_t started_ms = tenant->workload->started_ms;

    if (tenant->state != UNIT_RUNNING)
        return tenant->is_resumed ||
                       (tenant->turn <= hunt->joint->last_evicting_turn && !hunt->looks_ahead)
                   ? FATE_SETTLED
                   : FATE_OPEN;
    if (started_ms != 0 &&
        hunt->joint->session->model->now_ms - started_ms < hunt->limits->min_runtime_ms &&
        hunt->limits->min_runtime_ms > 0)
        return FATE_TOO_YOUNG;
    return search_protection(tenant->workload);
}

enum fate hunt_judge(const struct hunt *hunt, struct unit *tenant, struct quarry *quarry)
{
    struct joint *joint = hunt->joint;
    const struct unit *claimant = hunt->seating->unit;
    enum fate fate = judge_by_policy(claimant, tenant);

    if (fate == FATE_OPEN)
        fate = judge_tenancy(hunt, tenant);
    if (fate != FATE_OPEN)
        return fate;

    const struct unit_list dependents = tenant_dependents(joint, tenant);
    VECTOR_EACH (dependent, &dependents) {
        if ((*dependent)->part->is_firm)
            return FATE_UNEVICTABLE;
        if ((*dependent)->state != UNIT_RUNNING && judge_tenancy(hunt, *dependent) != FATE_OPEN)
            return FATE_SETTLED;
    }

    *quarry = (struct quarry){tenant, EVICT_IN_QUEUE};
    if (tenant->workload->queue == claimant->workload->queue)
        return FATE_OPEN;
    if (!hunt_is_exposed(hunt, quarry))
        return FATE_NOT_BORROWING;
    set_terms(joint, claimant, hunt->coverer, quarry);
    if (hunt->displaces_by_right_alone && tenant->state != UNIT_RUNNING && quarry_has_terms(quarry))
        return FATE_SETTLED;
    return quarry->needs_nominal && !hunt->could_be_within_nominal ? FATE_PREEMPTOR_BORROWS
                                                                   : FATE_OPEN;
}

bool hunt_is_exposed(const struct hunt *hunt, const struct quarry *quarry)
{
    const struct queue *own = hunt->seating->unit->workload->queue;

    return quarry->unit->workload->queue == own ||
           owes(own, &hunt->contested, quarry->unit, quarry->unit->usage);
}

/* With both of them in the planned state. */
static bool is_fairer(const struct joint *joint, const struct queue *claimants,
                      const struct queue *victims)
{
    const struct panelist *first = first_panelist(joint->session->frame, ASK_FAIRER);

    return first->answer.fairer(claimants, victims);
}

/* The tenants of its own queue that a victim could evict when it comes back. */
static void charge_its_juniors(struct joint *joint, const struct unit *victim,
                               enum direction direction)
{
    struct queue *queue = victim->workload->queue;

    if (joint->lowest_priority[queue->index] >= victim->workload->priority &&
        queue->spec->preempt_within_queue != PB_ENUM(PREEMPTION, LOWER_OR_NEWER_EQUAL_PRIORITY))
        return;
    VECTOR_EACH (entry, &joint->tenants[queue->index]) {
        const struct unit *other = *entry;

        if (unit_is_tenant(other) && !other->is_seized &&
            judge_by_policy(victim, other) == FATE_OPEN)
            quota_charge(queue, other->usage, direction);
    }
    joint->search_steps += (int64_t)joint->tenants[queue->index].count / 4;
}

/* One that is not owed the room would be evicted in turn by a victim that could come back within
 * its own quota, and so on for ever. The victim is charged, and the others are gone. */
static bool comes_back_as_borrower(const struct hunt *hunt, const struct quarry *quarry)
{
    charge_its_juniors(hunt->joint, quarry->unit, RELEASE);

    const bool borrows = hunt_is_exposed(hunt, quarry);
    charge_its_juniors(hunt->joint, quarry->unit, CHARGE);
    return borrows;
}

bool hunt_is_fair(const struct hunt *hunt, bool is_final)
{
    struct queue *own = hunt->seating->unit->workload->queue;
    const struct usage *usage = &hunt->seating->option->usage;
    bool is_fair = true;

    for (size_t i = 0; i < hunt->taken.count && is_fair; i++) {
        const struct quarry *quarry = hunt->taken.items[i];
        struct queue *theirs = quarry->unit->workload->queue;
        const bool may_yet_be_spared =
            !is_final && quarry->needs_nominal && i + 1 < hunt->taken.count;
        if (quarry->is_owed || theirs == own || may_yet_be_spared)
            continue;

        hunt->joint->search_steps++;
        quota_charge(theirs, quarry->unit->usage, CHARGE);
        is_fair = comes_back_as_borrower(hunt, quarry);
        if (is_fair && quarry->rule == EVICT_FAIR_SHARING) {
            quota_charge(own, usage, CHARGE);
            is_fair = is_fairer(hunt->joint, own, theirs);
            quota_charge(own, usage, RELEASE);
        }
        quota_charge(theirs, quarry->unit->usage, RELEASE);
    }
    return is_fair;
}

bool ask_could_evict(struct joint *joint, const struct unit *claimant, const struct usage *usage,
                     const struct unit *other, const struct usage *others_usage, bool at_once)
{
    const struct eviction_limits *limits = ask_eviction_limits(joint->session->frame);
    struct queue *own = claimant->workload->queue;
    struct queue *theirs = other->workload->queue;

    if (limits == NULL || (at_once && (limits->min_runtime_ms > 0 || limits->max_evictions > 0)) ||
        judge_by_policy(claimant, other) != FATE_OPEN || !hunt_is_entitled(joint, own, usage, true))
        return false;
    if (own == theirs)
        return true;

    const struct arena_mark mark = arena_mark(joint->session->scratch);
    struct quarry quarry = {(struct unit *)other};

    set_terms(joint, claimant, quota_coverer(joint->session->scratch, own, usage), &quarry);
    arena_rewind(joint->session->scratch, mark);
    if (!quarry.is_owed && quarry.rule != EVICT_RECLAIM_WHILE_BORROWING)
        return false;
    if (others_usage == NULL)
        return owes(own, usage, other, other->usage);

    quota_charge(theirs, others_usage, CHARGE);
    const bool would_owe = owes(own, usage, other, others_usage);
    quota_charge(theirs, others_usage, RELEASE);
    return would_owe;
}

bool hunt_is_entitled(const struct joint *joint, const struct queue *queue,
                      const struct usage *usage, bool if_all_is_short)
{
    const bool may_borrow = queue->spec->preempt_while_borrowing ||
                            (shares_are_weighed(joint) && queue->spec->reclaim_within_cohort !=
                                                              PB_ENUM(PREEMPTION, UNSPECIFIED));

    VECTOR_EACH (need, usage) {
        const bool is_short = if_all_is_short || need->amount > quota_available(queue, need->cell);

        if (is_short && !may_borrow && need->amount > queue->quotas[need->cell].nominal &&
            !quota_reach(queue, need->cell, need->amount).inner)
            return false;
    }
    return true;
}
