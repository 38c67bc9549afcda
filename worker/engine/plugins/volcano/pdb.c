/* As in Volcano, a budget is counted down within one list of candidates only: evictions on other
 * nodes, or for other pods, do not show. */
#include "engine/plugins/volcano/totals.h"
#include "model/budgets.h"

struct budget_list {
    bool is_known;
    VECTOR_OF(uint32_t);
};

struct budgets {
    struct session *session;
    struct budget_list *of_pod; /* those that its eviction would count against */
    struct running_totals left;
};

static const struct budget_list *budgets_of(struct budgets *budgets, const struct pod *pod)
{
    const pb_snapshot *snapshot = budgets->session->model->snapshot;
    struct budget_list *list = &budgets->of_pod[pod->index];

    for (uint32_t i = 0; !list->is_known && i < snapshot->n_disruption_budgets; i++) {
        if (budget_covers(snapshot, snapshot->disruption_budgets[i], pod->spec))
            VECTOR_PUSH(budgets->session->arena, list, i);
    }
    list->is_known = true;
    return list;
}

static void yield_within_budget(void *state, struct sieve *sieve)
{
    struct budgets *budgets = state;
    const pb_snapshot *snapshot = budgets->session->model->snapshot;

    running_totals_reset(&budgets->left);
    for (size_t i = 0; i < sieve->candidates.count; i++) {
        const struct pod *pod = sieve->candidates.items[i];
        const pb_label_set *set = pod_labels(budgets->session->cluster, pod);

        /* Volcano's quirk: a pod with no labels is never a victim. */
        sieve->yields[i] = set != NULL && set->n_labels > 0;
        if (!sieve->yields[i])
            continue;
        VECTOR_EACH (index, budgets_of(budgets, pod)) {
            const double allowed = snapshot->disruption_budgets[*index]->disruptions_allowed;

            if (--*running_total(&budgets->left, *index, &allowed) < 0)
                sieve->yields[i] = false;
        }
    }
}

static void *open_plugin(struct session *session, const struct setup *setup)
{
    struct budgets *budgets = ARENA_NEW(session->arena, struct budgets);

    (void)setup;
    budgets->session = session;
    budgets->of_pod = ARENA_ARRAY(session->arena, struct budget_list, session->cluster->pods.count);
    budgets->left =
        running_totals_create(session, session->model->snapshot->n_disruption_budgets, 1);
    return budgets;
}

const struct plugin plugin_pdb = {
    .name = "pdb",
    .summary = "victims must be within their PodDisruptionBudgets",
    .open = open_plugin,
    .answers[ASK_PREEMPTABLE].sieve = yield_within_budget,
    .answers[ASK_RECLAIMABLE].sieve = yield_within_budget,
    .answers[ASK_SHUFFLED].sieve = yield_within_budget,
};
