/* Into the planned state before the actions, and out of it after them. */
#include "engine/engine.h"
#include "engine/joint/joint.h"
#include "engine/joint/tenants.h"
#include "model/common_tree.h"
#include "model/holds.h"
#include "model/sharing.h"

static const struct cluster_rules cluster_rules = {"", .has_exact_gpu_shares = true};

static int build_model(struct session *session, const struct engine_input *input,
                       struct berth_error *err)
{
    const struct request_rules *rules = &session->frame->policy->request_rules;
    const pb_shared_view *shared = input->view != NULL ? input->view->shared : NULL;
    struct arena *arena = session->arena;
    struct joint *joint = ARENA_NEW(arena, struct joint);
    struct common_form *form;
    struct merger merger;

    TRY(snapshot_validate(arena, input->snapshot, err));
    TRY(sharing_merge(arena, shared, common_tree_add(arena, input->snapshot), &merger, err));
    TRY(common_form_build(arena, session->scratch, merger.snapshot, input->view, &form, err));
    TRY(model_build_valid(arena, form->snapshot, rules, input->now_ms, &session->model, err));
    TRY(holds_apply(session->model, form->view, err));
    sharing_apply(session->model, shared, &merger);
    if (form->has_nodes)
        TRY(cluster_build(session->model, &cluster_rules, form->view, &session->cluster, err));

    *joint = (struct joint){session, form, .flavored_keys = {.arena = arena}, .pass = 1};
    session->own = joint;
    return BERTH_OK;
}

static void set_up_unit(struct joint *joint, struct workload *workload)
{
    struct session *session = joint->session;
    struct unit *unit = unit_of(joint, workload);
    const struct part *part = &joint->form->parts.items[workload->index];

    *unit = (struct unit){workload, part, .usage = &workload->usage};
    workload->is_fragment = workload->index >= joint->form->origins.count;
    workload->is_firm |= part->is_firm || part->is_unreclaimable;
    workload->is_written_off = workload->evicted;
    if (part->kind == PART_SURPLUS && part->origin->core != NONE) {
        struct workload *core = &session->model->workloads.items[part->origin->core];

        core->is_firm |= workload->is_firm;
        VECTOR_PUSH(session->arena, &core->dependents, workload);
    }
    if (part->sets == NULL || session->cluster == NULL)
        return;

    unit->sets = ARENA_ARRAY(session->arena, struct pod_list, workload->spec->n_pod_sets);
    for (size_t i = 0; i < workload->spec->n_pod_sets; i++) {
        VECTOR_RESERVE(session->arena, &unit->sets[i], part->sets[i].count);
        VECTOR_EACH (index, &part->sets[i]) {
            struct pod *pod = &session->cluster->pod_at[*index];

            if (part->is_nameless)
                pod->stands_for = workload->spec->pod_sets[i]->count;
            VECTOR_PUSH(session->arena, &unit->sets[i], pod);
        }
    }
}

static int open_joint(struct session *session, const pb_ledger_view *view, struct berth_error *err)
{
    struct joint *joint = joint_of(session);
    const struct model *model = session->model;

    (void)view;
    (void)err;
    joint->units = ARENA_ARRAY(session->arena, struct unit, model->workloads.count);
    VECTOR_EACH (workload, &model->workloads)
        set_up_unit(joint, workload);
    if (session->cluster != NULL) {
        joint->own_kinds =
            ARENA_ARRAY(session->arena, const struct pod_kind *, session->cluster->pods.count);
        VECTOR_EACH (pod, &session->cluster->pods)
            joint->own_kinds[(*pod)->index] = (*pod)->kind;
    }
    return BERTH_OK;
}

static struct quota *copy_quotas(struct arena *arena, const struct queue *queue)
{
    return arena_copy(arena, queue->quotas, queue->tree->cells.count * sizeof *queue->quotas);
}

static void note_present_state(struct joint *joint)
{
    const struct model *model = joint->session->model;
    struct arena *arena = joint->session->arena;

    joint->present = ARENA_ARRAY(arena, struct queue *, model->queues.count);
    joint->found_quotas = ARENA_ARRAY(arena, struct quota *, model->queues.count);
    VECTOR_EACH (tree, &model->trees) {
        VECTOR_EACH (node, &tree->nodes) {
            struct queue *twin = arena_copy(arena, *node, sizeof *twin);

            twin->parent = twin->parent != NULL ? joint->present[twin->parent->index] : NULL;
            twin->quotas = copy_quotas(arena, *node);
            joint->present[twin->index] = twin;
            joint->found_quotas[twin->index] = copy_quotas(arena, *node);
        }
    }
}

static void enter_running(struct joint *joint, struct unit *unit)
{
    struct session *session = joint->session;
    const bool is_leaving = unit->workload->evicted;

    VECTOR_RESERVE(session->arena, &unit->pods, unit->part->pods.count);
    for (size_t i = 0; session->cluster != NULL && i < unit->part->pods.count; i++) {
        struct pod *pod = &session->cluster->pod_at[unit->part->pods.items[i]];

        if (pod->state == POD_PLACED && pod->node != NULL && is_leaving)
            pod_move(session->cluster, pod, POD_LEAVING, pod->node);
        else if (pod->state == POD_PLACED && pod->node != NULL)
            VECTOR_PUSH(session->arena, &unit->pods, pod);
    }
    if (is_leaving) {
        quota_charge(unit->workload->queue, unit->usage, RELEASE);
        joint->has_leavers = true;
    } else {
        unit->state = UNIT_RUNNING;
        tenant_add(joint, unit);
    }
}

/* Adds all else that can make one unit fail where another does not. */
static void spell_kindred(struct joint *joint, const struct unit *unit, struct text *key)
{
    struct session *session = joint->session;
    const struct part *part = unit->part;
    const int64_t facts[] = {
        progress_of(session, unit->workload)->demand,
        unit->workload->priority,
        part->kind,
        part->never_borrows,
        part->never_preempts,
        part->max_run_ms,
    };

    key->length = 0;
    text_add_bytes(key, facts, sizeof facts);
    for (size_t i = 0; unit->sets != NULL && i < unit->workload->spec->n_pod_sets; i++) {
        VECTOR_EACH (entry, &unit->sets[i]) {
            const struct pod *pod = *entry;
            const struct pod_ties *ties = cycle_ties(session, pod);
            const bool is_apart = ties->own.count + ties->about.count + pod->failed_nodes.count > 0;
            const uint32_t pair[] = {pod->kind->index, is_apart ? pod->index : NONE};

            text_add_bytes(key, pair, sizeof pair);
        }
    }
}

static void enter_units(struct joint *joint)
{
    struct session *session = joint->session;
    struct names keys = {.arena = session->scratch};
    struct text key = {.arena = session->scratch};
    VECTOR(struct kindred *) kindreds = {0};

    VECTOR_EACH (workload, &session->model->workloads) {
        struct unit *unit = unit_of(joint, workload);
        bool is_new;

        if (workload->state == WORKLOAD_RUNNING)
            enter_running(joint, unit);
        if (progress_of(session, workload)->stage != STAGE_IN_LINE)
            continue;

        spell_kindred(joint, unit, &key);
        const uint32_t number = names_intern_bytes(&keys, key.bytes, key.length, &is_new);
        if (is_new)
            VECTOR_PUSH(session->scratch, &kindreds, ARENA_NEW(session->arena, struct kindred));
        BERTH_ASSERT(number < kindreds.count);
        unit->kindred = kindreds.items[number];
        unit->state = UNIT_WAITING;
    }
}

static void begin(struct session *session)
{
    struct joint *joint = joint_of(session);
    const struct model *model = session->model;
    const pb_snapshot *snapshot = model->snapshot;
    const struct arena_mark mark = arena_mark(session->scratch);

    joint->tenants = ARENA_ARRAY(session->arena, struct unit_list, model->queues.count);
    joint->lowest_priority = ARENA_ARRAY(session->arena, int32_t, model->queues.count);
    joint->budgets_left = ARENA_ARRAY(session->arena, int64_t, snapshot->n_disruption_budgets);
    for (size_t i = 0; i < snapshot->n_disruption_budgets; i++)
        joint->budgets_left[i] = snapshot->disruption_budgets[i]->disruptions_allowed;

    note_present_state(joint);
    enter_units(joint);
    for (size_t i = 0; session->cluster != NULL && i < session->cluster->pods.count; i++) {
        struct pod *pod = session->cluster->pods.items[i];

        if (pod->state == POD_LEAVING && pod->node != NULL)
            VECTOR_PUSH(session->arena, &joint->leavers, pod);
    }
    joint->has_leavers |= joint->leavers.count > 0;
    for (size_t i = 0; model->sharing != NULL && i < model->sharing->shifting.count; i++) {
        const struct stake *stake = model->sharing->shifting.items[i];

        quota_charge(stake->queue, &stake->gained, CHARGE);
        quota_charge(stake->queue, &stake->lost, RELEASE);
        joint->has_leavers |= stake->lost.count > 0;
    }
    joint_resume(joint);
    arena_rewind(session->scratch, mark);
}

/* Gives the session the verdicts, from which charges and claims follow as under any profile. */
static void end(struct session *session)
{
    struct joint *joint = joint_of(session);
    const struct model *model = session->model;

    joint_prepare_waits(joint);
    joint_release_claimants(joint);
    joint_prepare_waits(joint); /* theirs, for the claims that are not renewed */
    VECTOR_EACH (queue, &model->queues)
        (*queue)->quotas = joint->found_quotas[(*queue)->index];
    VECTOR_EACH (workload, &model->workloads) {
        const struct unit *unit = unit_of(joint, workload);
        struct progress *progress = progress_of(session, workload);

        if (unit->state == UNIT_EVICTED)
            progress->preemptor = unit->preemptor->workload;
        if (unit->state == UNIT_STARTED || unit->state == UNIT_PROMISED)
            progress->plan = unit->plan;
        if (unit->state == UNIT_STARTED) {
            progress->stage = STAGE_ADMITTED;
            workload->state = WORKLOAD_RUNNING;
            quota_charge(workload->queue, unit->usage, CHARGE);
        }
    }
}

const struct procedure joint_procedure = {
    .build_model = build_model,
    .open = open_joint,
    .begin = begin,
    .end = end,
    .report = joint_report,
    .explain = joint_explain,
    .seat_claimant = joint_seat_claimant,
};
