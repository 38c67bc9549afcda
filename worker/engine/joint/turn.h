/* One unit's turn: it starts, is promised room, or goes on waiting. */
#ifndef BERTH_ENGINE_JOINT_TURN_H
#define BERTH_ENGINE_JOINT_TURN_H

#include "engine/joint/seating.h"

/* Whether it is in line, and nothing about itself keeps it from a turn. */
bool unit_may_try(const struct joint *joint, const struct unit *unit);

/* Returns whether it has got a plan. */
bool unit_take_turn(struct joint *joint, struct unit *unit);

/* These two commit the seating's option if it fits, with nobody evicted. With on_its_nodes, only
 * on the nodes that the seating has. */
bool turn_start(struct seating *seating, bool on_its_nodes);
bool turn_promise(struct seating *seating, bool on_its_nodes);

/* Whether the planned state has the quota, beside the reservations that are laid. */
bool turn_has_quota(const struct seating *seating);

#endif
