#include "engine/admission/diagnosis.h"

#include "engine/admission/demand.h"
#include "engine/admission/other_pools.h"

enum {
    FLAVORS_IN_A_MESSAGE = 3
};

struct examination {
    struct session *session;
    const struct workload *workload;
    bool when_empty;
    struct usage earlier; /* of the pod sets that have found a flavor */
    const pb_pod_set *set;
    uint32_t count;
};

pb_shortfall *shortfall_new(const struct session *session, const struct queue *queue,
                            struct cell_amount need, int64_t free, const struct queue *limiter)
{
    const struct cell cell = queue->tree->cells.items[need.cell];
    pb_shortfall *shortfall = PB_NEW(session->arena, shortfall);

    shortfall->flavor = pb_string(cell_flavor_name(session->model, cell));
    shortfall->resource = pb_string(cell_resource_name(session->model, cell));
    if (limiter->parent != NULL)
        shortfall->limit = PB_ENUM(LIMIT, BORROWING_LIMIT);
    else if (limiter->spec->cohort)
        shortfall->limit = PB_ENUM(LIMIT, COHORT_QUOTA);
    else
        shortfall->limit = PB_ENUM(LIMIT, NOMINAL_QUOTA);
    shortfall->limit_at = pb_string(limiter->name);
    shortfall->need = need.amount;
    shortfall->free = free;
    shortfall->capacity = queue->quotas[need.cell].capacity;
    if (need.amount <= shortfall->capacity)
        shortfall->held_by_pools =
            other_pools_holding(session, limiter, need.cell, &shortfall->n_held_by_pools);
    return shortfall;
}

static struct cell_amount need_of(const struct examination *exam,
                                  const struct resource_group *group, size_t row, struct ask ask)
{
    const uint32_t cell = ask_cell(group, row, ask);

    return (struct cell_amount){cell, amount_add(ask.amount, usage_amount(&exam->earlier, cell))};
}

static bool is_short(const struct examination *exam, struct cell_amount need)
{
    const struct queue *queue = exam->workload->queue;

    return quota_never_holds(queue, need.cell, need.amount) ||
           (!exam->when_empty && need.amount > quota_available(queue, need.cell));
}

static bool flavor_serves(const struct examination *exam, const struct resource_group *group,
                          size_t row, const struct asks *asks)
{
    VECTOR_EACH (ask, asks) {
        if (is_short(exam, need_of(exam, group, row, *ask)))
            return false;
    }
    return demand_suits(exam->session, exam->workload, exam->set, group->flavors[row], NULL);
}

static void list_shortfalls(const struct examination *exam, const struct resource_group *group,
                            size_t row, const struct asks *asks, struct shortfalls *shortfalls)
{
    const struct queue *queue = exam->workload->queue;

    VECTOR_EACH (ask, asks) {
        const struct cell_amount need = need_of(exam, group, row, *ask);
        if (!is_short(exam, need))
            continue;

        const bool never_fits = quota_never_holds(queue, need.cell, need.amount);
        pb_shortfall *shortfall =
            shortfall_new(exam->session, queue, need, quota_available(queue, need.cell),
                          quota_limiter(queue, need.cell, never_fits));
        shortfall->pod_set = exam->set->name;
        VECTOR_PUSH(exam->session->arena, shortfalls, shortfall);
    }
}

static struct text begin_message(const struct examination *exam)
{
    struct text message = {.arena = exam->session->scratch};

    if (exam->workload->spec->n_pod_sets > 1)
        text_printf(&message, "pod set %s ", exam->set->name);
    if (exam->count < exam->set->count)
        text_printf(&message, "with only %u of %u pods ", exam->count, exam->set->count);
    return message;
}

static void describe_unsuitable(const struct examination *exam, const struct resource_group *group,
                                struct text *message)
{
    text_add(message, "can use no flavor");
    for (size_t row = 0; row < group->flavor_count && row < FLAVORS_IN_A_MESSAGE; row++) {
        text_printf(message, "%s in %s, ", row == 0 ? ":" : ";",
                    exam->session->model->flavors.items[group->flavors[row]]->name);
        demand_suits(exam->session, exam->workload, exam->set, group->flavors[row], message);
    }
}

/* No flavor of the group serves. The message gives the first shortfall of each that suits. */
static struct diagnosis fail_in_group(const struct examination *exam,
                                      const struct resource_group *group, const struct asks *asks)
{
    struct diagnosis diagnosis = {
        .reason = exam->when_empty ? REASON_EXCEEDS_CAPACITY : REASON_INSUFFICIENT_QUOTA,
    };
    struct text message = begin_message(exam);
    size_t flavors = 0;

    for (size_t row = 0; row < group->flavor_count; row++) {
        const size_t first = diagnosis.shortfalls.count;

        if (!demand_suits(exam->session, exam->workload, exam->set, group->flavors[row], NULL))
            continue;
        list_shortfalls(exam, group, row, asks, &diagnosis.shortfalls);
        if (++flavors <= FLAVORS_IN_A_MESSAGE) {
            text_add(&message, flavors > 1 ? "; " : "");
            shortfall_describe(&message, diagnosis.shortfalls.items[first]);
        }
    }
    if (flavors == 0) {
        diagnosis.reason = REASON_NO_FLAVOR_SUITS;
        describe_unsuitable(exam, group, &message);
        flavors = group->flavor_count;
    }
    if (flavors > FLAVORS_IN_A_MESSAGE)
        text_printf(&message, "; and %zu more flavor%s", flavors - FLAVORS_IN_A_MESSAGE,
                    plural(flavors - FLAVORS_IN_A_MESSAGE));
    diagnosis.message = arena_strdup(exam->session->arena, text_string(&message));
    return diagnosis;
}

static struct diagnosis examine_group(struct examination *exam, const struct resource_group *group)
{
    const struct asks asks = demand_in_group(exam->session, group, exam->set, exam->count);
    size_t row = 0;

    if (asks.count == 0)
        return (struct diagnosis){REASON_NONE};
    while (row < group->flavor_count && !flavor_serves(exam, group, row, &asks))
        row++;
    if (row == group->flavor_count)
        return fail_in_group(exam, group, &asks);

    VECTOR_EACH (ask, &asks)
        usage_add(exam->session->scratch, &exam->earlier, ask_cell(group, row, *ask), ask->amount);
    return (struct diagnosis){REASON_NONE};
}

static struct diagnosis examine_pod_set(struct examination *exam)
{
    const struct queue *queue = exam->workload->queue;
    const uint32_t uncovered = demand_uncovered(exam->session, queue, exam->set, exam->count);
    struct diagnosis diagnosis = {REASON_NONE};

    if (uncovered != NONE) {
        struct text message = begin_message(exam);

        text_printf(&message, "needs %s, of which the queue %s has no quota",
                    names_text(&exam->session->model->resources, uncovered), queue->name);
        return (struct diagnosis){REASON_RESOURCE_NOT_COVERED,
                                  arena_strdup(exam->session->arena, text_string(&message))};
    }
    for (size_t i = 0; i < queue->group_count && diagnosis.reason == REASON_NONE; i++)
        diagnosis = examine_group(exam, &queue->groups[i]);
    return diagnosis;
}

static struct diagnosis examine(struct session *session, const struct workload *workload,
                                bool when_empty)
{
    const struct arena_mark mark = arena_mark(session->scratch);
    const uint32_t slack = demand_slack(workload);
    struct examination exam = {.session = session, .workload = workload, .when_empty = when_empty};
    struct diagnosis diagnosis = {REASON_NONE};

    for (size_t i = 0; i < workload->spec->n_pod_sets && diagnosis.reason == REASON_NONE; i++) {
        exam.set = workload->spec->pod_sets[i];
        exam.count = demand_count(exam.set, slack);
        diagnosis = examine_pod_set(&exam);
    }
    arena_rewind(session->scratch, mark);
    return diagnosis;
}

struct diagnosis diagnose(struct session *session, const struct workload *workload)
{
    const struct diagnosis for_good = examine(session, workload, true);

    return for_good.reason != REASON_NONE ? for_good : examine(session, workload, false);
}
