#include "engine/actions/volcano/dry_run.h"

#include "base/amount.h"

struct outcome {
    struct node *node;
    struct pod_list victims; /* the one that goes last in victim order comes first */
};

/* Volcano hands its trial evictions only to plugins that have one of these switches on. */
static bool sees_trials(const struct member *member)
{
    return switch_is_on(member->setup.switches, SWITCH_PREEMPTABLE) ||
           switch_is_on(member->setup.switches, SWITCH_ALLOCATABLE);
}

static bool trials_can_work(const struct frame *frame)
{
    VECTOR_EACH (member, &frame->members) {
        if ((*member)->plugin->tries_with_predicates && sees_trials(*member) &&
            !switch_is_on((*member)->setup.switches, SWITCH_PREDICATE))
            return false;
    }
    return true;
}

static bool affinity_passes(const struct claim *claim, const struct node *node)
{
    struct session *session = claim->session;
    const struct arena_mark mark = arena_mark(session->scratch);
    const struct verdict *verdicts = ask_neighbour_filter(session, claim->pod);
    const enum cause cause = verdicts != NULL ? verdicts[node->index].cause : CAUSE_NONE;

    arena_rewind(session->scratch, mark);
    return cause != CAUSE_POD_AFFINITY && cause != CAUSE_POD_ANTI_AFFINITY;
}

/* A filter that does not see the trial is asked once, before it. */
static bool fits(const struct claim *claim, const struct node *node, bool filter_sees)
{
    return node_room_for(node, claim->pod->kind) != ROOM_NONE &&
           ask_allowed(claim->session->frame, claim->pod) &&
           (!filter_sees || affinity_passes(claim, node));
}

/* Leaves the model as it was. The outcome has no victims if the node is of no use. */
static struct outcome try_node(const struct claim *claim, struct node *node)
{
    struct session *session = claim->session;
    const struct panelist *filter = first_panelist(session->frame, ASK_NEIGHBOUR_FILTER);
    const bool filter_sees = filter != NULL && sees_trials(filter->member);
    const size_t trial = undo_mark(&session->undo);
    struct outcome outcome = {node};
    struct pod_list candidates = {0};
    size_t removed = 0;

    if (!claim_find_victims(claim, node, &candidates) ||
        (!filter_sees && !affinity_passes(claim, node)))
        return outcome;
    while (removed < candidates.count && (removed == 0 || !fits(claim, node, filter_sees)))
        claim_evict(claim, candidates.items[removed++]);
    if (filter_sees && !affinity_passes(claim, node))
        removed = 0;

    while (removed > 0) {
        struct pod *pod = candidates.items[--removed];
        const size_t before_return = undo_mark(&session->undo);

        undo_move(&session->undo, pod, POD_PLACED, node);
        if (!fits(claim, node, filter_sees)) {
            undo_rollback(&session->undo, before_return);
            VECTOR_PUSH(session->scratch, &outcome.victims, pod);
        }
    }
    undo_rollback(&session->undo, trial);
    return outcome;
}

/* What an outcome costs; each figure counts only where those before it are equal. */
struct toll {
    int64_t figures[4];
};

static struct toll toll_of(const struct outcome *outcome, int64_t now_ms)
{
    int64_t priority_sum = 0;
    int64_t top_priority = INT64_MIN;
    int64_t earliest_ms = 0; /* of those with the top priority */

    VECTOR_EACH (pod, &outcome->victims) {
        const pb_pod *spec = (*pod)->spec;
        const int64_t started_ms = spec->started_ms > 0 ? spec->started_ms : amount_max(now_ms, 0);

        priority_sum += (int64_t)spec->class_priority - INT32_MIN;
        if (spec->class_priority > top_priority ||
            (spec->class_priority == top_priority && started_ms < earliest_ms)) {
            top_priority = spec->class_priority;
            earliest_ms = started_ms;
        }
    }
    return (struct toll){{outcome->victims.items[0]->spec->class_priority, priority_sum,
                          (int64_t)outcome->victims.count, -earliest_ms}};
}

static bool is_cheaper(struct toll a, struct toll b)
{
    for (size_t i = 0; i < COUNT_OF(a.figures); i++) {
        if (a.figures[i] != b.figures[i])
            return a.figures[i] < b.figures[i];
    }
    return false;
}

static int64_t outcomes_wanted(size_t node_count, const struct arguments *arguments)
{
    const int64_t percentage =
        amount_max(0, argument_integer(arguments, "minCandidateNodesPercentage"));
    const int64_t wanted = amount_max(amount_multiply((int64_t)node_count, percentage) / 100,
                                      argument_integer(arguments, "minCandidateNodesAbsolute"));

    return amount_max(1,
                      amount_min(wanted, argument_integer(arguments, "maxCandidateNodesAbsolute")));
}

struct node *dry_run_make_room(const struct claim *claim, const struct option_list *options,
                               const struct arguments *arguments)
{
    const int64_t now_ms = claim->session->model->now_ms;
    int64_t wanted =
        trials_can_work(claim->session->frame) ? outcomes_wanted(options->count, arguments) : 0;
    struct outcome best = {0};

    for (size_t i = 0; i < options->count && wanted > 0; i++) {
        const struct outcome outcome = try_node(claim, options->items[i].node);
        if (outcome.victims.count == 0)
            continue;

        wanted--;
        if (best.node == NULL || is_cheaper(toll_of(&outcome, now_ms), toll_of(&best, now_ms)))
            best = outcome;
    }
    VECTOR_EACH (victim, &best.victims)
        claim_evict(claim, *victim);
    return best.node;
}
