/* Queues whose parents are queues, as Volcano's and KAI's are. A bad parent refuses nothing. */
#ifndef BERTH_MANIFEST_PARENTS_H
#define BERTH_MANIFEST_PARENTS_H

#include "manifest/references.h"

/* Once all objects have been read: reports the queue's parent if it is missing. */
void parents_require(struct draft *draft, uint32_t queue, const struct referent *referent);

/* Gives one queue of a cycle, of which `member` is one, a missing parent instead. */
void parents_break_cycle(struct draft *draft, uint32_t member);

#endif
