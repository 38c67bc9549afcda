/* What one pod set asks of its queue, group by group. */
#ifndef BERTH_ENGINE_DEMAND_H
#define BERTH_ENGINE_DEMAND_H

#include "engine/session.h"

/* A request for the resource at `column` of a resource group. */
struct ask {
    uint32_t column;
    int64_t amount;
};

struct asks {
    VECTOR_OF(struct ask);
};

/* The first resource that the pods ask some of and that the queue does not cover, or NONE. */
uint32_t demand_uncovered(const struct session *session, const struct queue *queue,
                          const pb_pod_set *set, uint32_t count);

/* What `count` pods ask of the group; it lives in the session's scratch arena. */
struct asks demand_in_group(const struct session *session, const struct resource_group *group,
                            const pb_pod_set *set, uint32_t count);

static inline uint32_t ask_cell(const struct resource_group *group, size_t row, struct ask ask)
{
    return group->cells[row * group->resource_count + ask.column];
}

/* Whether the pod set may run in the flavor at all. If not, why says so, unless it is NULL. */
bool demand_suits(const struct session *session, const struct workload *workload,
                  const pb_pod_set *set, uint32_t flavor, struct text *why);

/* How many pods may be taken off the workload's one pod set that can shrink. */
uint32_t demand_slack(const struct workload *workload);

/* How many pods a preemptor's plan had taken off. It is not shrunk further merely because some of
 * its victims are slow to go. */
uint32_t demand_promised_shrink(const struct workload *workload);

/* The pod set's count once `shrink`, at most the slack, has been taken off the workload. */
static inline uint32_t demand_count(const pb_pod_set *set, uint32_t shrink)
{
    return PB_HAS(set, min_count) ? set->count - shrink : set->count;
}

#endif
