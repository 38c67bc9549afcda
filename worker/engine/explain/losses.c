/* What an answer does to one workload: its decision; the pods that it loses, for whom, and where
 * they go. */
#include "engine/explain/parts.h"

struct teller {
    struct arena *arena;
    pb_explanation *explanation;
    VECTOR(pb_target *) targets;
    struct text words;
};

static void begin_clause(struct teller *teller, const char *verb, size_t pods)
{
    text_printf(&teller->words, "%s%s %zu pod%s", teller->words.length > 0 ? ", and " : "", verb,
                pods, plural(pods));
}

/* claimant is empty for evictions on behalf of nobody. */
static void tell_of_claimant(struct teller *teller, char *claimant, pb_target *const *targets,
                             size_t count)
{
    const char *destination = NULL;
    const char *gainer = claimant;
    size_t lost = 0;
    size_t moved = 0;
    bool goes_whole = false;

    for (size_t i = 0; i < count; i++) {
        const pb_placement *moved_to = targets[i]->moved_to;
        if (!text_equal(targets[i]->workload, teller->explanation->workload))
            continue;

        if (teller->targets.count == 0) {
            teller->explanation->eviction = targets[i];
            teller->explanation->preemptor = claimant;
        }
        VECTOR_PUSH(teller->arena, &teller->targets, targets[i]);
        if (targets[i]->claimant[0] != '\0')
            gainer = arena_printf(teller->arena, "%s in pool %s", targets[i]->claimant,
                                  targets[i]->claimant_pool);
        goes_whole |= targets[i]->whole || targets[i]->n_pods == 0;
        if (moved_to == NULL)
            lost += targets[i]->n_pods;
        else if (moved++ == 0 || text_equal(destination, moved_to->node))
            destination = moved_to->node;
        else
            destination = "several nodes";
    }
    if (goes_whole) {
        text_printf(&teller->words, "is evicted%s%s", gainer[0] != '\0' ? " for " : "", gainer);
    } else if (lost > 0) {
        begin_clause(teller, "loses", lost);
        text_printf(&teller->words, "%s%s", gainer[0] != '\0' ? " to " : "", gainer);
    }
    if (moved > 0) {
        begin_clause(teller, "has", moved);
        text_printf(&teller->words, " moved to %s for %s", destination, claimant);
    }
}

/* Returns them in words; NULL if there are none. */
static char *add_losses(struct arena *arena, const pb_decision_set *answer,
                        pb_explanation *explanation)
{
    struct teller teller = {arena, explanation, .words = {.arena = arena}};

    tell_of_claimant(&teller, pb_string(""), answer->evictions, answer->n_evictions);
    for (size_t i = 0; i < answer->n_decisions; i++) {
        const pb_decision *decision = answer->decisions[i];

        tell_of_claimant(&teller, decision->workload, decision->targets, decision->n_targets);
    }
    explanation->evictions = teller.targets.items;
    explanation->n_evictions = teller.targets.count;
    return teller.targets.count > 0 ? text_string(&teller.words) : NULL;
}

static pb_decision *own_decision(const pb_decision_set *answer, const char *workload)
{
    for (size_t i = 0; i < answer->n_decisions; i++) {
        if (text_equal(answer->decisions[i]->workload, workload))
            return answer->decisions[i];
    }
    return NULL;
}

static char *summary_of(struct arena *arena, const pb_explanation *explanation)
{
    if (explanation->decision != NULL)
        return explain_summary(arena, explanation->decision);
    return pb_string(explanation->running ? "runs, and nobody evicts it"
                                          : "has no pod that is pending or runs");
}

void explain_outcome(struct arena *arena, const pb_decision_set *answer,
                     pb_explanation *explanation)
{
    char *losses = add_losses(arena, answer, explanation);

    explanation->decision = own_decision(answer, explanation->workload);
    explanation->summary = losses != NULL ? losses : summary_of(arena, explanation);
}
