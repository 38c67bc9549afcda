#include "service/trimmer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "ledger/import.h"
#include "process/monitor.h"

enum {
    PAUSE_MS = 500,
    /* A round goes this part of a bound further than it must. Rounds are then rare, and seldom
     * overtake a reader that has begun with the oldest entry. */
    SLACK_DIVISOR = 32,
};

struct trimmer {
    const struct service *service;
    struct ledger ledger;
    struct arena scratch;
    pthread_t thread;

    struct monitor monitor; /* guards what follows */
    bool is_stopping;
};

static bool await_stop(struct trimmer *trimmer, int64_t wait_ms)
{
    monitor_enter(&trimmer->monitor);
    if (!trimmer->is_stopping && wait_ms > 0)
        monitor_wait_until(&trimmer->monitor, clock_steady_ms() + wait_ms);

    const bool is_stopping = trimmer->is_stopping;
    monitor_leave(&trimmer->monitor);
    return is_stopping;
}

/* The age that is asked for is always kept, and the size is never exceeded for long. */
static int run_round(void *context, struct berth_error *err)
{
    struct trimmer *trimmer = context;
    const struct retention asked = trimmer->service->retention;
    const struct retention trigger = {asked.age_ms + asked.age_ms / SLACK_DIVISOR, asked.bytes};
    const struct retention goal = {asked.age_ms, asked.bytes - asked.bytes / SLACK_DIVISOR};
    size_t trimmed;

    TRY(ledger_discard_lapsed_import(&trimmer->ledger, &trimmer->scratch, err));
    TRY(ledger_trim(&trimmer->ledger, &trimmer->scratch, trigger, &trimmed, err));
    while (trimmed > 0 && !await_stop(trimmer, 0)) {
        arena_free(&trimmer->scratch);
        TRY(ledger_trim(&trimmer->ledger, &trimmer->scratch, goal, &trimmed, err));
    }
    return BERTH_OK;
}

static void *run(void *context)
{
    struct trimmer *trimmer = context;
    int last_status = BERTH_OK;

    while (!await_stop(trimmer, PAUSE_MS)) {
        struct berth_error err;
        const int status = arena_guard(&trimmer->scratch, run_round, trimmer, &err);

        /* The main thread tells the log that Redis is away. */
        if (status != last_status && status != BERTH_OK && status != BERTH_UNAVAILABLE)
            log_warn(trimmer->service->broker_id, "cannot trim the journal: %s", err.message);
        last_status = status;
        arena_free(&trimmer->scratch);
    }
    return NULL;
}

static void release(struct trimmer *trimmer)
{
    ledger_close(&trimmer->ledger);
    monitor_destroy(&trimmer->monitor);
    free(trimmer);
}

int trimmer_create(struct trimmer **out, const struct service *service, struct berth_error *err)
{
    struct trimmer *trimmer = calloc(1, sizeof *trimmer);
    if (trimmer == NULL)
        return error_set(err, BERTH_RESOURCE_EXHAUSTED, "no memory for a trimmer");

    trimmer->service = service;
    trimmer->ledger.url = service->redis;
    monitor_init(&trimmer->monitor);

    const int status = thread_start(&trimmer->thread, run, trimmer, err);
    if (status == BERTH_OK)
        *out = trimmer;
    else
        release(trimmer);
    return status;
}

void trimmer_destroy(struct trimmer *trimmer)
{
    if (trimmer == NULL)
        return;
    monitor_enter(&trimmer->monitor);
    trimmer->is_stopping = true;
    monitor_notify(&trimmer->monitor);
    monitor_leave(&trimmer->monitor);
    pthread_join(trimmer->thread, NULL);
    release(trimmer);
}
