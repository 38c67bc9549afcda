#include "engine/answer.h"

#include "engine/admission/report.h"
#include "engine/placement/report.h"
#include "model/holds.h"

struct warnings {
    VECTOR_OF(pb_warning *);
};

pb_decision *answer_new_decision(struct arena *arena, const struct workload *workload,
                                 Berth__V1__Verdict verdict)
{
    pb_decision *decision = PB_NEW(arena, decision);

    decision->workload = pb_string(workload->key);
    decision->uid = workload->spec->uid;
    if (workload->queue != NULL)
        decision->queue = pb_string(workload->queue->name);
    decision->verdict = verdict;
    return decision;
}

static void warn(struct arena *arena, struct warnings *warnings, const char *code, char *message)
{
    pb_warning *warning = PB_NEW(arena, warning);

    warning->code = pb_string(code);
    warning->message = message;
    VECTOR_PUSH(arena, warnings, warning);
}

static void warn_of_what_is_left_alone(const struct session *session, struct warnings *warnings)
{
    const struct dialect *dialect = session->frame->dialect;
    const char *profile = session->frame->policy->profile;
    const bool decides_pod_sets = dialect_admits(dialect) || dialect_has_common_form(dialect);
    size_t foreign = 0;

    VECTOR_EACH (workload, &session->model->workloads) {
        /* This much is known without fetching its spec: it has no group. */
        if (workload->state == WORKLOAD_PENDING || workload->state == WORKLOAD_RUNNING)
            foreign += !decides_pod_sets && !workload->is_fragment;
        else
            foreign += !dialect_decides(dialect, workload) && !workload->is_fragment;
    }
    if (foreign > 0)
        warn(session->arena, warnings, "OtherSchedulersWork",
             arena_printf(session->arena,
                          "the profile %s decides nothing for %zu workload%s of another scheduler",
                          profile, foreign, plural(foreign)));
    if (dialect->cluster == NULL && !dialect_has_common_form(dialect) &&
        session->model->snapshot->n_nodes > 0)
        warn(session->arena, warnings, "NodesIgnored",
             arena_printf(session->arena,
                          "the profile %s decides on quota alone, and looks at no node", profile));
}

/* Whoever lists nodes and Workloads, and no Pods, would otherwise see a cluster that is too empty.
 */
static void warn_of_missing_pods(const struct session *session, struct warnings *warnings)
{
    const pb_snapshot *snapshot = session->model->snapshot;
    bool *has_pods = ARENA_ARRAY(session->scratch, bool, snapshot->n_workloads);
    size_t count = 0;

    for (size_t i = 0; i < snapshot->n_pods; i++) {
        if (PB_HAS(snapshot->pods[i], workload))
            has_pods[snapshot->pods[i]->workload] = true;
    }
    VECTOR_EACH (workload, &session->model->workloads) {
        const pb_admission *admission = workload->spec->admission;
        const bool is_held = workload->holds != NULL && workload->holds->readmitted;

        count += admission != NULL && !admission->evicted && workload->spec->n_pod_sets > 0 &&
                 !is_held && !has_pods[workload->index];
    }
    if (count > 0)
        warn(session->arena, warnings, "PodsMissing",
             arena_printf(session->arena,
                          "no room on nodes is counted for %zu admitted workload%s with no pod in "
                          "the input",
                          count, plural(count)));
}

static int compare_warnings(const void *left, const void *right, void *unused)
{
    const pb_warning *a = *(pb_warning *const *)left;
    const pb_warning *b = *(pb_warning *const *)right;
    const int order = strcmp(a->code, b->code);

    (void)unused;
    return order != 0 ? order : strcmp(a->message, b->message);
}

pb_warning **answer_warnings(const struct session *session, size_t *count)
{
    const pb_snapshot *snapshot = session->model->snapshot;
    struct warnings all = {0};

    for (size_t i = 0; i < snapshot->n_warnings; i++)
        VECTOR_PUSH(session->arena, &all, snapshot->warnings[i]);
    VECTOR_EACH (warning, &session->frame->warnings)
        VECTOR_PUSH(session->arena, &all, *warning);
    warn_of_what_is_left_alone(session, &all);
    if (dialect_has_common_form(session->frame->dialect) && session->cluster != NULL)
        warn_of_missing_pods(session, &all);
    VECTOR_SORT(&all, compare_warnings, NULL);

    *count = 0;
    for (size_t i = 0; i < all.count; i++) {
        if (i == 0 || !text_equal(all.items[i]->code, all.items[*count - 1]->code))
            all.items[(*count)++] = all.items[i];
    }
    return all.items;
}

pb_decision_set *answer_of(struct session *session)
{
    pb_decision_set *set = PB_NEW(session->arena, decision_set);

    if (session->frame->dialect->procedure != NULL)
        session->frame->dialect->procedure->report(session, set);
    else if (session->cycle != NULL)
        placement_report(session, set);
    else
        report_decisions(session, set);
    set->warnings = answer_warnings(session, &set->n_warnings);
    return set;
}
