/* What Volcano calls topology-aware preemption: victims are tried out on several nodes, with
 * affinity between pods in mind, and the node where they matter least is taken. */
#ifndef BERTH_ENGINE_ACTIONS_VOLCANO_DRY_RUN_H
#define BERTH_ENGINE_ACTIONS_VOLCANO_DRY_RUN_H

#include "engine/placement/victims.h"

/* Evicts the victims on the node that it returns; NULL if there is none. */
struct node *dry_run_make_room(const struct claim *claim, const struct option_list *options,
                               const struct arguments *arguments);

#endif
