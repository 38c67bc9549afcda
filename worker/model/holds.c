#include "model/holds.h"

#include "base/text.h"
#include "model/quota.h"

static struct workload *find(const struct model *model, const char *key, const char *uid)
{
    struct workload *workload = model_find_workload(model, key);

    return workload != NULL && workload->state != WORKLOAD_GROUP &&
                   text_equal(workload->spec->uid, uid)
               ? workload
               : NULL;
}

struct holds *holds_of(struct model *model, struct workload *workload)
{
    if (workload->holds == NULL)
        workload->holds = ARENA_NEW(model->arena, struct holds);
    return workload->holds;
}

/* The ledger must know of them, as the queue may be declared with those cells at any time. */
static void keep_strays(struct model *model, const struct queue *queue, const pb_hold *hold)
{
    for (size_t i = 0; i < hold->n_usage; i++) {
        const pb_usage *usage = hold->usage[i];
        if (queue != NULL &&
            model_find_cell(model, queue->tree, usage->flavor, usage->resource) != NONE)
            continue;

        pb_charge *charge = PB_NEW(model->arena, charge);
        charge->queue = hold->queue;
        charge->flavor = usage->flavor;
        charge->resource = usage->resource;
        charge->used = charge->planned = usage->amount;
        VECTOR_PUSH(model->arena, &model->stray_charges, charge);
    }
}

static void apply_admission(struct model *model, const pb_hold *hold)
{
    struct workload *workload = find(model, hold->workload, hold->uid);
    struct queue *queue = model_find_queue(model, hold->queue);

    if (workload != NULL && workload->state == WORKLOAD_RUNNING) {
        holds_of(model, workload)->readmitted = true;
        return;
    }
    if (workload != NULL)
        workload->state = WORKLOAD_GRANTED;
    if (queue != NULL) {
        const struct usage usage = model_usage_of(model, queue->tree, hold->usage, hold->n_usage);

        quota_charge(queue, &usage, CHARGE);
    }
    keep_strays(model, queue, hold);
}

/* Of several holds for one preemptor the largest amounts count, so that their order does not. */
static void promise(struct model *model, struct workload *preemptor, const pb_hold *hold)
{
    const struct usage usage =
        model_usage_of(model, preemptor->queue->tree, hold->usage, hold->n_usage);
    struct holds *holds = holds_of(model, preemptor);

    holds->promised = true;
    VECTOR_EACH (entry, &usage) {
        struct cell_amount *kept = usage_entry(model->arena, &holds->promised_usage, entry->cell);

        kept->amount = amount_max(kept->amount, entry->amount);
    }
    for (size_t i = 0; i < hold->n_pod_sets && i < preemptor->spec->n_pod_sets; i++) {
        if (PB_HAS(preemptor->spec->pod_sets[i], min_count) &&
            hold->pod_sets[i]->count > holds->promised_pods)
            holds->promised_pods = hold->pod_sets[i]->count;
    }
}

static struct workload *running_victim(const struct model *model, const pb_victim *victim)
{
    struct workload *workload = find(model, victim->workload, victim->uid);

    return workload != NULL && workload->state == WORKLOAD_RUNNING ? workload : NULL;
}

static void apply_preemption(struct model *model, const pb_hold *hold)
{
    struct workload *preemptor = find(model, hold->workload, hold->uid);

    if (preemptor != NULL && preemptor->state == WORKLOAD_PENDING && preemptor->queue != NULL &&
        text_equal(preemptor->queue->name, hold->queue))
        promise(model, preemptor, hold);

    for (size_t i = 0; i < hold->n_victims; i++) {
        struct workload *victim = running_victim(model, hold->victims[i]);
        if (victim == NULL)
            continue;

        struct holds *holds = holds_of(model, victim);
        victim->evicted = true;
        if (holds->evicted_for == NULL || strcmp(hold->workload, holds->evicted_for) < 0)
            holds->evicted_for = hold->workload;
    }
}

static void apply_failure(struct model *model, const pb_hold *hold)
{
    struct workload *workload = find(model, hold->workload, hold->uid);

    if (workload != NULL && hold->n_victims == 0) {
        struct holds *holds = holds_of(model, workload);

        VECTOR_PUSH(model->arena, &holds->failed_admissions, hold);
    }
    for (size_t i = 0; i < hold->n_victims; i++) {
        struct workload *victim = running_victim(model, hold->victims[i]);

        if (victim != NULL)
            holds_of(model, victim)->eviction_failed = true;
    }
}

/* Done last, so that a victim which two holds name is listed once. */
static void list_victims(struct model *model)
{
    VECTOR_EACH (victim, &model->workloads) {
        if (victim->holds == NULL || victim->holds->evicted_for == NULL)
            continue;

        const struct workload *preemptor = model_find_workload(model, victim->holds->evicted_for);
        if (preemptor != NULL && preemptor->holds != NULL && preemptor->holds->promised)
            VECTOR_PUSH(model->arena, &preemptor->holds->victims, victim);
    }
}

static int validate(const pb_ledger_view *view, struct berth_error *err)
{
    for (size_t i = 0; i < view->n_holds; i++) {
        const pb_hold *hold = view->holds[i];

        if (hold->kind < PB_ENUM(HOLD_KIND, ADMIT) || hold->kind > PB_ENUM(HOLD_KIND, FAILED))
            return error_set(err, BERTH_INVALID_ARGUMENT, "ledger view: holds[%zu]: unknown kind",
                             i);
        for (size_t k = 0; k < hold->n_usage; k++) {
            if (hold->usage[k]->amount < 0)
                return error_set(err, BERTH_INVALID_ARGUMENT,
                                 "ledger view: holds[%zu]: an amount is negative", i);
        }
    }
    return BERTH_OK;
}

int holds_apply(struct model *model, const pb_ledger_view *view, struct berth_error *err)
{
    TRY(validate(view, err));

    /* Admissions first: they take over the promises of the same workloads. */
    for (size_t i = 0; i < view->n_holds; i++) {
        if (view->holds[i]->kind == PB_ENUM(HOLD_KIND, ADMIT))
            apply_admission(model, view->holds[i]);
    }
    for (size_t i = 0; i < view->n_holds; i++) {
        if (view->holds[i]->kind == PB_ENUM(HOLD_KIND, PREEMPT))
            apply_preemption(model, view->holds[i]);
        if (view->holds[i]->kind == PB_ENUM(HOLD_KIND, FAILED))
            apply_failure(model, view->holds[i]);
    }
    list_victims(model);
    return BERTH_OK;
}

static bool grant_uses(const pb_pod_set_grant *grant, const char *flavor)
{
    for (size_t i = 0; i < grant->n_flavors; i++) {
        if (text_equal(grant->flavors[i]->value, flavor))
            return true;
    }
    return false;
}

bool holds_forbid_flavor(const struct workload *workload, const char *pod_set, const char *flavor)
{
    if (workload->holds == NULL)
        return false;
    VECTOR_EACH (hold, &workload->holds->failed_admissions) {
        for (size_t i = 0; i < (*hold)->n_pod_sets; i++) {
            const pb_pod_set_grant *grant = (*hold)->pod_sets[i];

            if (text_equal(grant->name, pod_set) && grant_uses(grant, flavor))
                return true;
        }
    }
    return false;
}
