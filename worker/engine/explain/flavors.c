/* How each flavor would serve each pod set. A scan stops at the first flavor that will do; this
 * grades them all. */
#include "engine/admission/demand.h"
#include "engine/admission/diagnosis.h"
#include "engine/admission/grade.h"
#include "engine/explain/parts.h"

struct survey {
    struct session *session;
    const struct plan *plan;
    struct usage earlier; /* of the pod sets before the present one */
    struct usage short_cells;
    VECTOR(pb_flavor_trial *) trials;
};

static Berth__V1__Prospect prospect_of(struct grade grade, bool exceeds_capacity)
{
    static const Berth__V1__Prospect prospects[] = {
        [OUTCOME_NO] = PB_ENUM(PROSPECT, MAY_NOT_PREEMPT),
        [OUTCOME_STUCK] = PB_ENUM(PROSPECT, NO_VICTIMS),
        [OUTCOME_EVICT] = PB_ENUM(PROSPECT, PREEMPTS),
        [OUTCOME_RECLAIM] = PB_ENUM(PROSPECT, RECLAIMS),
        [OUTCOME_FIT] = PB_ENUM(PROSPECT, FITS),
    };

    return exceeds_capacity ? PB_ENUM(PROSPECT, EXCEEDS_CAPACITY) : prospects[grade.outcome];
}

static pb_resource_trial *try_resource(struct survey *survey, uint32_t cell, int64_t asked)
{
    struct session *session = survey->session;
    const struct queue *queue = survey->plan->workload->queue;
    const struct cell_amount need = {cell, amount_add(asked, usage_amount(&survey->earlier, cell))};
    const struct grade grade = grade_cell(session, survey->plan->workload, cell, need.amount, true);
    const bool never_fits = quota_never_holds(queue, cell, need.amount);
    pb_resource_trial *trial = PB_NEW(session->arena, resource_trial);

    trial->quota = shortfall_new(session, queue, need, quota_available(queue, cell),
                                 quota_limiter(queue, cell, never_fits));
    trial->prospect = prospect_of(grade, never_fits);
    trial->borrows = grade.outcome == OUTCOME_NO ? quota_reach(queue, cell, need.amount).level > 0
                                                 : grade.level > 0;
    if (grade.outcome != OUTCOME_FIT && !never_fits)
        usage_entry(session->scratch, &survey->short_cells, cell);
    return trial;
}

static pb_flavor_trial *try_flavor(struct survey *survey, const pb_pod_set *set,
                                   const struct resource_group *group, size_t row,
                                   const struct asks *asks)
{
    struct session *session = survey->session;
    pb_flavor_trial *trial = PB_NEW(session->arena, flavor_trial);
    struct text why = {.arena = session->arena};

    trial->pod_set = set->name;
    trial->flavor = session->model->flavors.items[group->flavors[row]]->name;
    if (!demand_suits(session, survey->plan->workload, set, group->flavors[row], &why)) {
        trial->unsuitable = text_string(&why);
        return trial;
    }
    trial->resources = ARENA_ARRAY(session->arena, pb_resource_trial *, asks->count);
    VECTOR_EACH (ask, asks)
        trial->resources[trial->n_resources++] =
            try_resource(survey, ask_cell(group, row, *ask), ask->amount);
    return trial;
}

/* Returns whether the plan gives the pod set a flavor wherever it asks for one. */
static bool try_pod_set(struct survey *survey, size_t index)
{
    struct session *session = survey->session;
    const struct assignment *assignment = &survey->plan->assignment;
    const struct queue *queue = survey->plan->workload->queue;
    const pb_pod_set *set = survey->plan->workload->spec->pod_sets[index];
    const uint32_t count = demand_count(set, assignment->shrink);
    bool is_served = demand_uncovered(session, queue, set, count) == NONE;

    for (size_t i = 0; i < queue->group_count; i++) {
        const struct resource_group *group = &queue->groups[i];
        const struct asks asks = demand_in_group(session, group, set, count);
        const uint32_t chosen = assignment->rows[index * queue->group_count + i];

        for (size_t row = 0; asks.count > 0 && row < group->flavor_count; row++) {
            pb_flavor_trial *trial = try_flavor(survey, set, group, row, &asks);

            trial->chosen = row == chosen;
            VECTOR_PUSH(session->arena, &survey->trials, trial);
        }
        is_served &= asks.count == 0 || chosen != NONE;
        for (size_t k = 0; chosen != NONE && k < asks.count; k++)
            usage_add(session->scratch, &survey->earlier, ask_cell(group, chosen, asks.items[k]),
                      asks.items[k].amount);
    }
    return is_served;
}

struct usage explain_flavors(struct session *session, const struct plan *plan,
                             pb_explanation *explanation)
{
    struct survey survey = {.session = session, .plan = plan};

    for (size_t i = 0; i < plan->workload->spec->n_pod_sets && try_pod_set(&survey, i); i++)
        ;
    explanation->flavors = survey.trials.items;
    explanation->n_flavors = survey.trials.count;
    return survey.short_cells;
}
