/* A trace from manifests. Every workload is played from its creation, whatever its status says. */
#include "base/amount.h"
#include "base/text.h"
#include "forest/forest.h"
#include "replay/simulate/own_queues.h"

struct pod_refs {
    VECTOR_OF(const pb_pod *);
};

static const char *dialect_of(const pb_workload *workload)
{
    return workload->group != NULL ? workload->group->dialect : "kueue";
}

static void take_tables(struct trace *trace, const pb_snapshot *manifests)
{
    trace->manifests = manifests;
    trace->dialect = manifests->dialect;
    if (trace->dialect[0] == '\0' && manifests->n_workloads > 0)
        trace->dialect = dialect_of(manifests->workloads[0]);
    for (size_t i = 0; i < manifests->n_resources; i++)
        names_intern(&trace->resources, manifests->resources[i], NULL);
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        names_intern(&trace->resources, axis_resource(axis), NULL);
    names_intern(&trace->resources, "pods", NULL);
    for (size_t i = 0; i < manifests->n_namespaces; i++)
        VECTOR_PUSH(trace->arena, &trace->namespaces, manifests->namespaces[i]);
    for (size_t i = 0; i < manifests->n_shapes; i++)
        trace_add_shape(trace, manifests->shapes[i]);
    for (size_t i = 0; i < manifests->n_warnings; i++)
        trace_warn(trace, manifests->warnings[i]->code, manifests->warnings[i]->message);
    if (manifests->n_disruption_budgets + manifests->n_namespace_quotas > 0)
        trace_warn(trace, "NotSimulated",
                   "PodDisruptionBudgets and ResourceQuotas are not simulated");
}

/* Returns where each of the manifests' nodes is among the trace's. */
static const uint32_t *take_nodes(struct trace *trace)
{
    const pb_snapshot *manifests = trace->manifests;
    uint32_t *places = ARENA_ARRAY(trace->arena, uint32_t, manifests->n_nodes);

    for (size_t i = 0; i < manifests->n_nodes; i++) {
        places[i] = manifests->nodes[i]->missing ? NO_NAME : (uint32_t)trace->nodes.count;
        if (!manifests->nodes[i]->missing)
            VECTOR_PUSH(trace->arena, &trace->nodes, manifests->nodes[i]);
    }
    return places;
}

static void add_bystander(struct trace *trace, const pb_pod *pod, uint32_t node)
{
    if (node == NO_NAME || pod->terminating || pod->phase > PB_ENUM(POD_PHASE, RUNNING))
        return;

    pb_pod *bystander = arena_copy(trace->arena, pod, sizeof *pod);
    bystander->node = node;
    bystander->optional_nominated_node_case = 0;
    bystander->standalone = false; /* so that nobody evicts it */
    VECTOR_PUSH(trace->arena, &trace->bystanders, bystander);
}

void trace_add_manifests(struct trace *trace, const pb_snapshot *snapshot)
{
    take_tables(trace, snapshot);
    own_queues_describe(trace);

    const uint32_t *node_places = take_nodes(trace);
    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];

        if (!PB_HAS(pod, workload) && PB_HAS(pod, node))
            add_bystander(trace, pod, node_places[pod->node]);
    }
}

/* Roles */

static void take_pod_sets(struct trace *trace, struct trace_job *job)
{
    for (size_t i = 0; i < job->own->n_pod_sets; i++) {
        const pb_pod_set *set = job->own->pod_sets[i];

        VECTOR_PUSH(trace->arena, &job->roles,
                    (struct trace_role){set->name, set->shape, set->count,
                                        PB_HAS(set, labels) ? set->labels : NO_NAME});
        job->min_pods += PB_HAS(set, min_count) ? set->min_count : set->count;
    }
}

static int compare_kinds(const pb_pod *a, const pb_pod *b)
{
    const int order = strcmp(a->role, b->role);

    return order != 0 ? order : COMPARE(a->shape, b->shape);
}

static int compare_pods(const void *left, const void *right, void *unused)
{
    const pb_pod *a = *(const pb_pod *const *)left;
    const pb_pod *b = *(const pb_pod *const *)right;
    const int order = compare_kinds(a, b);

    (void)unused;
    return order != 0 ? order : strcmp(a->name, b->name);
}

/* A group's role may have pods of several shapes, so the trace's roles get names of their own. */
static void take_pods(struct trace *trace, struct trace_job *job, struct pod_refs pods)
{
    VECTOR_SORT(&pods, compare_pods, NULL);
    job->own_pods = pods.items;
    for (size_t i = 0; i < pods.count; i++) {
        const pb_pod *pod = pods.items[i];

        if (i == 0 || compare_kinds(pods.items[i - 1], pod) != 0)
            VECTOR_PUSH(trace->arena, &job->roles,
                        (struct trace_role){arena_printf(trace->arena, "set-%zu", job->roles.count),
                                            pod->shape,
                                            .labels = PB_HAS(pod, labels) ? pod->labels : NO_NAME});
        job->roles.items[job->roles.count - 1].count++;
    }
}

static int64_t divided_up(int64_t amount, int64_t divisor)
{
    return amount > 0 ? (amount - 1) / divisor + 1 : 0;
}

/* An AppWrapper shows only its whole demand. It becomes the fewest equal pods that fit the largest
 * nodes, and that leave no GPU over. */
static void imagine_pods(struct trace *trace, struct trace_job *job, const pb_wrapper *wrapper,
                         struct demand largest_node)
{
    const struct forest_amounts whole = forest_amounts_of(wrapper->demand);
    const int64_t gpus = whole.of[FOREST_GPU];
    struct demand demand = {
        {whole.of[FOREST_CPU], whole.of[FOREST_MEMORY], amount_multiply(gpus, THOUSANDTHS)}};
    int64_t count = 1;

    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        if (largest_node.of[axis] > 0)
            count = amount_max(count, divided_up(demand.of[axis], largest_node.of[axis]));
    }
    count = amount_min(count, TRACE_JOB_POD_LIMIT + 1);
    while (count < gpus && count <= TRACE_JOB_POD_LIMIT && gpus % count != 0)
        count++;
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        demand.of[axis] = divided_up(demand.of[axis], count);

    const uint32_t shape = trace_add_shape(trace, trace_shape_of(trace, demand));
    job->min_pods = (uint32_t)count;
    VECTOR_PUSH(trace->arena, &job->roles,
                (struct trace_role){"main", shape, job->min_pods, NO_NAME});
}

static struct demand largest_node_of(const struct trace *trace)
{
    struct demand largest = {0};

    VECTOR_EACH (node, &trace->nodes) {
        const struct demand room = trace_demand_of(trace, (*node)->allocatable);

        for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
            largest.of[axis] = amount_max(largest.of[axis], room.of[axis]);
    }
    return largest;
}

/* Jobs */

static void warn_of_leaving_out(struct trace *trace, const char *code, const char *what,
                                uint32_t namespace, const char *name)
{
    trace_warn(trace, code,
               arena_printf(trace->arena, "%s are left out, such as %s/%s", what,
                            trace->namespaces.items[namespace]->name, name));
}

static struct timing timing_of(const struct trace *trace, struct timetable *timetable,
                               enum timed_kind kind, uint32_t namespace, const char *name)
{
    return *timetable_entry(timetable, kind, trace->namespaces.items[namespace]->name, name);
}

static void set_times(struct trace_job *job, struct timing timing, int64_t created_ms)
{
    const int64_t arrival_ms = timing.arrival_ms != 0 ? timing.arrival_ms : created_ms;

    job->arrival = (struct moment){amount_max(arrival_ms, 0), .is_date = arrival_ms > 0};
    job->created_ms = created_ms > 0 && created_ms < arrival_ms ? created_ms : 0;
    job->run_ms = timing.run_ms;
}

static int add_workload(struct trace *trace, struct timetable *timetable,
                        const pb_workload *workload, struct pod_refs pods,
                        struct demand largest_node, struct berth_error *err)
{
    struct trace_job job = {
        .name = workload->name,
        .namespace = workload->namespace_,
        .queue = own_queue_of(trace, workload),
        .priority = workload->priority,
        .max_run_ms = workload->max_run_ms,
        .min_pods = workload->group != NULL ? workload->group->min_pods : 0,
        .own = workload,
    };

    set_times(&job, timing_of(trace, timetable, TIMED_WORKLOAD, job.namespace, job.name),
              workload->created_ms);
    if (workload->group == NULL)
        take_pod_sets(trace, &job);
    else if (workload->group->wrapper != NULL)
        imagine_pods(trace, &job, workload->group->wrapper, largest_node);
    else
        take_pods(trace, &job, pods);

    bool has_pods = false;
    VECTOR_EACH (role, &job.roles)
        has_pods |= role->count > 0;
    if (!has_pods) {
        warn_of_leaving_out(trace, "NoPods", "workloads that have no pods", job.namespace,
                            job.name);
        return BERTH_OK;
    }
    if (job.run_ms == UNSTATED && job.own_pods != NULL)
        job.run_ms =
            timing_of(trace, timetable, TIMED_POD, job.namespace, job.own_pods[0]->name).run_ms;
    job.min_pods += job.min_pods == 0;
    return trace_add_job(trace, job, err);
}

static int add_lone_pod(struct trace *trace, struct timetable *timetable, const pb_pod *pod,
                        struct berth_error *err)
{
    const struct trace_queue *queue = trace_queue_named(trace, DEFAULT_QUEUE);
    struct trace_job job = {
        .name = pod->name,
        .namespace = pod->namespace_,
        .queue = (int32_t)(queue - trace->queues.items),
        .priority = pod->class_priority,
        .max_run_ms = pod->max_run_ms,
        .min_pods = 1,
    };
    struct pod_refs pods = {0};

    set_times(&job, timing_of(trace, timetable, TIMED_POD, job.namespace, job.name),
              pod->created_ms);
    VECTOR_PUSH(trace->arena, &pods, pod);
    take_pods(trace, &job, pods);
    return trace_add_job(trace, job, err);
}

int trace_add_manifest_jobs(struct trace *trace, struct timetable *timetable,
                            struct berth_error *err)
{
    const pb_snapshot *snapshot = trace->manifests;
    struct pod_refs *pods = ARENA_ARRAY(trace->arena, struct pod_refs, snapshot->n_workloads);
    const char *const foreign = "workloads of another system than the queues'";

    for (size_t i = 0; i < snapshot->n_pods; i++) {
        const pb_pod *pod = snapshot->pods[i];
        const bool is_lone = pod->standalone && !PB_HAS(pod, node);

        if (PB_HAS(pod, workload))
            VECTOR_PUSH(trace->arena, &pods[pod->workload], pod);
        else if (is_lone && trace->dialect[0] == '\0')
            TRY(add_lone_pod(trace, timetable, pod, err));
        else if (is_lone)
            warn_of_leaving_out(trace, "OtherSchedulersWork", foreign, pod->namespace_, pod->name);
    }

    const struct demand largest_node = largest_node_of(trace);
    for (size_t i = 0; i < snapshot->n_workloads; i++) {
        const pb_workload *workload = snapshot->workloads[i];

        if (text_equal(dialect_of(workload), trace->dialect))
            TRY(add_workload(trace, timetable, workload, pods[i], largest_node, err));
        else
            warn_of_leaving_out(trace, "OtherSchedulersWork", foreign, workload->namespace_,
                                workload->name);
    }
    return BERTH_OK;
}
