#include "engine/joint/reservations.h"

#include "engine/joint/hunt.h"

static void set_laid(struct joint *joint, struct reservation *reservation, bool is_laid)
{
    struct cluster *cluster = joint->session->cluster;

    if (reservation->is_laid == is_laid)
        return;
    reservation->is_laid = is_laid;
    VECTOR_EACH (claim, &reservation->nodes) {
        node_reserve(cluster, claim->node, is_laid ? 1 : -1, claim->amounts);
        VECTOR_EACH (gpu, &claim->closed_gpus)
            (*gpu)->is_private = is_laid;
    }
}

static double size_of(const struct joint *joint, const struct unit *unit, size_t resource)
{
    const pb_workload *spec = unit->workload->spec;
    double size = 0;

    for (size_t i = 0; i < spec->n_pod_sets; i++) {
        const bool has_pods = unit->sets != NULL && unit->sets[i].count > 0;

        size += spec->pod_sets[i]->count *
                (has_pods ? joint->own_kinds[unit->sets[i].items[0]->index]->cost.of[resource] : 1);
    }
    return size;
}

static bool is_smaller(const struct joint *joint, const struct unit *unit, const struct unit *gang)
{
    const size_t resource = size_of(joint, gang, COST_GPU) > 0 ? COST_GPU : COST_CPU;

    return size_of(joint, unit, resource) < size_of(joint, gang, resource);
}

static bool ends_in_time(const struct joint *joint, const struct unit *unit,
                         const struct reservation *reservation)
{
    return unit->part->max_run_ms > 0 &&
           amount_add(joint->session->model->now_ms, unit->part->max_run_ms) <=
               reservation->start_ms;
}

static bool binds(struct joint *joint, const struct reservation *reservation,
                  const struct unit *unit, const struct usage *usage)
{
    const struct unit *gang = reservation->gang;
    const struct usage *gangs_usage = &reservation->option->usage;

    if (gang->state != UNIT_WAITING || ends_in_time(joint, unit, reservation))
        return false;
    if (unit->workload->priority > gang->workload->priority && !is_smaller(joint, unit, gang))
        return false;

    /* The gang can have the room back when it needs it; or would lose it to this one anyway. */
    return !ask_could_evict(joint, gang, gangs_usage, unit, usage, true) &&
           !ask_could_evict(joint, unit, usage, gang, gangs_usage, false);
}

void reservations_bind(struct joint *joint, const struct unit *unit, const struct usage *usage)
{
    bool is_ahead = unit != NULL; /* a gang is not bound by those that were made after its own */

    VECTOR_EACH (reservation, &joint->reservations) {
        is_ahead = is_ahead && (*reservation)->gang != unit;
        set_laid(joint, *reservation, is_ahead && binds(joint, *reservation, unit, usage));
    }
}

const struct reservation *reservations_first_laid(const struct joint *joint)
{
    VECTOR_EACH (reservation, &joint->reservations) {
        if ((*reservation)->is_laid)
            return *reservation;
    }
    return NULL;
}

static void charge_laid(const struct joint *joint, enum direction direction)
{
    VECTOR_EACH (reservation, &joint->reservations) {
        if ((*reservation)->is_laid)
            quota_charge((*reservation)->gang->workload->queue, &(*reservation)->quota, direction);
    }
}

bool reservations_leave_quota(struct joint *joint, const struct queue *queue,
                              const struct usage *usage)
{
    charge_laid(joint, CHARGE);

    const bool fits = quota_first_short(queue, usage) == NULL;
    charge_laid(joint, RELEASE);
    return fits;
}

int64_t reservations_leave(struct joint *joint, const struct queue *queue, uint32_t cell)
{
    charge_laid(joint, CHARGE);

    const int64_t left = quota_available(queue, cell);
    charge_laid(joint, RELEASE);
    return left;
}
