#include "engine/admission/plan.h"

#include "engine/admission/demand.h"

struct usage plan_need(const struct session *session, const struct plan *plan)
{
    const struct tree *tree = plan->workload->queue->tree;
    struct usage need = {0};

    VECTOR_EACH (entry, &plan->assignment.usage) {
        if (entry->amount > 0 &&
            tree->cells.items[entry->cell].resource != session->model->pods_resource)
            VECTOR_PUSH(session->scratch, &need, *entry);
    }
    return need;
}

static struct plan attempt(struct session *session, struct workload *workload, uint32_t shrink)
{
    struct plan plan = {workload, assign_flavors(session, workload, shrink, true)};

    if (plan.assignment.mode == MODE_PREEMPT)
        plan.victims = search_victims(&(struct search){session, workload, plan_need(session, &plan),
                                                       plan.assignment.contested});
    return plan;
}

/* A smaller size does not always work where a larger one does, so the result depends on the exact
 * steps of this bisection, which are Kueue's. */
static void shrink_until_it_works(struct session *session, struct plan *plan)
{
    uint32_t low = 0;
    uint32_t high = demand_slack(plan->workload) + 1;

    while (low < high) {
        const uint32_t shrink = low + (high - low) / 2;
        const struct plan smaller =
            shrink > 0 ? attempt(session, plan->workload, shrink) : (struct plan){0};

        if (plan_works(&smaller)) {
            *plan = smaller;
            high = shrink;
        } else {
            low = shrink + 1;
        }
    }
}

struct plan *plan_make(struct session *session, struct workload *workload)
{
    struct plan *plan = ARENA_NEW(session->scratch, struct plan);

    *plan = attempt(session, workload, 0);
    if (!plan_works(plan))
        shrink_until_it_works(session, plan);
    return plan;
}

struct plan *plan_copy(struct arena *arena, const struct plan *plan)
{
    const struct assignment *original = &plan->assignment;
    struct plan *copy = arena_copy(arena, plan, sizeof *plan);

    copy->assignment.usage = usage_copy(arena, &original->usage);
    copy->assignment.contested = usage_copy(arena, &original->contested);
    copy->assignment.rows =
        arena_copy(arena, original->rows, original->slot_count * sizeof *original->rows);
    copy->assignment.cursors = NULL;
    copy->victims.items =
        arena_copy(arena, plan->victims.items, plan->victims.count * sizeof(struct victim));
    copy->victims.capacity = plan->victims.count;
    return copy;
}

bool plan_equal(const struct plan *a, const struct plan *b)
{
    if (a->assignment.shrink != b->assignment.shrink || a->victims.count != b->victims.count)
        return false;
    for (size_t slot = 0; slot < a->assignment.slot_count; slot++) {
        if (a->assignment.rows[slot] != b->assignment.rows[slot])
            return false;
    }
    for (size_t i = 0; i < a->victims.count; i++) {
        if (a->victims.items[i].workload != b->victims.items[i].workload ||
            a->victims.items[i].rule != b->victims.items[i].rule)
            return false;
    }
    return true;
}
