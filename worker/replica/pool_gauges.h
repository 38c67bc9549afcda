/* What a pool's latest decision showed: who waits, and how full its own queues are. The agenda
 * keeps these with the pool's lease, so they leave a worker's metrics when the pool moves or is
 * forgotten. */
#ifndef BERTH_REPLICA_POOL_GAUGES_H
#define BERTH_REPLICA_POOL_GAUGES_H

#include "base/names.h"
#include "base/vector.h"
#include "engine/engine.h"
#include "metrics/registry.h"

struct pool_gauge {
    const struct metric *metric;
    struct metric_labels labels;
    double value;
};

struct pool_gauges {
    VECTOR_OF(struct pool_gauge);
};

/* The result points into the arguments. Declared queues are left to the brokers, which see all
 * pools' use of them. */
struct pool_gauges pool_gauges_of(struct arena *arena, const char *pool,
                                  const pb_snapshot *snapshot, const struct engine_output *output,
                                  const struct names *declared_queues);

/* With copies of the labels. */
struct pool_gauges pool_gauges_copy(struct arena *arena, const struct pool_gauges *gauges);

void pool_gauges_show(const struct pool_gauges *gauges, struct metrics *metrics);

#endif
