/* What victims cost. */
#include "engine/joint/hunt.h"
#include "engine/joint/tenants.h"

int toll_compare(const struct toll *a, const struct toll *b)
{
    if (a->overdraft != b->overdraft)
        return COMPARE(a->overdraft, b->overdraft);
    if (a->top_priority != b->top_priority)
        return COMPARE(a->top_priority, b->top_priority);
    if (a->gpu_work != b->gpu_work)
        return COMPARE(a->gpu_work, b->gpu_work);
    if (a->cpu_work != b->cpu_work)
        return COMPARE(a->cpu_work, b->cpu_work);
    return a->evicted != b->evicted ? COMPARE(a->evicted, b->evicted)
                                    : COMPARE(a->displaced, b->displaced);
}

/* By its pods; or if the snapshot has none, by its quota. */
static struct cost size_of(const struct joint *joint, const struct unit *unit)
{
    const struct model *model = joint->session->model;
    struct cost size = {0};

    VECTOR_EACH (pod, &unit->pods)
        size = cost_add(size, 1, pod_cost(*pod));
    if (unit->pods.count > 0)
        return size;

    VECTOR_EACH (entry, unit->usage) {
        const char *name =
            cell_resource_name(model, unit->workload->queue->tree->cells.items[entry->cell]);

        if (resource_is_gpu(name))
            size.of[COST_GPU] += WHOLE_GPU * (double)entry->amount;
        else if (text_equal(name, cost_resource_name(COST_GPU)))
            size.of[COST_GPU] += (double)entry->amount;
        else if (text_equal(name, cost_resource_name(COST_CPU)))
            size.of[COST_CPU] += (double)entry->amount;
    }
    return size;
}

/* Work that has only just begun counts for a second, so that size still tells two apart. */
static void add_toll(const struct joint *joint, struct unit *unit, struct toll *toll)
{
    const int64_t started_ms = unit->workload->started_ms;

    if (unit->state == UNIT_STARTED || unit->state == UNIT_PROMISED) {
        toll->displaced++;
        return;
    }
    if (!unit->knows_work) {
        const int64_t age_ms = started_ms != 0 ? joint->session->model->now_ms - started_ms : 0;
        const int64_t seconds = amount_max(1, age_ms / 1000);
        const struct cost size = size_of(joint, unit);

        unit->gpu_work = amount_multiply(amount_of(size.of[COST_GPU]), seconds);
        unit->cpu_work = amount_multiply(amount_of(size.of[COST_CPU]), seconds);
        unit->knows_work = true;
    }
    toll->top_priority = amount_max(toll->top_priority, unit->workload->priority);
    toll->gpu_work += unit->gpu_work;
    toll->cpu_work += unit->cpu_work;
}

void quarry_price(struct joint *joint, struct quarry *quarry)
{
    quarry->dependents = tenant_dependents(joint, quarry->unit);
    quarry->toll = (struct toll){tenant_overdraft(joint, quarry->unit), INT64_MIN,
                                 .evicted = quarry->unit->state == UNIT_RUNNING};
    add_toll(joint, quarry->unit, &quarry->toll);
    VECTOR_EACH (dependent, &quarry->dependents)
        add_toll(joint, *dependent, &quarry->toll);
}

struct toll hunt_toll(const struct hunt *hunt)
{
    struct toll toll = {hunt->overdraft, INT64_MIN};

    VECTOR_EACH (entry, &hunt->taken) {
        const struct quarry *quarry = *entry;

        add_toll(hunt->joint, quarry->unit, &toll);
        toll.evicted += quarry->toll.evicted;
        VECTOR_EACH (dependent, &quarry->dependents) {
            if ((*dependent)->seized_by == quarry->unit)
                add_toll(hunt->joint, *dependent, &toll);
        }
    }
    return toll;
}
