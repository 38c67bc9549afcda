/* The lender's side of a claim: finding its victims. */
#include "base/heap.h"
#include "engine/admission/planned.h"
#include "engine/admission/search.h"
#include "engine/claims/claims.h"
#include "model/holds.h"

/* One queue's running workloads that have not been looked at. */
struct lane {
    struct workload *const *next;
    struct workload *const *end;
};

/* The claims for which this pool can evict no more. */
struct answers {
    VECTOR_OF(pb_claim_id *);
};

struct hunt {
    struct search search;
    const struct claim *claim;
    const struct queue *owner;
    uint8_t *takings; /* by workload */
};

enum taking {
    NOT_TAKEN,
    TAKEN_ITSELF,
    TAKEN_ALONG, /* with one that it depends on */
};

int64_t claims_debt(const struct queue *owner, const struct queue *queue, uint32_t cell)
{
    const struct queue *meeting = queue_meeting_point(owner, queue);
    int64_t debt = meeting != owner ? AMOUNT_MAX : 0;

    for (const struct queue *node = queue; node != meeting; node = node->parent)
        debt = amount_min(debt, quota_used(node, cell) - node->quotas[cell].total);
    return amount_max(debt, 0);
}

/* Whether it holds something that the claim is still short of, and that its queue owes. */
static bool is_worth_taking(const struct hunt *hunt, const struct workload *workload)
{
    const pb_claim *spec = hunt->claim->spec;

    if (hunt->takings[workload->index] != NOT_TAKEN || workload->is_firm ||
        workload->is_written_off || search_protection(workload) != FATE_OPEN ||
        (workload->holds != NULL && workload->holds->evicted_for != NULL) ||
        (PB_HAS(spec, below_priority) && workload->priority >= spec->below_priority))
        return false;
    VECTOR_EACH (need, &hunt->claim->usage) {
        if (usage_amount(&workload->usage, need->cell) > 0 &&
            need->amount > quota_available(hunt->claim->queue, need->cell) &&
            claims_debt(hunt->owner, workload->queue, need->cell) > 0)
            return true;
    }
    return false;
}

static int compare_lanes(const void *left, const void *right, void *search)
{
    return search_compare_candidates(search, *((const struct lane *)left)->next,
                                     *((const struct lane *)right)->next);
}

static void take(struct hunt *hunt, struct workload *workload, enum taking taking)
{
    if (hunt->takings[workload->index] == NOT_TAKEN)
        search_take(&hunt->search, workload, EVICT_RECLAIM);
    hunt->takings[workload->index] = taking;
}

static void take_dependents(struct hunt *hunt, const struct workload *workload)
{
    VECTOR_EACH (dependent, &workload->dependents) {
        if (!(*dependent)->evicted)
            take(hunt, *dependent, TAKEN_ALONG);
    }
}

/* A group gives up the pods that it can do without, before it goes altogether. */
static void consider(struct hunt *hunt, struct workload *workload)
{
    if (!is_worth_taking(hunt, workload))
        return;
    for (size_t i = workload->dependents.count; i-- > 0;) {
        if (is_worth_taking(hunt, workload->dependents.items[i]))
            take(hunt, workload->dependents.items[i], TAKEN_ITSELF);
    }
    if (!is_worth_taking(hunt, workload))
        return;
    take_dependents(hunt, workload);
    take(hunt, workload, TAKEN_ITSELF);
}

static void put_dependents_first(struct hunt *hunt)
{
    struct victims sorted = {0};

    for (enum taking taking = TAKEN_ALONG; taking > NOT_TAKEN; taking--) {
        VECTOR_EACH (victim, &hunt->search.victims) {
            if (hunt->takings[victim->workload->index] == taking)
                VECTOR_PUSH(hunt->search.session->scratch, &sorted, *victim);
        }
    }
    hunt->search.victims = sorted;
}

/* Dependents are judged last, so that the others are judged with them gone. Those whose group still
 * goes are then taken again. */
static void spare_the_needless(struct hunt *hunt)
{
    struct victims *victims = &hunt->search.victims;

    put_dependents_first(hunt);
    search_trim(&hunt->search);
    memset(hunt->takings, NOT_TAKEN, hunt->search.session->model->workloads.count);
    VECTOR_EACH (victim, victims)
        hunt->takings[victim->workload->index] = TAKEN_ITSELF;
    for (size_t i = 0; i < victims->count; i++)
        take_dependents(hunt, victims->items[i].workload);
}

/* Takes borrowers out in victim order, and returns whether the claim then fits. */
static bool gather_victims(struct hunt *hunt)
{
    struct session *session = hunt->search.session;
    struct heap lanes = {session->scratch, compare_lanes, &hunt->search};
    struct lane *lane;

    VECTOR_EACH (node, &hunt->owner->tree->nodes) {
        const struct workload_list *running = session_running(session, *node);

        if ((*node)->active && running->count > 0) {
            lane = ARENA_NEW(session->scratch, struct lane);
            *lane = (struct lane){running->items, running->items + running->count};
            heap_push(&lanes, lane);
        }
    }
    while (!search_need_fits(&hunt->search) && (lane = heap_pop(&lanes)) != NULL) {
        consider(hunt, *lane->next);
        if (++lane->next != lane->end)
            heap_push(&lanes, lane);
    }
    return search_need_fits(&hunt->search);
}

static void evict(struct session *session, const struct search *search, const struct claim *claim,
                  struct workload *victim)
{
    pb_target *target =
        search_target(session->arena, search->preemptor, (struct victim){victim, EVICT_RECLAIM});

    target->claimant = claim->spec->workload;
    target->claimant_pool = claim->pool->pool;
    VECTOR_PUSH(session->arena, &session->evictions, target);

    session_mark_evicted(session, victim);
    holds_of(session->model, victim)->evicted_for = "";
    VECTOR_PUSH(session->arena, &session->model->sharing->yielding, victim);
}

/* Leaves the victims taken out. Returns whether they are enough. */
static bool serve(struct session *session, const struct claim *claim)
{
    pb_workload *spec = PB_NEW(session->scratch, workload);
    const struct workload claimant = {.spec = spec, .queue = claim->queue};
    struct hunt hunt = {
        .search = {session, &claimant, claim->usage, .start = undo_mark(&session->undo)},
        .claim = claim,
        .owner = quota_coverer(session->scratch, claim->queue, &claim->usage),
        .takings = ARENA_ARRAY(session->scratch, uint8_t, session->model->workloads.count),
    };
    if (hunt.owner == NULL)
        return false;

    const bool is_enough = gather_victims(&hunt);
    if (is_enough)
        spare_the_needless(&hunt);
    else if (PB_HAS(claim->spec, below_priority))
        search_restart(&hunt.search);

    spec->uid = claim->spec->uid;
    VECTOR_EACH (victim, &hunt.search.victims)
        evict(session, &hunt.search, claim, victim->workload);
    return is_enough;
}

static bool lists_pool(const struct claim *claim, const pb_pool_share *pool)
{
    for (size_t i = 0; i < claim->spec->n_pools; i++) {
        if (text_equal(claim->spec->pools[i], pool->pool))
            return true;
    }
    return false;
}

static pb_claim_id *id_of(struct arena *arena, const struct claim *claim)
{
    pb_claim_id *id = PB_NEW(arena, claim_id);

    id->pool = claim->pool->pool;
    id->rank = claim->spec->rank;
    return id;
}

/* A claim that another pool has yet to serve holds up those behind it: with its room booked and
 * its victims not chosen, theirs would have to make room for both. */
static bool is_held_up(const struct sharing *sharing, const struct claim *claim,
                       const bool *is_open_elsewhere)
{
    for (size_t i = 0; &sharing->claims.items[i] != claim; i++) {
        const struct claim *earlier = &sharing->claims.items[i];

        if (is_open_elsewhere[i] && earlier->queue->tree == claim->queue->tree &&
            usage_overlaps(&earlier->usage, &claim->usage))
            return true;
    }
    return false;
}

/* It counts at once, so that a claim which this pool was the last to refuse holds up no other. */
static void note_answer(struct session *session, struct answers *exhausted,
                        const struct claim *claim, bool is_exhausted)
{
    pb_pool_share *own = session->model->sharing->own;
    size_t at = 0;

    while (at < exhausted->count && !claim_is(claim, exhausted->items[at]))
        at++;
    if (at < exhausted->count && !is_exhausted)
        VECTOR_REMOVE(exhausted, at);
    else if (at == exhausted->count && is_exhausted)
        VECTOR_PUSH(session->arena, exhausted, id_of(session->arena, claim));
    own->exhausted = exhausted->items;
    own->n_exhausted = exhausted->count;
}

/* Forgets the pool's answers to claims that have ended, and puts the rest in the order of service.
 */
static struct answers tidy_answers(struct session *session)
{
    const struct sharing *sharing = session->model->sharing;
    struct answers exhausted = {0};

    VECTOR_EACH (claim, &sharing->claims) {
        if (claim_has_exhausted(claim, sharing->own))
            VECTOR_PUSH(session->arena, &exhausted, id_of(session->arena, claim));
    }
    sharing->own->exhausted = exhausted.items;
    sharing->own->n_exhausted = exhausted.count;
    return exhausted;
}

/* Once all have given up, each tries again: a borrower may have become evictable. */
static bool is_ours(const struct sharing *sharing, const struct claim *claim)
{
    const pb_pool_share *target = claim_target(sharing, claim);

    return target != NULL ? target == sharing->own : lists_pool(claim, sharing->own);
}

static bool is_short(const struct claim *claim)
{
    return quota_first_short(claim->queue, &claim->usage) != NULL;
}

void claims_serve(struct session *session)
{
    const struct sharing *sharing = session->model->sharing;
    const struct arena_mark scratch_mark = arena_mark(session->scratch);
    const size_t mark = undo_mark(&session->undo);
    const bool may_evict = !sharing->view->stale && sharing->view->n_awaited_pools == 0;
    bool *is_open_elsewhere = ARENA_ARRAY(session->scratch, bool, sharing->claims.count);
    struct answers exhausted = tidy_answers(session);

    if (sharing->claims.count > 0)
        planned_enter(session);
    VECTOR_EACH (claim, &sharing->claims) {
        if (may_evict && is_short(claim) && is_ours(sharing, claim) &&
            !is_held_up(sharing, claim, is_open_elsewhere))
            note_answer(session, &exhausted, claim, !serve(session, claim));

        is_open_elsewhere[claim - sharing->claims.items] =
            is_short(claim) && claim_target(sharing, claim) != NULL;
        if (claim_keeps_room(sharing, claim))
            undo_charge(&session->undo, claim->queue, &claim->usage, CHARGE);
    }
    tidy_answers(session);
    undo_rollback(&session->undo, mark);
    arena_rewind(session->scratch, scratch_mark);
}
