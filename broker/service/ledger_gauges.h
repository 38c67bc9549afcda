/* The state of pools and shared quota, as metrics. It is the ledger's and not this broker's, so
 * every broker shows the same series. */
#ifndef BERTH_SERVICE_LEDGER_GAUGES_H
#define BERTH_SERVICE_LEDGER_GAUGES_H

#include "metrics/registry.h"
#include "service/methods.h"

/* Reads Redis, and fills a registry that is empty. */
int ledger_gauges_read(struct service_call *call, struct metrics *metrics, struct berth_error *err);

#endif
