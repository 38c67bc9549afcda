/* The order in which the heads of the queues' lines get their turns, within one pass.
 *
 * A head's rank depends on its *outlook*: how far away its quota would come from, and its shares.
 * Starts make outlooks worse, so one is brought up to date only when its turn seems to have come.
 * Evictions can make them better, and those that may have gained are looked at again at once. */
#ifndef BERTH_ENGINE_JOINT_LANES_H
#define BERTH_ENGINE_JOINT_LANES_H

#include "engine/joint/joint.h"

/* A queue's line, from its head on. */
struct lane {
    struct workload *const *head;
    struct workload *const *end;
};

/* It lives in the scratch arena. */
struct lanes *lanes_create(struct joint *joint);

/* The lane has a head, and its queue has no other lane that waits. */
void lanes_enter(struct lanes *lanes, struct lane lane);

/* Takes out the one whose turn it is. Returns false if none is left. */
bool lanes_take(struct lanes *lanes, struct lane *out);

/* Call it after each turn that has brought a plan. */
void lanes_note_plan(struct lanes *lanes);

#endif
