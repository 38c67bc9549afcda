/* Finding the tenants that a hunt may take. */
#ifndef BERTH_ENGINE_JOINT_QUARRIES_H
#define BERTH_ENGINE_JOINT_QUARRIES_H

#include "engine/joint/hunt.h"

/* A test of policies and priorities that never says no wrongly. */
bool quarries_may_exist(const struct joint *joint, const struct unit *unit);

/* These two list them in no order. */
void quarries_find_all(struct hunt *hunt);

/* Up to `size` of each: the latest admissions of this cycle, the cheapest that run in the unit's
 * queue, and the cheapest that run in others, within their disruption budgets. Returns whether
 * there may be more. */
bool quarries_find_cheapest(struct hunt *hunt, size_t size);

/* Sorts them, the cheapest first, and gives them their ranks. */
void quarries_rank(struct hunt *hunt);

#endif
