/* From what the user wrote to a driver and its configuration. All of it lives in the arena. */
#ifndef BERTH_BRIDGE_BUS_CONFIG_H
#define BERTH_BRIDGE_BUS_CONFIG_H

#include "base/arena.h"
#include "bridge/driver.h"

/* The level of each topic that follows the bridge's name: "snapshots". */
extern const char *const topic_words[TOPIC_COUNT];

/* "mqtt" for "mqtts" too. It is also the name of the bus's build option. */
const char *bus_config_kind(const char *scheme);

/* Sets scheme and address, and finds their driver. */
int bus_config_read_url(struct arena *arena, const char *url, struct bus_config *config,
                        const struct bus_driver **driver, struct berth_error *err);

/* Sets name and topics. */
int bus_config_read_name(struct arena *arena, const char *name, const struct bus_driver *driver,
                         struct bus_config *config, struct berth_error *err);

/* Sets the settings, from a file of NAME=VALUE lines, blank lines and lines that start with '#'. */
int bus_config_read_settings(struct arena *arena, const char *path, struct bus_config *config,
                             struct berth_error *err);

#endif
