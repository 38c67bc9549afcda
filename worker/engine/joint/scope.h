/* One attempt of the greedy search. */
#ifndef BERTH_ENGINE_JOINT_SCOPE_H
#define BERTH_ENGINE_JOINT_SCOPE_H

#include "engine/joint/hunt.h"

/* Which quarries it may take. */
struct scope {
    struct hunt *hunt;
    int64_t top_priority;
    bool keeps_budgets;
    bool takes_conditions;
};

/* As hunt_take(), if the scope allows. */
bool scope_take(const struct scope *scope, struct quarry *quarry);

/* Takes victims node by node, where a seat costs least. Returns whether the pods then fit. */
bool scope_free_nodes(const struct scope *scope);

#endif
