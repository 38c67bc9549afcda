#include "service/sampler.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "process/monitor.h"
#include "service/ledger_gauges.h"

enum {
    PATIENCE_MS = 500,
    IDLE_WAIT_MS = 60000,
};

static const struct metric read_time = {
    "berth_ledger_read_timestamp_seconds",
    METRIC_GAUGE,
    "When this broker began to read the state of pools and quota that it shows.",
};

struct sampler {
    const struct service *service;
    pthread_t thread;

    /* The thread's. */
    struct ledger ledger;
    struct arena arena;
    struct metrics *draft;
    struct berth_error last_failure;

    struct monitor monitor;
    uint64_t asked; /* a reading is under way while this is ahead of the next */
    uint64_t completed;
    int64_t asked_at_ms;
    struct metrics *reading; /* NULL if the last one failed */
    bool stopping;
};

static int fill_draft(void *context, struct berth_error *err)
{
    struct sampler *sampler = context;
    struct service_call call = {sampler->service, &sampler->ledger, &sampler->arena};

    metrics_set(sampler->draft, &read_time, NO_LABELS, (double)clock_wall_ms() / 1e3);
    return ledger_gauges_read(&call, sampler->draft, err);
}

/* NULL on failure: no series is better than one that stands still. */
static struct metrics *take_reading(struct sampler *sampler)
{
    struct berth_error err = {0};

    sampler->draft = metrics_create();

    const int status = arena_guard(&sampler->arena, fill_draft, sampler, &err);
    arena_free(&sampler->arena);
    if (status == BERTH_OK)
        return sampler->draft;

    /* The main thread tells the log that Redis is away. */
    if (status != BERTH_UNAVAILABLE && !text_equal(err.message, sampler->last_failure.message))
        log_warn(sampler->service->broker_id, "no metrics of pools and quota: %s", err.message);
    sampler->last_failure = err;
    metrics_destroy(sampler->draft);
    return NULL;
}

static void *serve(void *argument)
{
    struct sampler *sampler = argument;

    monitor_enter(&sampler->monitor);
    while (!sampler->stopping) {
        if (sampler->completed == sampler->asked) {
            monitor_wait_until(&sampler->monitor, clock_steady_ms() + IDLE_WAIT_MS);
            continue;
        }
        monitor_leave(&sampler->monitor);
        struct metrics *reading = take_reading(sampler);
        monitor_enter(&sampler->monitor);

        metrics_destroy(sampler->reading);
        sampler->reading = reading;
        sampler->completed++;
        monitor_notify(&sampler->monitor);
    }
    monitor_leave(&sampler->monitor);
    return NULL;
}

int sampler_collect(void *context, struct text *out, struct berth_error *err)
{
    struct sampler *sampler = context;

    monitor_enter(&sampler->monitor);
    if (sampler->completed == sampler->asked) {
        sampler->asked++;
        sampler->asked_at_ms = clock_steady_ms();
        monitor_notify(&sampler->monitor);
    }

    const uint64_t awaited = sampler->asked;
    const int64_t deadline_ms = sampler->asked_at_ms + PATIENCE_MS;
    while (sampler->completed < awaited && clock_steady_ms() < deadline_ms)
        monitor_wait_until(&sampler->monitor, deadline_ms);

    const int status =
        sampler->reading != NULL ? metrics_write(sampler->reading, out, err) : BERTH_OK;
    monitor_leave(&sampler->monitor);
    return status;
}

static void release(struct sampler *sampler)
{
    metrics_destroy(sampler->reading);
    ledger_close(&sampler->ledger);
    monitor_destroy(&sampler->monitor);
    free(sampler);
}

int sampler_create(struct sampler **out, const struct service *service, struct berth_error *err)
{
    struct sampler *sampler = calloc(1, sizeof *sampler);
    if (sampler == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a sampler");

    sampler->service = service;
    sampler->ledger.url = service->redis;
    monitor_init(&sampler->monitor);

    const int status = thread_start(&sampler->thread, serve, sampler, err);
    if (status == BERTH_OK)
        *out = sampler;
    else
        release(sampler);
    return status;
}

void sampler_destroy(struct sampler *sampler)
{
    if (sampler == NULL)
        return;

    monitor_enter(&sampler->monitor);
    sampler->stopping = true;
    monitor_notify(&sampler->monitor);
    monitor_leave(&sampler->monitor);
    pthread_join(sampler->thread, NULL);
    release(sampler);
}
