/* What a worker counts. None of it has a pool's name, so nothing stays behind when a pool goes. */
#ifndef BERTH_REPLICA_WORKER_METRICS_H
#define BERTH_REPLICA_WORKER_METRICS_H

#include "metrics/registry.h"
#include "wire/service.h"

extern const struct metric metric_decide_duration;
extern const struct metric metric_decision_delay;
extern const struct metric metric_failures;
extern const struct metric metric_leases;
extern const struct metric metric_leases_taken;
extern const struct metric metric_leases_lost;
extern const struct metric metric_busy_threads;

void worker_metrics_declare(struct metrics *metrics, size_t thread_count);

/* status and is_conflict are ledger_commit()'s. */
void worker_metrics_count_commit(struct metrics *metrics, int status, bool is_conflict,
                                 double seconds);

/* The entry has been committed. */
void worker_metrics_count_decisions(struct metrics *metrics, const pb_entry *entry);

#endif
