#include "service/call_metrics.h"

#include "bus/http.h"
#include "service/methods.h"

const struct metric metric_open_calls = {
    "berth_broker_open_calls",
    METRIC_GAUGE,
    "Calls that are queued, running or waiting for an entry.",
};
const struct metric metric_long_polls = {
    "berth_broker_long_polls",
    METRIC_GAUGE,
    "Open calls that wait for an entry.",
};
const struct metric metric_backlog = {
    "berth_broker_backlog_bytes",
    METRIC_GAUGE,
    "The size of the requests of all open calls.",
};
const struct metric metric_snapshot_size = {
    "berth_broker_snapshot_size_bytes",
    METRIC_HISTOGRAM,
    "Snapshots that were published, encoded and not compressed.",
    .buckets = &metric_bytes,
};
static const struct metric calls = {
    "berth_broker_calls_total", METRIC_COUNTER,       "Calls that were answered.",
    {"method", "code"},         .series_limit = 1024, /* more than methods times codes */
};
static const struct metric duration = {
    "berth_broker_call_duration_seconds",
    METRIC_HISTOGRAM,
    "Time from a call's arrival to its answer, unless it waited for an entry.",
    {"method"},
    .buckets = &metric_seconds,
};
static const struct metric refusals = {
    "berth_broker_refusals_total",
    METRIC_COUNTER,
    "Calls that were turned away for want of credentials, room or time.",
    {"reason"},
};

static const char *const refusal_names[] = {
    [REFUSAL_UNAUTHENTICATED] = "unauthenticated",
    [REFUSAL_PERMISSION_DENIED] = "permission_denied",
    [REFUSAL_BACKLOG] = "backlog",
    [REFUSAL_LONG_POLLS] = "long_polls",
    [REFUSAL_EXPIRED] = "expired",
};

void call_metrics_declare(struct metrics *metrics)
{
    const ProtobufCServiceDescriptor *service = PB_DESCRIPTOR(scheduler);

    metrics_declare(metrics, &metric_open_calls, NO_LABELS);
    metrics_declare(metrics, &metric_long_polls, NO_LABELS);
    metrics_declare(metrics, &metric_backlog, NO_LABELS);
    metrics_declare(metrics, &metric_snapshot_size, NO_LABELS);
    for (size_t i = 0; i < COUNT_OF(refusal_names); i++)
        metrics_declare(metrics, &refusals, LABELS(refusal_names[i]));
    for (size_t i = 0; i < service->n_methods; i++)
        metrics_declare(metrics, &calls, LABELS(service->methods[i].name, "ok"));
}

void call_metrics_count(struct metrics *metrics, const char *method, int status)
{
    const char *name = service_find_method(method) != NULL ? method : METRIC_OVERFLOW;

    metrics_add(metrics, &calls, LABELS(name, status == BERTH_OK ? "ok" : http_code_name(status)),
                1);
    if (status == BERTH_UNAUTHENTICATED)
        call_metrics_count_refusal(metrics, REFUSAL_UNAUTHENTICATED);
    else if (status == BERTH_PERMISSION_DENIED)
        call_metrics_count_refusal(metrics, REFUSAL_PERMISSION_DENIED);
}

void call_metrics_count_refusal(struct metrics *metrics, enum refusal refusal)
{
    metrics_add(metrics, &refusals, LABELS(refusal_names[refusal]), 1);
}

void call_metrics_time(struct metrics *metrics, const char *method, double seconds)
{
    metrics_observe(metrics, &duration, LABELS(method), seconds);
}
