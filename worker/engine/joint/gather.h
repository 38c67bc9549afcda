/* Ways to find victims. Each gives what it finds to hunt_consider(), and leaves nobody taken. */
#ifndef BERTH_ENGINE_JOINT_GATHER_H
#define BERTH_ENGINE_JOINT_GATHER_H

#include "engine/joint/hunt.h"

/* Greedily, with the lowest top priority with which that works. */
void gather_greedily(struct hunt *hunt);

/* By trying every set of a few quarries: all, if there are no more, and else the best so far with
 * those that are likeliest to stand in for them. */
void gather_exactly(struct hunt *hunt);

#endif
