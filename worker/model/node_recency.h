/* The nodes in the order of their last change, so that a cache finds those that have changed since
 * it last looked without a pass over all. A node is in the list once, however often it changes. */
#ifndef BERTH_MODEL_NODE_RECENCY_H
#define BERTH_MODEL_NODE_RECENCY_H

#include "model/cluster.h"

/* A ring, by node. Its head is one more link, after those of the nodes. */
struct recency_link {
    uint32_t older;
    uint32_t newer;
};

/* Every node has changed at the time 1. */
static inline void node_recency_open(struct cluster *cluster)
{
    const uint32_t count = (uint32_t)cluster->nodes.count;

    cluster->node_clock = 1;
    cluster->node_changes = ARENA_ARRAY(cluster->arena, uint64_t, count + 1);
    cluster->recency = ARENA_ARRAY(cluster->arena, struct recency_link, count + 1);
    for (uint32_t i = 0; i <= count; i++) {
        cluster->node_changes[i] = i < count ? 1 : 0;
        cluster->recency[i] = (struct recency_link){i < count ? i + 1 : 0, i > 0 ? i - 1 : count};
    }
}

static inline void node_note_change(struct cluster *cluster, const struct node *node)
{
    struct recency_link *links = cluster->recency;
    const uint32_t head = (uint32_t)cluster->nodes.count;
    const struct recency_link old = links[node->index];

    links[old.older].newer = old.newer;
    links[old.newer].older = old.older;
    links[node->index] = (struct recency_link){links[head].older, head};
    links[links[head].older].newer = node->index;
    links[head].older = node->index;
    cluster->node_changes[node->index] = ++cluster->node_clock;
}

/* Names the index of each node that has changed since `node_clock` was `time`, the latest first.
 * The head's time is 0, which ends the loop. */
#define EACH_NODE_CHANGED_SINCE(index, cluster, time)                       \
    for (uint32_t index = (cluster)->recency[(cluster)->nodes.count].older; \
         (cluster)->node_changes[index] > (time); (index) = (cluster)->recency[index].older)

#endif
