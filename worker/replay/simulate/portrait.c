#include "replay/simulate/portrait.h"

/* A long trace has many shapes and label sets, and a cycle should pay only for those in use. */
struct portrait {
    struct arena *arena;
    const struct world *world;
    struct names shape_numbers; /* the trace's, numbered like `shapes` */
    VECTOR(pb_pod_shape *) shapes;
    struct names label_set_numbers;
    VECTOR(pb_label_set *) label_sets;
    VECTOR(pb_workload *) workloads;
    VECTOR(pb_pod *) pods;
};

static uint32_t show_shape(struct portrait *portrait, uint32_t shape)
{
    bool is_new;
    const uint32_t number =
        names_intern_bytes(&portrait->shape_numbers, &shape, sizeof shape, &is_new);

    if (is_new)
        VECTOR_PUSH(portrait->arena, &portrait->shapes, stage_shape(portrait->world->stage, shape));
    return number;
}

static uint32_t show_labels(struct portrait *portrait, uint32_t set)
{
    bool is_new;
    const uint32_t number =
        names_intern_bytes(&portrait->label_set_numbers, &set, sizeof set, &is_new);

    if (is_new)
        VECTOR_PUSH(portrait->arena, &portrait->label_sets,
                    portrait->world->stage->trace->manifests->label_sets[set]);
    return number;
}

/* The pattern has the trace's numbers. */
static pb_pod *show_copy(struct portrait *portrait, const pb_pod *pattern)
{
    pb_pod *pod = arena_copy(portrait->arena, pattern, sizeof *pod);

    pod->shape = show_shape(portrait, pod->shape);
    if (PB_HAS(pod, labels))
        pod->labels = show_labels(portrait, pod->labels);
    VECTOR_PUSH(portrait->arena, &portrait->pods, pod);
    return pod;
}

static pb_pod pattern_of(const struct world_pod *pod)
{
    const struct trace_job *job = pod->job->spec;
    pb_pod pattern = BERTH__V1__POD__INIT;

    pattern.namespace_ = job->namespace;
    pattern.name = pb_string(pod->name);
    pattern.shape = pod->role->shape;
    pattern.role = pb_string(pod->role->name);
    pattern.priority = pattern.class_priority = job->priority;
    if (pod->role->labels != NO_NAME)
        PB_SET(&pattern, labels, pod->role->labels);
    return pattern;
}

/* It belongs to the workload that is shown next. */
static void show_pod(struct portrait *portrait, const struct world_pod *from)
{
    const pb_pod pattern = from->own != NULL ? *from->own : pattern_of(from);
    const bool is_on_node = from->life != LIFE_PENDING;
    pb_pod *pod = show_copy(portrait, &pattern);

    pod->optional_workload_case = BERTH__V1__POD__OPTIONAL_WORKLOAD_WORKLOAD;
    pod->workload = (uint32_t)portrait->workloads.count;
    pod->optional_node_case = is_on_node ? BERTH__V1__POD__OPTIONAL_NODE_NODE : 0;
    pod->node = from->node;
    pod->optional_nominated_node_case = 0;
    pod->phase = is_on_node ? PB_ENUM(POD_PHASE, RUNNING) : PB_ENUM(POD_PHASE, UNSPECIFIED);
    pod->terminating = pod->preempted = from->life == LIFE_LEAVING;
    pod->created_ms = from->job->workload->created_ms;
    pod->scheduled_ms = pod->started_ms = is_on_node ? from->placed_ms : 0;
    pod->gpu_ids = from->gpu_ids;
    pod->n_gpu_ids = is_on_node ? from->gpu_id_count : 0;
}

static void show_pod_sets(struct portrait *portrait, pb_workload *workload)
{
    workload->pod_sets = arena_copy(portrait->arena, workload->pod_sets,
                                    workload->n_pod_sets * sizeof *workload->pod_sets);
    for (size_t i = 0; i < workload->n_pod_sets; i++) {
        pb_pod_set *set = arena_copy(portrait->arena, workload->pod_sets[i], sizeof *set);

        set->shape = show_shape(portrait, set->shape);
        if (PB_HAS(set, labels))
            set->labels = show_labels(portrait, set->labels);
        workload->pod_sets[i] = set;
    }
}

static pb_group *group_now(struct arena *arena, const struct world_job *job)
{
    pb_group *group = arena_copy(arena, job->workload->group, sizeof *group);

    if (job->running_since_ms != 0)
        group->phase = PB_ENUM(GROUP_PHASE, RUNNING);
    else if (job->placed + job->leaving > 0)
        group->phase = PB_ENUM(GROUP_PHASE, INQUEUE);
    else
        group->phase = PB_ENUM(GROUP_PHASE, UNSPECIFIED);
    group->last_started_ms = job->last_start_ms;
    group->stale_since_ms = 0;

    if (group->wrapper != NULL) {
        pb_wrapper *wrapper = group->wrapper = arena_copy(arena, group->wrapper, sizeof *wrapper);

        wrapper->dispatched = job->admission != NULL;
        wrapper->dispatched_ms = wrapper->dispatched ? job->admission->started_ms : 0;
        wrapper->evicted = wrapper->dispatched && job->admission->evicted;
    }
    return group;
}

static void show_job(struct portrait *portrait, const struct world_job *job)
{
    const struct stage *stage = portrait->world->stage;
    pb_workload *workload = arena_copy(portrait->arena, job->workload, sizeof *workload);

    workload->requeued_ms = job->requeued_ms;
    if (stage->form == FORM_WORKLOAD) {
        workload->admission = job->admission;
        show_pod_sets(portrait, workload);
    } else {
        workload->group = group_now(portrait->arena, job);
    }
    for (uint32_t i = 0; stage->sees_nodes && i < job->spec->pod_count; i++) {
        if (job->pods[i].life != LIFE_ABSENT)
            show_pod(portrait, &job->pods[i]);
    }
    VECTOR_PUSH(portrait->arena, &portrait->workloads, workload);
}

const pb_snapshot *portrait_of(struct arena *arena, const struct world *world)
{
    const struct stage *stage = world->stage;
    pb_snapshot *snapshot = arena_copy(arena, stage->scenery, sizeof *snapshot);
    struct portrait portrait = {
        .arena = arena,
        .world = world,
        .shape_numbers = {.arena = arena},
        .label_set_numbers = {.arena = arena},
    };

    VECTOR_EACH (job, &world->live)
        show_job(&portrait, *job);
    for (size_t i = 0; stage->sees_nodes && i < stage->trace->bystanders.count; i++)
        show_copy(&portrait, stage->trace->bystanders.items[i]);

    snapshot->shapes = portrait.shapes.items;
    snapshot->n_shapes = portrait.shapes.count;
    snapshot->label_sets = portrait.label_sets.items;
    snapshot->n_label_sets = portrait.label_sets.count;
    snapshot->workloads = portrait.workloads.items;
    snapshot->n_workloads = portrait.workloads.count;
    snapshot->pods = portrait.pods.items;
    snapshot->n_pods = portrait.pods.count;
    return snapshot;
}
