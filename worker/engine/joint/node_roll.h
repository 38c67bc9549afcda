/* A set of nodes that numbers its members as they come, and is emptied at no cost. */
#ifndef BERTH_ENGINE_JOINT_NODE_ROLL_H
#define BERTH_ENGINE_JOINT_NODE_ROLL_H

#include "model/cluster.h"

struct node_roll {
    uint32_t count;
    uint32_t *members; /* nodes' indexes, by number */
    uint32_t *numbers; /* by node; it means nothing unless `members` agrees */
};

/* The first call makes room for all nodes. */
static inline void node_roll_clear(struct node_roll *set, const struct cluster *cluster)
{
    if (set->members == NULL) {
        set->members = ARENA_ARRAY(cluster->arena, uint32_t, cluster->nodes.count);
        set->numbers = ARENA_ARRAY(cluster->arena, uint32_t, cluster->nodes.count);
    }
    set->count = 0;
}

static inline bool node_roll_has(const struct node_roll *set, uint32_t node)
{
    return set->numbers[node] < set->count && set->members[set->numbers[node]] == node;
}

/* Returns its number. */
static inline uint32_t node_roll_add(struct node_roll *set, uint32_t node)
{
    if (!node_roll_has(set, node)) {
        set->numbers[node] = set->count;
        set->members[set->count++] = node;
    }
    return set->numbers[node];
}

#endif
