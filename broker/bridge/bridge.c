#include "bridge/bridge.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "bridge/inbound.h"
#include "bridge/outbound.h"
#include "process/memory.h"
#include "process/signals.h"

enum {
    GRACE_S = 3
};

/* A call to a broker or a bus that hangs cannot be interrupted. Leaving it loses nothing, as even
 * being killed does not. */
static void join_or_exit(const pthread_t *threads, size_t count, int status)
{
    const struct timespec deadline = {clock_wall_ms() / 1000 + GRACE_S};

    for (size_t i = 0; i < count; i++) {
        if (pthread_timedjoin_np(threads[i], NULL, &deadline) != 0) {
            log_warn("bridge", "stopped, without waiting for a call that hangs");
            _exit(status == BERTH_OK ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
}

static int run_threads(struct station *station, struct pages *pages, struct berth_error *err)
{
    const struct {
        void *(*body)(void *);
        void *argument;
    } jobs[BRIDGE_THREAD_COUNT] = {
        [THREAD_INBOUND] = {inbound_run, station},
        [THREAD_PAGES] = {pages_run, pages},
        [THREAD_OUTBOUND] = {outbound_run, pages},
    };
    pthread_t threads[BRIDGE_THREAD_COUNT];
    size_t started = 0;
    int status = BERTH_OK;

    while (status == BERTH_OK && started < BRIDGE_THREAD_COUNT) {
        status = thread_start(&threads[started], jobs[started].body, jobs[started].argument, err);
        started += status == BERTH_OK;
    }
    while (status == BERTH_OK && !station->stopping && !signals_await_stop(BUS_GLANCE_MS))
        continue;

    station_stop(station);
    if (status == BERTH_OK)
        status = station_verdict(station, err);
    join_or_exit(threads, started, status);
    return status;
}

int bridge_run(const struct bridge_settings *settings, struct berth_error *err)
{
    struct station station;
    struct pages pages = {.station = &station};
    struct gateway gateway;

    memory_return_promptly();
    arena_reuse_huge_blocks();
    station_init(&station, settings);
    log_info("bridge", "%s, on %s://%s", settings->bus.name, settings->bus.scheme,
             settings->bus.address);

    int status = monitoring_open(&gateway, &settings->monitoring, &station.exporter, "bridge", err);
    if (status == BERTH_OK)
        status = run_threads(&station, &pages, err);

    gateway_close(&gateway);
    pages_release(&pages);
    station_release(&station);
    if (status == BERTH_OK)
        log_info("bridge", "stopped");
    return status;
}
