/* The claimant's side: which waiting workloads are owed quota, and by which pools. */
#include "engine/admission/demand.h"
#include "engine/admission/planned.h"
#include "engine/admission/report.h"
#include "engine/claims/claims.h"
#include "engine/claims/draft.h"
#include "model/holds.h"

struct filing {
    struct session *session;
    struct sharing *sharing;
    struct stakes stakes; /* of all fresh pools: each pool's side by side, and this one's last */
    struct names stopped_queues; /* in all pools, so that they have no victims */
    VECTOR(pb_claim *) claims;
    VECTOR(const struct claim *) refused; /* those of them that keep no room */
    uint64_t next_rank;
    size_t before_draft; /* the undo log's mark, to give back the nodes of one that is dropped */
};

/* A pool's stakes, and how much they owe of what a claim is first short of. */
struct lender {
    const struct stake *first;
    const struct stake *end;
    int64_t debt;
};

struct lenders {
    VECTOR_OF(struct lender);
};

static bool fits(const struct claim_draft *draft)
{
    return quota_first_short(draft->workload->queue, &draft->usage) == NULL;
}

/* Takes out what the pool's queues owe of the cells that are short, as if it could be divided at
 * will. Returns whether there was any. */
static bool call_in(const struct filing *filing, const struct claim_draft *draft,
                    const struct lender *lender)
{
    struct session *session = filing->session;
    const size_t mark = undo_mark(&session->undo);

    VECTOR_EACH (need, &draft->usage) {
        if (need->amount <= quota_available(draft->workload->queue, need->cell))
            continue;
        for (const struct stake *stake = lender->first; stake != lender->end; stake++) {
            if (stake->queue->tree != draft->owner->tree ||
                names_find(&filing->stopped_queues, stake->queue->name) != NO_NAME)
                continue;

            const int64_t staying =
                usage_amount(&stake->used, need->cell) - usage_amount(&stake->lost, need->cell);
            const int64_t owed =
                amount_min(staying, claims_debt(draft->owner, stake->queue, need->cell));
            if (owed > 0) {
                struct usage *part = ARENA_NEW(session->scratch, struct usage);

                usage_add(session->scratch, part, need->cell, owed);
                undo_charge(&session->undo, stake->queue, part, RELEASE);
            }
        }
    }
    return undo_mark(&session->undo) > mark;
}

static int compare_lenders(const void *left, const void *right, void *own)
{
    const struct lender *a = left;
    const struct lender *b = right;

    /* A claimant's own pool is asked last: its own preemption has found it wanting. */
    if ((a->first->pool == own) != (b->first->pool == own))
        return a->first->pool == own ? 1 : -1;
    return a->debt != b->debt ? COMPARE(b->debt, a->debt)
                              : strcmp(a->first->pool->pool, b->first->pool->pool);
}

/* The pools that could help, in the order in which they are asked. */
static struct lenders find_lenders(const struct filing *filing, const struct claim_draft *draft,
                                   bool each_alone)
{
    struct session *session = filing->session;
    const struct queue *root = draft->owner->tree->nodes.items[0];
    const uint32_t cell = quota_first_short(draft->workload->queue, &draft->usage)->cell;
    const int64_t used = quota_used(root, cell);
    struct lenders lenders = {0};

    for (size_t at = 0; at < filing->stakes.count;) {
        const size_t mark = undo_mark(&session->undo);
        struct lender lender = {&filing->stakes.items[at]};

        while (at < filing->stakes.count && filing->stakes.items[at].pool == lender.first->pool)
            at++;
        lender.end = filing->stakes.items + at;
        if (call_in(filing, draft, &lender) && (!each_alone || fits(draft))) {
            lender.debt = used - quota_used(root, cell);
            VECTOR_PUSH(session->scratch, &lenders, lender);
        }
        undo_rollback(&session->undo, mark);
    }
    VECTOR_SORT(&lenders, compare_lenders, filing->sharing->own);
    return lenders;
}

static bool may_evict_any(const struct workload *workload)
{
    return workload->queue->spec->reclaim_within_cohort == PB_ENUM(PREEMPTION, ANY);
}

/* Fills in the pools to ask. Returns whether all of them together owe enough. */
static bool aim(const struct filing *filing, struct claim_draft *draft, bool is_renewal)
{
    struct session *session = filing->session;
    const struct lenders lenders = find_lenders(filing, draft, !may_evict_any(draft->workload));
    const size_t mark = undo_mark(&session->undo);

    if (lenders.count == 0 || (lenders.items[0].first->pool == filing->sharing->own && !is_renewal))
        return false;
    VECTOR_EACH (lender, &lenders) {
        VECTOR_PUSH(session->arena, &draft->pools, lender->first->pool->pool);
        call_in(filing, draft, lender);
    }

    const bool is_enough = fits(draft);
    undo_rollback(&session->undo, mark);
    return is_enough;
}

/* Whether every pool has said no to a claim of the same queue that asks for no more, and at no
 * lower priority. Refused claims stay, so a long line of them would leave no place for others. */
static bool is_foregone(const struct filing *filing, const struct claim_draft *draft)
{
    VECTOR_EACH (entry, &filing->refused) {
        const struct claim *refused = *entry;

        if (refused->queue == draft->workload->queue &&
            refused->claimant->priority >= draft->workload->priority &&
            usage_is_within(&refused->usage, &draft->usage))
            return true;
    }
    return false;
}

/* Returns whether a claim of that size is called for. earlier may be NULL. */
static bool draw_up(const struct filing *filing, struct workload *workload, uint32_t shrink,
                    const struct claim *earlier, struct claim_draft *draft)
{
    const bool keeps_room = earlier != NULL && claim_keeps_room(filing->sharing, earlier);

    undo_rollback(&filing->session->undo, filing->before_draft);
    return claim_draft_owned(filing->session, workload, shrink, draft) && !fits(draft) &&
           (keeps_room || !is_foregone(filing, draft)) && aim(filing, draft, earlier != NULL);
}

/* A claim that fits in the planned state waits for its victims to go. It stays as it is, even if
 * others have used up its queue's own quota meanwhile, or they would go for nothing. */
static bool is_served(struct session *session, const struct claim *claim, struct claim_draft *draft)
{
    return claim_draft_again(session, claim, draft) && fits(draft);
}

static void file(struct filing *filing, const struct claim_draft *draft,
                 const struct claim *earlier)
{
    struct session *session = filing->session;
    struct workload *workload = draft->workload;
    pb_claim *spec = PB_NEW(session->arena, claim);
    struct claim *claim = ARENA_NEW(session->arena, struct claim);

    spec->workload = pb_string(workload->key);
    spec->uid = workload->spec->uid;
    spec->queue = pb_string(workload->queue->name);
    spec->rank = earlier != NULL ? earlier->spec->rank : filing->next_rank++;
    spec->usage = report_usage(session, workload->queue, &draft->usage);
    spec->n_usage = draft->usage.count;
    spec->shrink = draft->shrink;
    spec->pools = draft->pools.items;
    spec->n_pools = draft->pools.count;
    if (!may_evict_any(workload))
        PB_SET(spec, below_priority, workload->priority);
    VECTOR_PUSH(session->arena, &filing->claims, spec);

    *claim = (struct claim){spec, filing->sharing->own, workload->queue,
                            usage_copy(session->arena, &draft->usage), workload};
    if (claim_keeps_room(filing->sharing, claim)) {
        holds_of(session->model, workload)->claim = claim;
        undo_charge(&session->undo, claim->queue, &claim->usage, CHARGE);
    } else {
        VECTOR_PUSH(session->arena, &filing->refused, claim);
        undo_rollback(&session->undo, filing->before_draft);
    }
}

static bool is_waiting(const struct session *session, const struct workload *workload)
{
    const struct progress *progress = progress_of(session, workload);

    return (progress->stage == STAGE_IN_LINE || progress->stage == STAGE_PARKED) &&
           progress->plan == NULL && !holds_awaits_victims(workload) &&
           workload->spec->problem[0] == '\0' &&
           ask_workload_gate(session->frame, workload, NULL) == REASON_NONE;
}

/* At full size, or else at the smallest. earlier may be NULL. Returns whether a claim stands. */
static bool try_to_claim(struct filing *filing, struct workload *workload,
                         const struct claim *earlier)
{
    const struct arena_mark mark = arena_mark(filing->session->scratch);
    struct claim_draft draft;

    if (workload->queue->spec->reclaim_within_cohort == PB_ENUM(PREEMPTION, UNSPECIFIED))
        return false;

    filing->before_draft = undo_mark(&filing->session->undo);

    const uint32_t slack = demand_slack(workload);
    const bool stands = (earlier != NULL && is_served(filing->session, earlier, &draft)) ||
                        draw_up(filing, workload, 0, earlier, &draft) ||
                        (slack > 0 && draw_up(filing, workload, slack, earlier, &draft));
    if (stands)
        file(filing, &draft, earlier);
    else
        undo_rollback(&filing->session->undo, filing->before_draft);
    arena_rewind(filing->session->scratch, mark);
    return stands;
}

static void renew(struct filing *filing, bool *has_claimed)
{
    struct session *session = filing->session;

    VECTOR_EACH (claim, &filing->sharing->claims) {
        struct workload *claimant = claim->claimant;

        if (claimant == NULL) {
            if (claim_keeps_room(filing->sharing, claim))
                undo_charge(&session->undo, claim->queue, &claim->usage, CHARGE);
            continue;
        }
        holds_of(session->model, claimant)->claim = NULL;
        has_claimed[claimant->index] =
            is_waiting(session, claimant) && try_to_claim(filing, claimant, claim);
    }
}

/* In a strict line, only the head may claim. Whoever finds nodes knows which that is: one that can
 * never fit on them holds up nobody. */
static void file_for_queue(struct filing *filing, const struct queue *queue,
                           const bool *has_claimed, bool *is_hopeless)
{
    struct session *session = filing->session;

    VECTOR_EACH (entry, &session->lineups[queue->index].line) {
        struct workload *workload = *entry;
        const struct progress *progress = progress_of(session, workload);

        if (filing->claims.count == CLAIM_LIMIT)
            return;
        if (progress->stage == STAGE_ADMITTED)
            continue;
        if (!has_claimed[workload->index] && !is_hopeless[progress->demand] &&
            is_waiting(session, workload))
            is_hopeless[progress->demand] = !try_to_claim(filing, workload, NULL);
        if (queue->spec->strict_fifo && !claim_drafts_need_nodes(session))
            return;
    }
}

/* Above all that are in use, so that no pool's answer to an old claim is taken for one to this. */
static uint64_t first_free_rank(const pb_shared_view *view)
{
    uint64_t highest = 0;

    for (size_t i = 0; i < view->n_pools; i++) {
        const pb_pool_share *pool = view->pools[i];

        for (size_t k = 0; k < pool->n_claims; k++)
            highest = pool->claims[k]->rank > highest ? pool->claims[k]->rank : highest;
        for (size_t k = 0; k < pool->n_exhausted; k++)
            highest = pool->exhausted[k]->rank > highest ? pool->exhausted[k]->rank : highest;
    }
    return highest + 1;
}

static struct names stopped_queues_of(struct arena *arena, const pb_snapshot *declaration)
{
    struct names names = {.arena = arena};

    for (size_t i = 0; i < declaration->n_queues; i++) {
        if (!declaration->queues[i]->cohort && declaration->queues[i]->stopped)
            names_intern(&names, declaration->queues[i]->name, NULL);
    }
    return names;
}

void claims_file(struct session *session)
{
    const struct model *model = session->model;
    struct sharing *sharing = model->sharing;
    struct filing filing = {session, sharing, .next_rank = first_free_rank(sharing->view)};
    bool *has_claimed = ARENA_ARRAY(session->arena, bool, model->workloads.count);
    bool *is_hopeless = ARENA_ARRAY(session->arena, bool, session->demand_count);
    const size_t mark = undo_mark(&session->undo);

    filing.stopped_queues = stopped_queues_of(session->arena, sharing->view->declaration);
    VECTOR_EACH (stake, &sharing->stakes) {
        if (!stake->pool->stale)
            VECTOR_PUSH(session->arena, &filing.stakes, *stake);
    }
    sharing->own->charges = report_charges(session, &sharing->own->n_charges);
    stakes_add(model, sharing->own, &filing.stakes);

    planned_enter(session);
    renew(&filing, has_claimed);
    VECTOR_EACH (queue, &model->queues) {
        if ((*queue)->tree->is_shared && (*queue)->parent != NULL)
            file_for_queue(&filing, *queue, has_claimed, is_hopeless);
    }
    undo_rollback(&session->undo, mark);
    sharing->own->claims = filing.claims.items;
    sharing->own->n_claims = filing.claims.count;
}
