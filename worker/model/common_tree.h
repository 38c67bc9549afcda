/* The queues of Volcano, KAI and MCAD as cohorts and queues for pod sets: their *twins*.
 * docs/common-tree.md has the rules. */
#ifndef BERTH_MODEL_COMMON_TREE_H
#define BERTH_MODEL_COMMON_TREE_H

#include "wire/message.h"

/* The one flavor of all twins. It has no labels. */
#define COMMON_FLAVOR "any-node"

/* A shallow copy of a valid snapshot, in which its indexes still hold, with the twins appended; or
 * the snapshot itself if there is nothing to add. A twin has its original's name. Where a queue or
 * cohort has that name already it stands for the twin, unless it is `missing`: the twin then takes
 * its place. Of two systems with one name, Volcano goes before KAI, and KAI before MCAD. */
pb_snapshot *common_tree_add(struct arena *arena, const pb_snapshot *valid);

#endif
