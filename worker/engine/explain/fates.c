/* What became of each possible victim. The plan's search is run again, taking notes. */
#include "engine/explain/parts.h"

enum {
    CANDIDATES_SHOWN = 10
};

static const struct {
    const char *code;
    const char *message;
} wording[FATE_COUNT] = {
    [FATE_CHOSEN] = {"Chosen", "is a victim"},
    [FATE_NOT_NEEDED] = {"NotNeeded", "was taken, and spared again: the others free enough"},
    [FATE_NOT_REACHED] = {"NotReached", "comes later in the order of victims than was needed"},
    [FATE_DEARER] = {"Dearer", "could be evicted, but the victims that were chosen cost less"},
    [FATE_NOT_ENOUGH] = {"NotEnough", "could be evicted, but all who could do not free enough"},
    [FATE_PREEMPTOR_BORROWS] = {"PreemptorBorrows",
                                "borrows, but so would the preemptor, and borrowWithinCohort does "
                                "not reach it"},
    [FATE_SHARE_TOO_LOW] = {"ShareTooLow",
                            "is on a side of the tree whose share is too low to give way"},
    [FATE_NO_LONGER_BORROWING] = {"NoLongerBorrowing",
                                  "is in a queue that stops borrowing once earlier victims go"},
    [FATE_NOT_BORROWING] = {"NotBorrowing",
                            "is in a queue, or below a cohort, that is within its own quota"},
    [FATE_PRIORITY_TOO_HIGH] = {"PriorityTooHigh", "is not outranked by the preemptor"},
    [FATE_POLICY_NEVER] = {"PolicyNever",
                           "is where the preemption policy of the preemptor's queue is Never"},
    [FATE_QUEUE_INACTIVE] = {"QueueInactive", "is in a queue that is stopped or lacks a flavor"},
    [FATE_EVICTION_FAILED] = {"EvictionFailed",
                              "could not be evicted, as an executor has reported"},
    [FATE_READMITTED] = {"Readmitted", "has been admitted since the snapshot was taken"},
    [FATE_UNEVICTABLE] = {"Unevictable", "is marked as not to be evicted, or its queue is"},
    [FATE_TOO_YOUNG] = {"TooYoung", "has not had its minimum runtime"},
    [FATE_SETTLED] = {"Settled", "has just been given its room, and evictions rest on that"},
};

/* The model is as it was before the search. */
static enum fate fate_of(const struct search *search, bool found, const struct workload *workload)
{
    const enum fate immunity = search_immunity(search, workload);
    const enum fate noted = search->notes[workload->index];

    if (immunity != FATE_OPEN)
        return immunity;
    if (noted == FATE_NOT_ENOUGH && found)
        return FATE_NOT_NEEDED;
    if (noted != FATE_OPEN)
        return noted;
    if (ask_is_shielded(search->session->frame, search, workload->queue))
        return FATE_NOT_BORROWING;
    return found ? FATE_NOT_REACHED : FATE_NO_LONGER_BORROWING;
}

static int compare_candidates(const void *left, const void *right, void *search)
{
    return search_compare_candidates(search, *(struct workload *const *)left,
                                     *(struct workload *const *)right);
}

pb_fate *explain_fate(struct arena *arena, enum fate fate, const struct workload_list *workloads)
{
    pb_fate *group = PB_NEW(arena, fate);

    group->reason = pb_string(wording[fate].code);
    group->message = pb_string(wording[fate].message);
    group->count = (uint32_t)workloads->count;
    group->candidates = ARENA_ARRAY(arena, pb_candidate *, CANDIDATES_SHOWN);
    for (size_t i = 0; i < workloads->count && i < CANDIDATES_SHOWN; i++) {
        pb_candidate *candidate = PB_NEW(arena, candidate);

        candidate->workload = pb_string(workloads->items[i]->key);
        candidate->queue = pb_string(workloads->items[i]->queue->name);
        candidate->priority = workloads->items[i]->priority;
        group->candidates[group->n_candidates++] = candidate;
    }
    return group;
}

void explain_fates(struct session *session, const struct plan *plan, pb_explanation *explanation)
{
    struct workload_list by_fate[FATE_COUNT] = {0};
    struct search search = {
        .session = session,
        .preemptor = plan->workload,
        .need = plan_need(session, plan),
        .contested = plan->assignment.contested,
        .notes = ARENA_ARRAY(session->scratch, enum fate, session->model->workloads.count),
    };
    const struct victims victims = search_victims(&search);

    VECTOR_EACH (victim, &victims)
        search.notes[victim->workload->index] = FATE_CHOSEN;
    VECTOR_EACH (node, &plan->workload->queue->tree->nodes) {
        VECTOR_EACH (workload, &session->lineups[(*node)->index].running) {
            const enum fate fate = fate_of(&search, victims.count > 0, *workload);

            VECTOR_PUSH(session->scratch, &by_fate[fate], *workload);
        }
    }

    explanation->fates = ARENA_ARRAY(session->arena, pb_fate *, FATE_COUNT);
    for (enum fate fate = 0; fate < FATE_COUNT; fate++) {
        if (by_fate[fate].count == 0 || fate == FATE_OTHER_CELLS)
            continue;

        VECTOR_SORT(&by_fate[fate], compare_candidates, &search);
        explanation->fates[explanation->n_fates++] =
            explain_fate(session->arena, fate, &by_fate[fate]);
    }
}
