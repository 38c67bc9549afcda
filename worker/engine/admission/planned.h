/* The planned state: the quota as it will be once every preemption is through. These make their
 * changes in the undo log. */
#ifndef BERTH_ENGINE_PLANNED_H
#define BERTH_ENGINE_PLANNED_H

#include "engine/session.h"

/* Puts each of the pool's preemptors, of this answer or of an earlier one, in its victims' place.
 */
void planned_enter_own(struct session *session);

/* And those of the pools with which it shares quota. */
void planned_enter(struct session *session);

#endif
