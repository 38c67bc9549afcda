/* The sending half of struct bus_driver. */
#ifndef BERTH_BRIDGE_NATS_SENDER_H
#define BERTH_BRIDGE_NATS_SENDER_H

#include "bridge/driver.h"

int nats_sender_open(void **sender, const struct bus_config *config, enum bus_topic topic,
                     size_t *size_limit, struct berth_error *err);
int nats_sender_send(void *sender, const struct bus_message *messages, size_t count,
                     size_t *acknowledged, struct berth_error *err);

#endif
