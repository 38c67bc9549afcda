/* The receiving half of struct bus_driver. */
#ifndef BERTH_BRIDGE_NATS_RECEIVER_H
#define BERTH_BRIDGE_NATS_RECEIVER_H

#include "bridge/driver.h"

int nats_receiver_open(void **receiver, const struct bus_config *config, struct berth_error *err);
int nats_receiver_receive(void *receiver, bus_handler *handler, void *context,
                          struct berth_error *err);

#endif
