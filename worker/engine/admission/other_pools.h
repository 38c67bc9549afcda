/* What a WAIT says of the other pools, where quota is shared. */
#ifndef BERTH_ENGINE_OTHER_POOLS_H
#define BERTH_ENGINE_OTHER_POOLS_H

#include "engine/session.h"

/* Those with usage in the cell at or below the node, the largest first. */
char **other_pools_holding(const struct session *session, const struct queue *node, uint32_t cell,
                           size_t *count);

/* Why nothing is granted in the queue just now, or REASON_NONE. why may be NULL. */
enum reason other_pools_exclusion(const struct model *model, const struct queue *queue,
                                  struct text *why);

/* Adds for whom in another pool room is kept in the cell, if for anybody. */
void other_pools_describe_kept(const struct model *model, const struct tree *tree, uint32_t cell,
                               struct text *why);

/* For a workload that has a claim. */
enum reason other_pools_describe_claim(const struct model *model, const struct workload *claimant,
                                       struct text *why);

#endif
