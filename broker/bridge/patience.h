/* For drivers that wait for their bus in a loop. */
#ifndef BERTH_BRIDGE_PATIENCE_H
#define BERTH_BRIDGE_PATIENCE_H

#include "base/clock.h"
#include "bridge/driver.h"

/* Fails if the bridge is stopping, or if the bus has had long enough to do `what`, such as
 * "acknowledge a message". since_ms is the time of the last progress, on the steady clock. */
static inline int bus_keep_waiting(const struct bus_config *config, int64_t since_ms,
                                   const char *what, struct berth_error *err)
{
    if (atomic_load(config->stopping))
        return error_set(err, BERTH_CANCELLED, "the bridge is stopping");
    if (clock_steady_ms() - since_ms > BUS_PATIENCE_MS)
        return error_set(err, BERTH_DEADLINE_EXCEEDED, "%s://%s did not %s within %d s",
                         config->scheme, config->address, what, BUS_PATIENCE_MS / 1000);
    return BERTH_OK;
}

#endif
