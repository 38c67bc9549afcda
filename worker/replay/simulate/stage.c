#include "replay/simulate/stage.h"

#include "base/amount.h"
#include "base/text.h"
#include "engine/catalog.h"
#include "engine/frame.h"
#include "forest/forest.h"

static pb_snapshot *scenery_of(struct arena *arena, const struct stage *stage)
{
    const struct trace *trace = stage->trace;
    pb_snapshot *scenery = PB_NEW(arena, snapshot);

    scenery->dialect = pb_string(stage->dialect);
    scenery->n_resources = trace->resources.list.count;
    scenery->resources = ARENA_ARRAY(arena, char *, scenery->n_resources);
    for (uint32_t i = 0; i < scenery->n_resources; i++)
        scenery->resources[i] = pb_string(names_text(&trace->resources, i));
    scenery->namespaces = trace->namespaces.items;
    scenery->n_namespaces = trace->namespaces.count;
    if (stage->sees_nodes) {
        scenery->nodes = trace->nodes.items;
        scenery->n_nodes = trace->nodes.count;
    }
    return scenery;
}

static void keep_own_queues(pb_snapshot *scenery, const pb_snapshot *manifests)
{
    scenery->flavors = manifests->flavors;
    scenery->n_flavors = manifests->n_flavors;
    scenery->queues = manifests->queues;
    scenery->n_queues = manifests->n_queues;
    scenery->local_queues = manifests->local_queues;
    scenery->n_local_queues = manifests->n_local_queues;
    scenery->forest = manifests->forest;
    scenery->n_forest = manifests->n_forest;
}

/* berth takes any system's objects, but an AppWrapper has no pods for it to place. For a trace it
 * gets KAI's, the only ones whose quota has parts of a GPU. */
static const char *dialect_for_berth(const struct trace *trace)
{
    const bool has_pods = trace->dialect[0] != '\0' && !text_equal(trace->dialect, FOREST_DIALECT);

    if (has_pods)
        return trace->dialect;
    return trace->nodes.count > 0 ? "kai" : "kueue";
}

static enum form form_of(const char *dialect)
{
    if (text_equal(dialect, "kueue"))
        return FORM_WORKLOAD;
    return text_equal(dialect, FOREST_DIALECT) ? FORM_WRAPPER : FORM_GROUP;
}

int stage_set(struct arena *arena, const struct trace *trace, const char *profile_dialect,
              struct stage *out, struct berth_error *err)
{
    const struct dialect *profile = catalog_dialect(profile_dialect);
    const bool is_berth = dialect_has_common_form(profile);
    const char *dialect = is_berth ? dialect_for_berth(trace) : profile_dialect;

    *out = (struct stage){
        .trace = trace,
        .dialect = dialect,
        .form = form_of(dialect),
        .is_own = text_equal(dialect, trace->dialect),
        .sees_nodes = (is_berth || profile->cluster != NULL) && trace->nodes.count > 0,
        .shares_gpus = is_berth ? form_of(dialect) == FORM_GROUP : text_equal(dialect, "kai"),
    };
    if (out->form == FORM_GROUP && trace->nodes.count == 0)
        return error_set(err, BERTH_INVALID_ARGUMENT,
                         "it places pods, and the input has no node; give manifests of some, or "
                         "--nodes");

    out->scenery = scenery_of(arena, out);
    if (out->is_own)
        keep_own_queues(out->scenery, trace->manifests);
    else
        stage_write_queues(arena, out);
    return BERTH_OK;
}

/* Jobs */

/* Of its first so many pods, with whole GPUs. */
static struct demand demand_of_pods(const struct trace *trace, const struct trace_job *job,
                                    uint32_t wanted)
{
    struct demand sum = {0};

    VECTOR_EACH (role, &job->roles) {
        const pb_pod_shape *shape = trace->shapes.items[role->shape].whole;
        const struct demand each = trace_demand_of_shape(trace, shape);
        const uint32_t count = role->count < wanted ? role->count : wanted;

        for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
            sum.of[axis] = amount_add(sum.of[axis], amount_multiply(each.of[axis], count));
        wanted -= count;
    }
    return sum;
}

/* Kueue lets one pod set shrink: here, the last that has enough to spare. */
static void write_pod_sets(struct arena *arena, const struct trace_job *job, pb_workload *workload)
{
    uint32_t spare = job->pod_count > job->min_pods ? job->pod_count - job->min_pods : 0;

    workload->n_pod_sets = job->roles.count;
    workload->pod_sets = ARENA_ARRAY(arena, pb_pod_set *, job->roles.count);
    for (size_t i = job->roles.count; i-- > 0;) {
        const struct trace_role *role = &job->roles.items[i];
        pb_pod_set *set = workload->pod_sets[i] = PB_NEW(arena, pod_set);

        set->name = pb_string(role->name);
        set->shape = role->shape;
        set->count = role->count;
        if (role->labels != NO_NAME)
            PB_SET(set, labels, role->labels);
        if (spare > 0 && role->count > spare) {
            PB_SET(set, min_count, role->count - spare);
            spare = 0;
        }
    }
}

static pb_wrapper *wrapper_of(struct arena *arena, const struct stage *stage,
                              const struct trace_job *job)
{
    const struct demand demand = demand_of_pods(stage->trace, job, job->pod_count);
    const struct forest_amounts amounts = {
        {demand.of[AXIS_CPU], demand.of[AXIS_MEMORY], demand.of[AXIS_GPU] / THOUSANDTHS}};
    pb_wrapper *wrapper = PB_NEW(arena, wrapper);
    pb_label *leaf = PB_NEW(arena, label);

    leaf->key = stage->scenery->forest[0]->tree;
    leaf->value = pb_string(stage->trace->queues.items[job->queue].name);
    wrapper->demand = forest_amounts_message(arena, amounts);
    wrapper->labels = arena_copy(arena, &leaf, sizeof leaf);
    wrapper->n_labels = 1;
    return wrapper;
}

static pb_group *group_of(struct arena *arena, const struct stage *stage,
                          const struct trace_job *job)
{
    const struct demand least = demand_of_pods(stage->trace, job, job->min_pods);
    pb_group *group = PB_NEW(arena, group);

    group->dialect = pb_string(stage->dialect);
    group->min_pods = job->min_pods;
    group->preemptable = true;
    if (stage->form == FORM_WRAPPER)
        group->wrapper = wrapper_of(arena, stage, job);
    if (text_equal(stage->dialect, "volcano"))
        group->min_resources = trace_amounts_of(arena, stage->trace, least);
    if (job->pod_count == 1) {
        group->lone_pod = true;
        group->size_cpu = least.of[AXIS_CPU];
        group->size_memory = least.of[AXIS_MEMORY];
    }
    return group;
}

/* NULL if nothing stands in its way. */
static const char *obstacle_of(const struct stage *stage, const struct trace_job *job)
{
    const bool needs_own_queue = stage->is_own && !text_equal(stage->dialect, "godel");

    if (job->own != NULL && job->own->problem[0] != '\0')
        return "Invalid";
    if (job->own != NULL && job->own->inactive)
        return "Inactive";
    if (job->queue == NO_QUEUE ||
        (needs_own_queue && stage->trace->queues.items[job->queue].own == NO_NAME))
        return "QueueMissing";
    return NULL;
}

static pb_workload *translate(struct arena *arena, const struct stage *stage,
                              const struct trace_job *job)
{
    pb_workload *workload = PB_NEW(arena, workload);

    workload->namespace_ = job->namespace;
    workload->name = pb_string(job->name);
    workload->priority = job->priority;
    workload->max_run_ms = job->max_run_ms;
    if (stage->form == FORM_WORKLOAD)
        write_pod_sets(arena, job, workload);
    else
        workload->group = group_of(arena, stage, job);
    if (stage->form != FORM_WRAPPER && !text_equal(stage->dialect, "godel")) {
        workload->submitted_to_case = BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE;
        workload->queue =
            stage->is_own ? stage->trace->queues.items[job->queue].own : (uint32_t)job->queue;
    }
    return workload;
}

static pb_workload *as_submitted(struct arena *arena, const pb_workload *own)
{
    pb_workload *workload = arena_copy(arena, own, sizeof *own);

    if (own->admission != NULL && own->submitted_to_case == 0) {
        workload->submitted_to_case = BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE;
        workload->queue = own->admission->queue;
    }
    workload->admission = NULL;
    workload->requeued_ms = 0;
    return workload;
}

const pb_workload *stage_workload(struct arena *arena, const struct stage *stage,
                                  const struct trace_job *job, const char **reason)
{
    const bool is_kept = stage->is_own && job->own != NULL;

    *reason = is_kept ? NULL : obstacle_of(stage, job);
    if (*reason != NULL)
        return NULL;

    pb_workload *workload = is_kept ? as_submitted(arena, job->own) : translate(arena, stage, job);
    workload->created_ms = job->created_ms != 0 ? job->created_ms : job->arrival.ms;
    return workload;
}
