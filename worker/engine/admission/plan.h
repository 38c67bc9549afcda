/* How one workload could start: at what size, in which flavors, and at whose cost. */
#ifndef BERTH_ENGINE_PLAN_H
#define BERTH_ENGINE_PLAN_H

#include "engine/admission/assignment.h"
#include "engine/admission/search.h"

struct plan {
    struct workload *workload;
    struct assignment assignment;
    struct victims victims;
    struct share *shares; /* optional, by depth: those on its queue's path once it has started */
};

/* The largest size that works, if one does. It lives in the session's scratch arena, and the model
 * is left as it was. */
struct plan *plan_make(struct session *session, struct workload *workload);

static inline bool plan_works(const struct plan *plan)
{
    return plan->assignment.mode == MODE_FIT || plan->victims.count > 0;
}

/* What victims must make room for: the usage without amounts of 0. Kueue leaves out the count of
 * pods too, so a search for want of that alone ends at its first victim. */
struct usage plan_need(const struct session *session, const struct plan *plan);

/* The copy has no cursors. */
struct plan *plan_copy(struct arena *arena, const struct plan *plan);

/* Whether two plans for one demand come to the same decision. */
bool plan_equal(const struct plan *a, const struct plan *b);

#endif
