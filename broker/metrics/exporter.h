/* What a long-running process tells its monitors: whether it is ready, and its metrics. Any thread
 * may use it. */
#ifndef BERTH_METRICS_EXPORTER_H
#define BERTH_METRICS_EXPORTER_H

#include <pthread.h>

#include "metrics/registry.h"

/* Appends metrics that are read at the time of the scrape, with metrics_write(). It must be quick
 * even while Redis is away. */
typedef int metrics_collector(void *context, struct text *out, struct berth_error *err);

struct exporter {
    struct metrics *metrics; /* for all that the process counts */

    /* Optional. Set them before anything can scrape. */
    metrics_collector *collect;
    void *collector_context;

    pthread_mutex_t lock;
    struct berth_error readiness;
};

/* role is "broker", "worker" or "bridge". The process starts out not ready. */
void exporter_init(struct exporter *exporter, const char *role);
void exporter_destroy(struct exporter *exporter);

/* status and err are those of the process's latest try at its work. */
void exporter_set_readiness(struct exporter *exporter, int status, const struct berth_error *err);

/* BERTH_UNAVAILABLE, with the cause, unless the process is ready. */
int exporter_check_ready(struct exporter *exporter, struct berth_error *err);

/* The body of /metrics. It needs no guard. */
int exporter_scrape(struct exporter *exporter, struct text *out, struct berth_error *err);

#endif
