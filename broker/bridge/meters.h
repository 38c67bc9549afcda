/* A bridge's metrics. */
#ifndef BERTH_BRIDGE_METERS_H
#define BERTH_BRIDGE_METERS_H

#include "bridge/driver.h"
#include "metrics/registry.h"

extern const struct metric meter_received;
extern const struct metric meter_dead_letters;
extern const struct metric meter_delivery_seconds;
extern const struct metric meter_sent;
extern const struct metric meter_entry_seconds;
extern const struct metric meter_lag;
extern const struct metric meter_gaps;
extern const struct metric meter_link_up;

/* So that the counters show from the start. */
void meters_declare(struct metrics *metrics);

#endif
