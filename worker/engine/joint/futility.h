/* Evictions that would be for nothing.
 *
 * A plan that evicts is not taken back within its cycle, since later plans rest on it. But it can
 * give one who waits the right to evict its unit in the next, as when it makes its queue a
 * borrower. Its victims could then take their room back from that one, and so on for ever. */
#ifndef BERTH_ENGINE_JOINT_FUTILITY_H
#define BERTH_ENGINE_JOINT_FUTILITY_H

#include "engine/joint/joint.h"

/* Once all have had their turns: undoes the first such plan and all after it, and bars its unit
 * from evicting. Returns whether there was one. */
bool futility_undo(struct joint *joint);

#endif
