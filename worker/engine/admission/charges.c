/* What the pool takes of each queue's quota, for the ledger. */
#include "engine/admission/planned.h"
#include "engine/admission/report.h"
#include "model/sharing.h"

struct charges {
    VECTOR_OF(pb_charge *);
};

static pb_charge *add_charge(const struct model *model, const struct queue *queue, uint32_t cell,
                             struct charges *charges)
{
    pb_charge *charge = PB_NEW(model->arena, charge);

    charge->queue = pb_string(queue->name);
    charge->flavor = pb_string(cell_flavor_name(model, queue->tree->cells.items[cell]));
    charge->resource = pb_string(cell_resource_name(model, queue->tree->cells.items[cell]));
    VECTOR_PUSH(model->arena, charges, charge);
    return charge;
}

/* Of every queue and cell in turn. */
static const int64_t *planned_amounts(struct session *session)
{
    const size_t mark = undo_mark(&session->undo);
    VECTOR(int64_t) planned = {0};

    planned_enter_own(session);
    VECTOR_EACH (queue, &session->model->queues) {
        for (uint32_t cell = 0; cell < (*queue)->tree->cells.count; cell++)
            VECTOR_PUSH(session->scratch, &planned, quota_used(*queue, cell));
    }
    undo_rollback(&session->undo, mark);
    return planned.items;
}

pb_charge **report_charges(struct session *session, size_t *count)
{
    const struct model *model = session->model;
    const size_t mark = undo_mark(&session->undo);
    struct charges charges = {0};

    if (model->sharing != NULL) {
        VECTOR_EACH (stake, &model->sharing->stakes)
            undo_charge(&session->undo, stake->queue, &stake->used, RELEASE);
    }

    const int64_t *planned = planned_amounts(session);
    VECTOR_EACH (entry, &model->queues) {
        const struct queue *queue = *entry;

        for (uint32_t cell = 0; cell < queue->tree->cells.count; cell++, planned++) {
            BERTH_ASSERT(planned != NULL); /* it has an amount for this cell */
            if (queue->spec->cohort || (quota_used(queue, cell) == 0 && *planned == 0))
                continue;

            pb_charge *charge = add_charge(model, queue, cell, &charges);
            charge->used = quota_used(queue, cell);
            charge->planned = *planned;
        }
    }
    undo_rollback(&session->undo, mark);

    VECTOR_EACH (stray, &model->stray_charges)
        VECTOR_PUSH(session->arena, &charges, *stray);
    *count = charges.count;
    return charges.items;
}

/* The ledger's test, on the state that was read. See node_past_limit() in books.lua. */
static bool is_within_limits(const struct queue *queue, uint32_t cell)
{
    for (const struct queue *node = queue; node != NULL; node = node->parent) {
        const struct quota *quota = &node->quotas[cell];

        if (quota->used > (node->parent != NULL ? quota->ceiling : quota->total))
            return false;
        if (quota->used <= quota->kept)
            break;
    }
    return true;
}

static void add_rises(struct session *session, const struct queue *queue, struct charges *rises)
{
    struct usage admitted = {0};
    struct usage planned = {0};

    VECTOR_EACH (workload, &session->lineups[queue->index].line) {
        const struct progress *progress = progress_of(session, *workload);
        if (progress->plan == NULL)
            continue;

        VECTOR_EACH (entry, &progress->plan->assignment.usage) {
            usage_add(session->scratch, &planned, entry->cell, entry->amount);
            if (progress->stage == STAGE_ADMITTED)
                usage_add(session->scratch, &admitted, entry->cell, entry->amount);
        }
    }
    VECTOR_EACH (entry, &planned) {
        if (entry->amount == 0)
            continue;

        /* As in Kueue, a later round may admit into room that a new preemptor has counted on. No
         * other pool is to blame for that, so deciding again would not help. */
        pb_charge *rise = add_charge(session->model, queue, entry->cell, rises);
        rise->used = usage_amount(&admitted, entry->cell);
        rise->planned = is_within_limits(queue, entry->cell) ? entry->amount : 0;
    }
}

static bool has_waiting_workloads(const struct session *session)
{
    VECTOR_EACH (workload, &session->model->workloads) {
        if (workload->state == WORKLOAD_PENDING && workload->queue != NULL &&
            workload->queue->tree->is_shared)
            return true;
    }
    return false;
}

void report_share(struct session *session, struct engine_output *output)
{
    const struct sharing *sharing = session->model->sharing;
    const size_t mark = undo_mark(&session->undo);
    struct charges rises = {0};

    planned_enter(session);
    VECTOR_EACH (queue, &session->model->queues) {
        if ((*queue)->tree->is_shared)
            add_rises(session, *queue, &rises);
    }
    undo_rollback(&session->undo, mark);

    output->charges = sharing->own->charges;
    output->charge_count = sharing->own->n_charges;
    output->share = sharing->own;
    output->rises = rises.items;
    output->rise_count = rises.count;
    output->awaits_release = sharing->claims.count > 0 || has_waiting_workloads(session);
}
