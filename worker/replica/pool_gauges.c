#include "replica/pool_gauges.h"

#include "metrics/amounts.h"

enum {
    SERIES_LIMIT = 4096,    /* of one metric, for all of a worker's pools */
    POOL_CELL_LIMIT = 1024, /* of one metric and pool: each commit copies this many at most */
};

static const struct metric waiting = {
    "berth_pool_waiting_workloads",
    METRIC_GAUGE,
    "Workloads that got WAIT in the pool's latest answer.",
    {"pool", "reason"},
    .series_limit = SERIES_LIMIT,
};
static const struct metric quota_nominal = {
    "berth_pool_quota_nominal",
    METRIC_GAUGE,
    "The quota of a pool's own queue, in cores, bytes or devices.",
    {"pool", "queue", "flavor", "resource"},
    .series_limit = SERIES_LIMIT,
};
static const struct metric quota_used = {
    "berth_pool_quota_used",
    METRIC_GAUGE,
    "What a pool's own queue uses, with what has been granted and has not started.",
    {"pool", "queue", "flavor", "resource"},
    .series_limit = SERIES_LIMIT,
};

/* The gauges of one metric of quota, as they are gathered. */
struct cell_list {
    struct arena *arena;
    struct pool_gauges *gauges;
    const struct metric *metric;
    const char *pool;
    size_t count;
};

static void add_cell(struct cell_list *list, const char *queue, const char *flavor,
                     const char *resource, int64_t amount)
{
    struct pool_gauge gauge = {list->metric, LABELS(list->pool, queue, flavor, resource),
                               metric_amount(resource, amount)};

    if (list->count > POOL_CELL_LIMIT) {
        list->gauges->items[list->gauges->count - 1].value += gauge.value;
        return;
    }
    if (list->count == POOL_CELL_LIMIT)
        gauge.labels = LABELS(list->pool, METRIC_OVERFLOW, METRIC_OVERFLOW, METRIC_OVERFLOW);
    VECTOR_PUSH(list->arena, list->gauges, gauge);
    list->count++;
}

static void add_quotas(struct cell_list *list, const pb_snapshot *snapshot, const pb_queue *queue)
{
    for (size_t i = 0; i < queue->n_resource_groups; i++) {
        const pb_resource_group *group = queue->resource_groups[i];

        for (size_t j = 0; j < group->n_quotas; j++) {
            const pb_quota *quota = group->quotas[j];

            add_cell(list, queue->name, snapshot->flavors[quota->flavor]->name,
                     snapshot->resources[quota->resource], quota->nominal);
        }
    }
}

/* gauges has nothing else yet. An answer has a handful of reasons, so a search is short. */
static void count_waiting(struct arena *arena, struct pool_gauges *gauges, const char *pool,
                          const char *reason)
{
    VECTOR_EACH (gauge, gauges) {
        if (text_equal(gauge->labels.values[1], reason)) {
            gauge->value++;
            return;
        }
    }
    VECTOR_PUSH(arena, gauges, (struct pool_gauge){&waiting, LABELS(pool, reason), 1});
}

struct pool_gauges pool_gauges_of(struct arena *arena, const char *pool,
                                  const pb_snapshot *snapshot, const struct engine_output *output,
                                  const struct names *declared_queues)
{
    struct pool_gauges gauges = {0};

    for (size_t i = 0; i < output->decisions->n_decisions; i++) {
        const pb_decision *decision = output->decisions->decisions[i];

        if (decision->verdict == PB_ENUM(VERDICT, WAIT))
            count_waiting(arena, &gauges, pool, decision->reason);
    }

    struct cell_list nominal = {arena, &gauges, &quota_nominal, pool};
    for (size_t i = 0; i < snapshot->n_queues; i++) {
        const pb_queue *queue = snapshot->queues[i];
        const bool has_quota = !queue->cohort && queue->allotment == NULL && queue->terms == NULL;

        if (has_quota && names_find(declared_queues, queue->name) == NO_NAME)
            add_quotas(&nominal, snapshot, queue);
    }

    struct cell_list used = {arena, &gauges, &quota_used, pool};
    for (size_t i = 0; i < output->charge_count; i++) {
        const pb_charge *charge = output->charges[i];

        if (names_find(declared_queues, charge->queue) == NO_NAME)
            add_cell(&used, charge->queue, charge->flavor, charge->resource, charge->used);
    }
    return gauges;
}

struct pool_gauges pool_gauges_copy(struct arena *arena, const struct pool_gauges *gauges)
{
    struct pool_gauges copy = {
        .items = arena_copy(arena, gauges->items, gauges->count * sizeof *gauges->items),
        .count = gauges->count,
        .capacity = gauges->count,
    };

    VECTOR_EACH (gauge, &copy) {
        const char **values = gauge->labels.values;

        for (size_t i = 0; i < METRIC_LABEL_LIMIT && values[i] != NULL; i++)
            values[i] = arena_strdup(arena, values[i]);
    }
    return copy;
}

void pool_gauges_show(const struct pool_gauges *gauges, struct metrics *metrics)
{
    VECTOR_EACH (gauge, gauges)
        metrics_add(metrics, gauge->metric, gauge->labels, gauge->value);
}
