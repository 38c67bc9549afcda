/* A bridge between brokers and a message bus; docs/bridge.md says what it carries and promises.
 * Like a broker, it keeps nothing that Redis or the bus cannot give back. */
#ifndef BERTH_BRIDGE_BRIDGE_H
#define BERTH_BRIDGE_BRIDGE_H

#include "bridge/driver.h"
#include "bus/rpc_client.h"
#include "service/monitoring.h"

/* Each thread of a bridge has a client of its own. */
enum bridge_thread {
    THREAD_INBOUND,  /* from the bus to a broker */
    THREAD_PAGES,    /* reads the journal ahead */
    THREAD_OUTBOUND, /* sends those pages, and saves the cursor */
    BRIDGE_THREAD_COUNT,
};

struct bridge_settings {
    const struct bus_driver *driver;
    struct bus_config bus; /* the bridge sets `stopping` */
    const char *cursor_name;
    bool json; /* of what is sent; what is received may be either */
    bool cloudevents;
    struct monitoring_settings monitoring;
    struct rpc_client *clients[BRIDGE_THREAD_COUNT];
};

/* Returns when the process is told to stop, or if the bus's settings can never work. */
int bridge_run(const struct bridge_settings *settings, struct berth_error *err);

#endif
