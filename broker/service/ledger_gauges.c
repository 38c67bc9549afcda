#include "service/ledger_gauges.h"

#include "metrics/amounts.h"
#include "wire/explain.h"

enum {
    POOL_LIMIT = 1024,
    CELL_LIMIT = 4096,
};

#define POOL_GAUGE(name, help)                                         \
    {                                                                  \
        name, METRIC_GAUGE, help, {"pool"}, .series_limit = POOL_LIMIT \
    }
#define CELL_GAUGE(name, help, ...)                                         \
    {                                                                       \
        name, METRIC_GAUGE, help, {__VA_ARGS__}, .series_limit = CELL_LIMIT \
    }

static const struct metric members = {
    "berth_members",
    METRIC_GAUGE,
    "Brokers and workers that Redis lists as alive.",
    {"role"},
};
static const struct metric pools = {"berth_pools", METRIC_GAUGE, "Pools that exist."};
static const struct metric journal_sequence = {
    "berth_journal_sequence",
    METRIC_GAUGE,
    "The number of the journal's last entry.",
};

static const struct metric pool_lag = POOL_GAUGE(
    "berth_pool_lag_seconds", "How long the newest snapshot has waited; 0 once it is decided.");
static const struct metric pool_age =
    POOL_GAUGE("berth_pool_snapshot_age_seconds", "How long ago the newest snapshot was taken.");
static const struct metric pool_sequence =
    POOL_GAUGE("berth_pool_sequence", "The number of the pool's last entry in the journal.");
static const struct metric pool_holds =
    POOL_GAUGE("berth_pool_holds", "Decisions whose outcome no snapshot has shown yet.");
static const struct metric pool_unowned =
    POOL_GAUGE("berth_pool_unowned", "1 if no worker has the pool's lease, else 0.");
static const struct metric pool_failing =
    POOL_GAUGE("berth_pool_failing", "1 if the newest snapshot could not be decided, else 0.");

static const struct metric awaited_pools = {
    "berth_shared_awaited_pools",
    METRIC_GAUGE,
    "Pools for which shared quota stays closed, since Redis may have lost grants.",
};
static const struct metric claims = {
    "berth_shared_claims",
    METRIC_GAUGE,
    "Workloads that ask other pools to give quota back.",
};
static const struct metric shared_nominal =
    CELL_GAUGE("berth_shared_quota_nominal",
               "The quota of a declared queue or cohort, in cores, bytes or devices.", "kind",
               "queue", "flavor", "resource");
static const struct metric shared_used =
    CELL_GAUGE("berth_shared_quota_used", "What all pools use of a declared queue or cohort.",
               "kind", "queue", "flavor", "resource");
static const struct metric shared_free = CELL_GAUGE(
    "berth_shared_quota_free", "What a declared queue or cohort can take now, borrowing included.",
    "kind", "queue", "flavor", "resource");
static const struct metric shared_pool_used =
    CELL_GAUGE("berth_shared_quota_pool_used", "What one pool uses of a declared queue.", "pool",
               "queue", "flavor", "resource");
static const struct metric forest_nominal =
    CELL_GAUGE("berth_forest_quota_nominal", "The quota of a node of MCAD's shared forest.", "tree",
               "node", "resource");
static const struct metric forest_used =
    CELL_GAUGE("berth_forest_quota_used", "What is used of a node of MCAD's shared forest.", "tree",
               "node", "resource");

/* Raised and not set, so that the pools past the limit show the worst among them. */
static void show_pool(struct metrics *metrics, const pb_pool_status *pool, int64_t now_ms)
{
    const struct metric_labels labels = LABELS(pool->name);

    metrics_raise(metrics, &pool_lag, labels, (double)pool->lag_ms / 1e3);
    metrics_raise(metrics, &pool_age, labels, (double)(now_ms - pool->taken_at_ms) / 1e3);
    metrics_raise(metrics, &pool_sequence, labels, (double)pool->sequence);
    metrics_raise(metrics, &pool_unowned, labels, pool->owner[0] == '\0');
    metrics_raise(metrics, &pool_failing, labels, pool->problem[0] != '\0');
    metrics_add(metrics, &pool_holds, labels, pool->holds);
}

static void show_status(struct metrics *metrics, const pb_get_status_response *status,
                        int64_t now_ms)
{
    metrics_set(metrics, &members, LABELS("broker"), (double)status->n_brokers);
    metrics_set(metrics, &members, LABELS("worker"), (double)status->n_workers);
    metrics_set(metrics, &pools, NO_LABELS, (double)status->n_pools);
    metrics_set(metrics, &journal_sequence, NO_LABELS, (double)status->end->sequence);
    metrics_set(metrics, &awaited_pools, NO_LABELS, (double)status->n_awaited_pools);
    for (size_t i = 0; i < status->n_pools; i++)
        show_pool(metrics, status->pools[i], now_ms);
}

static void show_shared_queue(struct metrics *metrics, const pb_shared_queue *queue)
{
    for (size_t i = 0; i < queue->n_cells; i++) {
        const pb_shared_cell *cell = queue->cells[i];
        const struct metric_labels labels =
            LABELS(queue->cohort ? "cohort" : "queue", queue->name, cell->flavor, cell->resource);

        metrics_add(metrics, &shared_nominal, labels, metric_amount(cell->resource, cell->quota));
        metrics_add(metrics, &shared_used, labels, metric_amount(cell->resource, cell->used));
        metrics_add(metrics, &shared_free, labels, metric_amount(cell->resource, cell->free));
    }
}

static void show_share(struct metrics *metrics, const pb_pool_share *share)
{
    metrics_add(metrics, &claims, NO_LABELS, share->stale ? 0 : (double)share->n_claims);
    for (size_t i = 0; i < share->n_charges; i++) {
        const pb_charge *charge = share->charges[i];

        metrics_add(metrics, &shared_pool_used,
                    LABELS(share->pool, charge->queue, charge->flavor, charge->resource),
                    metric_amount(charge->resource, charge->used));
    }
}

static void show_forest_node(struct metrics *metrics, const pb_queue_state *node)
{
    for (size_t i = 0; i < node->n_quotas; i++) {
        const pb_quota_state *quota = node->quotas[i];
        const struct metric_labels labels = LABELS(node->tree, node->name, quota->resource);

        metrics_add(metrics, &forest_nominal, labels,
                    metric_amount(quota->resource, quota->nominal));
        metrics_add(metrics, &forest_used, labels, metric_amount(quota->resource, quota->used));
    }
}

static void show_quota(struct metrics *metrics, const pb_get_quota_response *quota)
{
    metrics_declare(metrics, &claims, NO_LABELS);
    for (size_t i = 0; i < quota->n_queues; i++)
        show_shared_queue(metrics, quota->queues[i]);
    for (size_t i = 0; i < quota->n_pools; i++)
        show_share(metrics, quota->pools[i]);
    for (size_t i = 0; i < quota->n_forest; i++)
        show_forest_node(metrics, quota->forest[i]);
}

int ledger_gauges_read(struct service_call *call, struct metrics *metrics, struct berth_error *err)
{
    pb_get_status_response *status = PB_NEW(call->arena, get_status_response);
    pb_get_quota_response *quota = PB_NEW(call->arena, get_quota_response);
    int64_t now_ms;

    TRY(method_get_status(call, PB_NEW(call->arena, get_status_request), status, err));
    if (!status->ready)
        return error_set(err, BERTH_UNAVAILABLE, "%s", status->problem);
    TRY(ledger_time(call->ledger, &now_ms, err));
    show_status(metrics, status, now_ms);

    TRY(method_get_quota(call, PB_NEW(call->arena, get_quota_request), quota, err));
    show_quota(metrics, quota);
    return BERTH_OK;
}
