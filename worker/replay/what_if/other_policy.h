/* The policy that a what-if decides an entry by: what was asked for, completed by the entry's. */
#ifndef BERTH_WHAT_IF_OTHER_POLICY_H
#define BERTH_WHAT_IF_OTHER_POLICY_H

#include "wire/message.h"

/* Either field of `asked` may be empty. The recorded one stands in for it if it goes with the
 * other; if not, *remark says what is left out, and otherwise it is NULL. dialect is the
 * snapshot's. */
const pb_policy *other_policy(struct arena *arena, const pb_policy *asked,
                              const pb_policy *recorded, const char *dialect, const char **remark);

#endif
