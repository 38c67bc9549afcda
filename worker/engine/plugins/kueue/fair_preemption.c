/* Kueue's search for victims under fair sharing: take from whoever has the highest share, for as
 * long as that leaves the tree fairer than it was.
 *
 * The need is charged to the preemptor's queue throughout, since shares are judged as they would be
 * with the preemptor running. It comes off only to test the fit. */
#include "engine/admission/search.h"

enum strategy {
    FINAL_SHARE,   /* the preemptor's share is at most the victim's side's, without the victim */
    INITIAL_SHARE, /* it is below that side's share with the victim */
};

struct settings {
    enum strategy first;
    bool then_initial_share;
};

/* What one queue has left to give. */
struct lane {
    struct candidates candidates;
    struct workload *const *set_aside; /* the first that the first strategy has turned down */
};

struct fair_search {
    struct search *search;
    const struct queue *own;
    struct lane *lanes; /* by slot in the tree */
};

#define FINAL_SHARE_NAME "LessThanOrEqualToFinalShare"
#define INITIAL_SHARE_NAME "LessThanInitialShare"

static const struct parameter parameters[] = {
    {"preemptionStrategies", PARAMETER_LIST, "[" FINAL_SHARE_NAME ", " INITIAL_SHARE_NAME "]"},
    {NULL},
};

static bool names_at(const struct value *list, uint32_t at, const char *strategy)
{
    return list->items[at].kind == VALUE_SCALAR && text_equal(list->items[at].text, strategy);
}

/* Returns false for a list that Kueue refuses. */
static bool read_settings(const struct arguments *arguments, struct settings *settings)
{
    const struct value *list = argument_given(arguments, "preemptionStrategies");

    *settings = (struct settings){FINAL_SHARE, true};
    if (list == NULL || list->count == 0)
        return true;
    if (list->count > 1)
        return list->count == 2 && names_at(list, 0, FINAL_SHARE_NAME) &&
               names_at(list, 1, INITIAL_SHARE_NAME);
    *settings =
        (struct settings){names_at(list, 0, FINAL_SHARE_NAME) ? FINAL_SHARE : INITIAL_SHARE};
    return names_at(list, 0, FINAL_SHARE_NAME) || names_at(list, 0, INITIAL_SHARE_NAME);
}

static int check(const struct arguments *arguments, struct berth_error *err)
{
    if (!read_settings(arguments, &(struct settings){0}))
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "preemptionStrategies: expected [" FINAL_SHARE_NAME
                         "], [" INITIAL_SHARE_NAME "], or both in that order");
    return BERTH_OK;
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    struct settings *settings = ARENA_NEW(session->arena, struct settings);

    read_settings(&setup->arguments, settings);
    return settings;
}

static struct workload *first_candidate(const struct fair_search *fair, const struct queue *queue)
{
    return candidates_first(&fair->lanes[queue->slot].candidates);
}

/* Whether something can be taken at or below the node. */
static bool is_open(const struct fair_search *fair, const struct queue *node)
{
    if (!node->spec->cohort)
        return first_candidate(fair, node) != NULL &&
               (node == fair->own || quota_is_over_anywhere(node));
    if (!quota_is_over_anywhere(node) && queue_meeting_point(node, fair->own) != node)
        return false;
    VECTOR_EACH (child, &node->children) {
        if (is_open(fair, *child))
            return true;
    }
    return false;
}

/* Of two open siblings with equal shares. */
static bool wins_tie(const struct fair_search *fair, const struct queue *challenger,
                     const struct queue *holder)
{
    if (challenger->spec->cohort || holder->spec->cohort)
        return !holder->spec->cohort;
    return search_compare_candidates(fair->search, first_candidate(fair, challenger),
                                     first_candidate(fair, holder)) < 0;
}

static const struct queue *highest_open_child(const struct fair_search *fair,
                                              const struct queue *cohort)
{
    const struct queue *best = NULL;
    struct share best_share = {0};

    VECTOR_EACH (child, &cohort->children) {
        if (!is_open(fair, *child))
            continue;

        const struct share share = quota_share(*child);
        const int order = share_compare(share, best_share);
        if (best == NULL || order > 0 || (order == 0 && wins_tie(fair, *child, best))) {
            best = *child;
            best_share = share;
        }
    }
    return best;
}

/* NULL when nothing is open. */
static const struct queue *pick_queue(const struct fair_search *fair)
{
    const struct queue *node = fair->own->tree->nodes.items[0];

    if (node == fair->own)
        return is_open(fair, node) ? node : NULL;
    while (node != NULL && node->spec->cohort)
        node = highest_open_child(fair, node);
    return node;
}

/* Shares are compared where the two queues part: just below their lowest common cohort. */
static bool passes(const struct fair_search *fair, enum strategy strategy,
                   const struct workload *candidate)
{
    struct undo_log *undo = &fair->search->session->undo;
    const struct queue *meeting = queue_meeting_point(fair->own, candidate->queue);
    const struct share mine = quota_share(queue_branch_below(meeting, fair->own));
    const size_t mark = undo_mark(undo);

    if (strategy == FINAL_SHARE)
        undo_take_out(undo, candidate);
    const int order =
        share_compare(mine, quota_share(queue_branch_below(meeting, candidate->queue)));
    undo_rollback(undo, mark);
    return strategy == FINAL_SHARE ? order <= 0 : order < 0;
}

/* Returns whether the need now fits; if so, it is no longer charged. */
static bool take(const struct fair_search *fair, struct workload *victim, enum eviction_rule rule)
{
    struct search *search = fair->search;
    struct undo_log *undo = &search->session->undo;

    search_take(search, victim, rule);

    const size_t mark = undo_mark(undo);
    undo_charge(undo, search->preemptor->queue, &search->need, RELEASE);
    if (search_need_fits(search))
        return true;
    undo_rollback(undo, mark);
    return false;
}

/* Draws from the lane until one passes; NULL if none does. */
static struct workload *draw(const struct fair_search *fair, struct lane *lane,
                             enum strategy strategy)
{
    struct workload *candidate;

    while ((candidate = candidates_first(&lane->candidates)) != NULL) {
        const bool is_taken = passes(fair, strategy, candidate);

        if (!is_taken)
            search_note(fair->search, candidate, FATE_SHARE_TOO_LOW);
        if (!is_taken && lane->set_aside == NULL)
            lane->set_aside = lane->candidates.next;
        candidates_advance(fair->search, &lane->candidates);
        if (is_taken)
            break;
    }
    return candidate;
}

static bool first_pass(const struct fair_search *fair, enum strategy strategy)
{
    const bool is_entitled = !quota_is_over_in(fair->own, &fair->search->contested);
    const struct queue *queue;

    while ((queue = pick_queue(fair)) != NULL) {
        struct lane *lane = &fair->lanes[queue->slot];
        struct workload *victim = candidates_first(&lane->candidates);
        enum eviction_rule rule = EVICT_FAIR_SHARING;

        if (queue == fair->own || is_entitled) {
            rule = queue == fair->own ? EVICT_IN_QUEUE : EVICT_RECLAIM;
            candidates_advance(fair->search, &lane->candidates);
        } else {
            victim = draw(fair, lane, strategy);
        }
        if (victim != NULL && take(fair, victim, rule))
            return true;
    }
    return false;
}

/* Each queue gives at most one more victim: the first that it set aside. */
static bool second_pass(const struct fair_search *fair)
{
    const struct queue *queue;

    for (size_t slot = 0; slot < fair->own->tree->nodes.count; slot++) {
        struct lane *lane = &fair->lanes[slot];

        lane->candidates = lane->set_aside != NULL
                               ? (struct candidates){lane->set_aside, lane->set_aside + 1}
                               : (struct candidates){0};
    }
    while ((queue = pick_queue(fair)) != NULL) {
        struct workload *victim = draw(fair, &fair->lanes[queue->slot], INITIAL_SHARE);

        if (victim != NULL && take(fair, victim, EVICT_FAIR_SHARING))
            return true;
    }
    return false;
}

static bool shields(const struct search *search, const struct queue *node)
{
    return node->spec->cohort ? !quota_is_over_anywhere(node)
                              : !quota_is_over_in(node, &search->contested);
}

static bool run(void *state, struct search *search)
{
    const struct settings *settings = state;
    const struct queue *own = search->preemptor->queue;
    const struct fair_search fair = {
        .search = search,
        .own = own,
        .lanes = ARENA_ARRAY(search->session->scratch, struct lane, own->tree->nodes.count),
    };

    VECTOR_EACH (node, &own->tree->nodes) {
        if (*node == own || (!(*node)->spec->cohort && !shields(search, *node)))
            fair.lanes[(*node)->slot].candidates = candidates_of(search, *node);
    }
    undo_charge(&search->session->undo, search->preemptor->queue, &search->need, CHARGE);

    if (!first_pass(&fair, settings->first) &&
        !(settings->then_initial_share && second_pass(&fair)))
        return false;
    search_trim(search);
    return true;
}

static bool serves_borrowers(const struct queue *queue)
{
    return queue->spec->preempt_while_borrowing ||
           queue->spec->reclaim_within_cohort != PB_ENUM(PREEMPTION, UNSPECIFIED);
}

const struct plugin plugin_fair_preemption = {
    .name = "fair-preemption",
    .summary = "evicts from the queues with the highest shares",
    .parameters = parameters,
    .check = check,
    .open = open_plugin,
    .answers[ASK_VICTIMS].search = &(const struct victim_search){run, serves_borrowers, shields},
};
