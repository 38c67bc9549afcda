/* Reads the ledger's gauges for scrapes, on a thread and a connection of its own. So a scrape takes
 * no thread from the calls, and is quick however slow Redis is. With no scrape, nothing is read. */
#ifndef BERTH_SERVICE_SAMPLER_H
#define BERTH_SERVICE_SAMPLER_H

#include "metrics/registry.h"
#include "service/methods.h"

struct sampler;

int sampler_create(struct sampler **out, const struct service *service, struct berth_error *err);

/* Once nothing can scrape. */
void sampler_destroy(struct sampler *sampler);

/* A metrics_collector. It starts a reading unless one is under way, and waits for that until it has
 * run for half a second. Then it writes the last one that has ended, if that succeeded. */
int sampler_collect(void *context, struct text *out, struct berth_error *err);

#endif
