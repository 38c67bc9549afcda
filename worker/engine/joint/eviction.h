/* Making room for a unit at the cost of tenants. */
#ifndef BERTH_ENGINE_JOINT_EVICTION_H
#define BERTH_ENGINE_JOINT_EVICTION_H

#include "engine/joint/hunt.h"

/* What that would cost; false if no victims would do. It changes nothing but the setback. */
bool eviction_quote(struct seating *seating, struct toll *toll, struct setback *setback);

/* Removes the victims and gives the unit its plan, or changes nothing but the setback. */
bool eviction_carry_out(struct seating *seating, struct setback *setback);

#endif
