/* Kueue's order of play under fair sharing: a tournament up the tree, in which each cohort puts up
 * the head that would leave its branch with the lowest share.
 *
 * Playing a plan changes usage only on the path from its queue to the root, so only the matches on
 * that path are held again. */
#include "engine/admission/round.h"

/* The head that a node puts up, and how the node would stand with it running. */
struct entrant {
    struct plan *plan; /* NULL when all below have been played */
    size_t seed;       /* its place in plan order, which settles ties */
    bool borrows;
    struct share share;
};

struct tournament {
    struct entrant *entrants; /* by slot in the tree; they last one round */
};

static void *open_plugin(struct session *session, const struct setup *setup)
{
    (void)setup;
    return ARENA_NEW(session->arena, struct tournament);
}

static bool beats(const struct entrant *a, const struct entrant *b)
{
    if (a->borrows != b->borrows)
        return b->borrows;

    const int order = share_compare(a->share, b->share);
    return order != 0 ? order < 0 : a->seed < b->seed;
}

static void weigh(struct undo_log *undo, const struct queue *node, struct entrant *entrant)
{
    const struct usage *usage = &entrant->plan->assignment.usage;
    const size_t mark = undo_mark(undo);

    undo_charge(undo, entrant->plan->workload->queue, usage, CHARGE);
    entrant->share = quota_share(node);
    entrant->borrows = false;
    VECTOR_EACH (entry, usage)
        entrant->borrows |= entry->amount > 0 && !quota_covers(node, entry->cell, 0);
    undo_rollback(undo, mark);
}

static void hold_match(struct tournament *tournament, const struct round *round,
                       const struct queue *node)
{
    struct entrant *winner = &tournament->entrants[node->slot];

    if (node->spec->cohort)
        winner->plan = NULL;
    VECTOR_EACH (child, &node->children) {
        const struct entrant *entrant = &tournament->entrants[(*child)->slot];

        if (entrant->plan != NULL && (winner->plan == NULL || beats(entrant, winner)))
            *winner = *entrant;
    }
    if (winner->plan != NULL)
        weigh(&round->session->undo, node, winner);
}

static void begin(struct tournament *tournament, const struct round *round)
{
    const struct queue_list *nodes = &round->tree->nodes;

    tournament->entrants = ARENA_ARRAY(round->session->scratch, struct entrant, nodes->count);
    for (size_t seed = 0; seed < round->plans.count; seed++) {
        struct plan *plan = round->plans.items[seed];

        tournament->entrants[plan->workload->queue->slot] = (struct entrant){plan, seed};
    }
    for (size_t slot = nodes->count; slot-- > 0;)
        hold_match(tournament, round, nodes->items[slot]);
}

static struct plan *pick(void *state, const struct round *round)
{
    struct tournament *tournament = state;

    if (round->last_played == NULL) {
        begin(tournament, round);
    } else {
        const struct queue *node = round->last_played->workload->queue;

        tournament->entrants[node->slot].plan = NULL;
        for (; node != NULL; node = node->parent)
            hold_match(tournament, round, node);
    }
    return tournament->entrants[0].plan;
}

const struct plugin plugin_fair_order = {
    .name = "fair-order",
    .summary = "heads of the queues with the lowest shares go first",
    .open = open_plugin,
    .answers[ASK_NEXT_PLAN].pick = pick,
};
