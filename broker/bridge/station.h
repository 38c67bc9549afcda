/* What the threads of a bridge share: its settings, its health, and the order to stop. */
#ifndef BERTH_BRIDGE_STATION_H
#define BERTH_BRIDGE_STATION_H

#include "bridge/bridge.h"
#include "metrics/exporter.h"
#include "process/monitor.h"

/* Each fails and recovers by itself, and one thread tells of it. */
enum link {
    LINK_RECEIVING,
    LINK_SENDING,
    LINK_READING,
    LINK_SAVING, /* this and those after it count as well until they are first used */
    LINK_DELIVERING,
    LINK_DEAD_LETTERS,
    LINK_COUNT,
};

struct station {
    struct bridge_settings settings;
    struct exporter exporter; /* ready while every link is up */
    atomic_bool stopping;

    struct monitor monitor; /* for the rest */
    struct link_state {
        bool is_up;
        int failures; /* in a row */
        struct berth_error problem;
    } links[LINK_COUNT];
    struct berth_error fatal;
};

void station_init(struct station *station, const struct bridge_settings *settings);
void station_release(struct station *station);

void station_stop(struct station *station);

/* Stops the bridge for a cause, which station_verdict() then returns. */
void station_give_up(struct station *station, const struct berth_error *cause);
int station_verdict(struct station *station, struct berth_error *err);

void station_link_works(struct station *station, enum link link);

/* Logs the cause if it is news. */
void station_link_fails(struct station *station, enum link link, const struct berth_error *cause);

/* The same, and then pauses, the longer the more often the link has failed. Fails with
 * BERTH_CANCELLED if the bridge is stopping, and it is not worth trying again. */
int station_back_off(struct station *station, enum link link, struct berth_error *cause);

#endif
