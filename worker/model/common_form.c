/* Finding the origins, and lowering those that have pod sets already. */
#include "base/text.h"
#include "model/lowering.h"

static void index_queues(struct lowering *lowering)
{
    const pb_snapshot *source = lowering->source;

    for (uint32_t i = 0; i < source->n_queues; i++) {
        VECTOR_PUSH(lowering->arena, &lowering->queues, source->queues[i]);
        if (queue_sort_of(source->queues[i]) == QUEUE_FOR_POD_SETS) {
            names_intern(&lowering->queue_names, source->queues[i]->name, NULL);
            VECTOR_PUSH(lowering->arena, &lowering->queue_at, i);
        }
    }
}

uint32_t lowering_queue(struct lowering *lowering, const char *name)
{
    bool is_new;
    const uint32_t number = names_intern(&lowering->queue_names, name, &is_new);

    if (is_new) {
        pb_queue *queue = PB_NEW(lowering->arena, queue);

        queue->name = pb_string(name);
        queue->missing = !text_equal(name, COMMON_NO_QUEUE);
        queue->namespace_selector = PB_NEW(lowering->arena, selector);
        queue->preempt_within_queue = PB_ENUM(PREEMPTION, LOWER_PRIORITY);
        VECTOR_PUSH(lowering->arena, &lowering->queue_at, (uint32_t)lowering->queues.count);
        VECTOR_PUSH(lowering->arena, &lowering->queues, queue);
    }
    return lowering->queue_at.items[number];
}

static const char *queue_name_of(const pb_snapshot *source, const pb_workload *spec)
{
    if (spec->admission != NULL)
        return source->queues[spec->admission->queue]->name;
    if (spec->submitted_to_case == BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE)
        return source->queues[spec->queue]->name;
    if (spec->submitted_to_case != BERTH__V1__WORKLOAD__SUBMITTED_TO_LOCAL_QUEUE)
        return "";

    const pb_local_queue *local = source->local_queues[spec->local_queue];
    return local->missing ? "" : source->queues[local->queue]->name;
}

/* Returns NULL if its name is taken. */
static struct origin *add_origin(struct lowering *lowering, pb_workload *spec)
{
    struct origin *origin = ARENA_NEW(lowering->arena, struct origin);
    bool is_new;

    origin->spec = spec;
    origin->core = NONE;
    origin->key = lowering_key(lowering, spec->namespace_, spec->name);
    origin->queue = queue_name_of(lowering->source, spec);
    names_intern(&lowering->origin_keys, origin->key, &is_new);
    if (!is_new)
        return NULL;
    VECTOR_PUSH(lowering->arena, &lowering->form->origins, origin);
    VECTOR_PUSH(lowering->arena, &lowering->workloads, spec);
    VECTOR_PUSH(lowering->arena, &lowering->form->parts, (struct part){.origin = origin});
    return origin;
}

static struct origin *add_standalone(struct lowering *lowering, const pb_pod *pod, pb_group *group)
{
    pb_workload *spec = PB_NEW(lowering->arena, workload);
    struct origin *origin;

    spec->namespace_ = pod->namespace_;
    spec->name = pod->name;
    spec->uid = pod->uid;
    spec->priority = pod->class_priority;
    spec->created_ms = pod->created_ms;
    spec->group = group;
    while ((origin = add_origin(lowering, spec)) == NULL)
        spec->name = arena_printf(lowering->arena, "pod/%s", spec->name);
    return origin;
}

/* Higher priority first, and then the older. */
static int compare_pods(const void *left, const void *right, void *source)
{
    const pb_pod *a = ((const pb_snapshot *)source)->pods[*(const uint32_t *)left];
    const pb_pod *b = ((const pb_snapshot *)source)->pods[*(const uint32_t *)right];

    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    if (a->created_ms != b->created_ms)
        return COMPARE(a->created_ms, b->created_ms);

    /* So that worker-9 comes before worker-10. */
    const int by_length = COMPARE(strlen(a->name), strlen(b->name));
    return by_length != 0 ? by_length : strcmp(a->name, b->name);
}

/* For one part of each origin, which is all that most have. */
static void reserve_tables(struct lowering *lowering)
{
    const pb_snapshot *source = lowering->source;
    size_t origin_count = source->n_workloads;

    for (size_t i = 0; i < source->n_pods; i++)
        origin_count += source->pods[i]->standalone != 0;
    VECTOR_RESERVE(lowering->arena, &lowering->form->origins, origin_count);
    VECTOR_RESERVE(lowering->arena, &lowering->form->parts, origin_count);
    VECTOR_RESERVE(lowering->arena, &lowering->workloads, origin_count);
    VECTOR_RESERVE(lowering->arena, &lowering->pods, source->n_pods);
}

static int find_origins(struct lowering *lowering, struct berth_error *err)
{
    const pb_snapshot *source = lowering->source;
    const struct arena_mark mark = arena_mark(lowering->scratch);
    pb_group *of_one = PB_NEW(lowering->arena, group);

    of_one->min_pods = 1;
    for (size_t i = 0; i < source->n_workloads; i++) {
        const pb_workload *spec = source->workloads[i];

        if (add_origin(lowering, source->workloads[i]) == NULL)
            return error_set(err, BERTH_INVALID_ARGUMENT,
                             "snapshot: workloads[%zu]: the name \"%s\" is there twice", i,
                             lowering_key(lowering, spec->namespace_, spec->name));
    }
    for (uint32_t i = 0; i < source->n_pods; i++) {
        const pb_pod *pod = source->pods[i];
        struct origin *origin = NULL;

        if (PB_HAS(pod, workload))
            origin = lowering->form->origins.items[pod->workload];
        else if (pod->standalone)
            origin = add_standalone(lowering, pod, of_one);
        if (origin != NULL)
            VECTOR_PUSH(lowering->scratch, &origin->pods, i);
        VECTOR_PUSH(lowering->arena, &lowering->pods, source->pods[i]);
        lowering->part_of[i] = NONE;
    }
    VECTOR_EACH (origin, &lowering->form->origins) {
        VECTOR_KEEP(lowering->arena, &(*origin)->pods);
        VECTOR_SORT(&(*origin)->pods, compare_pods, (void *)source);
    }
    arena_rewind(lowering->scratch, mark);
    return BERTH_OK;
}

pb_workload *lowering_add_part(struct lowering *lowering, struct part part)
{
    struct origin *origin = part.origin;
    pb_workload *workload = arena_copy(lowering->arena, origin->spec, sizeof *workload);
    uint32_t index = names_find(&lowering->origin_keys, origin->key);

    VECTOR_KEEP(lowering->arena, &part.pods);
    if (origin->parts.count > 0) {
        index = (uint32_t)lowering->workloads.count;
        workload->name =
            arena_printf(lowering->arena, "%s/%07zu", workload->name, origin->parts.count);
        VECTOR_PUSH(lowering->arena, &lowering->workloads, workload);
        VECTOR_PUSH(lowering->arena, &lowering->form->parts, part);
    }
    if (part.kind == PART_CORE)
        origin->core = index;
    lowering->last_part = index;
    lowering->workloads.items[index] = workload;
    lowering->form->parts.items[index] = part;
    VECTOR_PUSH(lowering->arena, &origin->parts, index);
    VECTOR_EACH (pod, &part.pods)
        lowering->part_of[*pod] = index;
    return workload;
}

/* A pod set's pods, of which it may have none yet. */
static struct indexes pods_of_set(const struct lowering *lowering, const struct indexes *pending,
                                  const pb_pod_set *set)
{
    struct indexes pods = {0};

    VECTOR_EACH (pod, pending) {
        if (pods.count < set->count && text_equal(lowering->source->pods[*pod]->role, set->name))
            VECTOR_PUSH(lowering->arena, &pods, *pod);
    }
    return pods;
}

static struct indexes pattern_for(struct lowering *lowering, const pb_workload *spec,
                                  const pb_pod_set *set)
{
    pb_pod *pod = PB_NEW(lowering->arena, pod);
    struct indexes pattern = {0};

    pod->namespace_ = spec->namespace_;
    pod->name = arena_printf(lowering->arena, "%s/%s", spec->name, set->name);
    pod->role = set->name;
    pod->shape = set->shape;
    if (PB_HAS(set, labels))
        PB_SET(pod, labels, set->labels);
    VECTOR_PUSH(lowering->arena, &pattern, (uint32_t)lowering->pods.count);
    VECTOR_PUSH(lowering->arena, &lowering->pods, pod);
    return pattern;
}

/* Its pods may have scheduling gates: those are what Kueue holds them back by. */
static void lower_pending(struct lowering *lowering, struct part part,
                          const struct indexes *pending)
{
    const pb_workload *spec = part.origin->spec;

    part.kind = PART_GANG;
    if (lowering->form->has_nodes) {
        part.sets = ARENA_ARRAY(lowering->arena, struct indexes, spec->n_pod_sets);
        for (size_t i = 0; i < spec->n_pod_sets; i++) {
            part.sets[i] = pods_of_set(lowering, pending, spec->pod_sets[i]);
            part.is_nameless |= part.sets[i].count < spec->pod_sets[i]->count;
        }
        for (size_t i = 0; i < spec->n_pod_sets && part.is_nameless; i++)
            part.sets[i] = pattern_for(lowering, spec, spec->pod_sets[i]);
    }
    lowering_add_part(lowering, part);
}

static void lower_unplaced(struct lowering *lowering, struct part part,
                           const struct indexes *pending)
{
    const pb_admission *admission = part.origin->spec->admission;
    struct indexes ready = {0};

    VECTOR_EACH (pod, pending) {
        if (lowering->marks[*pod] == MARK_HELD)
            part.origin->standstill = STANDSTILL_HELD;
        else if (!lowering->source->pods[*pod]->gated)
            VECTOR_PUSH(lowering->scratch, &ready, *pod);
    }
    if (ready.count == 0 || admission->evicted || !lowering->form->has_nodes)
        return;

    part.kind = PART_UNPLACED;
    pb_workload *workload = lowering_add_part(lowering, part);
    workload->admission = NULL;
    workload->submitted_to_case = BERTH__V1__WORKLOAD__SUBMITTED_TO_QUEUE;
    workload->queue = admission->queue;
    lowering_add_sets(lowering, workload, &ready, admission->queue);
}

static void lower_pod_sets(struct lowering *lowering, struct origin *origin)
{
    struct part part = {.origin = origin, .max_run_ms = origin->spec->max_run_ms};
    struct part core = part;
    struct indexes pending = {0};

    core.kind = PART_CORE;
    VECTOR_EACH (index, &origin->pods) {
        const pb_pod *pod = lowering->source->pods[*index];

        part.never_preempts |= pod->never_preempts;
        if (pod_spec_is_pending(pod))
            VECTOR_PUSH(lowering->scratch, &pending, *index);
        else if (!pod_has_finished(pod))
            VECTOR_PUSH(lowering->scratch, &core.pods, *index);
    }
    if (origin->spec->admission == NULL) {
        lower_pending(lowering, part, &pending);
        return;
    }
    lowering_add_part(lowering, core);
    lower_unplaced(lowering, part, &pending);
}

static void survey_nodes(struct lowering *lowering)
{
    for (size_t i = 0; i < lowering->source->n_nodes; i++) {
        const pb_node *node = lowering->source->nodes[i];

        lowering->form->has_nodes |= !node->missing;
        if (node->gpu_memory_mib > 0 && (lowering->least_gpu_memory_mib == 0 ||
                                         node->gpu_memory_mib < lowering->least_gpu_memory_mib))
            lowering->least_gpu_memory_mib = node->gpu_memory_mib;
    }
}

static pb_snapshot *assemble(const struct lowering *lowering)
{
    pb_snapshot *snapshot = arena_copy(lowering->arena, lowering->source, sizeof *snapshot);

    snapshot->workloads = lowering->workloads.items;
    snapshot->n_workloads = lowering->workloads.count;
    snapshot->queues = lowering->queues.items;
    snapshot->n_queues = lowering->queues.count;
    snapshot->shapes = lowering->shapes.items;
    snapshot->n_shapes = lowering->shapes.count;
    snapshot->pods = lowering->pods.items;
    snapshot->n_pods = lowering->pods.count;
    return snapshot;
}

/* What has been added can pass a limit, or take a name. Pods are most of the work, and need no
 * second look unless there are new ones. */
static int validate(const struct lowering *lowering, struct berth_error *err)
{
    pb_snapshot snapshot = *lowering->form->snapshot;

    if (snapshot.n_pods == lowering->source->n_pods)
        snapshot.n_pods = 0;
    return snapshot_validate(lowering->scratch, &snapshot, err);
}

int common_form_build(struct arena *arena, struct arena *scratch, const pb_snapshot *snapshot,
                      const pb_ledger_view *view, struct common_form **out, struct berth_error *err)
{
    const struct names none = {.arena = arena};
    struct lowering lowering = {
        .arena = arena,
        .scratch = scratch,
        .source = snapshot,
        .form = ARENA_NEW(arena, struct common_form),
        .origin_keys = none,
        .queue_names = none,
        .quota_keys = none,
        .pod_keys = none,
        .node_names = none,
        .held_on = ARENA_ARRAY(arena, uint32_t, snapshot->n_pods),
        .marks = ARENA_ARRAY(arena, uint8_t, snapshot->n_pods),
        .part_of = ARENA_ARRAY(arena, uint32_t, snapshot->n_pods),
    };

    for (size_t i = 0; i < snapshot->n_shapes; i++)
        VECTOR_PUSH(arena, &lowering.shapes, snapshot->shapes[i]);
    index_queues(&lowering);
    survey_nodes(&lowering);
    reserve_tables(&lowering);
    TRY(find_origins(&lowering, err));

    lowering_read_holds(&lowering, view);
    VECTOR_EACH (origin, &lowering.form->origins) {
        const struct arena_mark mark = arena_mark(scratch);

        if ((*origin)->spec->group != NULL)
            lowering_split_group(&lowering, *origin);
        else
            lower_pod_sets(&lowering, *origin);
        arena_rewind(scratch, mark);
    }
    lowering_finish_holds(&lowering);

    lowering.form->snapshot = assemble(&lowering);
    *out = lowering.form;
    return validate(&lowering, err);
}
