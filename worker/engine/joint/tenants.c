#include "engine/joint/tenants.h"

#include "model/budgets.h"

void tenant_add(struct joint *joint, struct unit *unit)
{
    const uint32_t queue = unit->workload->queue->index;

    if (joint->tenants[queue].count == 0 ||
        unit->workload->priority < joint->lowest_priority[queue])
        joint->lowest_priority[queue] = unit->workload->priority;
    if (!unit->is_listed)
        VECTOR_PUSH(joint->session->arena, &joint->tenants[queue], unit);
    unit->is_listed = true;
    unit->footholds.count = 0;
    unit->is_alone = unit->part->origin->parts.count == 1;
    if (unit->state != UNIT_RUNNING)
        VECTOR_PUSH(joint->session->arena, &joint->arrivals, (struct arrival){unit, unit->turn});
    VECTOR_EACH (pod, &unit->pods)
        unit->shares_gpus |= (*pod)->kind->share != NULL;
}

const struct footholds *tenant_footholds(struct joint *joint, struct unit *unit)
{
    for (size_t i = unit->footholds.count; i < unit->pods.count; i++) {
        const struct pod *pod = unit->pods.items[i];

        VECTOR_PUSH(joint->session->arena, &unit->footholds,
                    (struct foothold){pod->node->index, pod->kind->index});
    }
    return &unit->footholds;
}

struct unit_list tenant_dependents(struct joint *joint, const struct unit *unit)
{
    const enum part_kind kind = unit->part->kind;
    struct unit_list dependents = {0};

    if (unit->is_alone || (kind != PART_CORE && kind != PART_GANG))
        return dependents;
    VECTOR_EACH (index, &unit->part->origin->parts) {
        struct unit *other = &joint->units[*index];

        if (other != unit && unit_is_tenant(other) && !other->is_seized &&
            (kind == PART_CORE || other->part->kind == PART_EXTRA))
            VECTOR_PUSH(joint->session->scratch, &dependents, other);
    }
    return dependents;
}

static void add_draw(struct arena *arena, struct unit *unit, uint32_t budget)
{
    VECTOR_EACH (draw, &unit->draws) {
        if (draw->budget == budget) {
            draw->pods++;
            return;
        }
    }
    VECTOR_PUSH(arena, &unit->draws, (struct budget_draw){budget, 1});
}

/* Only what runs already is disrupted. */
static void find_draws(struct joint *joint, struct unit *unit)
{
    const pb_snapshot *snapshot = joint->form->snapshot;

    if (unit->knows_draws || unit->state != UNIT_RUNNING)
        return;
    unit->knows_draws = true;
    for (uint32_t budget = 0; budget < snapshot->n_disruption_budgets; budget++) {
        VECTOR_EACH (index, &unit->part->pods) {
            const pb_pod *pod = snapshot->pods[*index];

            if (!pod->terminating &&
                budget_covers(snapshot, snapshot->disruption_budgets[budget], pod))
                add_draw(joint->session->arena, unit, budget);
        }
    }
}

uint32_t tenant_overdraft(struct joint *joint, struct unit *unit)
{
    uint32_t overdraft = 0;

    find_draws(joint, unit);
    VECTOR_EACH (draw, &unit->draws)
        overdraft +=
            (uint32_t)amount_max(0, draw->pods - amount_max(0, joint->budgets_left[draw->budget]));
    return overdraft;
}

static void move_pods(struct joint *joint, const struct unit *unit, enum pod_state state)
{
    VECTOR_EACH (pod, &unit->pods)
        pod_move(joint->session->cluster, *pod, state, (*pod)->node);
}

static void draw_on_budgets(struct joint *joint, struct unit *unit, int sign)
{
    find_draws(joint, unit);
    VECTOR_EACH (draw, &unit->draws)
        joint->budgets_left[draw->budget] -= sign * (int64_t)draw->pods;
}

void tenant_seize_but_pods(struct joint *joint, struct unit *unit)
{
    unit->is_seized = true;
    quota_charge(unit->workload->queue, unit->usage, RELEASE);
    draw_on_budgets(joint, unit, 1);
}

void tenant_put_back_but_pods(struct joint *joint, struct unit *unit)
{
    unit->is_seized = false;
    unit->seized_by = NULL;
    quota_charge(unit->workload->queue, unit->usage, CHARGE);
    draw_on_budgets(joint, unit, -1);
}

void tenant_seize(struct joint *joint, struct unit *unit)
{
    tenant_seize_but_pods(joint, unit);
    move_pods(joint, unit, POD_EVICTED);
}

void tenant_put_back(struct joint *joint, struct unit *unit)
{
    tenant_put_back_but_pods(joint, unit);
    move_pods(joint, unit, unit->state == UNIT_PROMISED ? POD_RESERVED : POD_PLACED);
}

void tenant_remove(struct joint *joint, struct unit *unit, const struct unit *preemptor)
{
    unit->is_seized = false;
    unit->seized_by = NULL;
    unit->preemptor = preemptor;
    VECTOR_PUSH(joint->session->arena, &joint->removed, unit);
    if (unit->state == UNIT_RUNNING) {
        unit->state = UNIT_EVICTED;
        joint->has_leavers = true;
        move_pods(joint, unit, POD_LEAVING);
        VECTOR_EACH (pod, &unit->pods)
            VECTOR_PUSH(joint->session->arena, &joint->leavers, *pod);
        return;
    }

    if (unit->state == UNIT_STARTED)
        quota_charge(joint->present[unit->workload->queue->index], unit->usage, RELEASE);
    VECTOR_EACH (pod, &unit->pods)
        pod_move(joint->session->cluster, *pod, POD_PENDING, NULL);
    unit->pods = (struct pod_list){0};
    unit->state = UNIT_WAITING;
    unit->plan = NULL;
    unit->eviction_count = 0;
    unit->times_displaced++;
}

void tenant_reinstate(struct joint *joint, struct unit *unit)
{
    unit->state = UNIT_RUNNING;
    unit->preemptor = NULL;
    tenant_put_back(joint, unit);
}
