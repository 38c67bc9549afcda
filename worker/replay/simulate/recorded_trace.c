#include "replay/simulate/recorded_trace.h"

#include <inttypes.h>

#include "base/amount.h"
#include "model/declaration.h"

/* The setting, while it gets all the jobs that it ever had. */
struct cast {
    struct trace *trace;
    const struct recording *recording;
    struct timetable *timetable;
    pb_snapshot *snapshot;
    struct names names[2]; /* by enum timed_kind: those that are taken */
    VECTOR(pb_workload *) workloads;
    VECTOR(pb_pod *) pods;
    VECTOR(pb_pod_shape *) shapes;
};

/* Over time a name may have served several, which a simulation can have at once. */
static char *claim_name(struct cast *cast, enum timed_kind kind, uint32_t namespace, char *wanted)
{
    struct arena *arena = cast->trace->arena;
    char *name = wanted;

    for (;;) {
        bool is_free;
        const size_t taken = cast->names[kind].list.count;

        names_intern(&cast->names[kind], arena_printf(arena, "%" PRIu32 "/%s", namespace, name),
                     &is_free);
        if (is_free)
            return name;
        name = arena_printf(arena, "%s (%zu)", name, taken + 1);
    }
}

static void add_pod(struct cast *cast, pb_pod *pod)
{
    pod->name = claim_name(cast, TIMED_POD, pod->namespace_, pod->name);
    VECTOR_PUSH(cast->trace->arena, &cast->pods, pod);
}

/* A producer may leave out the pod sets of what is running. It is then one pod of all it holds. */
static void imagine_pod_set(struct cast *cast, pb_workload *workload)
{
    struct arena *arena = cast->trace->arena;
    const pb_admission *admission = workload->admission;
    pb_pod_shape *shape = PB_NEW(arena, pod_shape);
    pb_pod_set *set = PB_NEW(arena, pod_set);

    shape->resources = ARENA_ARRAY(arena, uint32_t, admission->n_amounts);
    shape->amounts = ARENA_ARRAY(arena, int64_t, admission->n_amounts);
    for (size_t i = 0; i < admission->n_amounts; i++) {
        size_t at = 0;

        while (at < shape->n_amounts && shape->resources[at] != admission->resources[i])
            at++;
        if (at == shape->n_amounts)
            shape->n_resources = ++shape->n_amounts;
        shape->resources[at] = admission->resources[i];
        shape->amounts[at] = amount_add(shape->amounts[at], admission->amounts[i]);
    }
    set->name = pb_string("main");
    set->count = 1;
    set->shape = (uint32_t)cast->shapes.count;
    VECTOR_PUSH(arena, &cast->shapes, shape);
    workload->pod_sets = arena_copy(arena, &set, sizeof set);
    workload->n_pod_sets = 1;
}

/* What ran at the start comes a moment early, so that it has a decision to itself. */
static struct timing timing_of(const struct cast *cast, const struct recorded_job *job,
                               int64_t max_run_ms)
{
    const struct career *career = &job->career;
    const int64_t assumed_ms = max_run_ms != 0 ? max_run_ms : cast->trace->default_run_ms;

    return (struct timing){
        .run_ms = career->ending == ENDING_FINISHED ? career->run_ms
                                                    : amount_max(career->run_ms, assumed_ms),
        .arrival_ms = career->arrival_ms - job->ran_at_start,
    };
}

static void add_lone_pod(struct cast *cast, const struct recorded_job *job, pb_pod *pod)
{
    add_pod(cast, pod);
    *timetable_entry(cast->timetable, TIMED_POD, cast->snapshot->namespaces[pod->namespace_]->name,
                     pod->name) = timing_of(cast, job, pod->max_run_ms);
}

static void add_workload(struct cast *cast, const struct recorded_job *job, pb_workload *workload)
{
    workload->name = claim_name(cast, TIMED_WORKLOAD, workload->namespace_, workload->name);
    if (workload->admission != NULL && workload->n_pod_sets == 0)
        imagine_pod_set(cast, workload);
    VECTOR_EACH (pod, &job->pods) {
        PB_SET(*pod, workload, (uint32_t)cast->workloads.count);
        add_pod(cast, *pod);
    }
    VECTOR_PUSH(cast->trace->arena, &cast->workloads, workload);
    *timetable_entry(cast->timetable, TIMED_WORKLOAD,
                     cast->snapshot->namespaces[workload->namespace_]->name, workload->name) =
        timing_of(cast, job, workload->max_run_ms);
}

static void add_jobs(struct cast *cast, struct job_counts *counts)
{
    VECTOR_EACH (each, &cast->recording->jobs) {
        const struct recorded_job *job = *each;

        counts->by_ending[job->career.ending]++;
        counts->ran_at_start += job->ran_at_start;
        counts->restarted += job->career.was_restarted;
        if (job->career.ending == ENDING_WITHDRAWN)
            continue;
        if (job->workload != NULL)
            add_workload(cast, job, job->workload);
        else if (job->pods.count > 0)
            add_lone_pod(cast, job, job->pods.items[0]);
    }
}

static const pb_snapshot *gather(struct trace *trace, const struct recording *recording,
                                 struct timetable *timetable, struct job_counts *counts)
{
    const struct names none = {.arena = trace->arena};
    pb_snapshot *snapshot = collage_snapshot(recording->setting.collage);
    struct cast cast = {trace, recording, timetable, snapshot, {none, none}};

    for (size_t i = 0; i < snapshot->n_shapes; i++)
        VECTOR_PUSH(trace->arena, &cast.shapes, snapshot->shapes[i]);
    VECTOR_EACH (pod, &recording->setting.bystanders)
        add_pod(&cast, *pod);
    add_jobs(&cast, counts);
    snapshot_set_table(snapshot, TABLE_SHAPES, cast.shapes.items, cast.shapes.count);
    snapshot_set_table(snapshot, TABLE_WORKLOADS, cast.workloads.items, cast.workloads.count);
    snapshot_set_table(snapshot, TABLE_PODS, cast.pods.items, cast.pods.count);
    return snapshot;
}

/* Shared quota */

static void close_flavors(const pb_snapshot *snapshot, const pb_resource_group *group,
                          const struct names *flavors)
{
    for (size_t i = 0; i < group->n_quotas; i++) {
        if (names_find(flavors, snapshot->flavors[group->quotas[i]->flavor]->name) != NO_NAME)
            group->quotas[i]->nominal = 0;
    }
}

/* The declared queues become the pool's own, but for the flavors that it has no hardware of. */
static int take_shared_quota(struct trace *trace, struct cluster_state *state,
                             struct berth_error *err)
{
    struct merger merger;

    TRY(declaration_merge(trace->arena, state->view->shared->declaration, state->snapshot, &merger,
                          err));
    for (size_t q = 0; q < merger.snapshot->n_queues; q++) {
        const pb_queue *queue = merger.snapshot->queues[q];

        for (size_t g = 0; g < queue->n_resource_groups; g++)
            close_flavors(merger.snapshot, queue->resource_groups[g], &merger.foreign_flavors);
    }
    state->snapshot = merger.snapshot;
    trace_warn(trace, "OtherPoolsLeftOut",
               "the pool has all of the shared quota to itself: other pools are not simulated");
    return BERTH_OK;
}

static const pb_ledger_view *view_with(struct arena *arena, pb_snapshot *declaration)
{
    pb_ledger_view *view = PB_NEW(arena, ledger_view);

    view->shared = PB_NEW(arena, shared_view);
    view->shared->declaration = declaration;
    return view;
}

static void warn_of_setting(struct trace *trace, const struct setting *setting)
{
    if (setting->queues_changed_at != 0)
        trace_warn(trace, "QueuesChanged",
                   arena_printf(trace->arena,
                                "queues or flavors change at entry %" PRIu64
                                ", and each is played as it was first seen",
                                setting->queues_changed_at));
    if (setting->nodes_changed_at != 0)
        trace_warn(trace, "NodesChanged",
                   arena_printf(trace->arena,
                                "nodes come or go at entry %" PRIu64
                                ", and the first %zu are played throughout",
                                setting->nodes_changed_at, setting->node_count));
    if (setting->has_unplayed_pods)
        trace_warn(trace, "OtherSchedulersWork", "pending pods that are in no queue are left out");
}

int trace_add_recording(struct trace *trace, struct recording *recording,
                        const struct overlay *overlay, struct timetable *timetable,
                        struct job_counts *counts, struct berth_error *err)
{
    pb_snapshot *declaration = recording->setting.declaration;
    struct cluster_state state = {gather(trace, recording, timetable, counts),
                                  declaration != NULL ? view_with(trace->arena, declaration)
                                                      : NULL};

    if (overlay != NULL)
        TRY(overlay_lay(trace->arena, overlay, &state, &counts->overlay, err));
    if (declaration != NULL)
        TRY(take_shared_quota(trace, &state, err));
    TRY(snapshot_validate(trace->arena, state.snapshot, err));
    warn_of_setting(trace, &recording->setting);
    trace_add_manifests(trace, state.snapshot);
    return BERTH_OK;
}
