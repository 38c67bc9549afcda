#include "engine/joint/futility.h"

#include "engine/joint/hunt.h"
#include "engine/joint/options.h"
#include "engine/joint/reservations.h"
#include "engine/joint/tenants.h"
#include "engine/joint/turn.h"

static struct unit *earlier_of(struct unit *known, struct unit *other)
{
    return known == NULL || other->turn < known->turn ? other : known;
}

/* Of the plans with victims whose room the unit could take, the first; or `first` if that is
 * earlier. */
static struct unit *first_at_mercy_of(struct joint *joint, struct unit *unit, struct unit *first)
{
    const struct options options = options_of(joint, unit, 0, false);

    VECTOR_EACH (option, &options) {
        struct seating seating = seating_of(joint, unit, option);
        struct hunt hunt = {joint, &seating, .looks_ahead = true};

        reservations_bind(joint, unit, &option->usage);
        if (!hunt_run(&hunt))
            continue;
        VECTOR_EACH (quarry, &hunt.best) {
            const struct plan *plan = (*quarry)->unit->plan;

            if (plan != NULL && plan->victims.count > 0)
                first = earlier_of(first, (*quarry)->unit);
        }
    }
    return first;
}

static struct unit *first_futile(struct joint *joint)
{
    struct session *session = joint->session;
    struct unit *first = NULL;

    for (size_t i = 0; i < session->model->queues.count; i++) {
        VECTOR_EACH (workload, &session->lineups[i].line) {
            struct unit *unit = unit_of(joint, *workload);
            if (!unit->kindred->setback.met_settled_plans || unit->blocked_by != NULL ||
                !unit_may_try(joint, unit))
                continue;

            const struct scratch_mark mark = scratch_mark(session);
            first = first_at_mercy_of(joint, unit, first);
            unit->kindred->setback.met_settled_plans = false;
            scratch_rewind(session, mark);
        }
    }
    return first;
}

static void undo_from(struct joint *joint, uint32_t turn)
{
    const size_t count = joint->session->model->workloads.count;
    struct victims spared = {0};

    joint->last_evicting_turn = 0;
    for (struct unit *unit = joint->units; unit != joint->units + count; unit++) {
        if (unit->plan != NULL && unit->turn < turn && unit->plan->victims.count > 0)
            joint->last_evicting_turn = (uint32_t)amount_max(joint->last_evicting_turn, unit->turn);
        if (unit->plan == NULL || unit->turn < turn)
            continue;

        VECTOR_EACH (victim, &unit->plan->victims)
            VECTOR_PUSH(joint->session->scratch, &spared, *victim);
        joint->eviction_count -= unit->eviction_count;
        tenant_seize(joint, unit);
        tenant_remove(joint, unit, NULL);
        unit->times_displaced--;
    }
    VECTOR_EACH (victim, &spared)
        tenant_reinstate(joint, unit_of(joint, victim->workload));
}

bool futility_undo(struct joint *joint)
{
    struct unit *futile = joint->last_evicting_turn != 0 ? first_futile(joint) : NULL;
    if (futile == NULL)
        return false;

    undo_from(joint, futile->turn);
    futile->kindred->would_evict_in_vain = true;
    return true;
}
