/* What a broker counts of its calls, whichever transport brought them. */
#ifndef BERTH_SERVICE_CALL_METRICS_H
#define BERTH_SERVICE_CALL_METRICS_H

#include "metrics/registry.h"

enum refusal {
    REFUSAL_UNAUTHENTICATED,
    REFUSAL_PERMISSION_DENIED,
    REFUSAL_BACKLOG,
    REFUSAL_LONG_POLLS,
    REFUSAL_EXPIRED, /* its deadline passed before its turn */
};

extern const struct metric metric_open_calls;
extern const struct metric metric_long_polls;
extern const struct metric metric_backlog;
extern const struct metric metric_snapshot_size;

void call_metrics_declare(struct metrics *metrics);

/* method is the caller's text. A want of credentials also counts as a refusal. */
void call_metrics_count(struct metrics *metrics, const char *method, int status);

void call_metrics_count_refusal(struct metrics *metrics, enum refusal refusal);

/* method is one of the service's. */
void call_metrics_time(struct metrics *metrics, const char *method, double seconds);

#endif
