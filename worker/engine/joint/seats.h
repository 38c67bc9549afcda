/* How many seats a hunt's parties have, as tenants are taken out and put back.
 *
 * The plain way moves the tenants' pods and asks the nodes. Where counting seats tells whether the
 * unit fits, and no shared GPU is involved, the pods leave *on paper*: only a copy of the nodes'
 * future room changes. Between hunts, each row of that copy is either right or known to be stale.
 */
#ifndef BERTH_ENGINE_JOINT_SEATS_H
#define BERTH_ENGINE_JOINT_SEATS_H

#include "engine/joint/hunt.h"

/* Sets the open nodes and the totals. A plain seating's total stops once it is enough. */
void seats_count(struct hunt *hunt);

/* Once the quarries are known, and before any is taken. */
void seats_prepare(struct hunt *hunt);

/* Of an open node. */
double seats_on(const struct hunt *hunt, size_t party, uint32_t node);

/* As tenant_seize() and tenant_put_back(). */
void seats_vacate(struct hunt *hunt, struct unit *tenant);
void seats_refill(struct hunt *hunt, struct unit *tenant);

#endif
