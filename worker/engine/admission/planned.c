#include "engine/admission/planned.h"

#include "engine/admission/plan.h"
#include "model/holds.h"
#include "model/sharing.h"

void planned_enter_own(struct session *session)
{
    VECTOR_EACH (workload, &session->model->workloads) {
        const struct progress *progress = progress_of(session, workload);
        const bool is_victim = progress->preemptor != NULL || workload->is_written_off ||
                               (workload->holds != NULL && workload->holds->evicted_for != NULL);

        if (workload->state == WORKLOAD_RUNNING && is_victim)
            undo_take_out(&session->undo, workload);
        else if (workload->state == WORKLOAD_PENDING && progress->plan != NULL)
            undo_charge(&session->undo, workload->queue, &progress->plan->assignment.usage, CHARGE);
        else if (holds_awaits_victims(workload))
            undo_charge(&session->undo, workload->queue, &workload->holds->promised_usage, CHARGE);
    }
}

void planned_enter(struct session *session)
{
    planned_enter_own(session);
    VECTOR_EACH (stake, &session->model->sharing->shifting) {
        undo_charge(&session->undo, (*stake)->queue, &(*stake)->gained, CHARGE);
        undo_charge(&session->undo, (*stake)->queue, &(*stake)->lost, RELEASE);
    }
}
