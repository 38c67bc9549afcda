/* From a bridge's URL and settings to libnats's options. */
#ifndef BERTH_BRIDGE_NATS_OPTIONS_H
#define BERTH_BRIDGE_NATS_OPTIONS_H

#include <nats/nats.h>

#include "base/arena.h"
#include "bridge/driver.h"

/* Fails with BERTH_INVALID_ARGUMENT. */
int nats_options_fill(struct arena *arena, const struct bus_config *config, natsOptions *options,
                      struct berth_error *err);

#endif
