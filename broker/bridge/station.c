#include "bridge/station.h"

#include "base/clock.h"
#include "base/log.h"
#include "bridge/meters.h"

enum {
    FIRST_PAUSE_MS = 25,
    MOST_DOUBLINGS = 6, /* to 1.6 s */
};

static const struct {
    const char *label;
    const char *task;
} link_names[LINK_COUNT] = {
    [LINK_RECEIVING] = {"receive", "receive from the bus"},
    [LINK_SENDING] = {"send", "send decisions"},
    [LINK_READING] = {"read", "read the journal"},
    [LINK_SAVING] = {"save", "save the cursor"},
    [LINK_DELIVERING] = {"deliver", "deliver to a broker"},
    [LINK_DEAD_LETTERS] = {"dead_letter", "send dead letters"},
};

static void set_link(struct station *station, enum link link, bool is_up)
{
    station->links[link].is_up = is_up;
    metrics_set(station->exporter.metrics, &meter_link_up, LABELS(link_names[link].label), is_up);
}

/* From inside the monitor. */
static void show_readiness(struct station *station)
{
    struct berth_error cause;
    int status = BERTH_OK;

    for (enum link link = 0; link < LINK_COUNT && status == BERTH_OK; link++) {
        if (!station->links[link].is_up)
            status = error_set(&cause, BERTH_UNAVAILABLE, "cannot %s: %s", link_names[link].task,
                               station->links[link].problem.message);
    }
    exporter_set_readiness(&station->exporter, status, &cause);
}

void station_init(struct station *station, const struct bridge_settings *settings)
{
    *station = (struct station){.settings = *settings};
    station->settings.bus.stopping = &station->stopping;
    exporter_init(&station->exporter, "bridge");
    meters_declare(station->exporter.metrics);
    monitor_init(&station->monitor);
    for (enum link link = 0; link < LINK_COUNT; link++) {
        set_link(station, link, link >= LINK_SAVING);
        error_format(&station->links[link].problem, BERTH_UNAVAILABLE, "still starting");
    }
}

void station_release(struct station *station)
{
    monitor_destroy(&station->monitor);
    exporter_destroy(&station->exporter);
}

void station_stop(struct station *station)
{
    monitor_enter(&station->monitor);
    station->stopping = true;
    monitor_notify(&station->monitor);
    monitor_leave(&station->monitor);
}

void station_give_up(struct station *station, const struct berth_error *cause)
{
    monitor_enter(&station->monitor);
    station->fatal = *cause;
    monitor_leave(&station->monitor);
    station_stop(station);
}

int station_verdict(struct station *station, struct berth_error *err)
{
    monitor_enter(&station->monitor);
    *err = station->fatal;
    monitor_leave(&station->monitor);
    return err->status;
}

void station_link_works(struct station *station, enum link link)
{
    monitor_enter(&station->monitor);
    if (!station->links[link].is_up) {
        log_info("bridge", "can %s", link_names[link].task);
        set_link(station, link, true);
        show_readiness(station);
    }
    station->links[link].failures = 0;
    monitor_leave(&station->monitor);
}

void station_link_fails(struct station *station, enum link link, const struct berth_error *cause)
{
    struct link_state *state = &station->links[link];

    monitor_enter(&station->monitor);
    if (state->is_up || !text_equal(state->problem.message, cause->message))
        log_warn("bridge", "cannot %s: %s", link_names[link].task, cause->message);
    set_link(station, link, false);
    state->problem = *cause;
    show_readiness(station);
    state->failures += state->failures <= MOST_DOUBLINGS;
    monitor_leave(&station->monitor);
}

int station_back_off(struct station *station, enum link link, struct berth_error *cause)
{
    if (!station->stopping) {
        station_link_fails(station, link, cause);

        monitor_enter(&station->monitor);
        const int64_t until_ms =
            clock_steady_ms() + (FIRST_PAUSE_MS << (station->links[link].failures - 1));
        while (!station->stopping && clock_steady_ms() < until_ms)
            monitor_wait_until(&station->monitor, until_ms);
        monitor_leave(&station->monitor);
    }
    return station->stopping ? error_set(cause, BERTH_CANCELLED, "the bridge is stopping")
                             : BERTH_OK;
}
