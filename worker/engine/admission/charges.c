/* What the pool takes of each queue's quota, for the ledger. */
#include "engine/admission/report.h"
#include "model/holds.h"

/* Puts every preemptor, of this answer or of an earlier one, in its victims' place. */
static void carry_out_preemptions(struct session *session)
{
    VECTOR_EACH (workload, &session->model->workloads) {
        const struct progress *progress = progress_of(session, workload);
        const bool is_victim = progress->preemptor != NULL ||
                               (workload->holds != NULL && workload->holds->evicted_for != NULL);

        if (workload->state == WORKLOAD_RUNNING && is_victim)
            undo_take_out(&session->undo, workload);
        else if (workload->state == WORKLOAD_PENDING && progress->plan != NULL)
            undo_charge(&session->undo, workload->queue, &progress->plan->assignment.usage, CHARGE);
        else if (holds_awaits_victims(workload))
            undo_charge(&session->undo, workload->queue, &workload->holds->promised_usage, CHARGE);
    }
}

void report_charges(struct session *session, struct engine_output *output)
{
    const struct model *model = session->model;
    const size_t mark = undo_mark(&session->undo);
    VECTOR(int64_t) planned = {0};
    VECTOR(pb_charge *) charges = {0};

    carry_out_preemptions(session);
    VECTOR_EACH (queue, &model->queues) {
        for (uint32_t cell = 0; cell < (*queue)->tree->cells.count; cell++)
            VECTOR_PUSH(session->scratch, &planned, quota_used(*queue, cell));
    }
    undo_rollback(&session->undo, mark);

    const int64_t *next = planned.items;
    VECTOR_EACH (entry, &model->queues) {
        const struct queue *queue = *entry;

        for (uint32_t cell = 0; cell < queue->tree->cells.count; cell++, next++) {
            BERTH_ASSERT(next != NULL); /* the walk above has noted this cell */
            if (queue->spec->cohort || (quota_used(queue, cell) == 0 && *next == 0))
                continue;

            pb_charge *charge = PB_NEW(session->arena, charge);
            charge->queue = pb_string(queue->name);
            charge->flavor = pb_string(cell_flavor_name(model, queue->tree->cells.items[cell]));
            charge->resource = pb_string(cell_resource_name(model, queue->tree->cells.items[cell]));
            charge->used = quota_used(queue, cell);
            charge->planned = *next;
            VECTOR_PUSH(session->arena, &charges, charge);
        }
    }
    output->charges = charges.items;
    output->charge_count = charges.count;
}
