/* Units that hold room in the planned state, and taking them out of it for a trial.
 *
 * Searches put tenants back in any order, so this does not go through the undo log. Nothing may be
 * seated in between that is still there when a tenant is put back. */
#ifndef BERTH_ENGINE_JOINT_TENANTS_H
#define BERTH_ENGINE_JOINT_TENANTS_H

#include "engine/joint/joint.h"

/* Its pods and usage are set, and are in the planned state. */
void tenant_add(struct joint *joint, struct unit *unit);

/* One for each of its pods. They are listed when they are first asked for. */
const struct footholds *tenant_footholds(struct joint *joint, struct unit *unit);

/* The tenants that cannot stay without this one. They live in the scratch arena. */
struct unit_list tenant_dependents(struct joint *joint, const struct unit *unit);

/* One unit alone. */
void tenant_seize(struct joint *joint, struct unit *unit);
void tenant_put_back(struct joint *joint, struct unit *unit);

/* The same, but its pods stay on their nodes. */
void tenant_seize_but_pods(struct joint *joint, struct unit *unit);
void tenant_put_back_but_pods(struct joint *joint, struct unit *unit);

/* Ends the tenancy of a unit that is seized: it is evicted if it ran, and else waits again. */
void tenant_remove(struct joint *joint, struct unit *unit, const struct unit *preemptor);

/* Undoes that, for one that ran. */
void tenant_reinstate(struct joint *joint, struct unit *unit);

/* By how many pods evicting the unit would overdraw disruption budgets, beyond what they are. */
uint32_t tenant_overdraft(struct joint *joint, struct unit *unit);

#endif
