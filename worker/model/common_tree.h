/* The queues of Volcano, KAI and MCAD as cohorts and queues for pod sets: their *twins*.
 * docs/common-tree.md has the rules. */
#ifndef BERTH_MODEL_COMMON_TREE_H
#define BERTH_MODEL_COMMON_TREE_H

#include <stdbool.h>

#include "wire/message.h"

/* The one flavor of all twins. It has no labels. */
#define COMMON_FLAVOR "any-node"

/* A shallow copy of a valid snapshot, in which its indexes still hold, with the twins appended; or
 * the snapshot itself if there is nothing to add. A twin has its original's name. Where a queue or
 * cohort has that name already it stands for the twin, unless it is `missing`: the twin then takes
 * its place. Of two systems with one name, Volcano goes before KAI, and KAI before MCAD. */
pb_snapshot *common_tree_add(struct arena *arena, const pb_snapshot *valid);

/* The same for shared quota. MCAD's forest is shared in its own way, and gets no twins. Nor does
 * Volcano's queue `default` if it says nothing: every cluster has it, so to declare it unasked
 * would reach into all of Volcano's pools. */
pb_snapshot *common_tree_add_declared(struct arena *arena, const pb_snapshot *valid);

/* Whether the snapshot has Volcano's queue `default`, and no group is in it. */
bool common_tree_default_is_idle(const pb_snapshot *snapshot);

#endif
